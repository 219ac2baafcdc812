//! A recording's mixture: chosen by its date and catalogue entry, then tuned on a first pass.

use std::sync::Arc;

use anyhow::Result;

use super::scorer::WordScorer;
use super::{ModelSet, NamedModel, RecordingInfo, Settings};
use crate::asr::FirstPass;
use crate::formats::catalogue::Description;
use crate::lm::tune_weights;
use crate::pipeline::recipe::Ingredients;
use crate::text::Language;
use crate::text::passage_index::PassageIndex;
use crate::text::sound::Pronunciation;
use crate::transcript::{Origin, WeightedModel};

#[derive(Clone)]
pub struct Component {
    pub source: Arc<NamedModel>,
    pub weight: f32,
}

#[derive(Clone, Default)]
pub(super) struct Mixture {
    pub settings: Settings,
    /// The general model, the decades and then any on the topic, with weights that sum to one.
    pub library: Vec<Component>,
    /// With their shares of the whole mixture. A first pass cannot tune these, as it is there that
    /// it goes wrong.
    pub names: Vec<Component>,
}

#[derive(Clone)]
pub struct MixturePrior {
    pub(super) mixture: Mixture,
    pub(super) info: Arc<RecordingInfo>,
    pub(super) language: Language,
    pub(super) general: Option<Arc<NamedModel>>,
    pub(super) passages: Option<Arc<PassageIndex>>,
    pub(super) name_list: Arc<[String]>,
    pub(super) pronunciations: Vec<Pronunciation>,
    corpus_version: String,
}

impl ModelSet {
    pub fn prior(&self, language: Language, settings: Settings) -> Result<MixturePrior> {
        let Self { corpus, info, .. } = self;
        let Description { title, speaker, collection, description, .. } = &info.description;
        let entry =
            NamedModel::of_phrases("catalogue", &[title, speaker, collection, description], None)?;
        let boosted =
            |source| Component::boosted(source, settings.share_per_name, settings.most_for_names);
        let mut names: Vec<_> =
            entry.into_iter().chain(self.boosted.clone()).map(boosted).collect();
        names.retain(|part| {
            part.weight > 0.0 && part.source.label.language.is_none_or(|own| own == language)
        });
        let library = corpus.for_dates(language, info.dates, settings.period_share);
        Ok(MixturePrior {
            mixture: Mixture { settings, library, names },
            info: info.clone(),
            language,
            general: corpus.general.get(&language).cloned(),
            passages: corpus.passages.get(&language).cloned(),
            name_list: self.names.clone(),
            pronunciations: self.pronunciations.clone(),
            corpus_version: corpus.version.clone(),
        })
    }
}

impl Component {
    pub fn boosted(source: Arc<NamedModel>, each: f32, most: f32) -> Self {
        Self { weight: (source.model.vocabulary().words().len() as f32 * each).min(most), source }
    }
}

/// The parts that have any weight, with `total` among them.
pub(super) fn scaled(parts: impl IntoIterator<Item = Component>, total: f32) -> Vec<Component> {
    let mut parts: Vec<Component> =
        parts.into_iter().filter(|part| part.weight * total > 0.0).collect();
    let sum: f32 = parts.iter().map(|part| part.weight).sum();
    parts.iter_mut().for_each(|part| part.weight *= total / sum);
    parts
}

impl MixturePrior {
    /// Its recipe and system are those of the transcript to come.
    pub fn origin(&self, recognizer: &str) -> Origin {
        let models = self.mixture.models();
        let ingredients = Ingredients {
            recognizer,
            settings: &self.mixture.settings,
            corpus_version: &self.corpus_version,
            models: &models,
            info: &self.info,
            pronunciations: &self.pronunciations,
        };
        let (system, recipe) = (ingredients.system(), ingredients.recipe());
        Origin { recognizer: recognizer.into(), system, recipe, models, ..Origin::default() }
    }

    /// Whether a first pass could change anything.
    pub fn can_be_tuned(&self) -> bool {
        let RecordingInfo { documents, answers, pages, .. } = &*self.info;
        let has_sources = self.passages.is_some() || !answers.is_empty() || !pages.is_empty();
        self.mixture.library.len() > 1 || !documents.is_empty() || has_sources
    }
}

impl Mixture {
    pub fn models(&self) -> Vec<WeightedModel> {
        let model = |Component { source, weight }: &Component| WeightedModel {
            name: source.label.name.clone(),
            version: source.label.version.clone(),
            weight: *weight,
        };
        self.library.iter().chain(&self.names).map(model).collect()
    }

    /// Fits the library's weights to what greedy search heard.
    pub fn tune(&mut self, sample: &[&FirstPass]) {
        if self.library.len() > 1 {
            let readings =
                sample.iter().flat_map(|pass| self.reader().probabilities_of(&pass.pieces));
            let mut rows: Vec<Vec<f32>> = readings.map(|reading| reading.each).collect();
            rows.retain(|row| row.iter().any(|&probability| probability > 0.0));
            let prior: Vec<f32> = self.library.iter().map(|part| part.weight).collect();
            let weights = tune_weights(&rows, &prior, self.settings.prior_words);
            self.library.iter_mut().zip(weights).for_each(|(part, weight)| part.weight = weight);
        }
        self.library = scaled(std::mem::take(&mut self.library), 1.0);
    }

    pub fn reader(&self) -> WordScorer<'_> {
        WordScorer::new(
            self.library.iter().map(|part| (&part.source.model, 0.0)).collect(),
            self.settings,
        )
    }
}
