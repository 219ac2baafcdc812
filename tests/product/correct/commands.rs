use serde_json::json;

use super::*;

#[test]
fn three_edits_in_two_hours_leave_every_other_word_as_it_was() {
    let desk = Desk::without_model();
    let text = "We went down to the meal each day at six and and came home late.";
    let tape = Tape::plant(&desk, "Long", timed(&vec![text; 960].join(" ")));
    let (before, key) = (tape.passages(), tape.recording().transcript_key());
    assert!(before[before.len() - 1].span_ms.end > 7_199_000);
    let new = before[200].text().replacen("meal", "mill", 1).replacen("and and", "and", 1);
    tape.edit(200, &["--text", &new.replacen("six", "about six", 1)]);

    let after = tape.passages();
    assert!(after[..200] == before[..200] && after[201..] == before[201..]);
    let (old, new) = (&before[200].words, &after[200].words);
    assert!(new[..5] == old[..5] && new[6..9] == old[6..9]);
    assert!(new[10..12] == old[9..11] && new[12..] == old[12..]);
    assert_eq!((new[5].start_ms, new[5].end_ms), (old[5].start_ms, old[5].end_ms));
    assert_eq!((new[9].start_ms, new[9].end_ms), (old[8].end_ms, old[9].start_ms));
    assert_ne!(tape.recording().transcript_key(), key);
    let history = desk.json(&["correct", "history", &tape.id]);
    assert_eq!(history["versions"][0]["passages"].as_array().unwrap().len(), 1);
}

#[test]
fn a_running_site_finds_a_correction_at_once_and_no_machine_pass_takes_it_away() {
    let desk = Desk::without_model();
    let tape = Tape::plant(&desk, "Mill", apart(&["the meal shut", "we left"]));
    let server = desk.serve(&[]);
    let found =
        || ["meal", "weaving"].map(|word| server.search(&format!("\"{word}\""))["total"].clone());
    assert_eq!(found(), [1, 0]);
    tape.edit(0, &["--text", "the weaving shut", "--speaker", "Ada <b>"]);
    assert_eq!(found(), [0, 1]);
    tape.transcribe(apart(&["the meal shot", "we left"]));
    assert_eq!(found(), [0, 1]);
    assert_eq!(tape.archive().machine_words(&tape.recording()).unwrap()[2].text, "shot");
    let page = server.get(&format!("/recordings/{}", tape.id));
    assert!(
        page.text().contains("Corrected transcript") && page.text().contains("Ada &#60;b&#62;")
    );
}

#[test]
fn a_stale_edit_is_refused_and_the_history_goes_both_ways() {
    let desk = Desk::without_model();
    let tape = Tape::plant(&desk, "Mill", apart(&["the meal shut", "we left"]));
    let (id, stale) = (tape.id.as_str(), tape.key(0));
    tape.edit(0, &["--text", "the mill shut"]);
    tape.edit(1, &["--text", "we all left", "--checked"]);
    let refused = desk.run(&["correct", "edit", id, &stale, "--text", "the mile shut"]);
    assert!(refused.code == 1 && refused.err.contains("\"the mill shut\""), "{}", refused.err);

    let history = desk.run(&["correct", "history", id]).out;
    assert!(
        history.contains("the [-meal-] {+mill+} shut") && history.contains("(checked)"),
        "{history}"
    );
    let versions = desk.json(&["correct", "history", id])["versions"].clone();
    assert_eq!(versions[0]["author"], "command line");
    desk.json(&["correct", "undo", id, &versions[1]["version"].to_string()]);
    assert_eq!(tape.texts(), ["the meal shut", "we all left"]);
    desk.json(&["correct", "restore", id, &versions[1]["version"].to_string()]);
    assert_eq!(tape.texts(), ["the mill shut", "we left"]);

    desk.json(&["correct", "add", id, "0:05", "and then", "--speaker", "S1"]);
    desk.json(&["correct", "rename-speaker", id, "S1", "Ada"]);
    assert_eq!(desk.json(&["correct", "speakers", id])["speakers"], json!({"Ada": 1}));
    let shown = desk.json(&["correct", "show", id, "--from", "4", "--to", "9"]);
    assert_eq!(shown["passages"][0]["text"], "and then");
    assert!(!desk.run(&["log"]).out.contains("mill shut"));

    let other = Tape::plant(&desk, "Other", apart(&["no"]));
    assert_eq!(desk.run(&["correct", "check", &other.id, &tape.key(0)]).code, 1);
    assert_eq!(
        desk.run(&["correct", "undo", &other.id, &versions[0]["version"].to_string()]).code,
        1
    );
    let long = "word ".repeat(1001);
    assert_eq!(desk.run(&["correct", "edit", id, &tape.key(0), "--text", &long]).code, 1);
}

#[test]
fn a_name_is_replaced_in_one_collection_and_only_when_asked() {
    let desk = Desk::without_model();
    let texts = ["Oak on quo's farm", "not oak on quo."];
    let [mill, other] = ["Mill", "Other"].map(|title| Tape::plant(&desk, title, apart(&texts)));
    let command = ["correct", "replace", "oak on quo", "Okonkwo", "--collection", "mill papers"];
    let preview = desk.json(&command);
    assert_eq!((&preview["total"], mill.texts()), (&json!(2), texts.map(String::from).into()));
    let spared = preview["places"][1]["place"].as_str().unwrap();
    assert_eq!(
        desk.json(&[&command[..], &["--apply", "--except", spared]].concat())["replaced"],
        1
    );
    assert_eq!(mill.texts(), ["Okonkwo's farm", texts[1]]);
    assert_eq!(other.texts(), texts);
    mill.edit(1, &["--checked"]);
    assert_eq!(desk.run(&[&command[..], &["--apply", "--except", spared]].concat()).code, 1);
}
