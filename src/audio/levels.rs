//! Where a stretch of audio is loud and where it pauses.

use std::ops::Range;

use super::samples_in;

const FRAME: usize = samples_in(10);
/// Frames averaged on each side, to see past crackle and the gaps within a word.
const SMOOTHING: usize = 3;
/// Sound must stand this many decibels above the background.
const LEAST_CONTRAST: f32 = 3.0;

/// Which 10 ms frames stand out from the background. Ranges in and out count samples.
pub struct Levels {
    decibels: Vec<f32>,
    /// Above this is sound.
    threshold: f32,
    /// Below this is nothing but background, and far fainter than the speech.
    stillness: f32,
}

impl Levels {
    pub fn new(channels: &[impl AsRef<[f32]>]) -> Self {
        let mut power = vec![0.0; channels[0].as_ref().len() / FRAME];
        for channel in channels {
            let frames = channel.as_ref().chunks_exact(FRAME);
            power.iter_mut().zip(frames).for_each(|(power, frame)| *power += speech_power(frame));
        }
        let smoothed = |frame: usize| {
            let near =
                &power[frame.saturating_sub(SMOOTHING)..power.len().min(frame + SMOOTHING + 1)];
            decibels(near.iter().sum::<f32>() / near.len() as f32)
        };
        let decibels: Vec<f32> = (0..power.len()).map(smoothed).collect();

        let mut sorted = decibels.clone();
        sorted.sort_unstable_by(f32::total_cmp);
        let percentile = |percent| sorted.get(sorted.len() * percent / 100).copied().unwrap_or(0.0);
        let (loud, background) = (percentile(99), percentile(5));
        // A breath between digital silences is still a pause.
        let floor = background.max(loud - 50.0);
        let threshold = floor + (0.3 * (loud - floor)).max(LEAST_CONTRAST);
        let stillness = (background.max(loud - 70.0) + 6.0).min(loud - 22.0);
        Self { decibels, threshold, stillness }
    }

    /// The runs of frames whose level passes `test`.
    fn runs(
        &self,
        within: Range<usize>,
        test: impl Fn(f32) -> bool + Copy,
    ) -> impl Iterator<Item = Range<usize>> {
        let end = self.decibels.len().min(within.end / FRAME);
        let mut next = within.start.div_ceil(FRAME).min(end);
        self.decibels[next..end].chunk_by(move |&a, &b| test(a) == test(b)).filter_map(move |run| {
            next += run.len();
            test(run[0]).then_some((next - run.len()) * FRAME..next * FRAME)
        })
    }

    /// The pauses in which there is surely no speech, however quiet.
    pub fn still_pauses(&self) -> impl Iterator<Item = Range<usize>> {
        self.runs(0..usize::MAX, |level| level < self.stillness)
    }

    pub fn sounds(&self, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        self.runs(within, |level| level > self.threshold)
    }

    /// The longest pause or, where there is none, an empty range at the quietest moment.
    pub fn longest_pause(&self, within: Range<usize>) -> Range<usize> {
        self.runs(within.clone(), |level| level <= self.threshold)
            .max_by_key(Range::len)
            .unwrap_or_else(|| {
                let frames =
                    within.start.div_ceil(FRAME)..self.decibels.len().min(within.end / FRAME);
                let quietest =
                    frames.min_by(|&a, &b| self.decibels[a].total_cmp(&self.decibels[b]));
                let at = quietest.map_or(within.start, |frame| frame * FRAME);
                at..at
            })
    }
}

/// Power after a gentle high-pass, so that hum, rumble and an offset count for little.
pub fn speech_power(frame: &[f32]) -> f32 {
    let change = frame.iter().zip(&frame[2..]).map(|(before, after)| (after - before).powi(2));
    change.sum::<f32>() / frame.len() as f32
}

pub fn decibels(power: f32) -> f32 {
    10.0 * (power + 1e-14).log10()
}

pub fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}
