//! One window, from its sound to its words.

use std::ops::Range;

use super::attempt::{Attempt, Retrier, shifted};
use super::reconcile::reconcile;
use super::redecode::{RedecodePolicy, Signal};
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
    sources: Vec<(Condensed, Signal, Attempt)>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Preprocessing {
    None,
    /// Takes the clicks, hum and some hiss out of noisy sound, and fills empty bands.
    Clean,
}

impl GreedyPass {
    pub fn new(recognizer: &dyn Recognizer, window: &Window, preprocessing: Preprocessing) -> Self {
        let prepare = match preprocessing {
            Preprocessing::None => Signal::as_it_is,
            Preprocessing::Clean => Signal::cleaned,
        };
        let recognize = |source: &Vec<f32>| {
            let (samples, condensed) = Condensed::new(source);
            let signal = prepare(samples);
            let attempt = Retrier::new(recognizer, signal.samples()).recognize_all();
            (condensed, signal, attempt)
        };
        Self {
            span_ms: window.span_ms.clone(),
            sources: window.voices.iter().map(recognize).collect(),
        }
    }

    /// What greedy search heard.
    pub fn plain(&self) -> WindowHypothesis {
        self.hypothesis(|_, attempt| attempt.with_retries(&|pass| pass.words.clone()))
    }

    /// The first try at each source of sound.
    pub fn first_passes(&self) -> impl Iterator<Item = &FirstPass> {
        self.sources.iter().map(|(.., attempt)| &attempt.pass)
    }

    pub fn span_ms(&self) -> &Range<u32> {
        &self.span_ms
    }

    /// What beam search hears with a language model, after as many more passes as `policy` asks for. Where
    /// greedy search found no speech it is not asked, as a language model can make words of anything.
    pub fn searched(
        &self,
        recognizer: &dyn Recognizer,
        lm: &dyn FusionLm,
        policy: &RedecodePolicy,
    ) -> WindowHypothesis {
        let decode = |pass: &FirstPass| match pass.words.as_slice() {
            [] => Vec::new(),
            plain => {
                let searched = recognizer.search(pass, lm.scorer(pass).as_mut(), lm.beam());
                lm.respelt(pass, reconcile(searched, plain))
            }
        };
        self.hypothesis(|signal, attempt| {
            let words =
                signal.reconsider(attempt.with_retries(&decode), recognizer, &decode, policy);
            attempt.without_guessed_end(words)
        })
    }

    fn hypothesis(&self, words_of: impl Fn(&Signal, &Attempt) -> Vec<Word>) -> WindowHypothesis {
        let timed_words = |(condensed, signal, attempt): &(Condensed, Signal, Attempt)| {
            let mut words = words_of(signal, attempt);
            for word in &mut words {
                let span = condensed.original(samples_in(word.start_ms)..samples_in(word.end_ms));
                (word.start_ms, word.end_ms) = (ms_of(span.start), ms_of(span.end));
            }
            words
        };
        let words = self.sources.iter().map(timed_words).reduce(interleave).unwrap_or_default();
        WindowHypothesis {
            span_ms: self.span_ms.clone(),
            words: shifted(words, self.span_ms.clone()),
        }
    }
}
