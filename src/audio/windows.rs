//! Cutting a stream into windows that the recogniser can take.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;

use super::decode::{Decoded, Decoder};
use super::{Levels, SAMPLE_RATE, channels, ms_of, samples_in};

const LONGEST: usize = samples_in(35_000);
/// The recogniser does better with context, so no cut comes sooner than this.
const EARLIEST_CUT: usize = samples_in(18_000);
const SHORTEST_LAST: usize = samples_in(5_000);
/// A shorter pause may be the silence inside a word.
const SURE_PAUSE: usize = samples_in(300);
/// How far both windows reach past a cut that is not in a sure pause.
const OVERLAP: usize = samples_in(1_500);

pub struct Window {
    /// The place in the recording. It overlaps a neighbour's where there was no sure pause to cut at.
    pub span_ms: Range<u32>,
    /// The sound of each independent source; none if all is silent.
    pub voices: Vec<Vec<f32>>,
}

/// The windows of a recording, the same on every run, with no more than 40 s held at a time.
pub struct Windows {
    decoder: Decoder,
    channels: Vec<Vec<f32>>,
    start: usize,
}

impl Windows {
    pub fn open(path: &Path) -> Result<Self> {
        let decoder = Decoder::open(path, SAMPLE_RATE)?;
        Ok(Self { channels: vec![Vec::new(); decoder.channels()], decoder, start: 0 })
    }

    pub fn declared_duration_ms(&self) -> Option<u32> {
        self.decoder.declared_duration_ms
    }

    pub fn next_window(&mut self) -> Result<Option<Window>> {
        self.decoder.read(LONGEST + SHORTEST_LAST - self.channels[0].len(), &mut self.channels)?;
        if self.channels[0].is_empty() {
            return Ok(None);
        }
        let (end, next_start) = cut(&self.channels);
        let channels: Vec<&[f32]> = self.channels.iter().map(|channel| &channel[..end]).collect();
        let window = Window {
            span_ms: ms_of(self.start)..ms_of(self.start + end),
            voices: channels::voices(&channels),
        };
        self.channels.iter_mut().for_each(|channel| drop(channel.drain(..next_start)));
        self.start += next_start;
        Ok(Some(window))
    }

    pub fn finish(self) -> Result<Decoded> {
        self.decoder.finish()
    }
}

/// Where the first window of `channels` ends, and where the second starts.
fn cut(channels: &[Vec<f32>]) -> (usize, usize) {
    let length = channels[0].len();
    if length <= LONGEST {
        return (length, length);
    }
    let latest = (LONGEST - OVERLAP).min(length - SHORTEST_LAST);
    let pause = Levels::new(channels).longest_pause(EARLIEST_CUT..latest);
    // In a long silence, go on to near its end: fewer windows, and none that is all pause.
    let at = pause.start.midpoint(pause.end).max(pause.end.saturating_sub(SURE_PAUSE * 2));
    if pause.len() >= SURE_PAUSE { (at, at) } else { (at + OVERLAP, at - OVERLAP) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// A tone with faint `pauses`, each a start and a length in milliseconds.
    fn tone(length_ms: u32, pauses: &[(u32, u32)]) -> Vec<Vec<f32>> {
        let mut samples: Vec<f32> =
            (0..samples_in(length_ms)).map(|i| (i as f32 * 0.4).sin()).collect();
        for &(start, length) in pauses {
            samples
                .iter_mut()
                .skip(samples_in(start))
                .take(samples_in(length))
                .for_each(|sample| *sample *= 0.01);
        }
        vec![samples]
    }

    #[test]
    fn cuts_in_the_longest_pause() {
        let (end, next) =
            cut(&tone(40_000, &[(5_000, 3_000), (20_000, 500), (26_000, 900), (31_000, 600)]));
        assert_eq!(end, next);
        assert!((26_400..26_500).contains(&ms_of(end)), "{}", ms_of(end));
    }

    #[test]
    fn overlaps_where_no_pause_is_sure() {
        let (end, next) = cut(&tone(40_000, &[(5_000, 3_000), (25_000, 150)]));
        assert_eq!((ms_of(next) / 100, ms_of(end) / 100), (235, 265));
    }

    proptest! {
        #![proptest_config(crate::seeded(32))]

        #[test]
        fn windows_are_bounded_and_leave_no_gap(
            length in 1..=40_000u32,
            pauses in prop::collection::vec((0..40_000u32, 0..20_000u32), 0..4),
        ) {
            let (end, next) = cut(&tone(length, &pauses));
            let left = samples_in(length) - next;
            prop_assert!(0 < next && next <= end && end <= LONGEST);
            prop_assert!(left == 0 || left >= SHORTEST_LAST);
        }
    }
}
