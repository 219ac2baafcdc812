//! Harvesting clips, and adapting to a voice.

use std::fs;

use hearken::archive::Archive;
use serde_json::json;

use super::*;
use crate::browser::heard_at;

fn lines(desk: &Desk, file: &str) -> Vec<String> {
    fs::read_to_string(desk.path(file)).unwrap().lines().map(String::from).collect()
}

fn manifest(desk: &Desk) -> Vec<Value> {
    lines(desk, "out/nemo-manifest.json")
        .iter()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn clips_of_a_damaged_transcript_say_what_their_manifests_do() {
    let desk = Desk::new();
    let damaged = script(DROUGHT)
        .split(' ')
        .enumerate()
        .map(|(at, word)| if at % 5 == 4 { "zeppelin" } else { word });
    desk.write("rough.txt", Vec::from_iter(damaged).join(" "));
    let harvested =
        desk.json(&["harvest", sample(DROUGHT).to_str().unwrap(), "rough.txt", "--out", "out"]);
    assert!(
        harvested["harvested_words"].as_u64().unwrap() * 2 > harvested["words"].as_u64().unwrap(),
        "{harvested}"
    );
    let clips = manifest(&desk);
    for clip in &clips {
        let (text, seconds) = (clip["text"].as_str().unwrap(), clip["duration"].as_f64().unwrap());
        assert!(script(DROUGHT).contains(text) && seconds <= 10.0, "{clip}");
        assert_eq!(
            samples_of(clip["audio_filepath"].as_str().unwrap().as_ref()).len(),
            (seconds * 16_000.0).round() as usize
        );
    }
    let heard = heard_at(&desk, clips[1]["audio_filepath"].as_str().unwrap().as_ref(), 0.0, 10.0);
    assert!(word_errors(clips[1]["text"].as_str().unwrap(), &heard) <= 1, "{heard}");

    let ids = |file| {
        Vec::from_iter(
            lines(&desk, file).iter().map(|line| line.split(' ').next().unwrap().to_owned()),
        )
    };
    assert!(ids("out/kaldi/text").is_sorted() && ids("out/kaldi/text").len() == clips.len());
    assert_eq!(
        [ids("out/kaldi/wav.scp"), ids("out/kaldi/utt2spk")],
        [ids("out/kaldi/text"), ids("out/kaldi/text")]
    );
    let listed: Value = serde_json::from_str(&lines(&desk, "out/clips/metadata.jsonl")[0]).unwrap();
    assert!(desk.path("out/clips").join(listed["file_name"].as_str().unwrap()).exists());

    desk.write("wrong.txt", script(MILL));
    assert_eq!(
        desk.json(&["harvest", sample(DROUGHT).to_str().unwrap(), "wrong.txt", "--out", "out"])["clips"],
        0
    );
    assert_eq!(desk.path("out/clips").read_dir().unwrap().count(), 1);
    assert!(desk.run(&["harvest", "tapes", "--out", "."]).err.contains("name an empty folder"));
}

#[test]
fn restricted_material_stays_out_unless_it_is_asked_for() {
    let desk = Desk::new();
    fs::copy(sample(DROUGHT), desk.path("tapes/a.mp3")).unwrap();
    desk.write("tapes/a.txt", script(DROUGHT));
    desk.json(&["ingest", "tapes"]);
    let words = |more: &[&str]| {
        desk.json(&[&["harvest", "--out", "out"], more].concat())["harvested_words"]
            .as_u64()
            .unwrap()
    };
    assert_eq!(words(&[]), 0);
    let all = words(&["--include-unpublished"]);
    assert!(all as usize * 10 > script(DROUGHT).split(' ').count() * 8);
    desk.json(&["publish", "--all"]);
    desk.json(&["seal", "a.mp3", "0", "3"]);
    for named in [&[][..], &["tapes"]] {
        assert!((1..all).contains(&words(named)));
        assert!(!manifest(&desk)[0]["text"].as_str().unwrap().starts_with(&script(DROUGHT)[..10]));
    }
    desk.json(&["restrict", "a.mp3"]);
    assert_eq!(
        [words(&["tapes", "--include-unpublished"]), words(&["--include-restricted"])],
        [0, all]
    );

    let before = manifest(&desk);
    desk.write("broken/b.mp3", "not sound");
    desk.write("broken/b.txt", script(DROUGHT));
    let ran = desk.run(&["harvest", "--out", "out", "broken", "--include-restricted"]);
    assert!(ran.code == 1 && ran.err.contains("left as it was"), "{}", ran.err);
    assert_eq!(manifest(&desk), before);
    desk.json(&["remove", "a.mp3", "--yes"]);
    let ran = desk.run(&["harvest", "--out", "out", "broken", "--include-restricted"]);
    assert!(ran.code == 1 && !ran.out.contains("Import transcripts"), "{}", ran.out);
    assert!(manifest(&desk).is_empty());
    assert!(!fs::exists(before[0]["audio_filepath"].as_str().unwrap()).unwrap());
}

#[test]
fn an_adapter_is_installed_only_if_it_helps_and_goes_with_what_taught_it() {
    let desk = Desk::new();
    let sources = [DROUGHT, SATELLITE, MILL, LIBRARY];
    let worn = |name: &str, speed: f32, target: &str| {
        let noise = format!("anoisesrc=a=0.16:r=16000:seed={}", (speed * 100.0) as u32);
        desk.ffmpeg(&[sample(name)], &format!("-filter_complex [0]atempo={speed},aresample=16000,lowpass=900,lowpass=1500,loudnorm[a];{noise}[n];[a][n]amix=duration=first -ar 16000 {target}"));
    };
    let mut catalogue = "file,speaker\n".to_owned();
    for (number, (name, speed)) in
        sources.into_iter().flat_map(|name| [(name, 0.9), (name, 1.0)]).enumerate()
    {
        worn(name, speed, &format!("tapes/{number}.wav"));
        desk.write(&format!("tapes/{number}.txt"), script(name));
        catalogue += &format!("{number},Synthetic voice\n");
    }
    desk.write("tapes/catalogue.csv", catalogue);
    assert!(
        desk.run(&["adapt", "--speaker", "Synthetic voice", "tapes/0.wav"])
            .err
            .contains("adapting takes 2:00")
    );
    desk.json(&["ingest", "tapes/0.wav"]);
    let adapted = desk.json(&["adapt", "--speaker", "synthetic VOICE", "tapes"]);
    assert!(
        adapted["installed"] == true
            && adapted["wer_after"].as_f64() < adapted["wer_before"].as_f64(),
        "{adapted}"
    );

    worn(MILL, 0.95, "new.wav");
    desk.write("new.csv", "file,speaker\nnew,Synthetic voice\n");
    let is_adapted = |more: &[&str]| {
        let heard = desk.run(&[&["transcribe", "new.wav", "--format", "json"], more].concat());
        heard.json()["recognizer"].as_str().unwrap().contains("adapter")
    };
    assert!(is_adapted(&["--catalogue", "new.csv"]) && !is_adapted(&[]));
    let errors = |more: &[&str]| {
        word_errors(script(MILL), &desk.run(&[&["transcribe", "new.wav"], more].concat()).out)
    };
    let (with, without) = (errors(&["--catalogue", "new.csv"]), errors(&[]));
    assert!(with < without, "{with} errors with the adapter, {without} without");
    assert_eq!(desk.json(&["ingest", "--refresh"])["refreshed"].as_array().unwrap().len(), 1);
    assert_eq!(Archive::open(&desk.path("index")).unwrap().adapters().unwrap().len(), 1);
    desk.json(&["seal", "0.wav", "1", "2"]);
    assert_eq!(desk.json(&["adapt", "--list"])["adapters"], json!([]));
}
