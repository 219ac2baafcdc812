//! Transcripts that people already have: `import`, `align`, the staff tab, and `ingest` finding them.

use hearken::archive::{Archive, Role, Viewer};
use hearken::formats::segments::read_existing;
use hearken::transcript::{Kind, Origin, Transcript, Word};
use serde_json::{Value, json};

use crate::support::*;

const HEARD: &str = "we came to the valley in nineteen forty one and father found work at the \
    cotton mill mister cow all ski was the foreman and he paid every friday";
const TYPED: &str = "EARLY YEARS\n\nLANE: We came to the valley in 1941, [laughs] and Father found \
    work at the cotton mill.\nMr. Kowalski was the foreman, and he paid every Friday.\n";
const RELEASE: &str = "I give the library the right to publish my interview. Signed, Ada Lane.";

/// A recording with the identifier `OH-1`.
fn desk() -> (Desk, String) {
    let desk = Desk::without_model();
    let about = serde_json::from_value(json!({"title": "Mill", "identifier": "OH-1"})).unwrap();
    let id = desk.plant_words(&about, None, timed(HEARD), true);
    (desk, id)
}

fn stored(desk: &Desk) -> Vec<Word> {
    let archive = Archive::open(&desk.path("index")).unwrap();
    archive.words(&archive.recordings(Viewer::Staff, 0..1).unwrap()[0]).unwrap()
}

fn refusal(desk: &Desk, arguments: &[&str]) -> String {
    let ran = desk.run(arguments);
    assert_eq!(ran.code, 1, "{}{}", ran.out, ran.err);
    ran.err
}

fn stuck_captions() -> String {
    let stuck = "\n00:13.000 --> 00:13.500\nThanks for watching.\n".repeat(50);
    format!("WEBVTT\nType: caption\nLanguage: eng\n\n00:00.000 --> 00:13.000\n{HEARD}\n{stuck}")
}

#[test]
fn typed_text_is_kept_as_written_timed_and_searchable() {
    let (desk, _) = desk();
    desk.write("oh-1_Transcript.txt", TYPED);
    let imported = &desk.json(&["import", "oh-1_Transcript.txt"])["imported"][0];
    assert_eq!((&imported["words"], &imported["placed"]), (&json!(27), &json!(25)));
    let words = stored(&desk);
    assert!(hearken::transcript::text_of(&words).contains("in 1941, [laughs] and Father"));
    let name = words.iter().find(|word| word.text == "Kowalski").unwrap();
    assert_eq!((name.start_ms, name.speaker.as_deref()), (9_000, Some("LANE")));
    assert!(words.iter().any(|word| word.text == "[laughs]" && word.unplaced) && !name.unplaced);
    assert_eq!((&*words[0].text, &imported["unsaid"][0]["text"]), ("We", &json!("EARLY YEARS")));
    assert_eq!(desk.json(&["search", "kowalski"])["hits"][0]["match"], "exact");
    let again = desk.json(&["import", "oh-1_Transcript.txt"]);
    assert_eq!((&again["imported"], again["skipped"].as_array().unwrap().len()), (&json!([]), 1));
}

#[test]
fn a_text_that_does_not_fit_is_refused_unless_forced() {
    let (desk, id) = desk();
    desk.write("release.txt", RELEASE);
    assert!(refusal(&desk, &["import", "release.txt"]).contains("no recording has"));
    let arguments = ["import", "release.txt", "--recording", &id];
    assert!(refusal(&desk, &arguments).contains("of its words are heard"));
    assert_eq!(stored(&desk)[0].text, "we");
    desk.json(&[&arguments[..], &["--force"]].concat());
    assert_eq!(stored(&desk)[0].text, "I");
    assert_eq!(desk.json(&["import", "--flagged"])["flagged"][0]["recording"], id);
    assert_eq!(desk.json(&["import", "--reviewed", "OH-1"])["flagged"], json!([]));
}

#[test]
fn corrections_are_replaced_only_when_that_is_asked() {
    let (desk, id) = desk();
    let archive = Archive::open(&desk.path("index")).unwrap();
    let origin = Origin { kind: Kind::Corrected, ..Origin::default() };
    let corrected = Transcript { origin, duration_ms: 14_000, words: timed("By hand") };
    archive
        .add_transcript(&archive.recording(Viewer::Staff, &id).unwrap().unwrap(), &corrected)
        .unwrap();
    desk.write("OH-1.txt", TYPED);
    assert!(refusal(&desk, &["import", "OH-1.txt"]).contains("has corrections"));
    assert_eq!(stored(&desk)[0].text, "By");
    desk.json(&["import", "OH-1.txt", "--replace-corrections"]);
    assert_eq!(stored(&desk)[0].text, "We");
}

