//! Faint hiss for sound that has empty bands, as after a telephone line or a low bit rate.
//!
//! The recogniser scales each band to the same variance. In an empty band that blows stray clicks up
//! to the size of speech, and it then skips whole sentences. Steady hiss there does no harm.

use std::ops::Range;

use crate::audio::Spectra;

const FRAME: usize = 256;
/// Almost all sound lacks the lowest and the highest frequencies.
const BINS: Range<usize> = 8..120;
/// The hiss has this share of the sound's power, which is 40 dB below it.
const HISS: f32 = 1e-4;
/// A band is empty if it has less than this share of what the hiss would put there.
const EMPTY: f32 = 0.5;

pub fn fill_empty_bands(samples: &mut [f32]) {
    if samples.len() < FRAME {
        return;
    }
    let mut bands = [0.0; FRAME / 2 + 1];
    Spectra::hann(FRAME, FRAME).each(samples, FRAME, |powers| {
        bands.iter_mut().zip(powers).for_each(|(band, power)| *band += power);
    });
    let mean = bands.iter().sum::<f32>() / bands.len() as f32;
    if bands[BINS].iter().any(|band| *band < EMPTY * HISS * mean) {
        let power =
            samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32;
        // Evenly spread values have a power of a twelfth of their range, squared.
        let (range, mut random) = ((12.0 * HISS * power).sqrt(), fastrand::Rng::with_seed(0));
        samples.iter_mut().for_each(|sample| *sample += range * (random.f32() - 0.5));
    }
}
