//! How far a recording's speech stands above its noise, estimated from its pauses.

use std::path::Path;

use anyhow::Result;

use super::channels::mixed;
use super::levels::decibels;
use super::{Decoder, SAMPLE_RATE, samples_in};

/// Long enough that the power of noise is steady, and short enough to fit between phrases.
const FRAME: usize = samples_in(100);
/// So much of the start is heard, which keeps the estimate for a long recording quick.
const MOST_SECONDS: usize = 600;
/// The frame that is this far up in order of power is taken for the noise.
const NOISE_PERCENTILE: usize = 10;
/// Digital silence is padding, not the recording's noise.
const SILENCE: f32 = 1e-12;

#[derive(Debug, Clone, Copy, Default)]
pub struct Noisiness {
    /// None for a recording that is silent, or too short to tell.
    pub snr_db: Option<f64>,
    pub duration_ms: Option<u32>,
}

pub fn estimate_snr(path: &Path) -> Result<Noisiness> {
    let mut decoder = Decoder::open(path, SAMPLE_RATE)?;
    let mut powers = Vec::new();
    for _ in 0..MOST_SECONDS {
        let mut channels = vec![Vec::new(); decoder.channels()];
        if decoder.read(SAMPLE_RATE, &mut channels)? == 0 {
            return Ok(Noisiness {
                snr_db: snr(powers),
                duration_ms: Some(decoder.finish()?.duration_ms),
            });
        }
        let channels: Vec<&[f32]> = channels.iter().map(Vec::as_slice).collect();
        powers.extend(self::powers(&mixed(&channels)));
    }
    Ok(Noisiness { snr_db: snr(powers), duration_ms: decoder.declared_duration_ms })
}

pub(super) fn powers(samples: &[f32]) -> Vec<f32> {
    samples.as_chunks().0.iter().map(variance).collect()
}

fn variance(frame: &[f32; FRAME]) -> f32 {
    let mean = frame.iter().sum::<f32>() / FRAME as f32;
    frame.iter().map(|sample| (sample - mean).powi(2)).sum::<f32>() / FRAME as f32
}

pub(super) fn snr(mut powers: Vec<f32>) -> Option<f64> {
    powers.retain(|&power| power > SILENCE);
    powers.sort_unstable_by(f32::total_cmp);
    let noise = *powers.get(powers.len() * NOISE_PERCENTILE / 100)?;
    let speech = powers.iter().sum::<f32>() / powers.len() as f32 - noise;
    (speech > 0.0 && powers.len() >= 10).then(|| decibels(speech / noise).into())
}

/// In decibels. None for sound that is silent, or too short to tell.
pub fn snr_of(samples: &[f32]) -> Option<f64> {
    snr(powers(samples))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bursts_in_noise_are_estimated_within_a_decibel() {
        let mut random = fastrand::Rng::with_seed(1941);
        for wanted in [0.0, 10.0, 30.0] {
            // The tone has a power of 1/2 for 2/3 of the time, and the noise one of 1/3 times its gain squared.
            let gain = 10_f32.powf(-wanted / 20.0);
            let sample = |at: usize| {
                let tone = if at / 7_000 % 3 == 2 { 0.0 } else { (at as f32 * 0.2).sin() };
                tone + gain * (2.0 * random.f32() - 1.0) + 0.3
            };
            let samples: Vec<f32> =
                (0..20 * SAMPLE_RATE).map(sample).chain(vec![0.0; 99 * FRAME]).collect();
            let found = snr(powers(&samples)).unwrap();
            assert!((found - f64::from(wanted)).abs() < 1.0, "{found} for {wanted}");
        }
        assert_eq!(snr(vec![0.0; 50]), None);
    }
}