fn machine_json(duration: f64) -> Value {
    let word = |word: &Word| json!({"word": word.text, "start": word.start(), "end": word.end(), "confidence": 0.8});
    let mut words: Vec<Value> = timed(HEARD).iter().map(word).collect();
    words[4]["alternatives"] = json!([{"text": "alley", "posterior": 0.2}]);
    words[5]["unplaced"] = true.into();
    let segment = json!({"text": HEARD, "speaker": "Ada", "words": words});
    json!({"recognizer": "r", "system": "r, plain", "models": [], "duration": duration, "segments": [segment]})
}

#[test]
fn audio_with_word_times_beside_it_needs_no_model_and_loses_nothing() {
    let desk = Desk::without_model();
    desk.ffmpeg(&[sample(MILL)], "-t 15 tapes/talk.wav");
    desk.write("tapes/talk.wav.json", machine_json(15.0).to_string());
    let ingest = || desk.run(&["ingest", "tapes", "--model", "nowhere"]);
    let first = ingest();
    assert!(first.code == 0 && !first.err.contains("skipped"), "{}", first.err);
    let words = stored(&desk);
    assert_eq!((words[4].start_ms, words[4].end_ms, words[4].confidence), (2_000, 2_400, 0.8));
    assert_eq!(
        (&*words[4].alternatives[0].text, words[4].speaker.as_deref()),
        ("alley", Some("Ada"))
    );
    assert_eq!((words[5].unplaced, words[5].start_ms), (true, 2_500));
    assert!(!ingest().err.contains("imported"));

    // The catalogue's choice comes first, and a refusal is an error only once.
    desk.write("tapes/catalogue.csv", "file,Transcript\ntalk.wav,typed/one.txt\n");
    desk.write("tapes/typed/one.txt", RELEASE);
    assert_eq!([ingest().code, ingest().code], [1, 0]);
    desk.write("tapes/typed/one.txt", TYPED);
    assert!(ingest().err.contains("one.txt: imported"));
    assert_eq!(stored(&desk)[0].text, "We");
}

#[test]
fn exports_among_the_recordings_are_not_taken_back_unless_edited() {
    let desk = Desk::without_model();
    desk.ffmpeg(&[sample(MILL)], "-t 15 tapes/talk.wav");
    desk.write("tapes/talk.wav.json", machine_json(15.0).to_string());
    desk.json(&["ingest", "tapes", "--publish"]);
    desk.json(&["seal", "talk.wav", "0:02", "0:03"]);
    let export = ["export", "transcripts", "--format", "vtt,srt,txt,docx,json,ctm", "--overwrite"];
    desk.json(&[&export[..], &["--out", "old"]].concat());
    desk.write("typed/talk.txt", TYPED);
    desk.json(&["import", "typed/talk.txt"]);
    let typed = stored(&desk);
    let ingest = |passed_over: usize| {
        let ran = desk.run(&["ingest", "tapes"]);
        assert_eq!(ran.code, 0, "{}", ran.err);
        assert_eq!(ran.err.matches("only repeats").count(), passed_over, "{}", ran.err);
    };
    std::fs::remove_file(desk.path("tapes/talk.wav.json")).unwrap();
    for file in std::fs::read_dir(desk.path("old")).unwrap().flatten() {
        std::fs::copy(file.path(), desk.path("tapes").join(file.file_name())).unwrap();
    }
    ingest(6);
    desk.json(&[&export[..], &["--public", "--out", "tapes"]].concat());
    ingest(6);
    assert_eq!(stored(&desk), typed);

    let captions = std::fs::read_to_string(desk.path("old/talk.vtt")).unwrap();
    desk.write("tapes/talk.vtt", captions.replace("friday", "Friday"));
    ingest(1);
    assert_eq!(stored(&desk).last().unwrap().text, "Friday");

    // A Word document comes back without the record above its speech.
    desk.json(&["import", "old/talk.docx"]);
    let text = hearken::transcript::text_of(&stored(&desk));
    assert_eq!(text, HEARD);
}

#[test]
fn a_public_export_does_not_stand_in_for_recognition() {
    let desk = Desk::without_model();
    desk.ffmpeg(&[sample(MILL)], "-t 15 tapes/talk.wav");
    let mut cut = machine_json(15.0);
    cut["sealed"] = json!([{"start": 2, "end": 3}]);
    desk.write("tapes/talk.json", cut.to_string());
    let ran = desk.run(&["ingest", "tapes", "--model", "nowhere"]);
    assert!(ran.code == 1 && ran.err.contains("--model needs a folder"), "{}", ran.err);
}

