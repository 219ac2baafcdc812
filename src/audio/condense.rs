//! Audio with its long silences shortened, and the way back to true times.
//!
//! The recogniser takes as long over silence as over speech. It also scales its features over a
//! whole window, so that much silence makes it deaf to the rest.

use std::ops::Range;

use super::{Levels, peak, samples_in};

/// What stays of a pause, after the speech before it and before the speech after it. Cutting
/// into the pauses of ordinary speech is faster still, but costs words.
const KEPT_AFTER: usize = samples_in(1_000);
const KEPT_BEFORE: usize = samples_in(1_000);

pub struct Condensed {
    pub samples: Vec<f32>,
    /// The pieces of the original that were kept.
    pieces: Vec<Range<usize>>,
}

impl Condensed {
    pub fn new(original: &[f32]) -> Self {
        // Digital silence at the ends goes to the very sample, so that its length changes nothing.
        // Three steps of 16-bit audio covers dither; a very quiet recording needs a finer measure.
        let silence = (peak(original) / 1000.0).min(1e-4);
        let sounds = |sample: &f32| sample.abs() > silence;
        let start = original.iter().position(sounds).unwrap_or(0);
        let end = original.iter().rposition(sounds).map_or(0, |last| last + 1);

        let levels = Levels::new(&[&original[start..end]]);
        let (mut pieces, mut from) = (Vec::new(), start);
        for pause in levels.still_pauses().filter(|pause| pause.len() > KEPT_AFTER + KEPT_BEFORE) {
            pieces.push(from..start + pause.start + KEPT_AFTER);
            from = start + pause.end - KEPT_BEFORE;
        }
        pieces.push(from..end);
        Self {
            samples: pieces.iter().flat_map(|piece| &original[piece.clone()]).copied().collect(),
            pieces,
        }
    }

    /// Where a word at `span` of the samples was in the original. No word is made to span a pause.
    pub fn original(&self, span: Range<usize>) -> Range<usize> {
        // Words are often timed a little early, and hardly ever start after their sound has ended.
        const EARLY: usize = KEPT_AFTER / 2;
        let mut offset = 0;
        for (index, piece) in self.pieces.iter().enumerate() {
            if span.start + EARLY < offset + piece.len() || index + 1 == self.pieces.len() {
                let place = |at: usize| (piece.start + at.saturating_sub(offset)).min(piece.end);
                return place(span.start)..place(span.end.max(offset + EARLY));
            }
            offset += piece.len();
        }
        span
    }
}
