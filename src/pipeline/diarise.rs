//! Telling the speakers apart, where words were heard.

use std::num::NonZeroUsize;
use std::sync::Arc;

use anyhow::Result;

use crate::asr::{Analyser, AsrThreads};
use crate::audio::Window;
use crate::audio::speakers::{Cepstra, diarise};
use crate::transcript::{Word, number_speakers};

/// Takes the features of each window's voices, beside its recognition.
pub struct Voices<'a> {
    cepstra: Analyser<'a, Cepstra>,
    /// How many people are heard, if that is known.
    count: Option<NonZeroUsize>,
}

impl<'a> Voices<'a> {
    pub fn new(threads: &'a AsrThreads, count: Option<NonZeroUsize>) -> Self {
        Self { cepstra: Analyser::new(threads, Cepstra::of), count }
    }

    pub fn offer(&mut self, window: &Arc<Window>) {
        self.cepstra.offer(window);
    }

    pub fn name_speakers(self, words: &mut [Word]) -> Result<()> {
        let speakers = diarise(&Cepstra::joined(self.cepstra.finish()?), words, self.count);
        number_speakers(words, &speakers);
        Ok(())
    }
}
