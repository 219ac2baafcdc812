//! Log-mel features, as the model saw them in training.

use std::f64::consts::TAU;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};
use rten_simd::SimdUnaryOp;

use crate::audio::SAMPLE_RATE;
use crate::nn::vector;

pub const MELS: usize = 128;
const FFT: usize = 512;
const WINDOW: usize = 400;
const HOP: usize = 160;
const PREEMPHASIS: f32 = 0.97;
const LOG_GUARD: f32 = 1.0 / (1 << 24) as f32;

/// A triangle over the spectrum, from bin `first` on.
struct Filter {
    first: usize,
    weights: Vec<f32>,
}

pub struct Features {
    fft: Arc<dyn RealToComplex<f32>>,
    window: Vec<f32>,
    filters: Vec<Filter>,
}

impl Default for Features {
    fn default() -> Self {
        Self::new()
    }
}

impl Features {
    pub fn new() -> Self {
        let hann = |i| (0.5 - 0.5 * (TAU * i as f64 / (WINDOW - 1) as f64).cos()) as f32;
        Self {
            fft: RealFftPlanner::new().plan_fft_forward(FFT),
            window: (0..WINDOW).map(hann).collect(),
            filters: (0..MELS).map(slaney_filter).collect(),
        }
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
        let (mut frame, mut spectrum) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        let (mut scratch, mut power) = (self.fft.make_scratch_vec(), [0.0; FFT / 2 + 1]);
        for start in (0..frames).map(|index| index * HOP) {
            frame[..WINDOW].copy_from_slice(&padded[start..start + WINDOW]);
            frame[WINDOW..].fill(0.0);
            vector::multiply(&mut frame, &self.window);
            self.fft
                .process_with_scratch(&mut frame, &mut spectrum, &mut scratch)
                .expect("the plan's own buffers");
            power.iter_mut().zip(&spectrum).for_each(|(power, bin)| *power = bin.norm_sqr());
            mels.extend(self.filters.iter().map(|filter| {
                let bins = filter.weights.iter().zip(&power[filter.first..]);
                bins.map(|(weight, power)| weight * power).sum::<f32>() + LOG_GUARD
            }));
        }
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

/// Slaney's mel scale is linear up to 1 kHz (mel 15) and logarithmic above. Each triangle has unit area.
fn slaney_filter(band: usize) -> Filter {
    let log_step = 6.4f64.ln() / 27.0;
    let nyquist = SAMPLE_RATE as f64 / 2.0;
    let top = 15.0 + (nyquist / 1000.0).ln() / log_step;
    let [low, centre, high] = [0, 1, 2].map(|offset| {
        let mel = top * (band + offset) as f64 / (MELS + 1) as f64;
        if mel < 15.0 { mel * 1000.0 / 15.0 } else { 1000.0 * ((mel - 15.0) * log_step).exp() }
    });
    let bin_width = SAMPLE_RATE as f64 / FFT as f64;
    let first = (low / bin_width).ceil() as usize;
    let weights = (first..=(high / bin_width) as usize).map(|bin| {
        let hz = bin as f64 * bin_width;
        let height = f64::min((hz - low) / (centre - low), (high - hz) / (high - centre));
        (height.max(0.0) * 2.0 / (high - low)) as f32
    });
    Filter { first, weights: weights.collect() }
}
