//! One window, from its sound to its words.

use std::ops::Range;

use super::hearing::{Hearing, Listener, shifted};
use super::reconcile::reconcile;
use super::second::{Care, Voice};
use super::stitch::interleave;
use super::{FirstPass, Guide, Recognizer};
use crate::audio::{Condensed, Window, ms_of, samples_in};
use crate::transcript::Word;

/// A window's words, timed from the start of the recording.
#[derive(Debug, Clone, PartialEq)]
pub struct Heard {
    pub span_ms: Range<u32>,
    pub words: Vec<Word>,
}

/// A window after greedy search. It keeps the encoded sound, to be searched again at little cost.
pub struct Draft {
    span_ms: Range<u32>,
    voices: Vec<(Condensed, Voice, Hearing)>,
}

/// One of the ways to make a draft.
pub type Listen = fn(&dyn Recognizer, &Window) -> Draft;

impl Draft {
    /// Hears the sound as it is.
    pub fn listen(recognizer: &dyn Recognizer, window: &Window) -> Self {
        Self::of(recognizer, window, Voice::as_it_is)
    }

    /// Takes the clicks and hum out of noisy sound first.
    pub fn listen_closely(recognizer: &dyn Recognizer, window: &Window) -> Self {
        Self::of(recognizer, window, Voice::cleaned)
    }

    fn of(recognizer: &dyn Recognizer, window: &Window, prepare: fn(Vec<f32>) -> Voice) -> Self {
        let hear_voice = |voice: &Vec<f32>| {
            let (samples, condensed) = Condensed::new(voice);
            let voice = prepare(samples);
            let hearing = Listener::new(recognizer, voice.samples()).hear_all();
            (condensed, voice, hearing)
        };
        Self {
            span_ms: window.span_ms.clone(),
            voices: window.voices.iter().map(hear_voice).collect(),
        }
    }

    /// What greedy search heard.
    pub fn plain(&self) -> Heard {
        self.heard(|_, hearing| hearing.with_retries(&|pass| pass.words.clone()))
    }

    /// The first try at each voice.
    pub fn first_passes(&self) -> impl Iterator<Item = &FirstPass> {
        self.voices.iter().map(|(.., hearing)| &hearing.pass)
    }

    pub fn span_ms(&self) -> &Range<u32> {
        &self.span_ms
    }

    /// What beam search hears with a guide, after as many more passes as `care` asks for. Where
    /// greedy search found no speech it is not asked, as a language model can make words of anything.
    pub fn guided(&self, recognizer: &dyn Recognizer, guide: &dyn Guide, care: &Care) -> Heard {
        let decode = |pass: &FirstPass| match pass.words.as_slice() {
            [] => Vec::new(),
            plain => {
                let searched = recognizer.search(pass, guide.scorer(pass).as_mut(), guide.beam());
                guide.respelt(pass, reconcile(searched, plain))
            }
        };
        self.heard(|voice, hearing| {
            let words = voice.reconsider(hearing.with_retries(&decode), recognizer, &decode, care);
            hearing.without_guessed_end(words)
        })
    }

    fn heard(&self, words_of: impl Fn(&Voice, &Hearing) -> Vec<Word>) -> Heard {
        let hear_voice = |(condensed, voice, hearing): &(Condensed, Voice, Hearing)| {
            let mut words = words_of(voice, hearing);
            for word in &mut words {
                let span = condensed.original(samples_in(word.start_ms)..samples_in(word.end_ms));
                (word.start_ms, word.end_ms) = (ms_of(span.start), ms_of(span.end));
            }
            words
        };
        let words = self.voices.iter().map(hear_voice).reduce(interleave).unwrap_or_default();
        Heard { span_ms: self.span_ms.clone(), words: shifted(words, self.span_ms.clone()) }
    }
}
