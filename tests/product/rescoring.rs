//! The neural language model, and what it does to a transcript.

use crate::support::*;

fn rivals(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.into()).collect()
}

#[test]
fn its_log_probabilities_are_near_those_of_the_published_weights_in_fp32() {
    for (text, exact) in [
        (
            "We took the ferry from Staten Island every morning, and my father read the Herald Tribune.",
            -76.04,
        ),
        ("The foreman said that the night shift would end at six.", -55.34),
        ("She was born in Tuscaloosa, Alabama, in 1931.", -32.95),
    ] {
        // A rival that shares no token has the whole text scored.
        let found = neural_lm().compare(&[rivals(&[text, "@"])])[0][0];
        assert!((found - exact).abs() < 2.0, "{found} for {text}");
    }
}

#[test]
fn texts_that_are_read_together_score_as_they_do_apart() {
    let groups = [
        rivals(&["They landed at Pearl Harbor that day", "They landed at Purl Harbor that day"]),
        rivals(&[
            "They landed at dawn, and we ate our bread",
            "They landed at dawn, and we eight our bread",
        ]),
        rivals(&["", "Zoë 🎙"]),
    ];
    let together = neural_lm().compare(&groups);
    for (group, together) in groups.iter().zip(&together) {
        let apart = &neural_lm().compare(std::slice::from_ref(group))[0];
        assert!(
            apart.iter().zip(together).all(|(a, b)| (a - b).abs() < 0.5),
            "{apart:?} {together:?}"
        );
        assert!(together[0] > together[1] + 3.0, "{group:?}: {together:?}");
    }
}

#[test]
fn without_it_a_recording_is_still_transcribed_and_a_refresh_waits_until_it_is_there() {
    let desk = Desk::new();
    let hiss = "anoisesrc=r=22050:c=pink:a=0.75:seed=1,volume=1.6[n];[0][n]amix=duration=first,lowpass=2000";
    desk.ffmpeg(&[sample(MILL)], &format!("-filter_complex {hiss} tapes/mill.wav"));
    desk.write("broken/model.safetensors", "cut off");
    let without = desk.run(&["ingest", "tapes", "--language-model", "broken"]);
    assert!(
        without.code == 0 && without.err.contains("going on without the neural"),
        "{}",
        without.err
    );
    assert!(desk.run(&["search", "cotton"]).out.contains("mill"));
    let refreshed = |options: &[&str]| {
        let done = desk.json(&[&["ingest", "tapes", "--refresh"], options].concat());
        done["refreshed"].as_array().unwrap().len()
    };
    assert_eq!([&["--language-model", "broken"][..], &[], &[]].map(refreshed), [0, 1, 0]);
}

#[test]
fn a_listed_name_wins_over_a_commoner_spelling_of_its_sound_and_over_nothing_else() {
    let desk = Desk::new();
    let text = "My neighbour was Doctor Smith. Smith was a kind man. We got married in July, and \
        moved to New York. My sister Rose went to France, and then to Wales with Daniel.";
    say(&desk, "en-us", text, "tapes/a.wav");
    let heard = || desk.run(&["transcribe", "tapes"]).out;
    let before = heard();
    for name in ["Smith", "July", "New York", "Rose", "France", "Wales", "Daniel"] {
        assert_eq!(before.matches(name).count(), text.matches(name).count(), "{before}");
    }
    desk.json(&["names", "add", "SMYTH, Alan", "Julie Ross", "Franz Walls", "Danielle Yorke"]);
    assert_eq!(heard(), before.replace("Smith", "Smyth"));
}
