//! Log-mel features, as the model saw them in training.

use rten_simd::SimdUnaryOp;

use crate::audio::{MelBank, SAMPLE_RATE, Spectra};
use crate::nn::vector;

pub const MELS: usize = 128;
const FFT: usize = 512;
const WINDOW: usize = 400;
const HOP: usize = 160;
const PREEMPHASIS: f32 = 0.97;
const LOG_GUARD: f32 = 1.0 / (1 << 24) as f32;

pub struct Features {
    spectra: Spectra,
    bank: MelBank,
}

impl Default for Features {
    fn default() -> Self {
        Self::new()
    }
}

impl Features {
    pub fn new() -> Self {
        let bank = MelBank::new(MELS, FFT, 0.0..SAMPLE_RATE as f64 / 2.0);
        Self { spectra: Spectra::hann(WINDOW, FFT), bank }
    }

    /// [`MELS`] values for each 10 ms, each band scaled to zero mean and unit variance.
    pub fn extract(&self, samples: &[f32]) -> Vec<f32> {
        let frames = samples.len() / HOP;
        if frames < 2 {
            return Vec::new();
        }
        let mut padded = vec![0.0; WINDOW / 2];
        padded.push(samples[0]);
        padded.extend(samples.windows(2).map(|pair| pair[1] - PREEMPHASIS * pair[0]));
        padded.extend([0.0; WINDOW / 2]);

        let mut mels = Vec::with_capacity(frames * MELS);
        self.spectra.each(&padded[..(frames - 1) * HOP + WINDOW], HOP, |power| {
            mels.extend(self.bank.bands(power).map(|band| band + LOG_GUARD));
        });
        rten_vecmath::Ln {}.map_mut(&mut mels);
        standardise(&mut mels);
        mels
    }
}

fn standardise(mels: &mut [f32]) {
    let frames = (mels.len() / MELS) as f64;
    let (mut sums, mut squares) = ([0.0f64; MELS], [0.0f64; MELS]);
    for frame in mels.chunks_exact(MELS) {
        for ((sum, square), &value) in sums.iter_mut().zip(&mut squares).zip(frame) {
            *sum += f64::from(value);
            *square += f64::from(value).powi(2);
        }
    }
    let means = sums.map(|sum| (sum / frames) as f32);
    let scales: [f32; MELS] = std::array::from_fn(|band| {
        let variance = (squares[band] - sums[band].powi(2) / frames) / (frames - 1.0);
        (variance.max(0.0).sqrt() + 1e-5).recip() as f32
    });
    for frame in mels.chunks_exact_mut(MELS) {
        vector::add_scaled(frame, &means, -1.0);
        vector::multiply(frame, &scales);
    }
}
