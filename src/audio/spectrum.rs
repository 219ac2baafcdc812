//! Short-time power spectra, and their sums over mel bands.

use std::f64::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use realfft::{RealFftPlanner, RealToComplex};

use super::SAMPLE_RATE;
use crate::nn::vector;

pub struct Spectra {
    fft: Arc<dyn RealToComplex<f32>>,
    taper: Vec<f32>,
}

impl Spectra {
    /// Of frames that are `frame` samples long, under a symmetric Hann window, padded to `fft`.
    pub fn hann(frame: usize, fft: usize) -> Self {
        let hann = |i| (0.5 - 0.5 * (TAU * i as f64 / (frame - 1) as f64).cos()) as f32;
        Self::tapered((0..frame).map(hann).collect(), fft)
    }

    pub fn tapered(taper: Vec<f32>, fft: usize) -> Self {
        Self { fft: RealFftPlanner::new().plan_fft_forward(fft), taper }
    }

    /// Gives `each` the `fft / 2 + 1` powers of every whole frame. They start `hop` samples apart.
    pub fn each(&self, samples: &[f32], hop: usize, mut each: impl FnMut(&[f32])) {
        let (mut input, mut spectrum) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        let (mut scratch, mut power) = (self.fft.make_scratch_vec(), vec![0.0; spectrum.len()]);
        for frame in samples.windows(self.taper.len()).step_by(hop) {
            input[..frame.len()].copy_from_slice(frame);
            input[frame.len()..].fill(0.0);
            vector::multiply(&mut input, &self.taper);
            self.fft
                .process_with_scratch(&mut input, &mut spectrum, &mut scratch)
                .expect("the plan's own buffers");
            power.iter_mut().zip(&spectrum).for_each(|(power, bin)| *power = bin.norm_sqr());
            each(&power);
        }
    }
}

/// Triangles of unit area on Slaney's mel scale, each with its first bin.
pub struct MelBank(Vec<(usize, Vec<f32>)>);

impl MelBank {
    pub fn new(bands: usize, fft: usize, hz: Range<f64>) -> Self {
        // The scale is linear up to 1 kHz, which is mel 15, and logarithmic above.
        let log_step = 6.4f64.ln() / 27.0;
        let [bottom, top] = [hz.start, hz.end].map(|hz| {
            if hz < 1000.0 { hz * 15.0 / 1000.0 } else { 15.0 + (hz / 1000.0).ln() / log_step }
        });
        let edge = |number: usize| {
            let mel = bottom + (top - bottom) * number as f64 / (bands + 1) as f64;
            if mel < 15.0 { mel * 1000.0 / 15.0 } else { 1000.0 * ((mel - 15.0) * log_step).exp() }
        };
        let bin_width = SAMPLE_RATE as f64 / fft as f64;
        let triangle = |band: usize| {
            let [low, centre, high] = [band, band + 1, band + 2].map(edge);
            let first = (low / bin_width).ceil() as usize;
            let weights = (first..=(high / bin_width) as usize).map(|bin| {
                let hz = bin as f64 * bin_width;
                let height = f64::min((hz - low) / (centre - low), (high - hz) / (high - centre));
                (height.max(0.0) * 2.0 / (high - low)) as f32
            });
            (first, weights.collect())
        };
        Self((0..bands).map(triangle).collect())
    }

    /// The power in each band of one spectrum.
    pub fn bands(&self, power: &[f32]) -> impl Iterator<Item = f32> {
        self.0.iter().map(|(first, weights)| {
            weights.iter().zip(&power[*first..]).map(|(weight, power)| weight * power).sum()
        })
    }
}
