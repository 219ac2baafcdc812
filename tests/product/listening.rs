//! Cleaning, re-decoding and `--thorough`, on damaged copies of the synthetic samples.

use hearken::text::tokens;
use serde_json::Value;

use crate::support::{Desk, sample, script, word_errors};

const SAMPLES: [&str; 2] = ["1944-harbour-bulletin.mp3", "1968-mill-interview.mp3"];
/// A narrow band, with hiss and thirty loud clicks a second.
const WORN: &str = "aresample=16000,aeval='val(0)+0.6*(random(0)-0.5)+20*lt(random(1),0.002)*(random(2)-0.5)',highpass=250,lowpass=3200,lowpass=3200,volume=0.2";

fn damage(desk: &Desk, filter: &str) {
    for name in SAMPLES {
        desk.ffmpeg(&[sample(name)], &format!("-ac 1 -af {filter} tapes/{name}.wav"));
    }
}

/// The word errors in all, and the JSON transcripts.
fn transcribe(desk: &Desk, options: &[&str]) -> (usize, Vec<Value>) {
    desk.json(&[&["transcribe", "tapes", "--format", "json", "--out", "out"], options].concat());
    let read = |name: &str| {
        serde_json::from_slice::<Value>(
            &std::fs::read(desk.path(&format!("out/{name}.json"))).unwrap(),
        )
        .unwrap()
    };
    let transcripts = SAMPLES.map(read);
    let errors =
        SAMPLES.iter().zip(&transcripts).map(|(name, one)| word_errors(script(name), &text(one)));
    (errors.sum(), transcripts.into())
}

fn text(transcript: &Value) -> String {
    words(transcript).map(|word| word["word"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

fn words(transcript: &Value) -> impl Iterator<Item = &Value> {
    transcript["segments"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|segment| segment["words"].as_array().unwrap())
}

#[test]
fn worn_transfers_that_run_fast_or_slow_have_under_half_the_errors_of_a_plain_run() {
    for rate in [14_400, 17_600] {
        let desk = Desk::new();
        damage(&desk, &format!("aresample=16000,asetrate={rate},{WORN}"));
        let ((plain, _), (careful, transcripts)) =
            (transcribe(&desk, &["--plain"]), transcribe(&desk, &[]));
        assert!(2 * careful < plain, "at {rate}: {careful} errors, and {plain} in a plain run");
        for transcript in &transcripts {
            let starts: Vec<f64> =
                words(transcript).map(|word| word["start"].as_f64().unwrap()).collect();
            let duration = transcript["duration"].as_f64().unwrap();
            assert!(
                starts.is_sorted() && (duration - 2.0..duration).contains(starts.last().unwrap())
            );
        }
    }
}

#[test]
fn ticking_sound_at_a_low_bit_rate_loses_no_sentences() {
    let desk = Desk::new();
    for name in SAMPLES {
        let ticking =
            "aresample=16000,aeval='0.3*val(0)+(0.03+6*lt(mod(t,0.7),0.01))*(random(0)-0.5)'";
        desk.ffmpeg(&[sample(name)], &format!("-ac 1 -af {ticking} -b:a 16k tapes/{name}.mp3"));
    }
    for (name, transcript) in SAMPLES.iter().zip(transcribe(&desk, &[]).1) {
        let heard = tokens(&text(&transcript));
        for sentence in script(name).split_terminator('.').map(tokens) {
            let kept = sentence.iter().filter(|word| heard.contains(word)).count();
            assert!(4 * kept >= 3 * sentence.len(), "{sentence:?} in {heard:?}");
        }
    }
}

#[test]
fn a_thorough_transcript_names_both_recognisers_and_a_refresh_keeps_it() {
    let desk = Desk::new();
    desk.clip(SAMPLES[0], "tapes/a.wav");
    let refreshed = |options: &[&str]| {
        let done =
            desk.json(&[&["ingest", "tapes", "--refresh", "--whisper", "base"], options].concat());
        done["refreshed"].as_array().unwrap().len()
    };
    assert_eq!([&[][..], &["--thorough"], &["--thorough"], &[]].map(refreshed), [0, 1, 0, 0]);
    desk.json(&["export", "transcripts", "--format", "json", "--out", "out"]);
    let file = std::fs::read_dir(desk.path("out")).unwrap().next().unwrap().unwrap().path();
    let transcript: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    let system = transcript["system"].as_str().unwrap();
    assert!(system.contains("parakeet") && system.contains("thorough with whisper"), "{system}");
    let heard: Vec<&str> =
        words(&transcript).take(5).map(|word| word["word"].as_str().unwrap()).collect();
    let said: Vec<&str> = script(SAMPLES[0]).split(' ').take(5).collect();
    assert_eq!(word_errors(&said.join(" "), &heard.join(" ")), 0, "{heard:?}");
}
