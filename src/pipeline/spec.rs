//! All that decides a recording's transcript, besides its sound.

use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::fusion::{MixturePrior, ModelSet, Settings};
use crate::asr::parakeet::Adapter;
use crate::asr::{Preprocessing, RecognizerKind};
use crate::text::Language;

/// What the user has settled, for every recording of a run.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct AsrOptions {
    pub recognizer: Option<RecognizerKind>,
    pub language: Option<Language>,
    /// Every pass, and both recognisers.
    pub thorough: bool,
}

/// It is the same on local threads and on workers. `ingest::SpecBuilder` makes one from an archive.
#[derive(Clone, Default)]
pub struct JobSpec {
    pub options: AsrOptions,
    /// Those that it is said to be in.
    pub languages: Vec<Language>,
    /// None in a plain run.
    pub models: Option<ModelSet>,
    pub adapter: Option<FittedAdapter>,
}

#[derive(Clone)]
pub struct FittedAdapter {
    /// The name of the model that it was trained for.
    pub model: String,
    pub weights: Arc<Adapter>,
}

impl JobSpec {
    /// For measuring Parakeet on passages that may have been checked, whose text would give away the answers.
    pub fn for_measuring(self, language: Language) -> Self {
        let (recognizer, language) = (Some(RecognizerKind::Parakeet), Some(language));
        let models = self.models.map(ModelSet::without_checked_text);
        Self { options: AsrOptions { recognizer, language, thorough: false }, models, ..self }
    }

    pub fn with_adapter(self, adapter: Option<FittedAdapter>) -> Self {
        Self { adapter, ..self }
    }

    pub(super) fn preprocessing(&self) -> Preprocessing {
        if self.models.is_some() { Preprocessing::Clean } else { Preprocessing::None }
    }

    /// Whisper takes no language models.
    pub(super) fn prior(
        &self,
        kind: RecognizerKind,
        language: Option<Language>,
    ) -> Result<Option<MixturePrior>> {
        let models = self.models.as_ref().filter(|_| kind == RecognizerKind::Parakeet);
        models.map(|set| set.prior(language.unwrap_or_default(), Settings::default())).transpose()
    }
}
