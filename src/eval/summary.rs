//! The figures for a group of recordings: one, a decade's, or all.

use std::collections::BTreeSet;

use serde::Serialize;

use super::counts::percent;
use super::{Counts, Difference, Interval, Rate, compare, interval};
use crate::archive::Recording;
use crate::archive::catalogue::directory::stem;
use crate::date::DateRange;
use crate::lm::Perplexity;
use crate::text::Language;

/// From this many recordings on, the bootstrap draws whole ones. Fewer say little about how
/// recordings differ, so it draws stretches of them, and the interval is about these recordings alone.
const ENOUGH_RECORDINGS: usize = 10;

#[derive(Default)]
pub(super) struct Facts {
    pub name: String,
    pub id: Option<String>,
    pub title: Option<String>,
    pub dates: Option<DateRange>,
    pub duration_ms: Option<u32>,
    pub snr_db: Option<f64>,
    pub language: Option<Language>,
    pub normaliser: &'static str,
    pub fit: Option<Perplexity>,
}

impl Facts {
    pub fn of(recording: &Recording) -> Self {
        Self {
            name: stem(&recording.file_name).into(),
            id: Some(recording.id.clone()),
            title: Some(recording.title().into()),
            dates: recording.dates,
            language: recording.known_language(),
            duration_ms: Some(recording.duration_ms),
            ..Self::default()
        }
    }

    pub fn decade(&self) -> Option<i16> {
        self.dates?.decade()
    }
}

/// A recording's counts: for each system, those of each stretch.
pub(super) struct Measured {
    pub facts: Facts,
    pub by_segment: bool,
    pub stretches: Vec<Vec<Counts>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Measure {
    Ter,
    Wer,
}

impl Measure {
    pub const BOTH: [Self; 2] = [Self::Ter, Self::Wer];

    pub fn name(self) -> &'static str {
        if self == Self::Ter { "term error rate" } else { "word error rate" }
    }
}

/// One system's rates, in percent.
#[derive(Debug, Serialize)]
pub struct Score {
    pub wer: Option<f64>,
    pub ter: Option<f64>,
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    pub wer_interval: Option<Interval>,
    pub ter_interval: Option<Interval>,
    pub precision_interval: Option<Interval>,
    pub recall_interval: Option<Interval>,
    #[serde(flatten)]
    pub counts: Counts,
}

impl Score {
    fn new(units: &[Counts]) -> Self {
        let counts: Counts = units.iter().sum();
        let rates: [Rate; 4] = [Counts::wer, Counts::ter, Counts::precision, Counts::recall];
        let [wer, ter, precision, recall] = rates.map(|rate| rate(&counts));
        let [wer_interval, ter_interval, precision_interval, recall_interval] =
            rates.map(|rate| interval(units, rate));
        Self {
            wer,
            ter,
            precision,
            recall,
            wer_interval,
            ter_interval,
            precision_interval,
            recall_interval,
            counts,
        }
    }

