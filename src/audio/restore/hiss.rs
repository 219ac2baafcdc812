//! Turning steady noise down, band by band. Only a little: the recogniser minds the marks that
//! stronger cleaning leaves more than it minds noise.

use std::f32::consts::PI;

use realfft::RealFftPlanner;
use realfft::num_complex::Complex32;

const FRAME: usize = 512;
const HOP: usize = FRAME / 4;
const BINS: usize = FRAME / 2 + 1;
/// A fifth of a band's frames lie below this share of the mean power of its noise.
const LOWEST_FIFTH: f32 = 0.223;
const LEAST_GAIN: f32 = 0.4;
/// Power is averaged over this many frames and bins on each side.
const SMOOTHING: (usize, usize) = (2, 1);

pub fn with_less_hiss(samples: &[f32]) -> Vec<f32> {
    let taper: Vec<f32> =
        (0..FRAME).map(|at| (PI * at as f32 / FRAME as f32).sin().powi(2)).collect();
    let mut planner = RealFftPlanner::new();
    let (forward, inverse) = (planner.plan_fft_forward(FRAME), planner.plan_fft_inverse(FRAME));
    let mut padded = [&[0.0; FRAME], samples, &[0.0; FRAME]].concat();
    let spectrum = |frame: &[f32]| {
        let mut input: [f32; FRAME] = std::array::from_fn(|at| frame[at] * taper[at]);
        let mut bins = [Complex32::ZERO; BINS];
        forward.process(&mut input, &mut bins).expect("the lengths fit the plan");
        bins
    };
    let mut spectra: Vec<[Complex32; BINS]> =
        padded.windows(FRAME).step_by(HOP).map(spectrum).collect();
    let powers: Vec<[f32; BINS]> =
        spectra.iter().map(|bins| bins.map(|bin| bin.norm_sqr())).collect();
    let noise: [f32; BINS] = std::array::from_fn(|bin| {
        let mut band: Vec<f32> = powers.iter().map(|frame| frame[bin]).collect();
        *band.select_nth_unstable_by(powers.len() / 5, f32::total_cmp).1 / LOWEST_FIFTH
    });

    padded.fill(0.0);
    let near =
        |at: usize, reach: usize, end: usize| at.saturating_sub(reach)..end.min(at + reach + 1);
    for (number, bins) in spectra.iter_mut().enumerate() {
        let frames = &powers[near(number, SMOOTHING.0, powers.len())];
        let sums: [f32; BINS] =
            std::array::from_fn(|bin| frames.iter().map(|frame| frame[bin]).sum());
        for (at, bin) in bins.iter_mut().enumerate() {
            let sums = &sums[near(at, SMOOTHING.1, BINS)];
            let power = sums.iter().sum::<f32>() / (sums.len() * frames.len()) as f32;
            *bin *= (1.0 - noise[at] / power.max(1e-20)).max(LEAST_GAIN * LEAST_GAIN).sqrt();
        }
        let mut frame = [0.0; FRAME];
        inverse.process(bins, &mut frame).expect("both ends of the spectrum are real");
        // The squares of four overlapping tapers add up to 1.5.
        for ((out, sample), weight) in padded[number * HOP..].iter_mut().zip(frame).zip(&taper) {
            *out += sample * weight / (1.5 * FRAME as f32);
        }
    }
    padded[FRAME..FRAME + samples.len()].to_vec()
}
