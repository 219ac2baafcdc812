//! Weighing the catalogue, Parakeet's first words and Whisper's guesses. The cheapest that is sure decides.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::asr::{RecognizerKind, are_close, has_unknown_neighbour};
use crate::text::Language;
use crate::transcript::{Word, text_of};

/// Parakeet's mean confidence. Clear speech in a language that it knows is above the first, worn
/// speech mostly above the second, and other languages below it.
const CLEAR: f32 = 0.9;
const WORN: f32 = 0.6;
/// The share of the words that may be in windows of another language.
const STRAY: f32 = 0.25;
/// Noise may give this many.
const FEW_WORDS: usize = 3;
/// So many words may not show their language. They are let through at this confidence.
const BRIEF: (usize, f32) = (15, 0.5);
/// Whisper's probabilities: enough to go against the catalogue, to count as an answer, and to bear
/// out other evidence.
const SURE: f32 = 0.9;
const LIKELY: f32 = 0.5;
const POSSIBLE: f32 = 0.1;

/// What Parakeet made of the opening.
#[derive(Debug, Clone, Copy)]
pub struct Opinion {
    /// What its words read as, if that is a language that it knows.
    language: Option<Language>,
    /// Their mean confidence, or None if there are none.
    confidence: Option<f32>,
    words: usize,
    is_mixed: bool,
    has_sound: bool,
}

/// A small Whisper that is only asked about languages, or the one that would transcribe.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Judge {
    Scout,
    Transcriber,
}

/// A probability for each language. Empty if Whisper heard no speech.
pub struct Odds(BTreeMap<Language, f32>);

pub struct Verdict {
    pub language: Option<Language>,
    pub kind: RecognizerKind,
    pub remark: Option<String>,
}

impl Opinion {
    pub fn of(windows: &[Vec<Word>], has_sound: bool) -> Self {
        let read = |words: &[Word]| Language::of_text(&text_of(words));
        let mean = |words: &[Word]| {
            words.iter().map(|word| word.confidence).sum::<f32>() / words.len() as f32
        };
        let all = windows.concat();
        let language = read(&all);
        let is_stray = |words: &&Vec<Word>| {
            read(words).map_or(mean(words) < WORN, |own| Some(own) != language)
        };
        let stray: usize = windows.iter().filter(is_stray).map(Vec::len).sum();
        Self {
            language: language.filter(|&language| RecognizerKind::Parakeet.knows(language)),
            confidence: (!all.is_empty()).then(|| mean(&all)),
            words: all.len(),
            is_mixed: stray as f32 > STRAY * all.len() as f32,
            has_sound,
        }
    }

    fn reaches(&self, confidence: f32) -> bool {
        !self.is_mixed && self.confidence.is_some_and(|own| own >= confidence)
    }

    fn is_brief(&self) -> bool {
        self.words <= BRIEF.0 && self.confidence.is_some_and(|own| own >= BRIEF.1)
    }

    /// Its language, where no other could have come out like this. Parakeet writes a close neighbour of
    /// a language that it knows as that language, and may be sure of it. Spanish is too common to be
    /// doubted whenever it is clear.
    fn plain(&self) -> Option<Language> {
        self.language.filter(|&language| match language {
            Language::ENGLISH => self.reaches(WORN),
            Language::SPANISH => self.reaches(CLEAR),
            other => self.reaches(CLEAR) && !has_unknown_neighbour(other),
        })
    }
}

impl Odds {
    pub fn mean(guesses: impl Iterator<Item = Vec<(Language, f32)>>) -> Self {
        let (mut sums, mut count) = (BTreeMap::new(), 0.0);
        for guess in guesses {
            guess.into_iter().for_each(|(one, share)| *sums.entry(one).or_insert(0.0) += share);
            count += 1.0;
        }
        sums.values_mut().for_each(|sum| *sum /= count);
        Self(sums)
    }

    /// The scout need only think it likely, as the transcriber is asked next.
    pub fn lacked_by_parakeet(&self, judge: Judge) -> Option<Language> {
        self.best(if judge == Judge::Scout { LIKELY } else { SURE })
            .filter(|&best| !RecognizerKind::Parakeet.knows(best))
    }

    fn of(&self, language: Language) -> f32 {
        self.0.get(&language).copied().unwrap_or(0.0)
    }

    fn likeliest(&self, among: impl IntoIterator<Item = Language>) -> Option<Language> {
        among
            .into_iter()
            .reduce(|best, next| if self.of(next) > self.of(best) { next } else { best })
    }

    fn best(&self, least: f32) -> Option<Language> {
        self.likeliest(self.0.keys().copied()).filter(|&best| self.of(best) >= least)
    }
}

impl Verdict {
    pub fn of(language: Option<Language>) -> Self {
        let kind = language.map_or(RecognizerKind::Parakeet, RecognizerKind::best_for);
        Self { language, kind, remark: None }
    }

    /// Only Whisper can hear a recording that is partly in a language that Parakeet lacks.
    fn among(catalogued: &[Language], language: Option<Language>) -> Self {
        let mut verdict = Self::of(language.or(catalogued.first().copied()));
        if catalogued
            .iter()
            .any(|&one| !RecognizerKind::Parakeet.knows(one) && RecognizerKind::Whisper.knows(one))
        {
            verdict.kind = RecognizerKind::Whisper;
        }
        verdict
    }

