//! What tells speech, music and noise apart, measured on one window's sound.

use std::ops::Range;

use crate::audio::levels::decibels;
use crate::audio::{Spectra, samples_in};

pub const HOP_MS: u32 = 20;
/// Long enough to resolve the notes of a chord.
const FRAME: usize = samples_in(48);
const FFT: usize = 1024;
/// 90 Hz to 3.5 kHz, which a telephone line or a shellac disc still carries.
const BINS: Range<usize> = 6..224;
/// Five bands that formants move between.
const BANDS: [usize; 6] = [16, 32, 56, 96, 144, 224];
/// A note outlasts this many frames, and a spoken pitch does not.
const NOTE: usize = 10;

/// Of one frame.
#[derive(Debug, Clone, Copy, Default)]
pub struct Cues {
    /// Its mean square, without rumble.
    pub power: f32,
    /// The correlation of its spectral peaks with those of a note's length later.
    pub held: f32,
    /// How much its bands swell and fade at the rate of syllables, in square decibels.
    pub movement: f32,
}

/// One for each [`HOP_MS`]. `each_spectrum` gets the powers of every frame too.
pub fn cues(samples: &[f32], mut each_spectrum: impl FnMut(&[f32])) -> Vec<Cues> {
    let hop = samples_in(HOP_MS);
    let margin = vec![0.0; (FRAME - hop) / 2];
    let (mut cues, mut peaks) = (Vec::new(), Vec::new());
    let mut bands: [Vec<f32>; BANDS.len() - 1] = Default::default();
    Spectra::hann(FRAME, FFT).each(&[&margin, samples, &margin].concat(), hop, |spectrum| {
        each_spectrum(spectrum);
        let sum = |bins: Range<usize>| spectrum[bins].iter().sum::<f32>();
        // A Hann window keeps 3/8 of the power, and half the spectrum is a mirror image.
        cues.push(Cues {
            power: sum(BINS.start..spectrum.len()) * 16.0 / (3 * FRAME * FFT) as f32,
            ..Cues::default()
        });
        peaks.push(fine_structure(&spectrum[BINS]));
        for (band, edges) in bands.iter_mut().zip(BANDS.windows(2)) {
            band.push(sum(edges[0]..edges[1]));
        }
    });
    without_constant_tones(&mut peaks);
    for (cue, (now, later)) in
        cues.iter_mut().skip(NOTE / 2).zip(peaks.iter().zip(peaks.iter().skip(NOTE)))
    {
        cue.held = dot(now, later);
    }
    let floor = 1e-3 * bands.iter().map(|band| mean(band)).sum::<f32>() / bands.len() as f32;
    for band in &bands {
        let levels: Vec<f32> = band.iter().map(|power| decibels(power + floor)).collect();
        let syllabic = smoothed(&levels, 1).into_iter().zip(smoothed(&levels, 7));
        for (cue, (quick, slow)) in cues.iter_mut().zip(syllabic) {
            cue.movement += (quick - slow).powi(2) / bands.len() as f32;
        }
    }
    cues
}

/// A log spectrum without its envelope, which is all that a microphone or a room changes much.
fn fine_structure(spectrum: &[f32]) -> Vec<f32> {
    let floor = 1e-4 * mean(spectrum) + 1e-12;
    let logs: Vec<f32> = spectrum.iter().map(|power| (power + floor).ln()).collect();
    logs.iter().zip(smoothed(&logs, 10)).map(|(log, envelope)| log - envelope).collect()
}

/// Takes out what all frames share, such as hum, and scales each to a length of about one.
fn without_constant_tones(frames: &mut [Vec<f32>]) {
    let is_silent = |frame: &[f32]| dot(frame, frame) < 1e-3;
    let mut sounding: Vec<_> = frames.iter_mut().filter(|frame| !is_silent(frame)).collect();
    let shared: Vec<f32> = (0..BINS.len())
        .map(|bin| sounding.iter().map(|frame| frame[bin]).sum::<f32>() / sounding.len() as f32)
        .collect();
    for frame in &mut sounding {
        frame.iter_mut().zip(&shared).for_each(|(value, shared)| *value -= shared);
        // What little is left of a steady tone is not blown up.
        let length = (dot(frame, frame) + 0.1 * BINS.len() as f32).sqrt();
        frame.iter_mut().for_each(|value| *value /= length);
    }
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len().max(1) as f32
}

/// Each value's mean with up to `reach` neighbours on each side.
fn smoothed(values: &[f32], reach: usize) -> Vec<f32> {
    let near = |at: usize| &values[at.saturating_sub(reach)..values.len().min(at + reach + 1)];
    (0..values.len()).map(|at| mean(near(at))).collect()
}
