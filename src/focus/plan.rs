//! A recording's mixture: chosen by its date and catalogue entry, then tuned on a first pass.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::models::Source;
use super::scorer::WordScorer;
use super::{Models, Settings};
use crate::archive::Recording;
use crate::asr::{Beam, FirstPass, Guide, Scorer};
use crate::date::DateRange;
use crate::files::fingerprint;
use crate::formats::catalogue::{Description, speaker_count};
use crate::lm::{Model, tune_weights};
use crate::text::Language;
use crate::transcript::{Origin, WeightedModel};

/// Raise this when a change to decoding is worth transcribing again for.
const DECODER: u32 = 2;
/// Tuning reads windows until it has this many words.
pub const SAMPLE_WORDS: usize = 400;
/// The decades that stay after tuning. Each one costs time for every piece that is scored.
const MOST_DECADES: usize = 3;
/// The library counts for nothing in a stretch of which it explains less than the first share, and in
/// full from the second. Text of another language or kind would only pull the recogniser towards itself.
const TRUSTED: Range<f32> = 0.08..0.5;

/// What is known of a recording before it is heard.
#[derive(Debug, Clone, Default)]
pub struct Subject {
    pub dates: Option<DateRange>,
    pub description: Description,
    /// If the archive may hold it already, so that it learns nothing from its own corrections.
    pub sound_hash: Option<String>,
    pub language: Language,
}

impl Subject {
    pub fn of(recording: &Recording) -> Self {
        let (description, sound_hash) =
            (recording.description.clone(), recording.sound_hash().into());
        Self {
            dates: recording.dates,
            description,
            sound_hash: Some(sound_hash),
            language: recording.language(),
        }
    }
}

#[derive(Clone)]
pub(super) struct Part {
    pub source: Arc<Source>,
    pub weight: f32,
}

#[derive(Clone, Default)]
pub struct Plan {
    settings: Settings,
    library_version: String,
    /// The general model and then the decades, with weights that sum to one.
    library: Vec<Part>,
    /// With their shares of the whole mixture. A first pass cannot tune these, as it is there that
    /// it goes wrong.
    names: Vec<Part>,
    /// How many people are heard, if that is known.
    pub speakers: Option<NonZeroUsize>,
}

/// A plan that is ready to decode with.
pub struct Focus(Plan);

impl Models {
    pub fn plan(&self, subject: &Subject, settings: Settings) -> Result<Plan> {
        let Description { title, speaker, collection, description, .. } = &subject.description;
        let entry =
            Source::of_phrases("catalogue", &[title, speaker, collection, description], None)?;
        let boosted = |source: Arc<Source>| {
            let words = source.model.vocabulary().words().len() as f32;
            Part { weight: (words * settings.share_per_name).min(settings.most_for_names), source }
        };
        let mut names: Vec<_> =
            entry.into_iter().chain(self.taught(subject)?).map(boosted).collect();
        names.retain(|part| {
            part.weight > 0.0 && part.source.language.is_none_or(|own| own == subject.language)
        });
        let library = self.for_dates(subject.language, subject.dates, settings.period_share);
        let speakers = speaker_count(&subject.description.speaker_count);
        Ok(Plan { speakers, settings, library_version: self.version.clone(), library, names })
    }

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
fn scaled(parts: impl IntoIterator<Item = Part>, total: f32) -> Vec<Part> {
    let mut parts: Vec<Part> = parts.into_iter().filter(|part| part.weight * total > 0.0).collect();
    let sum: f32 = parts.iter().map(|part| part.weight).sum();
    parts.iter_mut().for_each(|part| part.weight *= total / sum);
    parts
}

impl Plan {
    /// Its recipe and system are those of the transcript to come.
    pub fn origin(&self, recognizer: &str) -> Origin {
        let settings = format!("{} {:?}", DECODER, self.settings);
        let models = self.models();
        let label = &fingerprint(&[&settings, &self.library_version])[..6];
        Origin {
            recognizer: recognizer.into(),
            system: format!("{recognizer}, focus {label}"),
            recipe: fingerprint(&[
                recognizer,
                &settings,
                &format!("{models:.3?} {:?}", self.speakers),
            ]),
            models,
            ..Origin::default()
        }
    }