    pub fn named_rates(&self) -> [(&'static str, Option<f64>, Option<Interval>); 4] {
        [
            ("Term error rate", self.ter, self.ter_interval),
            ("Word error rate", self.wer, self.wer_interval),
            ("Term precision", self.precision, self.precision_interval),
            ("Term recall", self.recall, self.recall_interval),
        ]
    }

    pub fn rate(&self, measure: &Measure) -> (Option<f64>, Option<Interval>) {
        match measure {
            Measure::Ter => (self.ter, self.ter_interval),
            Measure::Wer => (self.wer, self.wer_interval),
        }
    }
}

/// The second system, and its rates less the first's.
#[derive(Debug, Serialize)]
pub struct Second {
    #[serde(flatten)]
    pub score: Score,
    pub wer_difference: Option<Difference>,
    pub ter_difference: Option<Difference>,
}

#[derive(Debug, Serialize)]
pub struct Group {
    pub name: String,
    /// The ID of a single recording that is in the archive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recording: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub decade: Option<i16>,
    /// The name of each that was used, with commas between them.
    pub normaliser: String,
    /// How many recordings it has, and in how many of them terms were counted by segment.
    pub files: usize,
    pub files_by_segment: usize,
    pub minutes: Option<f64>,
    /// Decibels, averaged over the minutes.
    pub snr: Option<f64>,
    /// Of the reference, in percent.
    pub oov: Option<f64>,
    pub perplexity: Option<f64>,
    /// What the bootstrap drew.
    pub resampled: &'static str,
    #[serde(flatten)]
    pub score: Score,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub second: Option<Second>,
}

impl Group {
    pub(super) fn new(
        name: String,
        decade: Option<i16>,
        members: &[Measured],
        systems: usize,
    ) -> Self {
        let whole = members.len() >= ENOUGH_RECORDINGS;
        let units = |system: usize| -> Vec<Counts> {
            let stretches = members.iter().map(|member| &member.stretches[system]);
            if whole {
                stretches.map(|all| all.iter().sum()).collect()
            } else {
                stretches.flatten().copied().collect()
            }
        };
        let first = units(0);
        let second = (systems > 1).then(|| units(1)).map(|second| Second {
            score: Score::new(&second),
            wer_difference: compare(&first, &second, Counts::wer),
            ter_difference: compare(&first, &second, Counts::ter),
        });
        let facts = || members.iter().map(|member| &member.facts);
        let minutes = |facts: &Facts| Some(f64::from(facts.duration_ms?) / 60_000.0);
        let weighted =
            facts().filter_map(|facts| Some((facts.snr_db? * minutes(facts)?, minutes(facts)?)));
        let (oov, perplexity) = pooled(facts().filter_map(|facts| facts.fit.as_ref()));
        let normalisers: BTreeSet<_> = facts().map(|facts| facts.normaliser).collect();
        Self {
            name,
            recording: None,
            title: None,
            decade,
            normaliser: Vec::from_iter(normalisers).join(", "),
            files: members.len(),
            files_by_segment: members.iter().filter(|member| member.by_segment).count(),
            minutes: facts().try_fold(0.0, |sum, facts| Some(sum + minutes(facts)?)),
            snr: weighted.reduce(|a, b| (a.0 + b.0, a.1 + b.1)).map(|(sum, minutes)| sum / minutes),
            oov,
            perplexity,
            resampled: if whole { "recordings" } else { "stretches" },
            score: Score::new(&first),
            second,
        }
    }

    /// Each system's, in order.
    pub fn scores(&self) -> impl Iterator<Item = &Score> {
        std::iter::once(&self.score).chain(self.second.as_ref().map(|second| &second.score))
    }

    pub fn difference(&self, measure: &Measure) -> Option<Difference> {
        let second = self.second.as_ref()?;
        if *measure == Measure::Ter { second.ter_difference } else { second.wer_difference }
    }
}

/// The OOV rate and the perplexity of several texts taken as one.
fn pooled<'a>(texts: impl Iterator<Item = &'a Perplexity>) -> (Option<f64>, Option<f64>) {
    let (mut words, mut oov, mut predictions, mut surprise) = (0, 0, 0.0, 0.0);
    for text in texts.filter(|text| text.words > 0) {
        let scored = (text.tokens - text.impossible) as f64;
        (words, oov) = (words + text.words, oov + text.oov);
        (predictions, surprise) = (predictions + scored, surprise + scored * text.perplexity.ln());
    }
    (percent(oov, words), (words > 0).then(|| (surprise / predictions).exp()))
}

impl Difference {
    /// What it comes to, where the systems are called A and B.
    pub fn verdict(&self) -> &'static str {
        match self.interval {
            None => "too little to tell",
            Some(_) if !self.more_than_noise => "within noise",
            Some(interval) if interval.low > 0.0 => "A is better",
            Some(_) => "B is better",
        }
    }
}

/// A number as tables show it.
pub fn figure(value: &Option<f64>) -> String {
    value.map_or("–".into(), |value| format!("{value:.1}"))
}

impl std::fmt::Display for Interval {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:.1} to {:.1}", self.low, self.high)
    }
}
