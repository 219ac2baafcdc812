//! The frames of a run of words. Voices are told apart only where words were heard, so music,
//! applause and silence never become a speaker, and a turn changes only between words.

use std::ops::Range;

use super::cepstra::{Cepstra, Frame, ORDER, add_scaled};
use super::gaussian::{Gaussian, Scale};
use crate::transcript::{Word, sentences};

/// A word's sound goes on this long after its time, unless another starts.
const TAIL_MS: u32 = 100;
const LONGEST_WORD_MS: u32 = 1_500;
/// The rest of a word's frames are too faint to say much of the voice.
const USED: f32 = 0.5;
/// Few stretches of this many words have two speakers.
const STRETCH: usize = 8;
/// Where the background's share varies by less than this, its effect is mostly left alone.
const SLIGHT_SPREAD: f32 = 0.005;
/// A pause this long is as likely a place for a change as the end of a sentence.
const PAUSE_MS: f32 = 600.0;

pub struct Speech {
    frames: Vec<Frame>,
    /// The first frame of each word, and then the end of the last.
    starts: Vec<usize>,
    /// How much of a break comes before each word, from 0 to 1.
    pub breaks: Vec<f32>,
}

impl Speech {
    pub fn new(cepstra: &Cepstra, words: &[Word], usual: &Usual) -> Self {
        let (mut frames, mut starts) = (Vec::new(), vec![0]);
        for span in spans(words) {
            frames.extend(
                cepstra
                    .loudest(span, USED)
                    .map(|frame| usual.scale.apply(&cleared(frame, &usual.drowning))),
            );
            starts.push(frames.len());
        }
        let mut breaks = Vec::new();
        for sentence in sentences(words) {
            let pause = |two: &[Word]| two[1].start_ms.saturating_sub(two[0].end_ms) as f32;
            breaks.push(1.0);
            breaks.extend(sentence.windows(2).map(|two| 0.7 * (pause(two) / PAUSE_MS).min(1.0)));
        }
        Self { frames, starts, breaks }
    }

    pub fn words(&self) -> usize {
        self.breaks.len()
    }

    pub fn frames(&self, words: Range<usize>) -> &[Frame] {
        &self.frames[self.starts[words.start]..self.starts[words.end]]
    }

    /// Up to `reach` frames on each side of the start of a word.
    pub fn around(&self, word: usize, reach: usize) -> [&[Frame]; 2] {
        let (before, after) = self.frames.split_at(self.starts[word]);
        [&before[before.len().saturating_sub(reach)..], &after[..reach.min(after.len())]]
    }
}

fn spans(words: &[Word]) -> impl Iterator<Item = Range<u32>> {
    words.iter().enumerate().map(|(at, word)| {
        let next = words.get(at + 1).map(|next| next.start_ms).filter(|&next| next >= word.end_ms);
        let end = word.end_ms.saturating_add(TAIL_MS).min(next.unwrap_or(u32::MAX));
        word.start_ms..end.min(word.start_ms.saturating_add(LONGEST_WORD_MS))
    })
}

/// How one voice usually varies in this recording, which is taken out of every frame.
pub struct Usual {
    /// What the background does to a frame as it takes over. On a worn disc, a softer phrase would
    /// otherwise pass for another speaker.
    drowning: Frame,
    scale: Scale,
}

impl Usual {
    pub fn of(cepstra: &Cepstra, words: &[Word]) -> Self {
        let stretches = || {
            words.chunks(STRETCH).map(|words| -> Vec<(f32, Frame)> {
                spans(words).flat_map(|span| cepstra.loudest(span, USED)).collect()
            })
        };
        let (mut together, mut spread) = ([0.0; ORDER], f32::MIN_POSITIVE);
        for stretch in stretches() {
            let mean = stretch.iter().map(|(noise, _)| noise).sum::<f32>() / stretch.len() as f32;
            for (noise, frame) in &stretch {
                add_scaled(&mut together, frame, noise - mean);
                spread += (noise - mean).powi(2) + SLIGHT_SPREAD;
            }
        }
        let (drowning, mut usual) = (together.map(|sum| sum / spread), Gaussian::default());
        for stretch in stretches() {
            let frames: Vec<Frame> =
                stretch.into_iter().map(|one| cleared(one, &drowning)).collect();
            usual.pool(Gaussian::of(&frames));
        }
        Self { drowning, scale: usual.own_scale() }
    }
}

fn cleared((noise, mut frame): (f32, Frame), drowning: &Frame) -> Frame {
    add_scaled(&mut frame, drowning, -noise);
    frame
}
