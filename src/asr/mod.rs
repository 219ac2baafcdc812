//! Which words are in this audio? The recogniser, and how its windows become one transcript.

mod listen;
pub mod parakeet;
mod stitch;
mod workers;

pub use listen::{Heard, listen};
pub use stitch::stitch;
pub use workers::Workers;

use crate::transcript::Word;

pub trait Recognizer: Send + Sync {
    /// Identifies the model. It is stored with each transcript.
    fn name(&self) -> &str;

    /// The words in up to 35 s of mono audio at [`crate::audio::SAMPLE_RATE`], timed from its start.
    fn recognize(&self, samples: &[f32]) -> Vec<Word>;
}
