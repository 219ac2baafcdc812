//! Shallow fusion: mixing language models for one recording, and scoring beam search with them.
//!
//! A [`ModelSet`] is all that may be used. Once the language is known it gives a [`MixturePrior`],
//! and tuning that on the first pass gives a [`TunedLm`].

mod model_set;
mod models;
mod prior;
mod respell;
mod scorer;
mod settings;
mod terms;
mod topic;
mod topic_settings;
mod tuned;

pub use model_set::{FileWriter, ModelSet, PackedModels, RecordingInfo};
pub use models::{CorpusModels, ModelLabel, NamedModel};
pub use prior::MixturePrior;
pub use settings::Settings;
pub use topic_settings::TopicSettings;
pub use tuned::{SAMPLE_WORDS, TunedLm};