#[test]
fn transcribing_into_the_tapes_loses_no_typed_transcript() {
    let desk = Desk::new();
    for (folder, name) in [("box1", MILL), ("box2", LIBRARY)] {
        std::fs::create_dir(desk.path("tapes").join(folder)).unwrap();
        desk.ffmpeg(&[sample(name)], &format!("tapes/{folder}/side.wav"));
    }
    let typed = script(MILL).replace("cotton", "Cotton");
    desk.write("tapes/box1/side.txt", &typed);
    desk.json(&["transcribe", "--plain", "--format", "json", "--out", "tapes", "tapes"]);
    desk.json(&["ingest", "tapes", "--model", "nowhere"]);
    let text = |word| desk.json(&["search", word])["hits"][0]["text"].as_str().unwrap().to_owned();
    assert!(text("cotton").contains("Cotton mill") && text("library").contains("library"));

    for _ in 0..2 {
        desk.json(&["transcribe", "--plain", "--out", "tapes/box1", "tapes/box1/side.wav"]);
    }
    assert_eq!(std::fs::read_to_string(desk.path("tapes/box1/side.txt.bak")).unwrap(), typed);
    assert!(!desk.path("tapes/box1/side.txt.2.bak").exists());
}

#[test]
fn ingest_aligns_the_text_beside_a_recording_and_passes_over_notes() {
    let desk = Desk::new();
    for (name, target) in [(MILL, "mill"), (DROUGHT, "drought")] {
        std::fs::copy(sample(name), desk.path(&format!("tapes/{target}.mp3"))).unwrap();
    }
    desk.write("tapes/mill_transcript.txt", format!("ZEBULON: {} [Zanzibar]", script(MILL)));
    desk.write("tapes/drought.txt", RELEASE);
    let ran = desk.run(&["ingest", "--plain", "tapes"]);
    assert!(ran.code == 0 && ran.err.contains("drought.txt: not imported"), "{}", ran.err);
    assert_eq!(desk.json(&["search", "\"zanzibar\""])["total"], 1);
    let aligned = desk.json(&["align", "tapes/mill.mp3", "tapes/mill_transcript.txt"]);
    assert!(aligned["placed"].as_f64().unwrap() > 0.95 * aligned["words"].as_f64().unwrap());
}

#[test]
fn align_marks_what_it_cannot_place_and_stores_nothing() {
    let desk = Desk::without_model();
    desk.write("talk.json", machine_json(15.0).to_string());
    desk.write("talk.txt", TYPED);
    let segments = &desk.run(&["align", "talk.json", "talk.txt"]).json()["segments"];
    assert_eq!(segments[0]["words"][0]["unplaced"], true);
    assert_eq!(
        segments[1]["words"][1],
        json!({"word": "came", "start": 0.5, "end": 0.9, "confidence": 1.0})
    );
    desk.json(&["align", "talk.json", "talk.txt", "--out", "timed/talk.vtt"]);
    assert!(
        std::fs::read_to_string(desk.path("timed/talk.vtt")).unwrap().contains("<v LANE>We came")
    );
    assert!(
        refusal(&desk, &["align", "talk.json", "talk.txt", "--out", "talk.txt"])
            .contains("overwrite")
    );
    assert!(!desk.path("index").exists());
}

#[test]
fn staff_upload_a_transcript_and_see_what_needs_review() {
    let (desk, id) = desk();
    let server = desk.serve(&[]);
    let (editor, tab) = (server.as_role(Role::Editor), format!("/desk/recordings/{id}/transcript"));
    let refused = editor.upload(&tab, &[], &[("<b>.txt", RELEASE.as_bytes())]);
    assert!(refused.status == 400 && refused.text().contains("does not fit"));
    assert!(!refused.text().contains("<b>.txt"));

    let vtt = stuck_captions();
    let taken = editor.upload("/desk/transcripts", &[], &[("OH-1.en.vtt", vtt.as_bytes())]);
    assert!(taken.text().contains("is repeated 50 times"), "{}", taken.text());
    assert!(server.search("watching")["total"].as_u64() > Some(0));
    assert_eq!(server.search("\"caption\"")["total"], 0);
    let page = editor.get(&tab);
    assert!(page.text().contains("Mark as reviewed") && page.text().contains("Language: eng"));
    assert_eq!(editor.post(&format!("{tab}/reviewed"), &[]).status, 303);
    assert!(!editor.get("/desk/transcripts").text().contains("is repeated"));
    assert_eq!(server.get(&tab).status, 404);
}

#[test]
#[ignore = "reads ../shared"]
fn other_people_s_transcripts_are_read() {
    for folder in ["webvtt", "srt", "whisper-json", "ohms"] {
        for file in std::fs::read_dir(project("../shared/data/formats").join(folder)).unwrap() {
            let path = file.unwrap().path();
            let name = path.file_name().unwrap().to_str().unwrap();
            let is_bad = ["non-utf8", ".csv", ".xsd", "empty_"].iter().any(|s| name.contains(s));
            match read_existing(&path, &std::fs::read(&path).unwrap()) {
                Ok(scripts) => {
                    let text = hearken::transcript::text_of(&scripts[0].words().0);
                    assert_eq!(
                        text.is_empty(),
                        name == "no_captions.vtt" || name.starts_with("index_"),
                        "{name}"
                    );
                    assert!(
                        !["-->", "</", "Language:"].iter().any(|s| text.contains(s)),
                        "{name}: {text}"
                    );
                }
                Err(error) => assert!(is_bad, "{name}: {error:#}"),
            }
        }
    }
}
