//! Log-mel features, as Whisper saw them in training.

use std::f64::consts::TAU;

use super::LONGEST;
use crate::audio::{MelBank, SAMPLE_RATE, Spectra};
use crate::nn::vector;

const FFT: usize = 400;
pub const HOP: usize = 160;
/// Powers of ten that are kept below the loudest band.
const RANGE: f32 = 8.0;

pub struct Features {
    spectra: Spectra,
    bank: MelBank,
}

impl Features {
    pub fn new(mels: usize) -> Self {
        let periodic_hann = |i| (0.5 - 0.5 * (TAU * i as f64 / FFT as f64).cos()) as f32;
        Self {
            spectra: Spectra::tapered((0..FFT).map(periodic_hann).collect(), FFT),
            bank: MelBank::new(mels, FFT, 0.0..SAMPLE_RATE as f64 / 2.0),
        }
    }

    /// A row for each 10 ms of 30 s, which silence fills where `samples` are fewer.
    pub fn extract(&self, samples: &[f32]) -> Vec<f32> {
        let sample = |at: usize| samples.get(at).copied().unwrap_or(0.0);
        // The sound is mirrored at both ends.
        let places = (1..=FFT / 2).rev().chain(0..LONGEST).chain((0..LONGEST - 1).rev());
        let padded: Vec<f32> = places.take(LONGEST - HOP + FFT).map(sample).collect();
        let mut mels = Vec::new();
        self.spectra.each(&padded, HOP, |power| {
            mels.extend(self.bank.bands(power).map(|power| power.max(1e-10).log10()));
        });
        let floor = vector::max(&mels) - RANGE;
        mels.iter_mut().for_each(|mel| *mel = mel.max(floor) / 4.0 + 1.0);
        mels
    }
}
