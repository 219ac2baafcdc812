//! Imported transcripts that leave speech out, or have text that nobody said.

use hearken::archive::{Archive, Role, Viewer};
use hearken::transcript::{Origin, Transcript, Word};
use serde_json::{Value, json};

use super::*;

const TYPED: &str = "We came to the valley in the autumn and Father found work at the cotton mill.";
const LEFT_OUT: &str = "My brother drove the delivery van until the bridge washed away. \
    After that nobody went to market and we grew cabbages behind the chapel instead.";
const COVER: &str = "MARY QUILLER\nof 14 Larch Row, Otley\nAsk before naming her";
const CLOSING: &str = "Typed by Enid Zeller, telephone 555 0142.";

fn desk() -> (Desk, String) {
    let desk = Desk::without_model();
    let id = desk.plant("Mill", &format!("{} {LEFT_OUT}", TYPED.to_lowercase()), true);
    (desk, id)
}

fn import(desk: &Desk, id: &str, text: &str) -> Value {
    desk.write("typed.txt", text);
    desk.json(&["import", "typed.txt", "--recording", id])["imported"][0].clone()
}

fn found(server: &Server, word: &str) -> bool {
    server.search(&format!("\"{word}\""))["total"] != 0
}

/// Each word that the public gets, and whether the machine filled it in.
fn public_words(server: &Server, id: &str) -> Vec<(String, bool)> {
    let answer = server.get(&format!("/recordings/{id}/transcript.json"));
    let transcript: Value = serde_json::from_str(answer.text()).unwrap();
    let segments = transcript["segments"].as_array().unwrap().iter();
    let words = segments.flat_map(|segment| segment["words"].as_array().unwrap());
    words.map(|word| (word["word"].as_str().unwrap().into(), word["filled"] == true)).collect()
}

fn typed_then_filled() -> Vec<(String, bool)> {
    let marked =
        |text: &'static str, filled| text.split(' ').map(move |word| (word.into(), filled));
    marked(TYPED, false).chain(marked(LEFT_OUT, true)).collect()
}

#[test]
fn the_machine_fills_in_what_the_text_leaves_out_and_seals_cover_it() {
    let (desk, id) = desk();
    import(&desk, &id, TYPED);
    let server = desk.serve(&[]);
    assert_eq!(public_words(&server, &id), typed_then_filled());
    assert!(found(&server, "cabbages"));
    assert!(server.get(&format!("/recordings/{id}")).text().contains("filled in by machine"));

    // Taken back from an export, they are still the machine's.
    desk.write("export.json", server.get(&format!("/recordings/{id}/transcript.json")).body);
    desk.json(&["import", "export.json", "--recording", &id]);
    assert_eq!(public_words(&server, &id), typed_then_filled());

    desk.json(&["seal", &id, "0:17", "0:19"]);
    assert!(!found(&server, "cabbages") && found(&server, "bridge"));
}

#[test]
fn a_note_in_place_of_speech_is_flagged() {
    let (desk, id) = desk();
    let flags = &import(&desk, &id, &format!("{TYPED} [Passage omitted]"))["flags"];
    assert!(flags[0].as_str().unwrap().contains("left out on purpose"), "{flags}");
}

#[test]
fn a_timed_transcript_with_a_gap_does_not_stand_in_for_recognition() {
    let desk = Desk::new();
    std::fs::copy(sample(MILL), desk.path("tapes/a.mp3")).unwrap();
    let mut timed = desk.run(&["transcribe", "--plain", "--format", "json", "tapes"]).json();
    for segment in timed["segments"].as_array_mut().unwrap() {
        let words = segment["words"].as_array_mut().unwrap();
        words.retain(|word| !(6.0..12.0).contains(&word["start"].as_f64().unwrap()));
    }
    timed["segments"].as_array_mut().unwrap().retain(|segment| segment["words"] != json!([]));
    desk.write("tapes/a.json", timed.to_string());
    let id =
        desk.json(&["ingest", "--plain", "--publish", "tapes"])["added"][0]["recording"].clone();
    let words = public_words(&desk.serve(&[]), id.as_str().unwrap());
    let is_filled = |text: &str| words.iter().find(|(word, _)| word == text).map(|word| word.1);
    assert_eq!([is_filled("cotton"), is_filled("mother")], [Some(false), Some(true)], "{words:?}");
}

