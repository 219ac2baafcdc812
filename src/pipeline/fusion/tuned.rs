//! A mixture that has been tuned on its recording's first pass, and is ready to decode with.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;

use super::prior::{Component, Mixture, scaled};
use super::respell::{Judge, Spellings};
use super::scorer::WordScorer;
use super::terms::{are_confirmed, terms};
use super::topic::Topic;
use super::{MixturePrior, ModelLabel, NamedModel, RecordingInfo};
use crate::asr::{Beam, FirstPass, FusionLm, GreedyPass, Scorer};
use crate::lm::{Model, tune_weights};
use crate::text::trimmed;
use crate::transcript::{WeightedModel, Word};

/// Tuning reads windows until it has this many words.
pub const SAMPLE_WORDS: usize = 400;
/// The decades that stay after tuning. Each one costs time for every piece that is scored.
const MOST_DECADES: usize = 3;
/// The library counts for nothing in a stretch of which it explains less than the first share, and in
/// full from the second. Text of another language or kind would only pull the recogniser towards itself.
const TRUSTED: Range<f32> = 0.08..0.5;

#[derive(Clone)]
pub struct TunedLm {
    pub info: Arc<RecordingInfo>,
    mixture: Mixture,
    spellings: Arc<Spellings>,
    /// With the prior as it was tuned before the topic's models joined it.
    topic: Option<Arc<(Topic, MixturePrior)>>,
}

impl MixturePrior {
    /// Finds text on the topic, and fits the weights to what greedy search heard in the first windows.
    /// Windows beyond the sample are ignored, so it does not matter how far ahead the workers got.
    pub fn tuned<'a>(
        &self,
        first_pass: impl IntoIterator<Item = &'a FirstPass>,
    ) -> Result<TunedLm> {
        let sample = first_pass.into_iter().scan(0, |words, pass| {
            (std::mem::replace(words, *words + pass.words.len()) < SAMPLE_WORDS).then_some(pass)
        });
        let (sample, mut prior) = (sample.collect::<Vec<_>>(), self.clone());
        prior.mixture.tune(&sample);
        let library = &mut prior.mixture.library;
        library.get_mut(1..).unwrap_or_default().sort_by(|a, b| b.weight.total_cmp(&a.weight));
        library.truncate(1 + MOST_DECADES);

        let lines = self.info.documents.iter().flat_map(|document| document.lines());
        let terms = terms(lines.map(|(_, line)| line), self.general.as_deref(), self.language);
        let said: Vec<Word> = sample.iter().flat_map(|pass| pass.words.clone()).collect();
        let (library, dictionary) = (self.passages.as_deref(), self.general.as_deref());
        let topic = Topic::gather(&self.info, self.language, library, dictionary)?;
        // With no general model, the terms are no rarer than other words.
        let confirmed = self.general.is_some() && are_confirmed(&terms, &said);
        if confirmed {
            prior.mixture.settings = prior.mixture.settings.confirmed();
        }
        let (spellings, speakers) = (
            Spellings::new(&terms, confirmed, &self.pronunciations),
            &self.info.description.speaker,
        );
        Ok(TunedLm {
            mixture: prior.with_topic(&topic, None, &sample)?,
            spellings: spellings.with_names(self.name_list.iter().chain([speakers])).into(),
            info: self.info.clone(),
            topic: Some((topic, prior).into()),
        })
    }

    fn with_topic(
        &self,
        topic: &Topic,
        slides: Option<&Range<usize>>,
        sample: &[&FirstPass],
    ) -> Result<Mixture> {
        let (mut mixture, settings) = (self.mixture.clone(), self.mixture.settings);
        let own = Vec::from_iter(topic.own_text(slides));
        let terms = terms(own.iter().copied(), self.general.as_deref(), self.language);
        let boosted =
            |source| Component::boosted(source, settings.share_per_term, settings.most_for_terms);
        mixture.names.extend(NamedModel::of_phrases("terms", &terms, None)?.map(boosted));

        let found = Vec::from_iter(topic.found_text(slides));
        let mut parts = Vec::new();
        // A catalogue entry says less of the topic than documents do, and tuning its text raised TER.
        let has_documents = !self.info.documents.is_empty();
        let topic_share = settings.topic_share * if has_documents { 1.0 } else { 0.5 };
        for (name, text, weight) in
            [("topic", found, topic_share), ("documents", own, settings.documents_share)]
        {
            parts.extend(
                NamedModel::of_phrases(name, &text, None)?
                    .map(|source| Component { source, weight }),
            );
        }
        let left = 1.0 - parts.iter().map(|part| part.weight).sum::<f32>();
        mixture.library = scaled(scaled(mixture.library, left).into_iter().chain(parts), 1.0);
        if has_documents {
            mixture.tune(sample);
        }
        Ok(mixture)
    }
}

