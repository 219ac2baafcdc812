//! What beam search knows of language models and names: a state and a piece of a word in, a score
//! and a state out.

use super::FirstPass;
use crate::text::tokens;
use crate::transcript::Word;

/// Steers the decoding of one recording.
pub trait FusionLm: Send + Sync {
    fn beam(&self) -> Beam;

    fn scorer(&self, first_pass: &FirstPass) -> Box<dyn Scorer + '_>;

    /// Puts in words that the guide knows and the recogniser could not spell.
    fn respelt(&self, _first_pass: &FirstPass, words: Vec<Word>) -> Vec<Word> {
        words
    }
}

/// States are numbers that the scorer hands out, and the first is 0. Scores are natural logs, and
/// are added to the recogniser's own.
pub trait Scorer {
    /// `expected` is the log probability that the recogniser gives the piece without hearing anything.
    fn next(&mut self, state: usize, piece: &Piece, expected: f32) -> (f32, usize);

    /// The score for stopping here.
    fn finish(&mut self, state: usize) -> f32;
}

/// How widely to search.
#[derive(Debug, Clone, Copy)]
pub struct Beam {
    /// Hypotheses kept at each frame.
    pub width: usize,
    /// How far behind the best a hypothesis may fall.
    pub margin: f32,
    /// Scales scores before they become posteriors.
    pub sharpness: f32,
}

/// One token of a recogniser's vocabulary.
#[derive(Debug, Clone, Default)]
pub struct Piece {
    pub text: String,
    /// White space comes before it.
    pub starts_word: bool,
    /// Its letters and digits, as [`tokens`] has them.
    pub letters: String,
}

impl Piece {
    pub fn new(text: &str, starts_word: bool) -> Self {
        Self { text: text.into(), starts_word, letters: tokens(text).concat() }
    }

    /// The punctuation mark that it is, if it is one.
    pub fn mark(&self) -> Option<char> {
        self.text.chars().next().filter(|_| self.letters.is_empty())
    }
}
