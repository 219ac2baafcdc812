use hearken::focus::Models;
use hearken::pipeline::fusion::Settings;
use serde_json::json;

use super::*;

#[test]
fn checked_passages_measure_the_machine_over_their_spans_alone() {
    let desk = Desk::without_model();
    let texts = ["wheat prices fell", "rubbish stays unchecked", "ghost words", "corn was sown"];
    let tape = Tape::plant(&desk, "Farm", apart(&texts));
    assert_eq!(desk.run(&["eval", "transcripts"]).code, 1);
    tape.edit(0, &["--text", "wheat prizes fell", "--checked"]);
    tape.edit(1, &["--text", "corrected but never checked"]);
    desk.json(&["correct", "check", &tape.id, &tape.key(3)]);
    let rates = || {
        ["wer", "ter"]
            .map(|name| desk.json(&["eval", "transcripts"])[name].as_f64().unwrap().round())
    };
    // One word of six is wrong, and of five terms one is lost and one invented.
    assert_eq!(rates(), [17.0, 40.0]);
    tape.edit(2, &["--text", "", "--checked"]);
    assert_eq!(rates(), [50.0, 80.0]);
    tape.transcribe(apart(&["wheat prizes fell", "other rubbish", "words", "corn was sown"]));
    assert_eq!(rates(), [17.0, 20.0]);
    let server = desk.serve(&[]);
    let page =
        server.as_role(hearken::archive::Role::Editor).get(&format!("/accuracy/{}", tape.id));
    assert!(page.text().contains("checked passages") && !page.text().contains("rubbish"));
}

#[test]
fn public_checked_passages_teach_every_recording_but_their_own() {
    let desk = Desk::without_model();
    desk.json(&["names", "add", "Leeds"]);
    let mill = Tape::plant(&desk, "Mill", apart(&["I met oak on quo in Leeds", "and then Cy"]));
    let other = Tape::plant(&desk, "Other", apart(&["nothing much"]));
    // One set of models throughout, as a running ingest has.
    let mut models = Models::current(&mill.archive(), &mut |_| ()).unwrap();
    let mut recipes = || {
        models.learn(&mill.archive()).unwrap();
        let prior = |tape: &Tape| models.prior(&tape.recording().info(), Settings::default());
        [&mill, &other].map(|tape| prior(tape).unwrap().origin("test"))
    };
    let learned = || desk.json(&["names", "list"])["learned"].clone();
    let [own, untaught] = recipes();

    mill.edit(0, &["--text", "I met Ada Okonkwo in Leeds"]);
    assert_eq!(recipes(), [own.clone(), untaught.clone()]);
    desk.json(&["correct", "check", &mill.id, "--all"]);
    let [still, taught] = recipes();
    assert_eq!((&still, learned()), (&own, json!(["Ada Okonkwo", "Cy"])));
    let names: Vec<_> = taught.models.iter().map(|model| &model.name).collect();
    assert_eq!(names, ["catalogue", "names", "checked"]);
    assert_ne!(taught.models[1], untaught.models[1]);

    mill.archive().seal(&mill.recording(), 1_000..2_900, None, "").unwrap();
    let [_, sealed] = recipes();
    assert_eq!(learned(), json!(["Cy"]));
    assert!(sealed.models[1] != taught.models[1] && sealed.models[2] != taught.models[2]);
    desk.json(&["restrict", &mill.id]);
    assert_eq!((recipes(), learned()), ([own, untaught], json!([])));
}

#[test]
fn with_the_model_a_refresh_neither_uses_nor_replaces_a_recordings_corrections() {
    let desk = Desk::new();
    desk.clip(MILL, "tapes/mill.wav");
    desk.clip(LIBRARY, "tapes/library.wav");
    desk.json(&["ingest", "tapes", "--publish"]);
    let shown = || desk.json(&["correct", "show", "mill.wav"])["passages"][0].clone();
    let text = format!("{} said Ada Okonkwo.", shown()["text"].as_str().unwrap());
    desk.json(&[
        "correct",
        "edit",
        "mill.wav",
        &shown()["passage"].to_string(),
        "--text",
        &text,
        "--checked",
    ]);
    let refreshed = || desk.json(&["ingest", "--refresh"])["refreshed"].clone();
    let only = refreshed();
    assert_eq!((only.as_array().unwrap().len(), &only[0]["file"]), (1, &json!("library.wav")));
    let taught =
        |file| desk.run(&["transcribe", "--format", "json", file]).out.contains("\"checked\"");
    assert_eq!(["tapes/mill.wav", "tapes/library.wav"].map(taught), [false, true]);

    desk.json(&["names", "add", "Whitby"]);
    assert_eq!(refreshed().as_array().unwrap().len(), 2);
    assert_eq!((refreshed(), &shown()["text"]), (json!([]), &json!(text)));
    assert!(desk.json(&["eval", "transcripts"])["ter"].as_f64() > Some(0.0));
}
