//! How good the sound of a recording's speech is, and how wrong its transcript is likely to be.

use std::fmt;

use serde::Serialize;

use super::{SAMPLE_RATE, peak, snr};
use crate::transcript::Word;

/// What each of [`error_signs`] adds to the error rate, in percent. `benches/sound.rs` refits them.
pub const ERROR_WEIGHTS: [f32; 2] = [138.0, 100.0];

const BANDS: usize = 64;
/// A band carries speech if it is this much stronger then than in pauses, and not far below the strongest.
const ABOVE_PAUSES: f32 = 1.25;
const OF_STRONGEST: f32 = 3e-4;

/// Each is None where there is no speech to measure.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, serde::Deserialize)]
pub struct Quality {
    pub snr_db: Option<f64>,
    /// The top of the band in which speech stands out, up to the 8 kHz that the recogniser hears.
    pub bandwidth_hz: Option<u32>,
    /// In percent of the samples.
    pub clipped: Option<f64>,
    /// In percent. None for an imported transcript too.
    pub estimated_wer: Option<f64>,
}

/// What is measured of one voice in one window.
pub(super) struct Channel {
    /// Of each tenth of a second.
    pub powers: Vec<f32>,
    pub bandwidth_hz: Option<u32>,
    pub clipped: f32,
}

impl Quality {
    /// Each channel comes with whether each tenth of a second of it is speech.
    pub(super) fn of<'a>(
        channels: impl Iterator<Item = (&'a Channel, Vec<bool>)>,
        words: &[Word],
        unheard: f32,
    ) -> Self {
        let (mut powers, mut bandwidths, mut clipped) = (Vec::new(), Vec::new(), 0.0);
        for (channel, is_speech) in channels {
            let before = powers.len();
            let marked = channel.powers.iter().zip(is_speech);
            powers.extend(marked.filter_map(|(&power, is_speech)| is_speech.then_some(power)));
            let spoken = powers.len() - before;
            bandwidths.extend((0..spoken).step_by(10).filter_map(|_| channel.bandwidth_hz));
            clipped += f64::from(channel.clipped) * spoken as f64;
        }
        bandwidths.sort_unstable();
        let signs = error_signs(words, unheard).into_iter().zip(ERROR_WEIGHTS);
        let errors: f32 = signs.map(|(sign, weight)| sign * weight).sum();
        Self {
            bandwidth_hz: bandwidths.get(bandwidths.len() / 2).copied(),
            clipped: (!powers.is_empty()).then(|| rounded(100.0 * clipped / powers.len() as f64)),
            snr_db: snr::snr(powers).map(rounded),
            estimated_wer: (!words.is_empty()).then(|| rounded(errors.min(100.0).into())),
        }
    }

    /// The sound's measures in words.
    pub fn sound(&self) -> Vec<String> {
        let snr = self.snr_db.map(|snr| format!("SNR {} dB", snr.round() as i32));
        let bandwidth = self.bandwidth_hz.map(|hz| format!("to {:.1} kHz", f64::from(hz) / 1e3));
        let clipped = self.clipped.filter(|&share| share > 0.0);
        let clipped = clipped.map(|share| format!("{share:.1}% clipped"));
        [snr, bandwidth, clipped].into_iter().flatten().collect()
    }
}

impl fmt::Display for Quality {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let errors = self.estimated_wer.map(|wer| format!("about {wer:.0}% errors"));
        out.write_str(&errors.into_iter().chain(self.sound()).collect::<Vec<_>>().join(", "))
    }
}

fn rounded(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

/// The share of all the speech that is in doubt, and the share that gave no words.
pub fn error_signs(words: &[Word], unheard: f32) -> [f32; 2] {
    let doubt: f32 = words.iter().map(|word| 1.0 - word.confidence).sum();
    [(1.0 - unheard) * doubt / words.len().max(1) as f32, unheard]
}

/// The power in even bands, frame by frame.
#[derive(Default)]
pub(super) struct Spectrum(Vec<[f32; BANDS]>);

impl Spectrum {
    pub fn add(&mut self, powers: &[f32]) {
        let width = powers.len() / BANDS;
        self.0.push(std::array::from_fn(|band| powers[band * width..][..width].iter().sum()));
    }

    /// Hiss goes on in the pauses, so it does not pass for bandwidth.
    pub fn bandwidth_hz(mut self) -> Option<u32> {
        // Hum is in the lowest band.
        self.0.sort_by_cached_key(|bands| bands[1..].iter().sum::<f32>().to_bits());
        let mean = |frames: &[[f32; BANDS]]| -> [f32; BANDS] {
            let sum = |band: usize| frames.iter().map(|bands| bands[band]).sum::<f32>();
            std::array::from_fn(|band| sum(band) / frames.len() as f32)
        };
        let (pauses, speech) = self.0.split_at(self.0.len() / 5);
        let (pauses, speech) = (mean(pauses), mean(speech));
        let least = OF_STRONGEST * peak(&speech);
        let carries = |band: usize| speech[band] > least + ABOVE_PAUSES * pauses[band];
        let top = (2..BANDS).rfind(|&band| (band - 2..=band).all(carries))?;
        Some(((top + 1) * SAMPLE_RATE / 2 / BANDS) as u32)
    }
}

/// Speech has ever fewer samples the louder they are, so any that pile up near the top were clipped.
/// That still shows after a change of gain or rate, which leaves no sample at full scale.
pub(super) fn clipped_share(samples: &[f32]) -> f32 {
    const STEPS: usize = 32;
    let (mut counts, top) = ([0.0_f32; STEPS], peak(samples).max(f32::MIN_POSITIVE));
    for sample in samples {
        counts[((sample.abs() / top * STEPS as f32) as usize).min(STEPS - 1)] += 1.0;
    }
    // Well beyond what chance would pile up.
    let is_pile = |&step: &usize| {
        let dip = counts[step - 4..step].iter().copied().fold(f32::MAX, f32::min);
        counts[step] > 1.5 * dip + 4.0 * dip.sqrt() + 10.0
    };
    let piled = (STEPS / 2..STEPS).find(is_pile).map_or(0.0, |step| counts[step..].iter().sum());
    piled / samples.len().max(1) as f32
}