    fn models(&self) -> Vec<WeightedModel> {
        let model = |Part { source, weight }: &Part| WeightedModel {
            name: source.name.clone(),
            version: source.version.clone(),
            weight: *weight,
        };
        self.library.iter().chain(&self.names).map(model).collect()
    }

    /// Whether a first pass could change anything.
    pub fn can_be_tuned(&self) -> bool {
        self.library.len() > 1
    }

    /// Fits the weights to what greedy search heard in the first windows of the recording. Windows
    /// beyond the sample are ignored, so it does not matter how far ahead the workers happened to get.
    pub fn tuned<'a>(&self, first_pass: impl IntoIterator<Item = &'a FirstPass>) -> Focus {
        let mut library = self.library.clone();
        if self.can_be_tuned() {
            let sample = first_pass.into_iter().scan(0, |words, pass| {
                (std::mem::replace(words, *words + pass.words.len()) < SAMPLE_WORDS).then_some(pass)
            });
            let readings = sample.flat_map(|pass| self.read(&library, pass));
            let mut rows: Vec<Vec<f32>> = readings.map(|(each, _)| each).collect();
            rows.retain(|row| row.iter().any(|&probability| probability > 0.0));
            let prior: Vec<f32> = library.iter().map(|part| part.weight).collect();
            let weights = tune_weights(&rows, &prior, self.settings.prior_words);
            library.iter_mut().zip(weights).for_each(|(part, weight)| part.weight = weight);
            library[1..].sort_by(|a, b| b.weight.total_cmp(&a.weight));
            library.truncate(1 + MOST_DECADES);
        }
        Focus(Plan { library: scaled(library, 1.0), ..self.clone() })
    }

    /// For each word of a first pass: each part's probability, and the recogniser's own.
    fn read(&self, parts: &[Part], pass: &FirstPass) -> Vec<(Vec<f32>, f32)> {
        let models = parts.iter().map(|part| (&part.source.model, 0.0)).collect();
        WordScorer::new(models, self.settings).probabilities_of(&pass.pieces)
    }
}

impl Focus {
    /// For each list of weights, those models as a recording's library, with no tuning.
    pub fn each_of(
        models: Vec<(String, Model)>,
        weights: impl Iterator<Item = Vec<f32>>,
    ) -> Vec<Self> {
        let source = |(name, model)| {
            Arc::new(Source { name, version: String::new(), model, language: None })
        };
        let sources: Vec<_> = models.into_iter().map(source).collect();
        let mixed = |weights: Vec<f32>| {
            let parts = sources
                .iter()
                .cloned()
                .zip(weights)
                .map(|(source, weight)| Part { source, weight });
            Self(Plan { library: scaled(parts, 1.0), ..Plan::default() })
        };
        weights.map(mixed).collect()
    }

    pub fn models(&self) -> Vec<WeightedModel> {
        self.0.models()
    }

    /// The share of a first pass that the library explains better than the recogniser's own model.
    fn explained(&self, pass: &FirstPass) -> f32 {
        let library = &self.0.library;
        let against_own = |(each, own): (Vec<f32>, f32)| {
            vec![library.iter().zip(each).map(|(part, p)| part.weight * p).sum(), own]
        };
        let rows: Vec<_> = self.0.read(library, pass).into_iter().map(against_own).collect();
        tune_weights(&rows, &[0.5, 0.5], 2.0)[0]
    }
}

impl Guide for Focus {
    fn beam(&self) -> Beam {
        self.0.settings.beam
    }

    fn scorer(&self, first_pass: &FirstPass) -> Box<dyn Scorer + '_> {
        let Plan { library, names, settings, .. } = &self.0;
        let explained = self.explained(first_pass);
        let left = 1.0 - names.iter().map(|part| part.weight).sum::<f32>();
        let trust = ((explained - TRUSTED.start) / (TRUSTED.end - TRUSTED.start)).clamp(0.0, 1.0);
        let share = trust * left * (1.0 - settings.spelling_share * (1.0 - explained));
        let library = library.iter().map(|part| (&part.source.model, part.weight * share));
        let names = names.iter().map(|part| (&part.source.model, part.weight));
        let parts = library.chain(names).filter(|(_, weight)| *weight > 0.0);
        Box::new(
            WordScorer::new(parts.collect(), settings.trusting(trust)).levelled(&first_pass.pieces),
        )
    }
}
