//! What made a transcript.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub recognizer: String,
    /// A label that transcripts share when the same settings, library and name list made them.
    pub system: String,
    /// A hash of all that shapes this recording's transcript besides its sound.
    pub recipe: String,
    /// The language models, with the weights that were tuned for this recording.
    pub models: Vec<WeightedModel>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WeightedModel {
    pub name: String,
    /// A hash of the text and settings that it was trained with.
    pub version: String,
    pub weight: f32,
}

impl Origin {
    /// Greedy search with no language model.
    pub fn plain(recognizer: &str) -> Self {
        Self {
            recognizer: recognizer.into(),
            system: format!("{recognizer}, plain"),
            recipe: format!("{recognizer}, plain"),
            models: Vec::new(),
        }
    }
}
