//! A transcript's recipe: a hash of all that shaped it besides its sound.
//!
//! Archives store it, and `--refresh` transcribes again whatever would now get another. So the text
//! that is hashed is a stored format, spelled out here, and follows no type or field's name.

use anyhow::Result;

use super::fusion::{MixturePrior, RecordingInfo, Settings};
use super::language::Choice;
use super::{Engine, JobSpec, Report};
use crate::asr::{Beam, RecognizerKind};
use crate::files::fingerprint;
use crate::formats::document::Paged;
use crate::formats::slide_times::Shown;
use crate::text::Language;
use crate::text::sound::Pronunciation;
use crate::transcript::{Origin, WeightedModel};

/// Raise this when a change to decoding, or to the text below, is worth transcribing again for.
const VERSION: u32 = 4;
/// Stands before the second recogniser's name in the recipe and the system of a thorough run.
const THOROUGH: &str = ", thorough with ";
const UNRESCORED: &str = "not rescored, ";

/// What is about to make a transcript.
pub(super) fn origin(spec: &JobSpec, choice: &Choice, prior: Option<&MixturePrior>) -> Origin {
    let recognizer = choice.threads.recognizer_name();
    let mut origin =
        prior.map_or_else(|| Origin::plain(recognizer), |prior| prior.origin(recognizer));
    // Parakeet is never told the language.
    if RecognizerKind::of(recognizer) == RecognizerKind::Whisper {
        origin.recipe += &format!(", {}", choice.language.unwrap_or_default());
        if let Some(set) = &spec.models {
            origin.recipe += &format!(", speakers {:?}", set.info.speakers());
        }
    }
    if let Some(second) = &choice.second {
        for label in [&mut origin.recipe, &mut origin.system] {
            label.extend([THOROUGH, second.recognizer_name()]);
        }
    }
    Origin { language: choice.language, ..origin }
}

/// For a transcript that had to do without the neural language model. It is stale once that can be had.
pub(super) fn mark_unrescored(origin: &mut Origin) {
    origin.recipe.insert_str(0, UNRESCORED);
}

/// Whether `spec` has nothing to add to a transcript that was made so.
pub fn is_current(made: &Origin, spec: &JobSpec, engine: &Engine, report: &Report) -> Result<bool> {
    let (options, language) = (spec.options, made.language);
    let asked: &[Language] =
        if options.language.is_some() { options.language.as_slice() } else { &spec.languages };
    let is_misheard = language.is_some_and(|own| !asked.is_empty() && !asked.contains(&own));
    if is_misheard || made.recognizer.is_empty() {
        return Ok(false);
    }
    let kind = options.recognizer.unwrap_or(RecognizerKind::of(&made.recognizer));
    let threads = match kind {
        RecognizerKind::Parakeet => engine.parakeet_for(spec, report)?,
        RecognizerKind::Whisper => engine.whisper(language.unwrap_or_default(), report)?,
    };
    let choice = Choice { kind, threads, language, second: None };
    let recipe = match made.recipe.strip_prefix(UNRESCORED) {
        Some(_) if engine.neural_lm(report).is_ok() => return Ok(false),
        rest => rest.unwrap_or(&made.recipe),
    };
    // An ordinary run has nothing to add to a thorough transcript by the same models.
    let (recipe, was_thorough) =
        recipe.split_once(THOROUGH).map_or((recipe, false), |(rest, _)| (rest, true));
    let lacks_passes = options.thorough && kind == RecognizerKind::Parakeet && !was_thorough;
    Ok(!lacks_passes
        && recipe == origin(spec, &choice, spec.prior(kind, language)?.as_ref()).recipe)
}

/// The label of the system that a mixture belongs to, and the recipe of one recording's.
pub(super) struct Ingredients<'a> {
    pub recognizer: &'a str,
    pub settings: &'a Settings,
    pub corpus_version: &'a str,
    pub models: &'a [WeightedModel],
    pub info: &'a RecordingInfo,
    pub pronunciations: &'a [Pronunciation],
}

