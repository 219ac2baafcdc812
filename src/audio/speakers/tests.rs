use super::*;
use crate::audio::{SAMPLE_RATE, Window, samples_in};
use crate::transcript::spoken;

/// Sentences of six words, each in the voice given: noise through a resonance that the voice places.
/// As in speech, there are gaps in which the background can be measured.
fn talk(voices: &[usize], gain: impl Fn(usize) -> f32) -> (Cepstra, Vec<Word>) {
    let words = spoken(&"one two three four five six. ".repeat(voices.len()), 0);
    let (mut sound, mut random) = (Vec::new(), fastrand::Rng::with_seed(1));
    for at in 0..words.len() {
        let hz = [500.0, 1_500.0, 3_500.0][voices[at / 6]] * (0.97 + 0.06 * random.f32());
        let turn = 2.0 * 0.9 * (std::f32::consts::TAU * hz / SAMPLE_RATE as f32).cos();
        let (mut last, mut before) = (0.0, 0.0);
        sound.extend((0..samples_in(400)).map(|sample| {
            (last, before) = (random.f32() - 0.5 + turn * last - 0.81 * before, last);
            last * gain(at) * if sample < samples_in(300) { 1.0 } else { 0.001 }
        }));
    }
    let window = |(sound, start): (&[f32], u32)| {
        Cepstra::of(&Window { span_ms: start..start + 5_010, voices: vec![sound.to_vec()] })
    };
    let windows = sound.chunks(samples_in(5_010)).zip((0..).step_by(5_010));
    (Cepstra::joined(windows.map(window).collect()), words)
}

fn of_words(voices: &[usize]) -> Vec<usize> {
    voices.iter().flat_map(|&voice| [voice; 6]).collect()
}

#[test]
fn voices_are_found_again_and_change_at_the_word() {
    let voices = [0, 0, 1, 1, 1, 0, 2, 2, 2, 1, 0, 0, 2, 1, 1];
    let (cepstra, words) = talk(&voices, |_| 0.05);
    assert_eq!(diarise(&cepstra, &words, None), of_words(&voices));
    assert_eq!(in_parts(&cepstra, &words, None, 50), of_words(&voices));
    for known in 1..=3 {
        let found = diarise(&cepstra, &words, NonZeroUsize::new(known));
        assert_eq!(found.iter().max(), Some(&(known - 1)));
    }
}

#[test]
fn one_voice_stays_one_at_any_level() {
    let (cepstra, words) = talk(&[1; 12], |word| if word < 30 { 0.1 } else { 0.003 });
    assert_eq!(diarise(&cepstra, &words, None), [0; 72]);
    assert_eq!(in_parts(&cepstra, &words, None, 20), [0; 72]);
}

#[test]
fn words_without_sound_have_one_speaker() {
    let (silence, words) = talk(&[0, 1], |_| 0.0);
    for cepstra in [silence, Cepstra::default()] {
        assert_eq!(diarise(&cepstra, &words, NonZeroUsize::new(3)), [0; 12]);
        assert_eq!(diarise(&cepstra, &words[..1], None), [0]);
        assert!(diarise(&cepstra, &[], None).is_empty());
    }
}
