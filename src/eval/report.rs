//! The result of a study: figures overall, by decade and by recording, and the terms that went wrong.

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;

use super::files::Remark;
use super::scoring::Scored;
use super::summary::{Facts, Group, Measure, Measured};
use super::{Difference, KeywordScore, Rules};
use crate::text::trimmed;

const TERMS_LISTED: usize = 20;

#[derive(Debug, Serialize)]
pub struct Report {
    pub systems: Vec<String>,
    #[serde(flatten)]
    pub overall: Group,
    pub decades: Vec<Group>,
    pub recordings: Vec<Group>,
    /// For each system, if keywords were given.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keywords: Vec<KeywordScore>,
    /// By the first system.
    pub most_lost: Vec<TermCount>,
    pub most_invented: Vec<TermCount>,
    /// Hypotheses that were not there, and were counted as empty.
    pub missing: Vec<Remark>,
    /// References that were not scored, for lack of a hypothesis.
    pub left_out: Vec<String>,
    /// Hypotheses that were not scored, for lack of a reference.
    pub unreferenced: Vec<String>,
    /// What the files hold that was not scored, such as headings.
    pub passed_over: Vec<Remark>,
    pub problems: Vec<Remark>,
    /// Why the figures may be better than they should be.
    pub caution: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct TermCount {
    pub term: String,
    /// The first word that was found with this stem.
    pub word: String,
    pub count: usize,
}

/// Takes recordings one at a time, and keeps only their counts.
#[derive(Default)]
pub(super) struct Tally {
    rules: Rules,
    systems: Vec<String>,
    measured: Vec<Measured>,
    lost: HashMap<String, TermCount>,
    invented: HashMap<String, TermCount>,
    pub keywords: Vec<KeywordScore>,
    pub missing: Vec<Remark>,
    pub left_out: Vec<String>,
    pub unreferenced: Vec<String>,
    pub passed_over: Vec<Remark>,
    pub problems: Vec<Remark>,
}

impl Tally {
    pub fn new(systems: Vec<String>, rules: Rules) -> Self {
        Self { systems, rules, ..Self::default() }
    }

    pub fn add(&mut self, facts: Facts, scored: &[Scored]) {
        for column in &scored[0].columns {
            let sides = [
                (column.lost, &column.said, &mut self.lost),
                (column.invented, &column.heard, &mut self.invented),
            ];
            for (wrong, token, counts) in sides {
                if let Some(token) = token.as_ref().filter(|_| wrong) {
                    let new = |term: &String| TermCount {
                        term: term.clone(),
                        word: trimmed(&token.text).into(),
                        count: 0,
                    };
                    counts.entry(token.term().unwrap_or_default()).or_insert_with_key(new).count +=
                        1;
                }
            }
        }
        let stretches = scored.iter().map(Scored::stretches).collect();
        self.measured.push(Measured { facts, by_segment: scored[0].by_segment, stretches });
    }

    pub fn into_report(mut self) -> Report {
        self.measured.sort_by_key(|member| member.facts.decade().unwrap_or(i16::MAX));
        let systems = self.systems.len();
        let decade = |members: &[Measured]| {
            let decade = members[0].facts.decade();
            Group::new(
                decade.map_or("No decade".into(), |year| format!("{year}s")),
                decade,
                members,
                systems,
            )
        };
        let recording = |member: &Measured| {
            let Facts { name, id, title, .. } = &member.facts;
            let group = Group::new(
                name.clone(),
                member.facts.decade(),
                std::slice::from_ref(member),
                systems,
            );
            Group { recording: id.clone(), title: title.clone(), ..group }
        };
        let mut overall = Group::new("All".into(), None, &self.measured, systems);
        if self.measured.is_empty() {
            overall.normaliser = self.rules.normaliser().into();
        }
        Report {
            overall,
            decades: self
                .measured
                .chunk_by(|a, b| a.facts.decade() == b.facts.decade())
                .map(decade)
                .collect(),
            recordings: self.measured.par_iter().map(recording).collect(),
            systems: self.systems,
            keywords: self.keywords,
            most_lost: commonest(self.lost),
            most_invented: commonest(self.invented),
            missing: self.missing,
            left_out: self.left_out,
            unreferenced: self.unreferenced,
            passed_over: self.passed_over,
            problems: self.problems,
            caution: None,
        }
    }
}

fn commonest(terms: HashMap<String, TermCount>) -> Vec<TermCount> {
    let mut terms: Vec<_> = terms.into_values().collect();
    terms.sort_unstable_by(|a, b| b.count.cmp(&a.count).then_with(|| a.term.cmp(&b.term)));
    terms.truncate(TERMS_LISTED);
    terms
}

impl Report {
    /// For two systems, a sentence on each error rate.
    pub fn verdicts(&self) -> Vec<String> {
        let sentence = |measure: &Measure| {
            let Difference { points, interval, more_than_noise } =
                self.overall.difference(measure)?;
            let direction = if points > 0.0 { "higher" } else { "lower" };
            let size = match format!("{:.1}", points.abs()).as_str() {
                "0.0" => "the same as".into(),
                points => format!("{points} points {direction} than"),
            };
            let judgement = match interval {
                None => "There is too little text to tell that from noise".into(),
                Some(interval) if more_than_noise => {
                    format!("That is more than noise (B − A is {interval})")
                }
                Some(interval) => format!("That is within noise (B − A is {interval})"),
            };
            Some(format!("B's {} is {size} A's. {judgement}.", measure.name()))
        };
        Measure::BOTH.iter().filter_map(sentence).collect()
    }
}
