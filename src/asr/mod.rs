//! Which words are in this audio? The recognisers, and how their windows become one transcript.

pub mod align;
mod attempt;
mod greedy;
mod kind;
mod lattice;
pub mod parakeet;
mod posteriors;
mod reconcile;
mod redecode;
pub mod rescore;
mod scorer;
mod spelling;
mod stitch;
mod threads;
pub mod vote;
pub mod whisper;

use crate::transcript::Word;
pub use greedy::{GreedyPass, Preprocessing, WindowHypothesis};
pub use kind::{RecognizerKind, are_close, has_unknown_neighbour};
pub use redecode::RedecodePolicy;
pub use scorer::{Beam, FusionLm, Piece, Scorer};
pub use stitch::{interleave, stitch};
pub use threads::{Analyser, AsrThreads, receive};

/// What greedy search made of a stretch of sound, and what is needed to search it again.
#[derive(Default)]
pub struct FirstPass {
    /// Timed from the start of the sound.
    pub words: Vec<Word>,
    /// Their pieces, each with the log probability that the recogniser would give it unheard.
    pub pieces: Vec<(Piece, f32)>,
    pub encoded: Vec<f32>,
}

pub trait Recognizer: Send + Sync {
    /// Identifies the model. It is stored with each transcript.
    fn name(&self) -> &str;

    /// The costly step, done once for up to 35 s of mono audio at [`crate::audio::SAMPLE_RATE`].
    fn recognize(&self, samples: &[f32]) -> FirstPass;

    /// The words that beam search finds, with their posteriors and alternatives. A recogniser
    /// that has no such search, as Whisper has not, gives the first pass's words and ignores `scorer`.
    fn search(&self, first_pass: &FirstPass, scorer: &mut dyn Scorer, beam: Beam) -> Vec<Word>;
}
