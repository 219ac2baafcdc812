//! Re-decoding: doubtful speech is heard again in other ways, and the passes vote.

use super::attempt::Retrier;
use super::vote::{Pass, vote};
use super::{FirstPass, Recognizer};
use crate::audio::{
    at_speed, fill_empty_bands, remove_clicks, remove_hum, samples_in, snr_of, with_less_hiss,
};
use crate::transcript::Word;

/// Cleaning is for sound whose speech stands less than this far above its noise.
const NOISY_DB: f64 = 12.0;
/// Speeds in percent. They undo a transfer that ran fast or slow, or suit an unusual voice.
const FASTER: usize = 110;
const SLOWER: usize = 90;
const SHORTEST_HALVED: usize = samples_in(16_000);
/// The mean doubt of its words at which a window is heard at both those speeds, and at which after
/// that it is heard once more.
const DOUBTFUL: f32 = 0.06;
const STILL_DOUBTFUL: f32 = 0.08;
/// Added to a pass's doubt before that is inverted to give its weight.
const LEAST_DOUBT: f32 = 0.02;
/// Another recogniser errs differently, so it counts for more than one more pass.
const SHARE_OF_OTHER: f32 = 0.38;
/// Slope and offset of the log odds that make confidences true, after one pass and after a vote.
const CALIBRATION_ALONE: (f32, f32) = (0.87, -0.25);
const CALIBRATION_VOTED: (f32, f32) = (1.04, -0.25);

/// How much trouble to take over a window.
#[derive(Clone, Copy)]
pub enum RedecodePolicy<'a> {
    Once,
    WhereDoubtful,
    /// Every pass, and one by another recogniser.
    Thorough(&'a dyn Recognizer),
}

/// One source's sound in a window.
pub struct Signal {
    samples: Vec<f32>,
    /// If hiss has been taken out of the samples, them with it still in.
    hissing: Option<Vec<f32>>,
}

/// The mean chance that a word is wrong.
fn doubt(words: &[Word]) -> f32 {
    words.iter().map(|word| 1.0 - word.confidence).sum::<f32>() / words.len().max(1) as f32
}

impl Signal {
    pub fn as_it_is(samples: Vec<f32>) -> Self {
        Self { samples, hissing: None }
    }

    pub fn cleaned(mut samples: Vec<f32>) -> Self {
        let mut hissing = None;
        if snr_of(&samples).is_some_and(|snr| snr < NOISY_DB) {
            remove_clicks(&mut samples);
            remove_hum(&mut samples);
            (samples, hissing) = (with_less_hiss(&samples), Some(samples));
        }
        fill_empty_bands(&mut samples);
        Self { samples, hissing }
    }

    pub fn samples(&self) -> &[f32] {
        &self.samples
    }

    /// What stands of the `first` words after further passes, with calibrated confidences.
    pub fn reconsider(
        &self,
        first: Vec<Word>,
        recognizer: &dyn Recognizer,
        decode: &dyn Fn(&FirstPass) -> Vec<Word>,
        policy: &RedecodePolicy,
    ) -> Vec<Word> {
        let is_wanted = |words: &[Word], bar: f32| match policy {
            RedecodePolicy::Once => false,
            RedecodePolicy::WhereDoubtful => doubt(words) >= bar,
            RedecodePolicy::Thorough(_) => !first.is_empty(),
        };
        if !is_wanted(&first, DOUBTFUL) {
            return calibrated(first, CALIBRATION_ALONE);
        }
        // The way of hearing that the model is surest of has the most say.
        let weighed = |words: Vec<Word>| {
            let missed = 1.0 - (words.len() as f32 / first.len() as f32).min(1.0);
            Pass { weight: 1.0 / (LEAST_DOUBT + doubt(&words) + missed * missed), words }
        };
        let again = |samples: &[f32], speed, in_halves| {
            weighed(redecode(recognizer, decode, samples, speed, in_halves))
        };
        // A slowed window is too long to hear whole, so that pass has other edges too.
        let mut passes = vec![
            weighed(first.clone()),
            again(&self.samples, FASTER, false),
            again(&self.samples, SLOWER, true),
        ];
        let uncleaned = self.hissing.as_ref().unwrap_or(&self.samples);
        let voted = vote(&passes);
        if !is_wanted(&voted, STILL_DOUBTFUL) {
            return calibrated(voted, CALIBRATION_VOTED);
        }
        passes.push(again(uncleaned, 100, self.hissing.is_none()));
        if let RedecodePolicy::Thorough(other) = policy {
            let words = Retrier::new(*other, uncleaned)
                .attempt(0..uncleaned.len(), 0)
                .with_retries(&|pass| pass.words.clone());
            let own: f32 = passes.iter().map(|pass| pass.weight).sum();
            passes.push(Pass { words, weight: own * SHARE_OF_OTHER / (1.0 - SHARE_OF_OTHER) });
        }
        calibrated(vote(&passes), CALIBRATION_VOTED)
    }
}

/// The words are timed as in `samples`.
fn redecode(
    recognizer: &dyn Recognizer,
    decode: &dyn Fn(&FirstPass) -> Vec<Word>,
    samples: &[f32],
    speed: usize,
    in_halves: bool,
) -> Vec<Word> {
    let mut changed = at_speed(samples, speed);
    // Slowing leaves the highest band empty.
    fill_empty_bands(&mut changed);
    let (retrier, whole) = (Retrier::new(recognizer, &changed), 0..changed.len());
    let stretches = if in_halves && whole.len() >= SHORTEST_HALVED {
        retrier.halves(whole)
    } else {
        vec![whole]
    };
    let mut words: Vec<Word> = stretches
        .into_iter()
        .flat_map(|stretch| retrier.attempt(stretch, 1).with_retries(decode))
        .collect();
    for word in &mut words {
        [word.start_ms, word.end_ms] =
            [word.start_ms, word.end_ms].map(|ms| ms * speed as u32 / 100);
    }
    words
}

fn calibrated(mut words: Vec<Word>, (slope, offset): (f32, f32)) -> Vec<Word> {
    for word in &mut words {
        let raw = word.confidence.clamp(0.01, 0.995);
        let odds = (raw / (1.0 - raw)).powf(slope) * offset.exp();
        word.confidence = odds / (1.0 + odds);
        // The alternatives cannot be likelier, together, than that the word is wrong.
        let others: f32 = word.alternatives.iter().map(|other| other.posterior).sum();
        let room = ((1.0 - word.confidence) / others).min(1.0);
        word.alternatives.iter_mut().for_each(|other| other.posterior *= room);
    }
    words
}