impl Ingredients<'_> {
    pub fn system(&self) -> String {
        let label = fingerprint(&[&self.settings_text(), self.corpus_version]);
        format!("{}, focus {}", self.recognizer, &label[..6])
    }

    pub fn recipe(&self) -> String {
        fingerprint(&[self.recognizer, &self.settings_text(), &self.material_text()])
    }

    fn settings_text(&self) -> String {
        let Settings {
            beam: Beam { width, margin, sharpness },
            weight,
            internal_weight,
            word_bonus,
            spelling_share,
            period_share,
            prior_words,
            share_per_name,
            most_for_names,
            share_per_term,
            most_for_terms,
            topic_share,
            documents_share,
        } = self.settings;
        format!(
            "{VERSION} Settings {{ beam: Beam {{ width: {width}, margin: {margin:?}, sharpness: {sharpness:?} }}, \
             weight: {weight:?}, internal_weight: {internal_weight:?}, word_bonus: {word_bonus:?}, \
             spelling_share: {spelling_share:?}, period_share: {period_share:?}, prior_words: {prior_words:?}, \
             share_per_name: {share_per_name:?}, most_for_names: {most_for_names:?}, \
             share_per_term: {share_per_term:?}, most_for_terms: {most_for_terms:?}, respells: true, \
             queries: Lines, topic_share: {topic_share:?}, documents_share: {documents_share:?} }}"
        )
    }

    /// `{:?}` is used only on the standard library's numbers, strings and collections.
    fn material_text(&self) -> String {
        let models = list(self.models, |WeightedModel { name, version, weight }| {
            format!("WeightedModel {{ name: {name:?}, version: {version:?}, weight: {weight:.3} }}")
        });
        let RecordingInfo { documents, answers, pages, topics, .. } = self.info;
        let documents = list(documents, |Paged { is_slides, pages, times }| {
            let times = list(times, |Shown { slide, start_ms }| {
                format!("Shown {{ slide: {slide}, start_ms: {start_ms} }}")
            });
            format!("Paged {{ is_slides: {is_slides}, pages: {pages:?}, times: {times} }}")
        });
        let names = list(self.pronunciations, |Pronunciation { name, sounds }| {
            format!("Saying {{ name: {name:?}, sounds: {sounds:?} }}")
        });
        let (speakers, results, neighbours) =
            (self.info.speakers(), topics.results, topics.neighbours);
        format!(
            "{models} {speakers:?} ({documents}, {answers:?}, {pages:?}, {results}, {neighbours:?}, {names})"
        )
    }
}

fn list<T>(items: &[T], text: impl Fn(&T) -> String) -> String {
    format!("[{}]", Vec::from_iter(items.iter().map(text)).join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Archives depend on these values, which may change only with [`VERSION`].
    #[test]
    fn a_recipe_is_what_archives_have_stored() {
        let times = vec![Shown { slide: 0, start_ms: 1_500 }];
        let mut info = RecordingInfo {
            documents: vec![Paged {
                is_slides: true,
                pages: vec![vec!["Zoë's \"mill\"".into()]],
                times,
            }],
            answers: [("mill".into(), vec!["A mill.".into()])].into(),
            pages: vec!["A page.".into()],
            ..RecordingInfo::default()
        };
        info.description.speaker_count = "2".into();
        let ingredients = Ingredients {
            recognizer: "parakeet",
            settings: &Settings::default(),
            corpus_version: "1",
            models: &[WeightedModel {
                name: "general".into(),
                version: "abcdef".into(),
                weight: 0.5,
            }],
            info: &info,
            pronunciations: &[Pronunciation { name: "Nguyen".into(), sounds: "win".into() }],
        };
        assert_eq!(
            [ingredients.system(), ingredients.recipe()],
            ["parakeet, focus e9330b", "cf86f817deebb6b0"]
        );
    }
}
