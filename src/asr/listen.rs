//! Getting all the speech out of one window.

use std::ops::Range;

use super::Recognizer;
use super::stitch::interleave;
use crate::audio::{Condensed, Levels, Window, ms_of, peak, samples_in};
use crate::transcript::Word;

/// Nothing shorter holds a word.
const SHORTEST_WORD: usize = samples_in(150);
/// A gap between words is suspect when it is this long and holds this much sound.
const SUSPECT_GAP: usize = samples_in(2_000);
const SUSPECT_SOUND: usize = samples_in(1_000);
/// Kept around the sound that is decoded again.
const MARGIN: usize = samples_in(400);
const RETRIES: u32 = 2;
/// What is heard only on another try must be heard clearly, or applause turns into words.
const RETRY_CONFIDENCE: f32 = 0.6;

/// A window's words, timed from the start of the recording.
#[derive(Debug, Clone, PartialEq)]
pub struct Heard {
    pub span_ms: Range<u32>,
    pub words: Vec<Word>,
}

pub fn listen(recognizer: &dyn Recognizer, window: &Window) -> Heard {
    let hear_voice = |voice: &Vec<f32>| {
        let condensed = Condensed::new(voice);
        let samples = condensed.samples.as_slice();
        let mut words = Listener { recognizer, samples, levels: Levels::new(&[samples]) }
            .hear(0..samples.len(), RETRIES);
        for word in &mut words {
            let span = condensed.original(samples_in(word.start_ms)..samples_in(word.end_ms));
            (word.start_ms, word.end_ms) = (ms_of(span.start), ms_of(span.end));
        }
        words
    };
    let mut words = window.voices.iter().map(hear_voice).reduce(interleave).unwrap_or_default();
    shift(&mut words, window.span_ms.clone());
    Heard { span_ms: window.span_ms.clone(), words }
}

/// Retimes words that were timed from the start of `span_ms`.
fn shift(words: &mut [Word], span_ms: Range<u32>) {
    for word in words {
        word.start_ms = (span_ms.start + word.start_ms).min(span_ms.end - 1);
        word.end_ms = (span_ms.start + word.end_ms).min(span_ms.end);
    }
}

struct Listener<'a> {
    recognizer: &'a dyn Recognizer,
    samples: &'a [f32],
    levels: Levels,
}

impl Listener<'_> {
    /// The recogniser sometimes skips whole sentences, and hears them when they are framed otherwise.
    fn hear(&self, stretch: Range<usize>, retries: u32) -> Vec<Word> {
        if stretch.len() < SHORTEST_WORD {
            return Vec::new();
        }
        let first_pass = self.recognize(stretch.clone());
        if retries == 0 {
            return first_pass;
        }
        let (mut words, mut gap_start) = (Vec::new(), stretch.start);
        for word in first_pass.into_iter().map(Some).chain([None]) {
            let gap =
                gap_start..word.as_ref().map_or(stretch.end, |word| samples_in(word.start_ms));
            for part in self.parts_to_retry(gap, &stretch) {
                let found = self.hear(part, retries - 1);
                let confidence: f32 = found.iter().map(|word| word.confidence).sum();
                if confidence >= RETRY_CONFIDENCE * found.len() as f32 {
                    words.extend(found);
                }
            }
            gap_start = word.as_ref().map_or(stretch.end, |word| samples_in(word.end_ms));
            words.extend(word);
        }
        words
    }

    fn recognize(&self, stretch: Range<usize>) -> Vec<Word> {
        let samples = &self.samples[stretch.clone()];
        // The features have a floor, which a very quiet transfer would sink below.
        let gain = (0.1 / peak(samples).max(1e-9)).max(1.0);
        let mut words = self
            .recognizer
            .recognize(&samples.iter().map(|sample| sample * gain).collect::<Vec<_>>());
        shift(&mut words, ms_of(stretch.start)..ms_of(stretch.end));
        words
    }

    /// The sound within a suspect gap, in two halves if it would repeat the `stretch` just tried.
    fn parts_to_retry(&self, gap: Range<usize>, stretch: &Range<usize>) -> Vec<Range<usize>> {
        let sounds: Vec<_> = self.levels.sounds(gap.clone()).collect();
        let enough = if gap == *stretch { SHORTEST_WORD } else { SUSPECT_SOUND };
        if gap.len() < SUSPECT_GAP || sounds.iter().map(Range::len).sum::<usize>() < enough {
            return Vec::new();
        }
        let start = sounds[0].start.saturating_sub(MARGIN).max(gap.start);
        let end = (sounds[sounds.len() - 1].end + MARGIN).min(gap.end);
        if end - start < stretch.len() * 9 / 10 {
            return std::iter::once(start..end).collect();
        }
        let quarter = (end - start) / 4;
        let pause = self.levels.longest_pause(start + quarter..end - quarter);
        let middle = pause.start.midpoint(pause.end);
        vec![start..middle, middle..end]
    }
}
