//! All that is measured of a recording's sound, gathered window by window.

use std::path::Path;

use anyhow::Result;

use super::labels::cues::cues;
use super::labels::{self, Label, Moment, Moments, Stretch, moments_of};
use super::quality::{self, Channel, Quality, Spectrum};
use super::{Window, Windows, snr};
use crate::transcript::Word;

/// The sound of one window. Ten hours of them take 10 MB.
pub struct Surveyed {
    span_ms: std::ops::Range<u32>,
    voices: Vec<(Vec<Moment>, Channel)>,
}

impl Surveyed {
    pub fn of(window: &Window) -> Self {
        let survey = |samples: &Vec<f32>| {
            let mut spectrum = Spectrum::default();
            let cues = cues(samples, |powers| spectrum.add(powers));
            let channel = Channel {
                powers: snr::powers(samples),
                bandwidth_hz: spectrum.bandwidth_hz(),
                clipped: quality::clipped_share(samples),
            };
            (moments_of(&cues, window.span_ms.start), channel)
        };
        Self { span_ms: window.span_ms.clone(), voices: window.voices.iter().map(survey).collect() }
    }
}

pub struct Survey {
    duration_ms: u32,
    windows: Vec<Surveyed>,
    moments: Moments,
}

/// What the archive keeps of a survey.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Findings {
    pub stretches: Vec<Stretch>,
    pub quality: Quality,
    /// The size of the transcript that the estimate is for.
    pub words: u32,
    /// The share of the speech that gave no words.
    pub unheard: f32,
}

impl Survey {
    pub fn new(windows: Vec<Surveyed>, duration_ms: u32) -> Self {
        let mut moments = Moments::new(duration_ms);
        for Surveyed { span_ms, voices } in &windows {
            voices.iter().for_each(|(voice, _)| moments.add(span_ms.start, voice));
        }
        Self { duration_ms, windows, moments }
    }

    /// For a recording that is not going to be recognised.
    pub fn of_file(path: &Path) -> Result<Self> {
        let (mut windows, mut surveyed) = (Windows::open(path)?, Vec::new());
        while let Some(window) = windows.next_window()? {
            surveyed.push(Surveyed::of(&window));
        }
        Ok(Self::new(surveyed, windows.finish()?.duration_ms))
    }

    /// Leaves out the words that the recogniser made of music or noise.
    pub fn without_strays(&self, words: &[Word]) -> Vec<Word> {
        labels::without_strays(&self.moments, words)
    }

    pub fn longest_wordless_voice_ms(&self, words: &[Word]) -> u32 {
        labels::longest_wordless_voice_ms(&self.moments, words)
    }

    pub fn findings(&self, words: &[Word]) -> Findings {
        let (labels, unheard) = labels::label(&self.moments, words);
        let is_speech = |window: &Surveyed| {
            let labels = &labels[self.moments.within(window.span_ms.clone())];
            labels.iter().map(|&label| label == Label::Speech).collect::<Vec<_>>()
        };
        let channels = self.windows.iter().flat_map(|window| {
            window.voices.iter().map(move |(_, channel)| (channel, is_speech(window)))
        });
        Findings {
            stretches: labels::stretches(&labels, self.duration_ms),
            quality: Quality::of(channels, words, unheard),
            words: words.len() as u32,
            unheard,
        }
    }
}
