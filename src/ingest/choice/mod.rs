//! Which language a recording is in, and so which recogniser hears it.

mod opening;
mod rules;
mod strays;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::{Engine, Order, Report};
use crate::asr::{Make, Workers};
use crate::audio::{Window, peak};
use crate::text::Language;
pub use opening::Opening;
use rules::{Judge, Odds, Verdict};
pub use strays::warn_of_strays;

/// Windows that each Whisper is asked about. The transcribing one may be far slower.
const SCOUTED_WINDOWS: usize = 4;
const JUDGED_WINDOWS: usize = 2;

pub struct Chosen {
    pub make: Make,
    /// They run the chosen recogniser.
    pub workers: Workers,
    /// None where too little was said to tell.
    pub language: Option<Language>,
    pub opening: Opening,
    /// In a thorough run, they run the recogniser that votes with the chosen one.
    pub second: Option<Workers>,
}

impl Engine {
    /// Remarks are made about `name`.
    pub(super) fn choose(
        &self,
        [path, name]: [&Path; 2],
        order: &Order,
        report: &Report,
    ) -> Result<Chosen> {
        let (mut opening, wishes, catalogued) =
            (Opening::of(path, order.drafting())?, order.wishes, &order.languages);
        let Verdict { language, make, remark } = match wishes.language {
            Some(language) => Verdict::of(Some(language)),
            None if wishes.make == Some(Make::Whisper) => {
                opening.read(None)?;
                rules::by_whisper(catalogued, &self.ask(Judge::Transcriber, &opening, report)?)
            }
            None => {
                opening.read(Some(&self.workers_for(order, report)?))?;
                let ask = |judge| self.ask(judge, &opening, report);
                match wishes.make {
                    Some(_) => rules::by_parakeet(catalogued, &opening.opinion()),
                    None => rules::decide(catalogued, &opening.opinion(), ask)?,
                }
            }
        };
        remark.iter().for_each(|remark| report.note(name, remark));
        let make = wishes.make.unwrap_or(make);
        let workers = match (make, language) {
            (Make::Parakeet, language) => {
                if let Some(name_of) = language.filter(|&one| !make.knows(one)).map(Language::name)
                {
                    report.note(name, format!("Parakeet lacks {name_of}, so expect nonsense"));
                }
                self.workers_for(order, report)?
            }
            (Make::Whisper, language) => {
                opening.forget_drafts();
                let language = language.unwrap_or_default();
                self.whisper(language, report)
                    .with_context(|| format!("it is in {}", language.name()))?
            }
        };
        let second = (wishes.thorough && make == Make::Parakeet)
            .then(|| self.whisper(language.unwrap_or_default(), report));
        Ok(Chosen { make, workers, language, opening, second: second.transpose()? })
    }

    /// The mean of a Whisper's guesses at the windows likeliest to hold speech.
    fn ask(&self, judge: Judge, opening: &Opening, report: &Report) -> Result<Odds> {
        let (model, count) = match judge {
            Judge::Scout => (self.scout(report)?, SCOUTED_WINDOWS),
            Judge::Transcriber => (self.transcriber(report)?, JUDGED_WINDOWS),
        };
        let workers = self.speaking(&model, Language::ENGLISH)?;
        let submit = |window: Arc<Window>| {
            let model = model.clone();
            workers.submit(move |_| {
                let gain = 0.5 / peak(&window.voices[0]).max(1e-9);
                let samples: Vec<f32> = window.voices[0].iter().map(|x| x * gain).collect();
                model.identify(&samples)
            })
        };
        let replies: Vec<_> = opening.wordiest().take(count).map(submit).collect();
        let guesses = replies.iter().map(|reply| reply.recv().context("Whisper failed"));
        Ok(Odds::mean(guesses.collect::<Result<Vec<_>>>()?.into_iter().flatten()))
    }
}