#[test]
fn a_cover_page_and_closing_notes_are_for_staff_until_each_is_released() {
    let (desk, id) = desk();
    let fit = import(&desk, &id, &format!("{COVER}\n\n{TYPED} [Laughs] {LEFT_OUT}\n\n{CLOSING}\n"));
    assert_eq!(fit["unsaid"][1]["text"], CLOSING, "{fit}");
    let server = desk.serve(&[]);
    for page in ["", "/transcript.txt", "/transcript.vtt", "/transcript.json"] {
        let page = server.get(&format!("/recordings/{id}{page}"));
        assert!(page.text().contains("Father") && page.text().contains("[Laughs]"));
        assert!(!["QUILLER", "Larch", "naming", "0142"].iter().any(|s| page.text().contains(s)));
    }
    assert!(!found(&server, "larch") && !found(&server, "zeller"));
    assert!(desk.run(&["import", "--flagged"]).out.contains("14 Larch Row"));

    let (editor, tab) = (server.as_role(Role::Editor), format!("/desk/recordings/{id}/transcript"));
    assert!(editor.get(&tab).text().contains("14 Larch Row"));
    assert_eq!(editor.post(&format!("{tab}/release"), &[("block", "2")]).status, 303);
    assert!(!found(&server, "larch") && found(&server, "zeller"));
    assert_eq!(desk.json(&["import", "--release", &id])["released"], 1);
    assert_eq!(public_words(&server, &id)[0].0, "MARY");
    desk.refuses(&["import", "--release", &id], "no such text");
}

#[test]
fn brackets_do_not_make_a_cover_page_public() {
    let speech = format!("{TYPED} [Laughs] {LEFT_OUT}");
    for text in [
        format!("[Enid Zeller]\n[14 Larch Row]\n[Otley]\n\n{speech}"),
        format!("[Enid Zeller] {speech}"),
        format!("{speech}\n(Narrator: Enid Zeller)\n(Tel. 555 0142)"),
        format!("[Recorded with Enid Zeller at her home in Otley. Hide her name.]\n{speech}"),
        format!(
            "{TYPED} [Laughs]\n{}",
            LEFT_OUT.replace("away.", "away. [She is Enid Zeller of Otley. Hide it.]")
        ),
    ] {
        let (desk, id) = desk();
        import(&desk, &id, &text);
        let public = public_words(&desk.serve(&[]), &id).into_iter().map(|(word, _)| word);
        assert_eq!(Vec::from_iter(public).join(" "), speech);
    }
}

#[test]
fn a_label_on_a_cover_page_names_no_speaker() {
    let (desk, id) = desk();
    import(
        &desk,
        &id,
        &format!("Weavers project\nMARY QUILLER: born 1921 in Otley\n{TYPED} {LEFT_OUT}"),
    );
    assert!(!desk.serve(&[]).get(&format!("/recordings/{id}")).text().contains("QUILLER"));
}

/// With a cover page, as format 1 imported it and its migration leaves it.
fn imported_by_format_1(access: &str) -> (Desk, String) {
    let (desk, id) = desk();
    desk.json(&[access, &id]);
    let archive = Archive::open(&desk.path("index")).unwrap();
    let guessed = |word| Word { unplaced: true, start_ms: 0, end_ms: 0, ..word };
    let cover = timed(&COVER.replace('\n', " ")).into_iter().map(guessed);
    let words = cover.chain(timed(TYPED)).collect();
    let transcript = Transcript { origin: Origin::imported("text"), duration_ms: 20_500, words };
    archive
        .add_transcript(&archive.recording(Viewer::Staff, &id).unwrap().unwrap(), &transcript)
        .unwrap();
    let report = json!({"words": 27, "placed": 16, "timing": "aligned", "unplaced": [], "left_out": [],
        "flags": [], "header": [], "chapters": []});
    let insert = "INSERT INTO imports (recording, file_name, sha256, report, flagged) VALUES (1, 'a.txt', '', ?, 0)";
    open_database(&desk).execute(insert, [report.to_string()]).unwrap();
    let due = "INSERT INTO fingerprints (sound_hash, due) SELECT sound_hash, 2 FROM recordings";
    open_database(&desk).execute(due, []).unwrap();
    (desk, id)
}

#[test]
fn an_upgrade_keeps_back_a_cover_page_that_visitors_never_had_and_tells_of_one_that_they_have() {
    let (desk, id) = imported_by_format_1("restrict");
    desk.json(&["publish", &id]);
    assert_eq!(public_words(&desk.serve(&[]), &id), typed_then_filled());
    assert!(desk.run(&["import", "--flagged"]).out.contains("14 Larch Row"));

    let (desk, id) = imported_by_format_1("publish");
    assert!(desk.run(&["status"]).err.contains("not said, such as \"MARY QUILLER of 14 Larch"));
    assert_eq!(public_words(&desk.serve(&[]), &id)[0].0, "MARY");
}
