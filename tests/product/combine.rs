//! `hearken combine`, beside SCTK's `rover`.

use std::process::Command;

use serde_json::json;

use crate::support::{Desk, Ran, script, word_errors};

/// A word every 0.4 s, of which about a fifth are wrong, missing or followed by a stray one.
fn damaged(name: &str, channel: &str, text: &str, seed: u64) -> String {
    let (mut random, mut lines) = (fastrand::Rng::with_seed(seed), String::new());
    for (word, at) in hearken::text::tokens(text).into_iter().zip(0..) {
        let start = 0.4 * f64::from(at) + 0.04 * random.f64();
        let stray: String = (0..5).map(|_| random.lowercase()).collect();
        let mut put = |word: &str, start: f64| {
            lines += &format!("{name} {channel} {start:.2} 0.15 {word} 1.0\n")
        };
        match random.u8(..15) {
            0 => {}
            1 => put(&stray, start),
            2 => [(&word, start), (&stray, start + 0.18)]
                .into_iter()
                .for_each(|(word, start)| put(word, start)),
            _ => put(&word, start),
        }
    }
    lines
}

fn words_of(ctm: &str, name: &str, channel: &str) -> String {
    let fields = ctm.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let chosen =
        fields.filter(|f| f.len() > 4 && f[0] == name && f[1].eq_ignore_ascii_case(channel));
    chosen.map(|fields| fields[4]).collect::<Vec<_>>().join(" ")
}

#[test]
fn it_votes_as_rover_does_for_each_recording_and_channel() {
    let desk = Desk::without_model();
    let parts = [
        ("a", "A", "1936-drought-report.mp3"),
        ("a", "B", "1944-harbour-bulletin.mp3"),
        ("b", "A", "1968-mill-interview.mp3"),
    ]
    .map(|(name, channel, sample)| (name, channel, script(sample).repeat(4).replace('.', ". ")));
    let files = ["1.ctm", "2.ctm", "3.ctm"];
    for (file, seed) in files.iter().zip((0..).step_by(10)) {
        let each = parts
            .iter()
            .zip(seed..)
            .map(|((name, channel, text), seed)| damaged(name, channel, text, seed));
        desk.write(file, each.collect::<String>());
    }
    let ours = desk.run(&[&["combine"], &files[..]].concat());
    assert_eq!(ours.code, 0, "{}", ours.err);
    let mut rover = Command::new("sctk");
    rover
        .current_dir(desk.path(""))
        .arg("rover")
        .args(files.iter().flat_map(|file| ["-h", file, "ctm"]));
    assert_eq!(Ran::of(rover.args(["-o", "rover.ctm", "-m", "meth1"])).code, 0);
    let read = |file: &str| std::fs::read_to_string(desk.path(file)).unwrap();

    let mut totals = [0; 4];
    for (name, channel, text) in &parts {
        let [ours, rovers, one] =
            [&ours.out, &read("rover.ctm"), &read("1.ctm")].map(|ctm| words_of(ctm, name, channel));
        let pairs = [(text, &one), (text, &rovers), (text, &ours), (&rovers, &ours)];
        totals.iter_mut().zip(pairs).for_each(|(total, (a, b))| *total += word_errors(a, b));
    }
    let [of_one, of_rover, of_ours, between] = totals;
    assert!(of_ours <= of_rover && 2 * of_ours < of_one, "{totals:?}");
    // They differ where no word has a majority, and Hearken goes by the words' times too.
    assert!(between <= of_rover, "{totals:?}");
}

#[test]
fn json_and_ctm_mix_and_the_losers_become_alternatives() {
    let desk = Desk::without_model();
    let words = [("One", 0.0), ("giant", 0.5), ("leet.", 1.0)].map(|(word, start)| json!({"word": word, "start": start, "end": start + 0.4, "probability": 0.9}));
    desk.write(
        "whisper.json",
        json!({"segments": [{"start": 0, "end": 1.4, "text": "One giant leet.", "words": words}]})
            .to_string(),
    );
    for file in ["b.ctm", "c.ctm"] {
        desk.write(file, "moon 1 0.0 0.4 one\nmoon 1 0.5 0.4 giant\nmoon 1 1.0 0.4 leap\n");
    }
    let last =
        &desk.json(&["combine", "whisper.json", "b.ctm", "c.ctm"])["segments"][0]["words"][2];
    assert_eq!((&last["word"], &last["alternatives"][0]["text"]), (&json!("leap"), &json!("leet")));

    desk.write("untimed.txt", "One giant leap");
    for (arguments, cause) in [
        (&["b.ctm", "untimed.txt"][..], "untimed.txt: it has no word times"),
        (&["b.ctm", "gone.ctm"], "gone.ctm: cannot read it"),
        (&["b.ctm", "c.ctm", "--out", "c.ctm"], "would overwrite"),
    ] {
        let ran = desk.run(&[&["combine"], arguments].concat());
        assert!(ran.code == 1 && ran.err.contains(cause), "{}", ran.err);
    }
}
