//! Whether word times are a recording's, as far as can be told without recognising it.

use std::path::Path;

use anyhow::Result;

use crate::audio::{Decoded, Decoder, PEAKS_PER_SECOND, SAMPLE_RATE, Survey, peak};
use crate::transcript::{Word, span_ms};

const FRAME_MS: u32 = 1000 / PEAKS_PER_SECOND as u32;
/// Two decodings of one file differ by no more than this in length.
const SAME_LENGTH_MS: u32 = 250;
/// The last word may end this long after the sound, or this long and a fifth of the sound before it.
const OVERRUN_MS: u32 = 2_000;
const RUN_OUT_MS: u32 = 10_000;
/// Pauses must be this many standard deviations quieter than they are when moved to other times.
const QUIETER: f64 = 3.5;
const SHIFTS: usize = 64;
/// So much of what sounds like a voice, with no words for it, may be speech that was left out.
const LEFT_OUT_MS: u32 = 2_500;
/// So many words in a row without times may not have been said. At either end, one fewer.
const UNTIMED: usize = 3;

pub struct Sound {
    pub decoded: Decoded,
    pub survey: Survey,
    peaks: Vec<f32>,
}

impl Sound {
    pub fn of(path: &Path) -> Result<Self> {
        let mut decoder = Decoder::open(path, SAMPLE_RATE)?;
        let (mut channels, mut peaks) = (vec![Vec::new(); decoder.channels()], Vec::new());
        while decoder.read(SAMPLE_RATE / PEAKS_PER_SECOND, &mut channels)? > 0 {
            peaks.push(channels.iter().map(|samples| peak(samples)).fold(0.0, f32::max));
            channels.iter_mut().for_each(Vec::clear);
        }
        Ok(Self { decoded: decoder.finish()?, survey: Survey::of_file(path)?, peaks })
    }

    /// A file that says how long its recording is must be right. Any other must end where the sound
    /// does, and pause where it is quiet: one side of a cassette is as long as the next. Only
    /// recognition can settle speech that has no words, or words that have no times.
    pub fn bears_out(&self, words: &[Word], declared_ms: Option<u32>) -> bool {
        if self.survey.longest_wordless_voice_ms(words) >= LEFT_OUT_MS || has_untimed_text(words) {
            return false;
        }
        let duration_ms = self.decoded.duration_ms;
        if let Some(declared_ms) = declared_ms {
            return declared_ms.abs_diff(duration_ms) <= SAME_LENGTH_MS;
        }
        let earliest = (duration_ms - duration_ms / 5).saturating_sub(RUN_OUT_MS);
        (earliest..=duration_ms + OVERRUN_MS).contains(&span_ms(words).end)
            && self.is_quiet_between(words)
    }

    /// False also where there are too few pauses to tell.
    fn is_quiet_between(&self, words: &[Word]) -> bool {
        let frames = |start_ms: u32, end_ms: u32| {
            let end = (end_ms.div_ceil(FRAME_MS) as usize).min(self.peaks.len());
            end.min((start_ms / FRAME_MS) as usize)..end
        };
        let mut is_pause = vec![true; self.peaks.len()];
        words.iter().for_each(|word| is_pause[frames(word.start_ms, word.end_ms)].fill(false));
        // Any tape is quiet before and after its speech.
        let speech = span_ms(words);
        let speech = frames(speech.start, speech.end);
        let (is_pause, peaks) = (&is_pause[speech.clone()], &self.peaks[speech]);
        let loudness = |shift: usize| -> f64 {
            let shifted = peaks.iter().cycle().skip(peaks.len() * shift / SHIFTS);
            let pauses = is_pause.iter().zip(shifted).filter(|(is_pause, _)| **is_pause);
            pauses.map(|(_, peak)| f64::from(peak.sqrt())).sum()
        };
        let others: Vec<f64> = (1..SHIFTS).map(loudness).collect();
        let mean = others.iter().sum::<f64>() / others.len() as f64;
        let variance = others.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / others.len() as f64;
        mean - loudness(0) > QUIETER * variance.sqrt()
    }
}

fn has_untimed_text(words: &[Word]) -> bool {
    let ends = [words.first_chunk::<{ UNTIMED - 1 }>(), words.last_chunk()];
    let mut runs = words.windows(UNTIMED).chain(ends.into_iter().flatten().map(|end| &end[..]));
    runs.any(|run| run.iter().all(|word| word.unplaced))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A minute of words, with a pause after some.
    fn tape(seed: u64) -> Vec<Word> {
        let mut random = fastrand::Rng::with_seed(seed);
        let word = |start_ms| Word { start_ms, end_ms: start_ms + 400, ..Word::default() };
        (0..60_000).step_by(400).filter(|_| random.u8(..5) > 0).map(word).collect()
    }

    #[test]
    fn words_must_end_with_the_sound_and_pause_where_it_is_quiet() {
        let words = tape(1);
        let is_said = |ms: u32| words.iter().any(|word| (word.start_ms..word.end_ms).contains(&ms));
        let peaks = (0..1200).map(|at| if is_said(at * FRAME_MS) { 0.5 } else { 0.2 }).collect();
        let decoded = Decoded { duration_ms: 60_000, damage: None, notes: Vec::new() };
        let sound = Sound { decoded, survey: Survey::new(Vec::new(), 60_000), peaks };
        assert!(sound.bears_out(&words, None));
        assert!(sound.bears_out(&words[..3], Some(60_040)));
        assert!(!sound.bears_out(&words, Some(61_000)));
        assert!(!sound.bears_out(&words[..40], None));
        assert!((2..20).all(|other| !sound.bears_out(&tape(other), None)));
        assert!(!sound.bears_out(&[Word { end_ms: 60_000, ..Word::default() }], None));
    }
}
