//! From any number of channels to what should be heard, with no speech cancelled or masked.

use super::levels::{decibels, peak, speech_power};
use super::{SAMPLE_RATE, samples_in};

/// Averages channels, turning over any that is wired the wrong way round.
pub fn mixed(channels: &[&[f32]]) -> Vec<f32> {
    // Polarity can change at a splice.
    const BLOCK: usize = 16_384;
    let mut mix = channels[0].to_vec();
    for channel in &channels[1..] {
        for (mix, channel) in mix.chunks_mut(BLOCK).zip(channel.chunks(BLOCK)) {
            let sign = if likeness(mix, channel) < -0.3 { -1.0 } else { 1.0 };
            mix.iter_mut().zip(channel).for_each(|(mix, sample)| *mix += sign * sample);
        }
    }
    mix.iter_mut().for_each(|sample| *sample /= channels.len() as f32);
    mix
}

/// One signal for each independent source: channels that carry the same sound are mixed, and
/// those that do not, such as two sides of a call or a noisy unused track, stay apart.
pub fn voices(channels: &[&[f32]]) -> Vec<Vec<f32>> {
    let is_line_up = |channel: &&[f32]| channels.len() > 1 && is_tone(channel, SAMPLE_RATE);
    let (tones, others): (Vec<&[f32]>, Vec<_>) = channels.iter().copied().partition(is_line_up);
    let channels = if others.iter().any(|channel| peak(channel) > 0.0) { others } else { tones };
    let peaks: Vec<f32> = channels.iter().map(|channel| peak(channel)).collect();
    let audible = peak(&peaks) / 300.0;
    let mut groups: Vec<Vec<&[f32]>> = Vec::new();
    for (&channel, _) in channels.iter().zip(peaks).filter(|(_, peak)| *peak > audible) {
        match groups.iter_mut().find(|group| same_source(group[0], channel)) {
            Some(group) => group.push(channel),
            None => groups.push(vec![channel]),
        }
    }
    groups.iter().map(|group| mixed(group)).collect()
}

/// Whether there is nothing but a steady tone, which may have breaks. No voice holds its level so well,
/// and one that is mixed with a tone rises above it.
pub fn is_tone(samples: &[f32], rate: usize) -> bool {
    const STEADY: f32 = 0.97;
    const FEWEST_FRAMES: usize = 3;
    let powers: Vec<f32> = samples.chunks_exact(rate / 10).map(speech_power).collect();
    let loudest = peak(&powers);
    let above = |share: f32| powers.iter().filter(|power| **power > share * loudest).count();
    let (steady, sounding) = (above(STEADY), above(0.001));
    steady >= FEWEST_FRAMES && 3 * steady >= 2 * sounding
}

/// Microphones some way apart give unlike waveforms, but their loudness still moves together.
fn same_source(a: &[f32], b: &[f32]) -> bool {
    let loudness = |samples: &[f32]| -> Vec<f32> {
        samples.chunks_exact(samples_in(50)).map(|frame| decibels(speech_power(frame))).collect()
    };
    let (loudness_a, loudness_b) = (loudness(a), loudness(b));
    (likeness(a, b).abs() > 0.5 || likeness(&loudness_a, &loudness_b) > 0.4)
        && !(has_own_voice(&loudness_a, &loudness_b) && has_own_voice(&loudness_b, &loudness_a))
}

/// Whether one microphone is often far louder than another. If each is, there are two speakers
/// who bleed into each other's, and a mix would lose one wherever they talk at once.
fn has_own_voice(own: &[f32], other: &[f32]) -> bool {
    let loud = own.iter().copied().fold(f32::MIN, f32::max) - 20.0;
    let clearly = own.iter().zip(other).filter(|&(&own, &other)| own > loud && own > other + 9.0);
    clearly.count() * 25 > own.len()
}

/// The correlation of two signals' changes from one value to the next, which ignores hum and offsets.
fn likeness(a: &[f32], b: &[f32]) -> f32 {
    let (mut both, mut power_a, mut power_b) = (0.0, 0.0, 0.0);
    for (a, b) in a.windows(2).zip(b.windows(2)) {
        let (a, b) = (a[1] - a[0], b[1] - b[0]);
        both += a * b;
        power_a += a * a;
        power_b += b * b;
    }
    both / (f32::sqrt(power_a) * f32::sqrt(power_b)).max(f32::MIN_POSITIVE)
}
