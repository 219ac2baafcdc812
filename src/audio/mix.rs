//! All of a recording's channels as one, for listening.

use super::channels::{is_tone, mixed};
use super::levels::peak;

/// A channel is in use once it has come within 40 dB of the loudest.
const IN_USE: f32 = 0.01;

/// Unused channels do not make the others quieter, and a line-up tone on one does not drown them.
pub struct Mixer {
    rate: usize,
    /// Each channel's peak so far, not counting tones.
    peaks: Vec<f32>,
    /// Those that held a tone in the last block.
    tones: Vec<bool>,
}

impl Mixer {
    pub fn new(rate: usize) -> Self {
        Self { rate, peaks: Vec::new(), tones: Vec::new() }
    }

    /// The next block, which must be a second or more long for a tone to be told.
    pub fn mix(&mut self, channels: &[Vec<f32>]) -> Vec<f32> {
        if let [only] = channels {
            return only.clone();
        }
        self.peaks.resize(channels.len(), 0.0);
        self.tones.resize(channels.len(), false);
        for ((channel, loudest), tone) in channels.iter().zip(&mut self.peaks).zip(&mut self.tones)
        {
            *tone = is_tone(channel, self.rate) || *tone && channel.len() < self.rate;
            *loudest = loudest.max(if *tone { 0.0 } else { peak(channel) });
        }
        let loudest = peak(&self.peaks);
        let is_in_use = |at: &usize| self.peaks[*at] > IN_USE * loudest;
        let mut heard: Vec<usize> = (0..channels.len()).filter(|&at| !self.tones[at]).collect();
        let mut in_use = (0..channels.len()).filter(is_in_use).count();
        if !heard.iter().any(is_in_use) {
            (heard, in_use) = ((0..channels.len()).collect(), channels.len());
        }
        let mut mix = mixed(&heard.iter().map(|&at| &channels[at][..]).collect::<Vec<_>>());
        let gain = heard.len() as f32 / in_use as f32;
        mix.iter_mut().for_each(|sample| *sample *= gain);
        mix
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATE: usize = 8_000;

    /// Two seconds of a sine whose level is `level` of the time in seconds.
    fn sine(hz: f32, level: impl Fn(f32) -> f32) -> Vec<f32> {
        let times = (0..2 * RATE).map(|at| at as f32 / RATE as f32);
        times.map(|time| level(time) * (time * hz * std::f32::consts::TAU).sin()).collect()
    }

    #[test]
    fn a_voice_keeps_its_level_beside_tones_and_unused_channels() {
        let voice = sine(300.0, |time| 0.05 * (time * 11.0).sin());
        let (tone, silence) = (sine(997.0, |_| 0.5), vec![0.0; 2 * RATE]);
        let ident = sine(1000.0, |time| if (0.52..0.77).contains(&time) { 0.0 } else { 0.5 });
        let mut mixer = Mixer::new(RATE);
        let mix = mixer.mix(&[tone.clone(), ident.clone(), voice.clone(), silence.clone()]);
        assert!(mix.iter().zip(&voice).all(|(mixed, own)| (mixed - own).abs() < 1e-6));
        // The tone does not come back in a pause.
        assert_eq!(mixer.mix(&[tone.clone(), ident, silence.clone(), silence.clone()]), silence);
        assert_eq!(Mixer::new(RATE).mix(&[tone.clone(), tone.clone()]), tone);
        assert_eq!(Mixer::new(RATE).mix(&[voice.clone(), voice.clone()]), voice);
    }

    #[test]
    fn a_voice_over_a_hum_is_no_tone() {
        let voice = sine(300.0, |time| 0.03 * (time * 11.0).sin().max(0.0));
        let both: Vec<f32> = sine(50.0, |_| 0.3).iter().zip(voice).map(|(a, b)| a + b).collect();
        assert!(!is_tone(&both, RATE));
    }
}
