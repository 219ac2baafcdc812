//! One window, from its sound to its words.

use std::ops::Range;

use super::attempt::{Attempt, Listener, shifted};
use super::reconcile::reconcile;
use super::redecode::{RedecodePolicy, Voice};
use super::stitch::interleave;
use super::{FirstPass, FusionLm, Recognizer};
use crate::audio::{Condensed, Window, ms_of, samples_in};
use crate::transcript::Word;

/// A window's words, timed from the start of the recording.
#[derive(Debug, Clone, PartialEq)]
pub struct WindowHypothesis {
    pub span_ms: Range<u32>,
    pub words: Vec<Word>,
}

/// A window after greedy search. It keeps the encoded sound, to be searched again at little cost.
pub struct GreedyPass {
    span_ms: Range<u32>,
    voices: Vec<(Condensed, Voice, Attempt)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Preprocessing {
    None,
    /// Takes the clicks and hum out of noisy sound.
    Clean,
}

impl GreedyPass {
    pub fn new(recognizer: &dyn Recognizer, window: &Window, preprocessing: Preprocessing) -> Self {
        let prepare = match preprocessing {
            Preprocessing::None => Voice::as_it_is,
            Preprocessing::Clean => Voice::cleaned,
        };
        let hear_voice = |voice: &Vec<f32>| {
            let (samples, condensed) = Condensed::new(voice);
            let voice = prepare(samples);
            let attempt = Listener::new(recognizer, voice.samples()).hear_all();
            (condensed, voice, attempt)
        };
        Self {
            span_ms: window.span_ms.clone(),
            voices: window.voices.iter().map(hear_voice).collect(),
        }
    }

    /// What greedy search heard.
    pub fn plain(&self) -> WindowHypothesis {
        self.heard(|_, attempt| attempt.with_retries(&|pass| pass.words.clone()))
    }

    /// The first try at each voice.
    pub fn first_passes(&self) -> impl Iterator<Item = &FirstPass> {
        self.voices.iter().map(|(.., attempt)| &attempt.pass)
    }

    pub fn span_ms(&self) -> &Range<u32> {
        &self.span_ms
    }

    /// What beam search hears with a guide, after as many more passes as `care` asks for. Where
    /// greedy search found no speech it is not asked, as a language model can make words of anything.
    pub fn searched(
        &self,
        recognizer: &dyn Recognizer,
        guide: &dyn FusionLm,
        care: &RedecodePolicy,
    ) -> WindowHypothesis {
        let decode = |pass: &FirstPass| match pass.words.as_slice() {
            [] => Vec::new(),
            plain => {
                let searched = recognizer.search(pass, guide.scorer(pass).as_mut(), guide.beam());
                guide.respelt(pass, reconcile(searched, plain))
            }
        };
        self.heard(|voice, attempt| {
            let words = voice.reconsider(attempt.with_retries(&decode), recognizer, &decode, care);
            attempt.without_guessed_end(words)
        })
    }

    fn heard(&self, words_of: impl Fn(&Voice, &Attempt) -> Vec<Word>) -> WindowHypothesis {
        let hear_voice = |(condensed, voice, attempt): &(Condensed, Voice, Attempt)| {
            let mut words = words_of(voice, attempt);
            for word in &mut words {
                let span = condensed.original(samples_in(word.start_ms)..samples_in(word.end_ms));
                (word.start_ms, word.end_ms) = (ms_of(span.start), ms_of(span.end));
            }
            words
        };
        let words = self.voices.iter().map(hear_voice).reduce(interleave).unwrap_or_default();
        WindowHypothesis {
            span_ms: self.span_ms.clone(),
            words: shifted(words, self.span_ms.clone()),
        }
    }
}
