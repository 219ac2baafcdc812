//! Having the neural language model choose again among the doubtful words and the spellings of names, in English passages.

use std::sync::Arc;

use anyhow::Result;
use crossbeam_channel::Receiver;

use super::fusion::{RecordingInfo, TunedLm};
use super::language::Choice;
use super::names::{self, Offer};
use super::{Engine, Report};
use crate::asr::receive;
use crate::asr::rescore::{Stretch, apply, stretches};
use crate::text::Language;
use crate::transcript::{Word, passages, text_of};

/// So many words of each field of the record go into the prompt.
const FIELD_WORDS: usize = 20;

/// The model is loaded only if there is a choice to make. If it cannot be, the words stay as they are.
pub fn run(
    words: &mut Vec<Word>,
    lm: &TunedLm,
    choice: &Choice,
    engine: &Engine,
    report: &Report,
) -> Result<()> {
    let prompt = Arc::<str>::from(prompt(&lm.info));
    let open = are_open(words, lm, choice);
    let submit = |stretch: Stretch| {
        let (model, prompt) = (engine.neural_lm(report)?, prompt.clone());
        Ok(choice
            .threads
            .submit(move |_| stretch.rescored(&prompt, |rivals| model.compare(rivals))))
    };
    let changes = answers(stretches(words, |at| open[at]).into_iter().map(submit))?;
    *words = apply(changes.into_iter().flatten(), std::mem::take(words));

    let open = are_open(words, lm, choice);
    let submit = |offer: Offer| {
        let model = engine.neural_lm(report)?;
        Ok(choice.threads.submit(move |_| offer.fits(&model).then_some(offer)))
    };
    let offers = names::offers(words, lm.listed_names(), |at| open[at]);
    let fitting = answers(offers.into_iter().map(submit))?;
    fitting.into_iter().flatten().for_each(|offer| offer.apply(words));
    Ok(())
}

/// All the jobs are sent before any is awaited.
fn answers<T>(jobs: impl Iterator<Item = Result<Receiver<T>>>) -> Result<Vec<T>> {
    jobs.collect::<Result<Vec<_>>>()?.into_iter().map(receive).collect()
}

/// Whether each word may change. The model would put a commoner one in the place of a listed name or a document's term.
fn are_open(words: &[Word], lm: &TunedLm, choice: &Choice) -> Vec<bool> {
    let texts = Vec::from_iter(passages(words).map(text_of));
    let each = passages(words).zip(choice.language.unwrap_or_default().of_each(&texts));
    let each = each.flat_map(|(words, language)| words.iter().map(move |word| (word, language)));
    each.map(|(word, language)| language == Language::ENGLISH && !lm.has_term(word)).collect()
}

/// A heading such as a transcript on the web might have.
fn prompt(RecordingInfo { description: about, .. }: &RecordingInfo) -> String {
    let fields = [&about.title, &about.speaker, &about.place, &about.date, &about.description];
    let line = |field: &String| {
        Vec::from_iter(field.split_whitespace().take(FIELD_WORDS)).join(" ") + "\n"
    };
    let lines = fields.into_iter().filter(|field| !field.trim().is_empty()).map(line);
    lines.collect::<String>() + "Transcript:\n"
}
