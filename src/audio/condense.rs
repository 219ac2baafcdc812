//! Audio with its long silences shortened, and the way back to true times.
//!
//! The recogniser takes as long over silence as over speech. It also scales its features over a
//! whole window, so that much silence makes it deaf to the rest.

use std::ops::Range;

use super::{Levels, peak, samples_in};

/// What stays at each end of a pause. Cutting into the pauses of ordinary speech is faster
/// still, but costs words.
const KEPT: usize = samples_in(1_000);

pub struct Condensed {
    /// The pieces of the original that were kept.
    pieces: Vec<Range<usize>>,
    pauses: Vec<Range<usize>>,
}

impl Condensed {
    /// The shortened samples, and the way back.
    pub fn new(original: &[f32]) -> (Vec<f32>, Self) {
        // Digital silence at the ends goes to the very sample, so that its length changes nothing.
        // Three steps of 16-bit audio covers dither; a very quiet recording needs a finer measure.
        let silence = (peak(original) / 1000.0).min(1e-4);
        let sounds = |sample: &f32| sample.abs() > silence;
        let start = original.iter().position(sounds).unwrap_or(0);
        let end = original.iter().rposition(sounds).map_or(0, |last| last + 1);

        let levels = Levels::new(&[&original[start..end]]);
        let pauses: Vec<_> =
            levels.still_pauses().map(|pause| start + pause.start..start + pause.end).collect();
        let (mut pieces, mut from) = (Vec::new(), start);
        for pause in pauses.iter().filter(|pause| pause.len() > 2 * KEPT) {
            pieces.push(from..pause.start + KEPT);
            from = pause.end - KEPT;
        }
        pieces.push(from..end);
        let samples = pieces.iter().flat_map(|piece| &original[piece.clone()]).copied().collect();
        (samples, Self { pieces, pauses })
    }

    /// Where a word at `span` of the samples was in the original.
    pub fn original(&self, span: Range<usize>) -> Range<usize> {
        // The recogniser starts a word that follows a pause too soon, by up to this much.
        const EARLY: usize = samples_in(600);
        const SHORTEST: usize = samples_in(80);
        let (mut pieces, mut offset) = (self.pieces.as_slice(), span.start);
        while pieces.len() > 1 && offset >= pieces[0].len() {
            offset -= pieces[0].len();
            pieces = &pieces[1..];
        }
        let heard = pieces[0].start + offset;
        let pause = self.pauses.iter().find(|pause| pause.contains(&heard));
        let nearer_its_end = |pause: &&Range<usize>| pause.end - heard < EARLY.min(pause.len() / 2);
        let start = pause.filter(nearer_its_end).map_or(heard, |pause| pause.end);
        start..(heard + span.len()).min(pieces[0].end).max(start + SHORTEST)
    }
}
