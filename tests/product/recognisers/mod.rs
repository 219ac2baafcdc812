//! What any recogniser must do, asked of Parakeet and of Whisper.

mod choice;
mod shared;
mod whisper;

use std::sync::{Arc, LazyLock};

use hearken::asr::whisper::{Size, Whisper};
use hearken::asr::{GreedyPass, Preprocessing, Recognizer};
use hearken::audio::{Window, ms_of, samples_in};
use hearken::text::Language;
use hearken::transcript::{Word, text_of};

use crate::support::*;

fn base() -> Arc<Whisper> {
    static MODEL: LazyLock<Arc<Whisper>> =
        LazyLock::new(|| Arc::new(Size::Base.load(&model_source(), &mut |_| ()).unwrap()));
    MODEL.clone()
}

/// As a window of a recording is heard, with its retries.
fn heard(recognizer: &dyn Recognizer, samples: &[f32]) -> Vec<Word> {
    let window = Window { span_ms: 0..ms_of(samples.len()), voices: vec![samples.to_vec()] };
    GreedyPass::new(recognizer, &window, Preprocessing::None).plain().words
}

fn hiss(ms: u32, level: f32) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..samples_in(ms)).map(|_| (random.f32() - 0.5) * level).collect()
}

const SPANISH: &str = "Buenos días, queridos oyentes. Hoy hablamos de la gran sequía en nuestro \
    pueblo. Los campesinos perdieron muchas ovejas, porque no llovió durante tres años.";

macro_rules! for_both {
    ($($test:ident),*) => {$(
        mod $test {
            #[test]
            fn parakeet() {
                super::$test(super::model().as_ref());
            }

            #[test]
            fn whisper() {
                super::$test(super::base().speaking(super::Language::ENGLISH).unwrap().as_ref());
            }
        }
    )*};
}

for_both!(
    hears_clear_speech,
    takes_any_length_up_to_a_full_window,
    times_words_on_both_sides_of_a_pause,
    makes_no_words_of_silence_hiss_or_a_tune,
    adds_nothing_after_the_speech,
    is_less_sure_of_noisy_speech,
    does_not_translate,
    hears_the_same_on_any_number_of_threads
);

fn hears_clear_speech(recognizer: &dyn Recognizer) {
    let text = text_of(&heard(recognizer, &samples_of(&sample(MILL))));
    assert!(word_errors(script(MILL), &text) <= 6, "{text}");
}

fn takes_any_length_up_to_a_full_window(recognizer: &dyn Recognizer) {
    let speech = [DROUGHT, SATELLITE].map(|name| samples_of(&sample(name))).concat();
    for length in [0, 1, 319, 320, 1281, samples_in(30_000) + 1, samples_in(35_000)] {
        let words = recognizer.recognize(&speech[..length]).words;
        for word in &words {
            assert!(word.start_ms < word.end_ms && (0.0..=1.0).contains(&word.confidence));
            assert!(!word.text.is_empty() && !word.text.contains(char::is_whitespace));
        }
        assert!(words.is_sorted_by_key(|word| word.start_ms));
        if length > samples_in(1_000) {
            let end = words[words.len() - 1].end_ms;
            assert!(words.len() > 60 && end.abs_diff(ms_of(length)) < 1_500, "{}", text_of(&words));
        } else {
            assert_eq!(text_of(&words), "");
        }
    }
}

fn times_words_on_both_sides_of_a_pause(recognizer: &dyn Recognizer) {
    let [first, second] = [MILL, SATELLITE].map(|name| samples_of(&sample(name)));
    let (speech, pause) = (samples_in(6_000), hiss(3_000, 0.002));
    let words = heard(recognizer, &[&pause, &first[..speech], &pause, &second[..speech]].concat());
    let within = |from: u32| {
        let inside = |word: &&Word| word.start_ms + 300 > from && word.end_ms < from + 6_300;
        words.iter().filter(inside).count()
    };
    assert!(within(3_000) > 10 && within(12_000) > 10, "{words:?}");
    assert_eq!(within(3_000) + within(12_000), words.len(), "{words:?}");
}

fn makes_no_words_of_silence_hiss_or_a_tune(recognizer: &dyn Recognizer) {
    let note = |at: usize| {
        let (beat, within) = (at / samples_in(400), at % samples_in(400));
        let step = [0.10, 0.13, 0.15, 0.2, 0.17][beat * 3 % 5] * within as f32;
        (step.sin() + 0.4 * (2.0 * step).sin()) * 0.3 * (-(within as f32) / 3_000.0).exp()
    };
    let tune = (0..samples_in(12_000)).map(note).collect();
    for samples in [vec![0.0; samples_in(8_000)], hiss(8_000, 0.3), tune] {
        assert_eq!(text_of(&recognizer.recognize(&samples).words), "");
        assert_eq!(text_of(&heard(recognizer, &samples)), "");
    }
}

fn adds_nothing_after_the_speech(recognizer: &dyn Recognizer) {
    let speech = samples_of(&sample(MILL));
    let words = heard(recognizer, &[speech.clone(), hiss(12_000, 0.1)].concat());
    assert!(words.iter().all(|word| word.start_ms < ms_of(speech.len())), "{}", text_of(&words));
    assert!(word_errors(script(MILL), &text_of(&words)) <= 6, "{}", text_of(&words));
}

fn is_less_sure_of_noisy_speech(recognizer: &dyn Recognizer) {
    let speech = samples_of(&sample(MILL));
    let [clear, noisy] = [0.0, 0.5].map(|level| {
        let mixed = speech.iter().zip(hiss(10_000, level)).map(|(speech, noise)| speech + noise);
        let words = recognizer.recognize(&mixed.collect::<Vec<_>>()).words;
        words.iter().map(|word| word.confidence).sum::<f32>() / words.len() as f32
    });
    assert!(clear > 0.8 && noisy < clear, "{clear} and {noisy}");
}

/// Whisper has been told that it is English.
fn does_not_translate(recognizer: &dyn Recognizer) {
    let desk = Desk::without_model();
    say(&desk, "es", SPANISH, "es.wav");
    let text = text_of(&heard(recognizer, &samples_of(&desk.path("es.wav"))));
    assert!(word_errors(SPANISH, &text) <= 10, "{text}");
}

fn hears_the_same_on_any_number_of_threads(recognizer: &dyn Recognizer) {
    let speech = &samples_of(&sample(MILL))[..samples_in(6_000)];
    let [one, five] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| recognizer.recognize(speech).words)
    });
    assert_eq!(one, five);
}
