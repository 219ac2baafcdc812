//! Other ways for the recogniser to hear the same sound: without clicks and hum, with less hiss,
//! with its empty bands filled, or at another speed. Listeners always get the sound as it is.

mod clicks;
mod dither;
mod hiss;

use std::f32::consts::TAU;

use realfft::RealFftPlanner;

use super::SAMPLE_RATE;
pub use clicks::remove_clicks;
pub use dither::fill_empty_bands;
pub use hiss::with_less_hiss;

/// Mains hum and its strongest overtone lie below this, and little that tells words apart does.
const HUM_HZ: f32 = 150.0;

/// A Butterworth high-pass filter of the fourth order.
pub fn remove_hum(samples: &mut [f32]) {
    let (sin, cos) = (TAU * HUM_HZ / SAMPLE_RATE as f32).sin_cos();
    for quality in [0.541_196, 1.306_563] {
        let damping = sin / (2.0 * quality);
        let [gain, first, second] =
            [(1.0 + cos) / 2.0, -2.0 * cos, 1.0 - damping].map(|c| c / (1.0 + damping));
        let mut held = [0.0; 2];
        for sample in &mut *samples {
            let input = gain * *sample;
            *sample = input + held[0];
            held = [held[1] - 2.0 * input - first * *sample, input - second * *sample];
        }
    }
}

/// As a tape would sound at `percent` of its speed. Its pitch changes too, as it does between voices.
pub fn at_speed(samples: &[f32], percent: usize) -> Vec<f32> {
    if percent == 100 {
        return samples.into();
    }
    // Lengths with small factors transform quickly.
    let blocks = samples.len().div_ceil(percent).next_multiple_of(256).max(256);
    let mut planner = RealFftPlanner::new();
    let (forward, inverse) =
        (planner.plan_fft_forward(blocks * percent), planner.plan_fft_inverse(blocks * 100));
    let (mut input, mut spectrum) = (forward.make_input_vec(), forward.make_output_vec());
    input
        .iter_mut()
        .zip(samples)
        .for_each(|(padded, sample)| *padded = sample / forward.len() as f32);
    forward.process(&mut input, &mut spectrum).expect("the plan's own buffers");
    spectrum.truncate(blocks * percent.min(100) / 2);
    spectrum.resize(inverse.complex_len(), 0.0.into());
    let mut output = inverse.make_output_vec();
    inverse.process(&mut spectrum, &mut output).expect("both ends of the spectrum are real");
    output.truncate(samples.len() * 100 / percent);
    output
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tone(hz: f32, length: usize) -> Vec<f32> {
        (0..length)
            .map(|at| 0.2 * (TAU * (hz * at as f32 / SAMPLE_RATE as f32).fract()).sin())
            .collect()
    }

    /// Of the difference, away from the ends, in decibels above that of `wanted`.
    fn error_db(found: &[f32], wanted: &[f32]) -> f32 {
        let pairs = || found.iter().zip(wanted).take(wanted.len() - 2_000).skip(2_000);
        let error: f32 = pairs().map(|(found, wanted)| (found - wanted).powi(2)).sum();
        10.0 * (error / pairs().map(|(_, wanted)| wanted * wanted).sum::<f32>()).log10()
    }

    fn with_hiss(samples: &[f32], level: f32) -> Vec<f32> {
        let mut random = fastrand::Rng::with_seed(78);
        samples.iter().map(|sample| sample + level * (random.f32() - 0.5)).collect()
    }

    #[test]
    fn speed_changes_pitch_and_length_together() {
        for (percent, hz, length) in [(110, 440.0, 20_000), (88, 352.0, 25_000)] {
            let changed = at_speed(&tone(400.0, 22_000), percent);
            assert_eq!(changed.len(), length);
            assert!(error_db(&changed, &tone(hz, length)) < -40.0, "{percent}");
        }
    }

    #[test]
    fn hum_goes_and_the_voice_stays() {
        for (hz, least, most) in [(50.0, 0.0, 0.02), (60.0, 0.0, 0.03), (400.0, 0.99, 1.01)] {
            let mut samples = tone(hz, 16_000);
            remove_hum(&mut samples);
            let gain = crate::audio::peak(&samples[8_000..]) / 0.2;
            assert!((least..most).contains(&gain), "{hz} Hz: {gain}");
        }
    }

    #[test]
    fn clicks_are_filled_in_and_other_sound_is_untouched() {
        let clean = with_hiss(&tone(300.0, 16_000), 0.01);
        let mut crackling = clean.clone();
        crackling.iter_mut().skip(350).step_by(700).for_each(|sample| *sample += 0.8);
        assert!(error_db(&crackling, &clean) > -15.0);
        remove_clicks(&mut crackling);
        assert!(error_db(&crackling, &clean) < -35.0);
        let mut again = clean.clone();
        remove_clicks(&mut again);
        assert_eq!(again, clean);
    }

    #[test]
    fn hiss_is_lessened_around_what_comes_and_goes() {
        let mut bursts = tone(700.0, 48_000);
        bursts.chunks_mut(4_000).step_by(2).for_each(|pause| pause.fill(0.0));
        let noisy = with_hiss(&bursts, 0.2);
        assert!(error_db(&with_less_hiss(&noisy), &bursts) < error_db(&noisy, &bursts) - 4.0);
    }

    #[test]
    fn empty_bands_are_filled_once_and_full_sound_is_untouched() {
        let (narrow, mut filled) = (tone(700.0, 48_000), tone(700.0, 48_000));
        fill_empty_bands(&mut filled);
        assert!((error_db(&filled, &narrow) + 40.0).abs() < 0.5);
        for full in [filled, with_hiss(&narrow, 0.02)] {
            let mut again = full.clone();
            fill_empty_bands(&mut again);
            assert_eq!(again, full);
        }
    }

    #[test]
    fn silence_and_scraps_come_through() {
        for length in [0, 1, 300, 5_000] {
            let mut silence = vec![0.0; length];
            remove_clicks(&mut silence);
            fill_empty_bands(&mut silence);
            assert_eq!(with_less_hiss(&silence), vec![0.0; length]);
            assert_eq!(at_speed(&silence, 110).len(), length * 100 / 110);
        }
    }
}
