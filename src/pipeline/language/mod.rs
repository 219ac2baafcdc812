//! Which language a recording is in, and so which recogniser hears it.

mod rules;
mod strays;

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::segment::{Segment, Segments};
use super::{Engine, JobSpec, Report};
use crate::asr::{AsrThreads, RecognizerKind, receive};
use crate::audio::{Window, peak};
use crate::text::Language;
use crate::transcript::Word;
use rules::{Judge, Odds, Opinion, Verdict};
pub use strays::Strays;

/// Windows that each Whisper is asked about. The transcribing one may be far slower.
const SCOUTED_WINDOWS: usize = 4;
const JUDGED_WINDOWS: usize = 2;

pub struct Choice {
    pub kind: RecognizerKind,
    /// They run the chosen recogniser.
    pub threads: AsrThreads,
    /// None where too little was said to tell.
    pub language: Option<Language>,
    /// In a thorough run, they run the recogniser that votes with the chosen one.
    pub second: Option<AsrThreads>,
}

/// Goes by the segments that the first pass has read. Their greedy passes go if Whisper is chosen.
pub fn choose(
    segments: &mut Segments,
    spec: &JobSpec,
    engine: &Engine,
    report: &Report,
) -> Result<Choice> {
    let (options, catalogued) = (spec.options, &spec.languages);
    let words_of = |one: &Segment| one.greedy.as_ref().map(|pass| pass.plain().words);
    let words = Vec::from_iter(segments.ahead.iter().map(|one| words_of(one).unwrap_or_default()));
    let windows = wordiest(segments, &words);
    let opinion = || Opinion::of(&words, !windows.is_empty());
    let ask = |judge| ask_whisper(judge, &windows, engine, report);
    let Verdict { language, kind, remark } = match (options.language, options.recognizer) {
        (Some(language), _) => Verdict::of(Some(language)),
        (None, Some(RecognizerKind::Whisper)) => {
            rules::by_whisper(catalogued, &ask(Judge::Transcriber)?)
        }
        (None, Some(RecognizerKind::Parakeet)) => rules::by_parakeet(catalogued, &opinion()),
        (None, None) => rules::decide(catalogued, &opinion(), ask)?,
    };
    remark.iter().for_each(|remark| report.note(segments.name, remark));

    let (kind, spoken) = (options.recognizer.unwrap_or(kind), language.unwrap_or_default());
    let threads = match kind {
        RecognizerKind::Parakeet => {
            if !kind.knows(spoken) {
                report.note(
                    segments.name,
                    format!("Parakeet lacks {}, so expect nonsense", spoken.name()),
                );
            }
            engine.parakeet_for(spec, report)?
        }
        RecognizerKind::Whisper => {
            segments.ahead.iter_mut().for_each(|segment| segment.greedy = None);
            engine.whisper(spoken, report).with_context(|| format!("it is in {}", spoken.name()))?
        }
    };
    let second = (options.thorough && kind == RecognizerKind::Parakeet)
        .then(|| engine.whisper(spoken, report));
    Ok(Choice { kind, threads, language, second: second.transpose()? })
}

/// The windows that are not silent: first those with most words, and then the later ones.
fn wordiest(segments: &Segments, words: &[Vec<Word>]) -> Vec<Arc<Window>> {
    let mut windows: Vec<_> =
        segments.ahead.iter().map(|one| &one.window).zip(words).rev().collect();
    windows.retain(|(window, _)| !window.voices.is_empty());
    windows.sort_by_key(|(_, words)| Reverse(words.len()));
    windows.into_iter().map(|(window, _)| window.clone()).collect()
}

/// The mean of its guesses at the first few of the `windows`.
fn ask_whisper(
    judge: Judge,
    windows: &[Arc<Window>],
    engine: &Engine,
    report: &Report,
) -> Result<Odds> {
    let (model, count) = match judge {
        Judge::Scout => (engine.scout(report)?, SCOUTED_WINDOWS),
        Judge::Transcriber => (engine.transcriber(report)?, JUDGED_WINDOWS),
    };
    let threads = engine.speaking(&model, Language::ENGLISH)?;
    let submit = |window: &Arc<Window>| {
        let (model, window) = (model.clone(), window.clone());
        threads.submit(move |_| {
            let gain = 0.5 / peak(&window.voices[0]).max(1e-9);
            model.identify(&Vec::from_iter(window.voices[0].iter().map(|sample| sample * gain)))
        })
    };
    let replies: Vec<_> = windows.iter().take(count).map(submit).collect();
    let guesses = replies.into_iter().map(receive).collect::<Result<Vec<_>>>()?;
    Ok(Odds::mean(guesses.into_iter().flatten()))
}
