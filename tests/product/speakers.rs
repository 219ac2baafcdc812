//! Telling speakers apart, scoring that, and finding what one of them said.

use hearken::formats::catalogue::Description;
use serde_json::{Value, json};

use crate::shared::data;
use crate::support::*;

fn rttm(name: &str, turns: &[(u32, u32, &str)]) -> String {
    let line = |(start, length, speaker): &(u32, u32, &str)| {
        format!("SPEAKER {name} 1 {start} {length} <NA> <NA> {speaker} <NA> <NA>\n")
    };
    turns.iter().map(line).collect()
}

#[test]
fn errors_are_those_of_pyannote_metrics() {
    let desk = Desk::without_model();
    let said = [(0, 10, "ann"), (8, 7, "bo"), (17, 4, "ann"), (21, 6, "cy")];
    desk.write("said.rttm", rttm("tape", &said));
    desk.write(
        "heard.rttm",
        rttm("other", &[(1, 8, "1"), (9, 9, "2"), (18, 6, "1"), (23, 6, "2")]),
    );
    // From DiarizationErrorRate(collar, skip_overlap) in version 4.3.0.
    for (options, expected) in [
        (&[][..], [55.113_636, 22.0, 0.875, 4.625, 6.625]),
        (&["--collar", "0", "--overlap"], [55.555_556, 27.0, 3.0, 5.0, 7.0]),
        (&["--collar", "0.5", "--overlap"], [53.125, 24.0, 2.25, 4.25, 6.25]),
    ] {
        let command = ["eval", "speakers", "--ref", "said.rttm", "--hyp", "heard.rttm"];
        let result = desk.json(&[&command, options].concat());
        let names = ["der", "speech", "missed", "false_alarm", "confusion"];
        for (name, expected) in names.into_iter().zip(expected) {
            assert!((result[name].as_f64().unwrap() - expected).abs() < 1e-5, "{name}: {result}");
        }
    }
}

#[test]
fn folders_are_matched_by_name_and_a_bad_file_stops_nothing() {
    let desk = Desk::without_model();
    desk.write("said/all.RTTM", rttm("Tape_1", &[(0, 30, "ann")]) + &rttm("two", &[(0, 10, "bo")]));
    desk.write("heard/1.rttm", rttm("tape_1", &[(0, 30, "x")]) + &rttm("three", &[(0, 9, "x")]));
    desk.write("heard/2.rttm", "SPEAKER two 1 soon 10 <NA> <NA> x");
    let ran = desk.run(&["eval", "speakers", "--ref", "said", "--hyp", "heard", "--collar", "0"]);
    assert_eq!(ran.code, 1);
    for remark in ["2.rttm: line 1: \"soon\"", "no hypothesis for two", "no reference for three"] {
        assert!(ran.err.contains(remark), "{}", ran.err);
    }
    assert!(ran.out.lines().any(|line| line.starts_with("All") && line.contains(" 25.0 ")));
}

/// Each turn is three words, and so a second and a half.
fn plant(desk: &Desk, title: &str, catalogued: &str, turns: &[(&str, &str)]) -> String {
    let mut words = timed(&turns.iter().map(|turn| turn.1).collect::<Vec<_>>().join(" "));
    for (words, (speaker, _)) in words.chunks_mut(3).zip(turns) {
        words.iter_mut().for_each(|word| word.speaker = Some((*speaker).into()));
    }
    let about =
        Description { title: title.into(), speaker: catalogued.into(), ..Description::default() };
    desk.plant_words(&about, None, words, true)
}

fn texts(found: &Value) -> Vec<&str> {
    let hits = found["hits"].as_array().unwrap().iter();
    let mut texts: Vec<&str> = hits.map(|hit| hit["text"].as_str().unwrap()).collect();
    texts.sort_unstable();
    texts
}

