//! Language models, each with the name and version that a transcript records.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::prior::{Component, scaled};
use crate::date::DateRange;
use crate::files::fingerprint;
use crate::lm::{Corpus, Model, Training, train};
use crate::text::Language;
use crate::text::passage_index::PassageIndex;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct ModelLabel {
    pub name: String,
    pub version: String,
    /// It guides only recordings in this one. Names have none.
    pub language: Option<Language>,
    pub decade: Option<i16>,
}

pub struct NamedModel {
    pub label: ModelLabel,
    pub model: Model,
}

impl NamedModel {
    /// A model of a few phrases, made on the spot. None if they hold no words.
    pub fn of_phrases(
        name: &str,
        phrases: &[impl AsRef<str>],
        language: Option<Language>,
    ) -> Result<Option<Arc<Self>>> {
        let mut corpus = Corpus::default();
        phrases.iter().for_each(|phrase| corpus.add_text(phrase.as_ref()));
        if corpus.words() == 0 {
            return Ok(None);
        }
        let model = train(&corpus, &Training { order: 3, ..Training::default() })?;
        let label =
            ModelLabel { name: name.into(), version: fingerprint(phrases), language, decade: None };
        Ok(Some(Arc::new(Self { label, model })))
    }
}

/// What the text library makes.
#[derive(Default, Clone)]
pub struct CorpusModels {
    pub general: BTreeMap<Language, Arc<NamedModel>>,
    pub decades: BTreeMap<(Language, i16), Arc<NamedModel>>,
    pub passages: BTreeMap<Language, Arc<PassageIndex>>,
    /// Changes whenever the library or the name list does.
    pub version: String,
}

impl CorpusModels {
    pub fn add(&mut self, source: Arc<NamedModel>) {
        let language = source.label.language.unwrap_or_default();
        match source.label.decade {
            Some(decade) => self.decades.insert((language, decade), source),
            None => self.general.insert(language, source),
        };
    }

    pub fn for_dates(
        &self,
        language: Language,
        dates: Option<DateRange>,
        period_share: f32,
    ) -> Vec<Component> {
        let near = |(&(_, decade), source): (&(Language, i16), &Arc<NamedModel>)| Component {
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
            .map(|source| Component { source, weight: 1.0 - period_share });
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
