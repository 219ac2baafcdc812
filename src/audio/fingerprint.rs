//! The strongest peaks of a recording's spectrogram, which outlast codecs, filters and noise.

use std::collections::VecDeque;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;

use super::{Decoder, Spectra};

const RATE: usize = 8_000;
const FRAME: usize = 512;
const HOP: usize = 128;
const HOP_MS: f32 = (HOP * 1000 / RATE) as f32;
/// 265 to 3,200 Hz, which a telephone or a worn disc still has.
const BAND: Range<usize> = 17..206;
/// A peak is the highest point within so many frames and bins on each side.
const NEAR_FRAMES: usize = 5;
const NEAR_BINS: usize = 4;
/// It stands this far above its bin's mean over so many frames on each side, as hiss and hum do not.
const PROMINENCE_DB: f32 = 13.0;
const CONTEXT_FRAMES: usize = 62;
/// The power that stands for silence, and the level of the faintest peak: 82 dB below full scale.
const FLOOR: f32 = 1e-6;
const FAINTEST_DB: f32 = -40.0;
/// Speech is strongest at the bottom of the band, which is what a poor transfer loses first.
const TILT_DB_PER_OCTAVE: f32 = 3.0;
/// A peak is kept if fewer than [`RANKS`] stronger ones lie this near.
const RIVALS_MS: u32 = 500;
const RANKS: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Peak {
    pub ms: u32,
    /// In steps of 1%, so that a change of speed adds the same to all.
    pub pitch: u8,
    /// How many stronger peaks lie near it.
    pub rank: u8,
}

/// In order of time, about ten a second. It hears the first channel: an access copy has no other.
pub fn peaks_of(access_copy: &Path) -> Result<Vec<Peak>> {
    let mut decoder = Decoder::open(access_copy, RATE)?;
    let (mut channels, mut picker) = (vec![Vec::new(); decoder.channels()], Picker::default());
    while decoder.read(4 * RATE, &mut channels)? > 0 {
        picker.hear(&channels[0]);
        channels.iter_mut().for_each(Vec::clear);
    }
    decoder.finish()?;
    Ok(picker.finish())
}

const BINS: usize = BAND.end + NEAR_BINS;

struct Picker {
    spectra: Spectra,
    unread: Vec<f32>,
    /// The levels of the latest frames, in decibels, and their sums by bin.
    frames: VecDeque<[f32; BINS]>,
    sums: [f64; BINS],
    /// The number of the first of those, and of the next in which to look for peaks.
    first: usize,
    next: usize,
    /// Each with its strength, and as yet no rank.
    found: Vec<(Peak, f32)>,
}

impl Default for Picker {
    fn default() -> Self {
        Self {
            spectra: Spectra::hann(FRAME, FRAME),
            unread: Vec::new(),
            frames: VecDeque::new(),
            sums: [0.0; BINS],
            first: 0,
            next: 1,
            found: Vec::new(),
        }
    }
}

impl Picker {
    fn hear(&mut self, samples: &[f32]) {
        self.unread.extend_from_slice(samples);
        let mut frames: Vec<[f32; BINS]> = Vec::new();
        self.spectra.each(&self.unread, HOP, |power| {
            frames.push(std::array::from_fn(|bin| 10.0 * (power[bin] + FLOOR).log10()));
        });
        self.unread.drain(..frames.len() * HOP);
        for frame in frames {
            self.sums.iter_mut().zip(frame).for_each(|(sum, level)| *sum += f64::from(level));
            self.frames.push_back(frame);
            if self.first + self.frames.len() > self.next + CONTEXT_FRAMES {
                self.pick();
            }
        }
    }

    fn pick(&mut self) {
        if self.next - self.first > CONTEXT_FRAMES
            && let Some(old) = self.frames.pop_front()
        {
            self.sums.iter_mut().zip(old).for_each(|(sum, level)| *sum -= f64::from(level));
            self.first += 1;
        }
        let (at, count) = (self.next - self.first, self.frames.len());
        let near = at.saturating_sub(NEAR_FRAMES)..count.min(at + NEAR_FRAMES + 1);
        let frame = &self.frames[at];
        for bin in BAND {
            let (level, mean) = (frame[bin], self.sums[bin] as f32 / count as f32);
            let is_lower = |other: &[f32; BINS]| {
                other[bin - NEAR_BINS..=bin + NEAR_BINS].iter().all(|&other| other <= level)
            };
            if level > FAINTEST_DB.max(mean + PROMINENCE_DB)
                && is_lower(frame)
                && self.frames.range(near.clone()).all(is_lower)
            {
                let later = vertex(self.frames[at - 1][bin], level, self.frames[at + 1][bin]);
                let middle = (self.next + FRAME / HOP / 2) as f64 + f64::from(later);
                let height = bin as f32 + vertex(frame[bin - 1], level, frame[bin + 1]);
                let pitch = 100.0 * (height / (BAND.start as f32 - 0.5)).ln();
                let ms = (middle * f64::from(HOP_MS)) as u32;
                let peak = Peak { ms, pitch: pitch.round() as u8, rank: 0 };
                self.found.push((peak, level + TILT_DB_PER_OCTAVE * height.log2()));
            }
        }
        self.next += 1;
    }

    fn finish(mut self) -> Vec<Peak> {
        while self.next + 1 < self.first + self.frames.len() {
            self.pick();
        }
        let mut found = self.found;
        found.sort_by_key(|(peak, _)| peak.ms);
        let ranked = |&(peak, strength): &(Peak, f32)| {
            let from = found.partition_point(|(other, _)| other.ms + RIVALS_MS < peak.ms);
            let near =
                found[from..].iter().take_while(|(other, _)| other.ms <= peak.ms + RIVALS_MS);
            let rank = near.filter(|(_, other)| *other > strength).count();
            (rank < RANKS).then_some(Peak { rank: rank as u8, ..peak })
        };
        found.iter().filter_map(ranked).collect()
    }
}

/// How far the top of the parabola through three values lies from the middle one, which is the highest.
fn vertex(before: f32, middle: f32, after: f32) -> f32 {
    0.5 * (after - before) / (2.0 * middle - before - after).max(f32::EPSILON)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picked(samples: &[f32], at_a_time: usize) -> Vec<Peak> {
        let mut picker = Picker::default();
        samples.chunks(at_a_time).for_each(|some| picker.hear(some));
        picker.finish()
    }

    #[test]
    fn a_note_is_a_peak_at_its_time_and_pitch_and_hum_and_hiss_are_none() {
        let mut random = fastrand::Rng::with_seed(1);
        let sound = |at: usize| {
            let seconds = at as f32 / RATE as f32;
            let tone = |hz: f32| (std::f32::consts::TAU * hz * seconds).sin();
            let note = tone(1_000.0) * (-((seconds - 2.0) * 25.0).powi(2)).exp();
            0.3 * note + 0.1 * tone(440.0) + 0.01 * (random.f32() - 0.5)
        };
        let samples: Vec<f32> = (0..4 * RATE).map(sound).collect();
        let peaks = picked(&samples, RATE);
        let strongest = peaks.iter().find(|peak| peak.ms.abs_diff(2_000) < 8).unwrap();
        assert_eq!((strongest.pitch, strongest.rank), (136, 0));
        assert!(peaks.len() <= 3, "{peaks:?}");
        assert_eq!(picked(&samples, 77), peaks);
        assert_eq!([picked(&samples[..600], RATE), picked(&[0.0; 9_000], RATE)], [[], []]);
    }
}
