//! What made a transcript.

use serde::{Deserialize, Serialize};

use crate::text::Language;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Machine,
    Imported,
    /// Staff have changed or checked some of it. The rest of its origin is that of what they began with.
    Corrected,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Machine, Self::Imported, Self::Corrected];

    pub fn label(self) -> &'static str {
        match self {
            Self::Machine => "Machine transcript",
            Self::Imported => "Imported transcript",
            Self::Corrected => "Corrected transcript",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Machine => "machine",
            Self::Imported => "imported",
            Self::Corrected => "corrected",
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    #[serde(default)]
    pub kind: Kind,
    /// Empty if the words were imported.
    pub recognizer: String,
    /// A label that transcripts share when the same settings, library and name list made them.
    pub system: String,
    /// A hash of all that shapes this recording's transcript besides its sound.
    pub recipe: String,
    /// The language models, with the weights that were tuned for this recording.
    pub models: Vec<WeightedModel>,
    /// What the words are in. If it is not set, the archive tells it from the words where it can.
    #[serde(default)]
    pub language: Option<Language>,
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
            ..Self::default()
        }
    }

    /// `source` says in a few words what the transcript came from. The public may see it.
    pub fn imported(source: &str) -> Self {
        Self { kind: Kind::Imported, system: source.into(), ..Self::default() }
    }
}