    /// The catalogue is believed over the sound about close neighbours, and about languages that
    /// neither recogniser knows unless Parakeet is sure of its words.
    fn heard(catalogued: &[Language], heard: Language) -> Self {
        let listed = catalogued.iter().find(|&&one| one == heard);
        let close = || catalogued.iter().find(|&&one| are_close(one, heard));
        match (listed.or_else(close), catalogued.first()) {
            (None, Some(said)) => Self {
                remark: Some(format!(
                    "the catalogue says {}, but it sounds like {} and was transcribed as that; \
                     --language overrules both",
                    said.name(),
                    heard.name()
                )),
                ..Self::of(Some(heard))
            },
            (listed, _) => Self::among(catalogued, listed.copied().or(Some(heard))),
        }
    }
}

pub fn decide(
    catalogued: &[Language],
    opinion: &Opinion,
    mut ask: impl FnMut(Judge) -> Result<Odds>,
) -> Result<Verdict> {
    let is_listed = |language: &Language| catalogued.contains(language);
    let as_catalogued = Verdict::among(catalogued, opinion.language.filter(is_listed));
    let is_open = catalogued.is_empty() || opinion.reaches(CLEAR);
    if let Some(language) = opinion.plain().filter(|language| is_open || is_listed(language)) {
        return Ok(Verdict::heard(catalogued, language));
    }
    let is_borne_out = match opinion.language {
        Some(language) => is_listed(&language) && opinion.reaches(WORN),
        None if catalogued.is_empty() => opinion.reaches(CLEAR),
        None => opinion.confidence.is_none() || opinion.reaches(WORN),
    };
    let is_unknown = as_catalogued.language.is_some_and(|one| !RecognizerKind::Whisper.knows(one));
    if !opinion.has_sound
        || is_unknown
        || is_borne_out && as_catalogued.kind == RecognizerKind::Parakeet
    {
        return Ok(as_catalogued);
    }
    let mut consult = || {
        if as_catalogued.kind == RecognizerKind::Parakeet
            && let Some(verdict) = by_scout(catalogued, opinion, &ask(Judge::Scout)?)
        {
            return Ok(verdict);
        }
        let mut verdict = by_whisper(catalogued, &ask(Judge::Transcriber)?);
        // Whisper too takes a language for its better known neighbour, but Parakeet would be surer of that.
        let is_doubtful = verdict.language != opinion.language || !opinion.reaches(WORN);
        if catalogued.is_empty()
            && is_doubtful
            && verdict.language.is_some_and(has_unknown_neighbour)
        {
            verdict.kind = RecognizerKind::Whisper;
        }
        anyhow::Ok(verdict)
    };
    consult().or_else(|cause| without_whisper(as_catalogued, opinion, cause))
}

/// A small Whisper may bear out Parakeet or the catalogue, and no more.
fn by_scout(catalogued: &[Language], opinion: &Opinion, odds: &Odds) -> Option<Verdict> {
    let Some(best) = odds.best(0.0) else {
        let english = opinion.language.filter(|&read| read == Language::ENGLISH);
        let is_settled = opinion.words <= FEW_WORDS || english.is_some();
        return is_settled
            .then(|| Verdict::among(catalogued, english.filter(|_| catalogued.is_empty())));
    };
    let is_vague = odds.of(best) < LIKELY;
    if let Some(said) = odds.likeliest(catalogued.iter().copied())
        && (odds.of(said) >= POSSIBLE || is_vague || are_close(said, best))
    {
        return Some(Verdict::of(Some(said)));
    }
    let heard = match opinion.language {
        Some(Language::ENGLISH) if !opinion.is_mixed && is_vague => Language::ENGLISH,
        None if best == Language::ENGLISH && (!is_vague || opinion.is_brief()) => best,
        None if best == Language::SPANISH && odds.of(best) >= SURE => best,
        Some(read) if read == best && !has_unknown_neighbour(read) && !is_vague => read,
        Some(read) if odds.of(read) >= SURE && opinion.reaches(WORN) => read,
        _ => return None,
    };
    Some(Verdict::heard(catalogued, heard))
}

pub fn by_whisper(catalogued: &[Language], odds: &Odds) -> Verdict {
    match odds.best(if catalogued.is_empty() { 0.0 } else { SURE }) {
        Some(heard) if catalogued.iter().all(|&one| RecognizerKind::Whisper.knows(one)) => {
            Verdict::heard(catalogued, heard)
        }
        _ => Verdict::among(catalogued, odds.likeliest(catalogued.iter().copied())),
    }
}

pub fn by_parakeet(catalogued: &[Language], opinion: &Opinion) -> Verdict {
    match opinion.plain().filter(|_| catalogued.is_empty() || opinion.reaches(CLEAR)) {
        Some(heard) => Verdict::heard(catalogued, heard),
        None => Verdict::of(catalogued.first().copied().or(opinion.language)),
    }
}

/// With no Whisper to be had, English, Spanish and what the catalogue names still go to Parakeet.
fn without_whisper(said: Verdict, opinion: &Opinion, cause: anyhow::Error) -> Result<Verdict> {
    let is_common = |language: &Language| match *language {
        Language::ENGLISH => true,
        other => other == Language::SPANISH && opinion.reaches(WORN),
    };
    let language = said.language.or(opinion.language.filter(is_common));
    if let Some(language) = language.filter(|_| said.kind == RecognizerKind::Whisper) {
        return Err(cause.context(format!("it is catalogued as {}, for Whisper", language.name())));
    }
    let is_harmless = opinion.words <= FEW_WORDS
        || opinion.language.is_none() && (opinion.reaches(WORN) || opinion.is_brief());
    if language.is_none() && !is_harmless {
        return Err(cause.context(
            "its language is in doubt; name it in the catalogue or with --language, or let Whisper tell",
        ));
    }
    let remark = Some(format!("its language was not checked: {cause}"));
    Ok(Verdict { remark, ..Verdict::of(language) })
}

#[cfg(test)]
mod tests;
