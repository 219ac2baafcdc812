//! A recording's mixture: chosen by its date and catalogue entry, then tuned on a first pass.

use std::num::NonZeroUsize;
use std::sync::Arc;

use anyhow::Result;

use super::models::{Shelves, Source};
use super::scorer::WordScorer;
use super::settings::Queries;
use super::{Brief, Models, Settings, Subject};
use crate::asr::FirstPass;
use crate::date::DateRange;
use crate::files::fingerprint;
use crate::formats::catalogue::Description;
use crate::lm::tune_weights;
use crate::search::Library;
use crate::text::Language;
use crate::text::sound::Saying;
use crate::transcript::{Origin, WeightedModel};

/// Raise this when a change to decoding is worth transcribing again for.
const DECODER: u32 = 3;

#[derive(Clone)]
pub(super) struct Part {
    pub source: Arc<Source>,
    pub weight: f32,
}

#[derive(Clone, Default)]
pub(super) struct Mixture {
    pub settings: Settings,
    /// The general model, the decades and then any on the topic, with weights that sum to one.
    pub library: Vec<Part>,
    /// With their shares of the whole mixture. A first pass cannot tune these, as it is there that
    /// it goes wrong.
    pub names: Vec<Part>,
}

#[derive(Clone)]
pub struct Plan {
    pub(super) mixture: Mixture,
    pub(super) subject: Arc<Subject>,
    pub(super) language: Language,
    pub(super) general: Option<Arc<Source>>,
    pub(super) passages: Option<Arc<Library>>,
    pub(super) sayings: Vec<Saying>,
    library_version: String,
}

impl Models {
    pub fn plan(&self, subject: &Subject, settings: Settings) -> Result<Plan> {
        self.brief(subject.clone())?.plan(subject.language, settings)
    }
}

impl Brief {
    pub fn plan(&self, language: Language, settings: Settings) -> Result<Plan> {
        let Self { shelves, subject, .. } = self;
        let Description { title, speaker, collection, description, .. } = &subject.description;
        let entry =
            Source::of_phrases("catalogue", &[title, speaker, collection, description], None)?;
        let boosted =
            |source| Part::boosted(source, settings.share_per_name, settings.most_for_names);
        let mut names: Vec<_> =
            entry.into_iter().chain(self.boosted.clone()).map(boosted).collect();
        names.retain(|part| {
            part.weight > 0.0 && part.source.label.language.is_none_or(|own| own == language)
        });
        let library = shelves.for_dates(language, subject.dates, settings.period_share);
        Ok(Plan {
            mixture: Mixture { settings, library, names },
            subject: subject.clone(),
            language,
            general: shelves.general.get(&language).cloned(),
            passages: shelves.passages.get(&language).cloned(),
            sayings: self.sayings.clone(),
            library_version: shelves.version.clone(),
        })
    }
}

impl Part {
    pub fn boosted(source: Arc<Source>, each: f32, most: f32) -> Self {
        Self { weight: (source.model.vocabulary().words().len() as f32 * each).min(most), source }
    }
}

impl Shelves {
    pub(super) fn for_dates(
        &self,
        language: Language,
        dates: Option<DateRange>,
        period_share: f32,
    ) -> Vec<Part> {
        let near = |(&(_, decade), source): (&(Language, i16), &Arc<Source>)| Part {
            source: source.clone(),
            weight: dates.map_or(1.0, |dates| nearness(decade, dates)),
        };
        let decades = scaled(
            self.decades.range((language, i16::MIN)..=(language, i16::MAX)).map(near),
            period_share,
        );
        let general = self
            .general
            .get(&language)
            .cloned()
            .map(|source| Part { source, weight: 1.0 - period_share });
        scaled(general.into_iter().chain(decades), 1.0)
    }
}

/// One for a decade that the dates touch, less for its neighbours, and nothing beyond them.
fn nearness(decade: i16, dates: DateRange) -> f32 {
    let before = dates.earliest.map_or(0, |earliest| earliest.year() - (decade + 9));
    match before.max(decade - dates.latest.year()) {
        ..=0 => 1.0,
        years @ 1..=10 => 0.6 - 0.05 * f32::from(years),
        _ => 0.0,
    }
}

/// The parts that have any weight, with `total` among them.
pub(super) fn scaled(parts: impl IntoIterator<Item = Part>, total: f32) -> Vec<Part> {
    let mut parts: Vec<Part> = parts.into_iter().filter(|part| part.weight * total > 0.0).collect();
    let sum: f32 = parts.iter().map(|part| part.weight).sum();
    parts.iter_mut().for_each(|part| part.weight *= total / sum);
    parts
}

impl Plan {
    /// Its recipe and system are those of the transcript to come.
    pub fn origin(&self, recognizer: &str) -> Origin {
        let settings = format!("{} {:?}", DECODER, self.mixture.settings);
        let (models, Subject { documents, answers, pages, topics, .. }) =
            (self.mixture.models(), &*self.subject);
        let label = &fingerprint(&[&settings, &self.library_version])[..6];
        let material =
            (documents, answers, pages, topics.results, topics.neighbours, &self.sayings);
        Origin {
            recognizer: recognizer.into(),
            system: format!("{recognizer}, focus {label}"),
            recipe: fingerprint(&[
                recognizer,
                &settings,
                &format!("{models:.3?} {:?} {material:?}", self.speakers()),
            ]),
            models,
            ..Origin::default()
        }
    }

    pub fn speakers(&self) -> Option<NonZeroUsize> {
        self.subject.speakers()
    }

    /// Whether a first pass could change anything.
    pub fn can_be_tuned(&self) -> bool {
        let Subject { documents, answers, pages, .. } = &*self.subject;
        let has_sources = self.passages.is_some() || !answers.is_empty() || !pages.is_empty();
        self.mixture.library.len() > 1
            || !documents.is_empty()
            || has_sources && self.mixture.settings.queries != Queries::None
    }
}

impl Mixture {
    pub fn models(&self) -> Vec<WeightedModel> {
        let model = |Part { source, weight }: &Part| WeightedModel {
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
