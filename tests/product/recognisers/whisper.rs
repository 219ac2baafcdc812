use hearken::asr::RecognizerKind;
use hearken::nn::{vector, weight_bits};
use hearken::text::folded;
use serde::Deserialize;

use super::*;

/// Made by `data/whisper_reference.py`.
#[derive(Deserialize)]
struct Reference {
    recording: String,
    features: Vec<(usize, Vec<f32>)>,
    tokens: Vec<usize>,
    /// What is likeliest after each token, with its log probability.
    likeliest: Vec<Vec<(usize, f32)>>,
}

#[test]
fn agrees_with_transformers_in_fp32() {
    let Reference { recording, features, tokens, likeliest } =
        serde_json::from_str(include_str!("../../data/whisper-reference.json")).unwrap();
    let samples = samples_of(&sample(&recording)).repeat(3);
    let tiny = Size::Tiny.load(&model_source(), &mut |_| ()).unwrap();
    let (mels, mut logits) = tiny.trace(&samples[..samples_in(30_000)], &tokens);
    for (frame, exact) in features {
        let mut pairs = exact.iter().zip(&mels[frame * exact.len()..]);
        assert!(pairs.all(|(exact, found)| (exact - found).abs() < 0.002), "frame {frame}");
    }
    // Seven-bit weights are rounded twice as coarsely.
    let slack = if weight_bits() == 7 { 0.15 } else { 0.1 };
    let width = logits.len() / tokens.len();
    for (row, likeliest) in logits.chunks_mut(width).zip(likeliest) {
        vector::softmax(row);
        for (token, exact) in likeliest {
            let found = row[token].ln();
            assert!((exact - found).abs() < slack * (1.0 - exact), "{token}: {exact} and {found}");
        }
    }
}

#[test]
fn word_times_agree_with_parakeets() {
    let samples = samples_of(&sample(SATELLITE));
    let theirs = heard(model().as_ref(), &samples);
    let own = heard(base().speaking(Language::ENGLISH).unwrap().as_ref(), &samples);
    let is_matched = |word: &&Word| {
        let is_near = |other: &&Word| other.start_ms.abs_diff(word.start_ms) <= 250;
        theirs.iter().filter(is_near).any(|other| folded(&other.text) == folded(&word.text))
    };
    assert!(own.iter().filter(is_matched).count() * 10 >= own.len() * 8, "{own:?}");
}

#[test]
fn names_the_language_among_those_listed_for_it() {
    let guess = base().identify(&samples_of(&sample(MILL))).unwrap();
    assert_eq!(guess[0].0, Language::ENGLISH);
    assert_eq!(base().identify(&hiss(8_000, 0.3)), None);
    assert!(guess.iter().all(|&(language, _)| RecognizerKind::Whisper.knows(language)));
    assert_eq!(guess.len(), 99);
}

#[test]
fn a_phrase_on_a_loop_gives_no_more_words_than_were_said() {
    let desk = Desk::without_model();
    say(&desk, "en", &"Stand clear of the doors. ".repeat(12), "loop.wav");
    let recognizer = base().speaking(Language::ENGLISH).unwrap();
    let words = heard(recognizer.as_ref(), &samples_of(&desk.path("loop.wav")));
    assert!((5..=62).contains(&words.len()), "{}", text_of(&words));
}
