//! Where the speaker or the recording conditions change. Hotelling's T² is cheap and proposes
//! places, and BIC, which needs determinants, is asked only about those.

use std::ops::Range;

use super::cepstra::{Frame, ORDER, add_scaled};
use super::gaussian::{Gaussian, squared_length};
use super::speech::Speech;

/// Frames that T² compares on each side.
const REACH: usize = 60;
/// Of two places that are closer than this many frames, only the likelier is proposed.
const CLOSEST: usize = 35;
/// How much likelier a change is at a full break than in the flow of a sentence.
const BREAK_BONUS: f32 = 1.0;
/// The weight of BIC's penalty. A change too many is mended later, and a missed one may not be.
const PENALTY: f64 = 0.5;

/// Runs of words, each in one voice.
pub fn segments(speech: &Speech) -> Vec<(Range<usize>, Gaussian)> {
    let mut segments: Vec<(Range<usize>, Gaussian)> = Vec::new();
    let mut start = 0;
    for end in proposals(speech).chain([speech.words()]) {
        let next = Gaussian::of(speech.frames(start..end));
        match segments.last_mut() {
            Some((words, last)) if !differ(last, &next) => {
                words.end = end;
                last.absorb(&next);
            }
            _ => segments.push((start..end, next)),
        }
        start = end;
    }
    segments
}

fn proposals(speech: &Speech) -> impl Iterator<Item = usize> {
    let score = |word: usize| {
        t_squared(speech.around(word, REACH)) * (1.0 + BREAK_BONUS * speech.breaks[word])
    };
    let scores: Vec<f32> = (0..speech.words()).map(score).collect();
    (1..speech.words()).filter(move |&word| {
        let is_close = |words: Range<usize>| speech.frames(words).len() < CLOSEST;
        let before = (0..word).rev().take_while(|&other| is_close(other..word));
        let after = (word + 1..speech.words()).take_while(|&other| is_close(word..other));
        let beats = |other: usize| (scores[word], word) > (scores[other], other);
        scores[word] > 0.0 && before.chain(after).all(beats)
    })
}

/// The frames are already scaled by the covariance that both sides share.
fn t_squared([before, after]: [&[Frame]; 2]) -> f32 {
    let (mut gap, [a, b]) = ([0.0; ORDER], [before, after].map(|side| side.len() as f32));
    before.iter().for_each(|frame| add_scaled(&mut gap, frame, 1.0 / a));
    after.iter().for_each(|frame| add_scaled(&mut gap, frame, -1.0 / b));
    squared_length(&gap) * a * b / (a + b).max(1.0)
}

/// The prior holds the covariances of such short stretches, so only a mean is charged for.
fn differ(a: &Gaussian, b: &Gaussian) -> bool {
    let penalty = 0.5 * ORDER as f64 * (a.count + b.count).max(1.0).ln();
    a.loss_with(b, a.cost() + b.cost()) > PENALTY * penalty
}