#[test]
fn a_filter_gives_only_what_a_named_speaker_said() {
    let desk = Desk::without_model();
    let turns = [
        ("Speaker 1", "Was wool dear?"),
        ("Speaker 2", "Wool was cheap."),
        ("Speaker 1", "And cotton too?"),
        ("Speaker 3", "I stole wool."),
    ];
    let mill = plant(&desk, "Mill", "Ann Reed", &turns);
    plant(&desk, "Farm", "Lee, Bo", &[("BL", "We sold wool.")]);
    let by = |speaker: &str, query: &str| desk.json(&["search", query, "--speaker", speaker]);
    let facet = |name, hits| json!({"value": name, "recordings": 1, "hits": hits});
    assert_eq!(texts(&by("Ann Reed", "wool")).len(), 3);
    assert_eq!(texts(&by("Lee, Bo", "wool")), ["We sold wool."]);
    assert_eq!(by("Speaker 1", "wool")["total"], 0);

    desk.json(&["correct", "rename-speaker", &mill, "Speaker 1", "Cy Moss"]);
    desk.json(&["correct", "rename-speaker", &mill, "Speaker 3", "Di Fox"]);
    assert_eq!(texts(&by("cy moss", "wool")), ["Was wool dear?"]);
    assert_eq!(texts(&by("Ann Reed", "wool")), ["Wool was cheap."]);
    assert_eq!(by("Di Fox", "cotton")["total"], 0);
    let both = desk.json(&["search", "wool", "--speaker", "Di Fox", "--speaker", "Cy Moss"]);
    assert_eq!(texts(&both), ["I stole wool.", "Was wool dear?"]);

    desk.json(&["seal", &mill, "4.5", "end"]);
    let server = desk.serve(&[]);
    let expected = ["Ann Reed", "BL", "Cy Moss", "Lee, Bo"].map(|name| facet(name, 1));
    assert_eq!(server.search("wool")["facets"]["speakers"], json!(expected));
    assert_eq!(server.search("cotton")["facets"]["speakers"], json!([facet("Cy Moss", 1)]));
    for path in ["/".into(), "/search?q=wool".into(), format!("/recordings/{mill}/transcript.rttm")]
    {
        assert!(!server.get(&path).text().contains("Fox"), "{path}");
    }
}

#[test]
fn a_conversation_is_labelled_and_a_known_number_is_kept_to() {
    let desk = Desk::new();
    desk.ffmpeg(
        &[sample(MILL), sample(LIBRARY)],
        "-filter_complex [0][1][0]concat=3:0:1 tapes/talk.wav",
    );
    desk.write("said.rttm", rttm("talk", &[(0, 18, "john"), (18, 16, "linda"), (34, 18, "john")]));
    desk.json(&["transcribe", "tapes", "--format", "rttm", "--out", "heard"]);
    let result = desk.json(&["eval", "speakers", "--ref", "said.rttm", "--hyp", "heard"]);
    assert!(result["der"].as_f64().unwrap() < 10.0, "{result}");
    assert!(!desk.run(&["transcribe", "tapes", "--speakers", "1"]).out.contains("Speaker"));

    desk.write("tapes/catalogue.csv", "file,Number of speakers\ntalk.wav,1\n");
    let speakers = || desk.json(&["correct", "speakers", "talk.wav"])["speakers"].clone();
    desk.json(&["ingest", "tapes", "--speakers", "3"]);
    assert_eq!(speakers(), json!({}));
    desk.write("tapes/catalogue.csv", "file,Number of speakers\ntalk.wav,2\n");
    desk.json(&["ingest", "tapes", "--refresh"]);
    assert_eq!(speakers(), json!({"Speaker 1": 4, "Speaker 2": 2}));
}

/// It counts words, not seconds: DER also counts the speech that the recogniser skips at the splices.
#[test]
fn turns_of_six_to_eight_seconds_get_their_speakers() {
    let desk = Desk::new();
    let splice =
        "[0]atrim=0:8[a];[1]atrim=0:8[b];[0]atrim=8:14,asetpts=N/SR/TB[c];[a][b][c]concat=3:0:1";
    desk.ffmpeg(&[sample(MILL), sample(LIBRARY)], &format!("-filter_complex {splice} talk.wav"));
    let heard = desk.run(&["transcribe", "talk.wav", "--format", "json"]).json();
    let turns = [(0.0..8.0, "Speaker 1"), (8.0..16.0, "Speaker 2"), (16.0..22.0, "Speaker 1")];
    let segments = heard["segments"].as_array().unwrap();
    assert_eq!(segments.len(), turns.len(), "{heard}");
    for (segment, (seconds, speaker)) in segments.iter().zip(turns) {
        assert_eq!(segment["speaker"], speaker);
        for word in segment["words"].as_array().unwrap() {
            assert!(seconds.contains(&word["start"].as_f64().unwrap()), "{speaker}: {word}");
        }
    }
}

#[test]
#[ignore = "reads ../shared"]
fn real_monologues_have_one_speaker_and_meetings_few_errors() {
    let desk = Desk::new();
    let [historical, worn, meetings] =
        ["audio/historical", "audio/worn", "audio/speakers"].map(data);
    for set in [historical, worn] {
        let ran = desk.run(&["transcribe", "--format", "rttm", set.to_str().unwrap()]);
        assert_eq!(ran.code, 0, "{}", ran.err);
        let divided = |line: &&str| line.contains("Speaker_") && !line.contains("apollo11");
        assert_eq!(ran.out.lines().find(divided), None);
    }
    let meetings = meetings.to_str().unwrap();
    desk.json(&["transcribe", "--format", "rttm", "--out", "heard", meetings]);
    let result =
        desk.json(&["eval", "speakers", "--ref", meetings, "--hyp", "heard", "--collar", "0.5"]);
    assert!(result["der"].as_f64().unwrap() < 30.0, "{result}");
}
