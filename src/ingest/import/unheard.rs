//! Whether word times are a recording's, as far as can be told without recognising it.

use std::path::Path;

use anyhow::Result;

use crate::audio::{Decoded, Decoder, PEAKS_PER_SECOND, SAMPLE_RATE, peak};
use crate::transcript::{Word, span_ms};

const FRAME_MS: u32 = 1000 / PEAKS_PER_SECOND as u32;
/// Two decodings of one file differ by no more than this in length.
const SAME_LENGTH_MS: u32 = 250;
/// The last word may end this long after the sound, or this long and a fifth of the sound before it.
const OVERRUN_MS: u32 = 2_000;
const RUN_OUT_MS: u32 = 10_000;
/// Words' ends are rough, so a pause begins and ends this far from them.
const MARGIN_MS: u32 = 150;
/// With this much of pauses to go by, speech must be this many times as loud as they are.
const ENOUGH_PAUSE_MS: usize = 2_000;
const LOUDER: f32 = 1.3;

pub struct Sound {
    pub decoded: Decoded,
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
        Ok(Self { decoded: decoder.finish()?, peaks })
    }

    /// A file that says how long its recording is must be right. Any other must end where the sound
    /// does, and pause where it is quiet: one side of a cassette is as long as the next.
    pub fn bears_out(&self, words: &[Word], declared_ms: Option<u32>) -> bool {
        let duration_ms = self.decoded.duration_ms;
        if let Some(declared_ms) = declared_ms {
            return declared_ms.abs_diff(duration_ms) <= SAME_LENGTH_MS;
        }
        let earliest = (duration_ms - duration_ms / 5).saturating_sub(RUN_OUT_MS);
        if !(earliest..=duration_ms + OVERRUN_MS).contains(&span_ms(words).end) {
            return false;
        }
        let peaks = |start_ms: u32, end_ms: u32| {
            let frames = (start_ms / FRAME_MS) as usize..(end_ms / FRAME_MS) as usize;
            self.peaks.get(frames).unwrap_or_default()
        };
        let pauses =
            words.windows(2).filter(|pair| !pair[0].unplaced && !pair[1].unplaced).map(|pair| {
                peaks(pair[0].end_ms + MARGIN_MS, pair[1].start_ms.saturating_sub(MARGIN_MS))
            });
        let (pause_frames, pause) = mean(pauses);
        let (_, speech) = mean(words.iter().map(|word| peaks(word.start_ms, word.end_ms)));
        pause_frames * (FRAME_MS as usize) < ENOUGH_PAUSE_MS || speech > LOUDER * pause
    }
}

/// How many values there are, and their mean.
fn mean<'a>(parts: impl Iterator<Item = &'a [f32]>) -> (usize, f32) {
    let (count, sum) = parts.flatten().fold((0, 0.0), |(n, sum), &x| (n + 1, sum + f64::from(x)));
    (count, (sum / count.max(1) as f64) as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_must_end_with_the_sound_and_pause_where_it_is_quiet() {
        // A second of speech and a second of hiss, for a minute.
        let peaks = (0..1200).map(|frame| if frame % 40 < 20 { 0.5 } else { 0.1 }).collect();
        let decoded = Decoded { duration_ms: 60_000, damage: None, sound_tracks: 1 };
        let sound = Sound { decoded, peaks };
        let words = |first: u32, count: usize| -> Vec<Word> {
            let word = |start_ms| Word { start_ms, end_ms: start_ms + 1000, ..Word::default() };
            (first..).step_by(2000).take(count).map(word).collect()
        };
        assert!(sound.bears_out(&words(0, 30), None));
        assert!(sound.bears_out(&words(0, 3), Some(60_040)));
        assert!(!sound.bears_out(&words(0, 30), Some(61_000)));
        for (first, count) in [(500, 30), (0, 10), (0, 40)] {
            assert!(!sound.bears_out(&words(first, count), None), "{first} {count}");
        }
    }
}
