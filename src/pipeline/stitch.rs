//! Joining the windows' words, without those that were made of music or noise.

use std::sync::Arc;

use anyhow::Result;

use crate::asr::{self, Analyser, AsrThreads, WindowHypothesis};
use crate::audio::{Survey, Surveyed, Window};
use crate::transcript::Word;

/// Music gives a few stray words. So many are more likely a language that was not recognised.
const MANY_DROPPED: usize = 10;

/// Tells speech from other sound in each window, beside its recognition.
pub struct Surveyor<'a>(Analyser<'a, Surveyed>);

pub struct Stitched {
    pub words: Vec<Word>,
    pub survey: Survey,
    pub warning: Option<String>,
}

impl<'a> Surveyor<'a> {
    pub fn new(threads: &'a AsrThreads) -> Self {
        Self(Analyser::new(threads, Surveyed::of))
    }

    pub fn offer(&mut self, window: &Arc<Window>) {
        self.0.offer(window);
    }

    pub fn stitch(self, hypotheses: Vec<WindowHypothesis>, duration_ms: u32) -> Result<Stitched> {
        let (survey, all) = (Survey::new(self.0.finish()?, duration_ms), asr::stitch(hypotheses));
        let words = survey.without_strays(&all);
        let dropped = all.len() - words.len();
        let warning = (dropped >= MANY_DROPPED && dropped > words.len()).then(|| {
            format!(
                "{dropped} doubtful words were taken for music or noise and left out; if it is speech, name its \
                 language in the catalogue or with --language"
            )
        });
        Ok(Stitched { words, survey, warning })
    }
}