impl TunedLm {
    /// For each list of weights, those models as a recording's library, with no tuning.
    pub fn each_of(
        models: Vec<(String, Model)>,
        weights: impl Iterator<Item = Vec<f32>>,
    ) -> Vec<Self> {
        let source = |(name, model)| {
            Arc::new(NamedModel { label: ModelLabel { name, ..ModelLabel::default() }, model })
        };
        let sources: Vec<_> = models.into_iter().map(source).collect();
        let mixed = |weights: Vec<f32>| {
            let parts = sources
                .iter()
                .cloned()
                .zip(weights)
                .map(|(source, weight)| Component { source, weight });
            let mixture = Mixture { library: scaled(parts, 1.0), ..Mixture::default() };
            Self { mixture, info: Arc::default(), spellings: Arc::default(), topic: None }
        };
        weights.map(mixed).collect()
    }

    pub fn models(&self) -> Vec<WeightedModel> {
        self.mixture.models()
    }

    /// Whether it is a listed name, or a rare word of the recording's documents.
    pub fn has_term(&self, word: &Word) -> bool {
        self.spellings.has(word)
    }

    /// Each word of the name list and of the record's speaker.
    pub fn listed_names(&self) -> &[String] {
        &self.spellings.names
    }

    /// For one window: the same, unless each slide has its own models.
    pub fn at(&self, greedy: &GreedyPass) -> Self {
        let scoped = self.topic.as_deref().and_then(|(topic, prior)| {
            let slides = topic.slides_of(|| greedy.plain())?;
            prior.with_topic(topic, Some(&slides), &Vec::from_iter(greedy.first_passes())).ok()
        });
        Self { mixture: scoped.unwrap_or_else(|| self.mixture.clone()), ..self.clone() }
    }

    /// Beam search may cut short a word that no model knows, even if its later pieces are made free
    /// in the scorer. The first pass has the rest.
    fn complete(&self, word: &mut Word, plain: &[Word]) {
        let letters = |word: &Word| trimmed(&word.text).to_lowercase();
        let (short, Mixture { library, names, .. }) = (letters(word), &self.mixture);
        let goes_on = |other: &&Word| {
            word.overlap_ms(other) > 0
                && letters(other)
                    .strip_prefix(&short)
                    .is_some_and(|rest| rest.starts_with(char::is_alphabetic))
        };
        let knows = |part: &Component| part.source.model.vocabulary().id(&short).is_some();
        let is_stump = || {
            !library.is_empty()
                && short.chars().all(char::is_alphabetic)
                && !library.iter().chain(names).any(knows)
        };
        if let Some(whole) = plain.iter().find(goes_on).filter(|_| !short.is_empty() && is_stump())
        {
            word.text = word.text.replacen(trimmed(&word.text), trimmed(&whole.text), 1);
        }
    }

    /// The models with their weights for a stretch, and how far the library is trusted there.
    fn parts(&self, pass: &FirstPass) -> (Vec<(&Model, f32)>, f32) {
        let Mixture { library, names, settings } = &self.mixture;
        let mixed =
            |each: Vec<f32>| library.iter().zip(each).map(|(part, p)| part.weight * p).sum();
        let readings = self.mixture.reader().probabilities_of(&pass.pieces);
        let rows: Vec<_> =
            readings.into_iter().map(|word| vec![mixed(word.each), word.own]).collect();
        // The share that the library explains better than the recogniser's own model.
        let explained = tune_weights(&rows, &[0.5, 0.5], 2.0)[0];
        let left = 1.0 - names.iter().map(|part| part.weight).sum::<f32>();
        let trust = ((explained - TRUSTED.start) / (TRUSTED.end - TRUSTED.start)).clamp(0.0, 1.0);
        let share = trust * left * (1.0 - settings.spelling_share * (1.0 - explained));
        let library = library.iter().map(|part| (&part.source.model, part.weight * share));
        let names = names.iter().map(|part| (&part.source.model, part.weight));
        (library.chain(names).filter(|(_, weight)| *weight > 0.0).collect(), trust)
    }
}

impl FusionLm for TunedLm {
    fn beam(&self) -> Beam {
        self.mixture.settings.beam
    }

    fn scorer(&self, first_pass: &FirstPass) -> Box<dyn Scorer + '_> {
        let (parts, trust) = self.parts(first_pass);
        Box::new(
            WordScorer::new(parts, self.mixture.settings.trusting(trust))
                .levelled(&first_pass.pieces),
        )
    }

    fn respelt(&self, first_pass: &FirstPass, mut words: Vec<Word>) -> Vec<Word> {
        words.iter_mut().for_each(|word| self.complete(word, &first_pass.words));
        if self.spellings.is_empty() {
            return words;
        }
        let readings = self.mixture.reader().probabilities_of(&first_pass.pieces);
        let own = readings.into_iter().map(|reading| (reading.word, reading.own)).collect();
        self.spellings.apply(words, &Judge { parts: self.parts(first_pass).0, own })
    }
}
