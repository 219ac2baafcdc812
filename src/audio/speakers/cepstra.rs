//! Mel cepstra: the shape of the spectrum, whatever its level.

use std::f32::consts::PI;
use std::ops::Range;

use crate::audio::{MelBank, Spectra, Window, samples_in};

/// Any more would follow the pitch, and divide one speaker by it.
pub const ORDER: usize = 20;
pub const FRAME_MS: u32 = 20;
const BANDS: usize = 32;
const FFT: usize = 512;
/// No band counts as fainter than this share of the frame's mean.
const FLOOR: f32 = 1e-7;
/// Values are kept in 16 bits, with this many steps to a unit.
const STEPS: f32 = 256.0;

pub type Frame = [f32; ORDER];

/// The frames of a window, or of a whole recording.
#[derive(Default)]
pub struct Cepstra {
    first: usize,
    /// Each with its power, as a multiple of the background's.
    frames: Vec<(f32, [i16; ORDER])>,
}

impl Cepstra {
    pub fn of(window: &Window) -> Self {
        let first = window.span_ms.start.div_ceil(FRAME_MS);
        let Some((voice, others)) = window.voices.split_first() else { return Self::default() };
        let mut mixed = voice.clone();
        for other in others {
            mixed.iter_mut().zip(other).for_each(|(sum, sample)| *sum += sample);
        }
        let samples = mixed.get(samples_in(first * FRAME_MS - window.span_ms.start)..);
        let cosines: [Frame; BANDS] = std::array::from_fn(|band| {
            let angle = PI * (band as f32 + 0.5) / BANDS as f32;
            std::array::from_fn(|at| (angle * (at + 1) as f32).cos() * (2.0 / BANDS as f32).sqrt())
        });
        let (bank, mut frames) = (MelBank::new(BANDS, FFT, 60.0..7600.0), Vec::new());
        Spectra::hann(FFT, FFT).each(samples.unwrap_or_default(), samples_in(FRAME_MS), |power| {
            let bands: Vec<f32> = bank.bands(power).collect();
            let mean = bands.iter().sum::<f32>() / BANDS as f32;
            let floor = FLOOR * mean + f32::MIN_POSITIVE;
            let mut frame = [0.0; ORDER];
            for (band, cosines) in bands.iter().zip(&cosines) {
                add_scaled(&mut frame, cosines, (band + floor).ln());
            }
            frames.push((mean, frame.map(|value| (value * STEPS).round() as i16)));
        });
        let mut powers: Vec<f32> = frames.iter().map(|(power, _)| *power).collect();
        powers.sort_unstable_by(f32::total_cmp);
        let background = powers.get(powers.len() / 10).map_or(0.0, |power| power.max(1e-20));
        frames.iter_mut().for_each(|(power, _)| *power /= background);
        Self { first: first as usize, frames }
    }

    /// Of a recording's windows, in order.
    pub fn joined(windows: Vec<Self>) -> Self {
        let length = windows.iter().map(|window| window.first + window.frames.len()).max();
        let mut frames = Vec::with_capacity(length.unwrap_or(0));
        for window in windows.into_iter().filter(|window| !window.frames.is_empty()) {
            frames.resize(window.first, Default::default());
            frames.extend(window.frames);
        }
        Self { first: 0, frames }
    }

    /// That `share` of the frames in a span, leaving out any digital silence. Each comes with the
    /// share of its amplitude that is background.
    pub(super) fn loudest(
        &self,
        span_ms: Range<u32>,
        share: f32,
    ) -> impl Iterator<Item = (f32, Frame)> {
        let [start, end] = [span_ms.start, span_ms.end]
            .map(|ms| ((ms / FRAME_MS) as usize).saturating_sub(self.first));
        let mut frames: Vec<_> = self.frames.iter().take(end).skip(start).collect();
        frames.retain(|(power, _)| *power > 0.0);
        frames.sort_by(|a, b| b.0.total_cmp(&a.0));
        frames.truncate((frames.len() as f32 * share).ceil() as usize);
        frames.into_iter().map(|(power, frame)| {
            (power.max(1.0).sqrt().recip(), frame.map(|value| f32::from(value) / STEPS))
        })
    }
}

pub fn add_scaled(sum: &mut Frame, frame: &Frame, scale: f32) {
    sum.iter_mut().zip(frame).for_each(|(sum, value)| *sum += value * scale);
}
