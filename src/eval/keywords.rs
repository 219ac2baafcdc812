//! How many of some chosen words and phrases a transcript has.

use foldhash::HashMap;
use serde::Serialize;

use super::counts::percent;
use super::scoring::Scored;
use crate::text::{Language, trimmed};

/// For one system, over all the recordings.
#[derive(Debug, Clone, Default, Serialize)]
pub struct KeywordScore {
    /// Times that a keyword is in the references, in the transcripts, and in both.
    pub said: usize,
    pub heard: usize,
    pub found: usize,
    pub missed: usize,
    pub precision: Option<f64>,
    pub recall: Option<f64>,
}

impl KeywordScore {
    /// A keyword counts in any of its forms, and is matched anywhere in its recording.
    pub(super) fn add(&mut self, keywords: &[String], scored: &Scored, language: Language) {
        let stem =
            |token: &str| language.term(token).map_or_else(|| token.to_owned(), String::from);
        let mut sought = HashMap::<Vec<String>, [usize; 2]>::default();
        for keyword in keywords {
            sought.insert(
                language.normalised(keyword).iter().map(|token| stem(token)).collect(),
                [0; 2],
            );
        }
        let longest = sought.keys().map(Vec::len).max().unwrap_or(0);
        for side in 0..2 {
            let tokens = scored
                .columns
                .iter()
                .filter_map(|column| [&column.said, &column.heard][side].as_ref());
            let stems: Vec<String> = tokens.map(|token| stem(trimmed(&token.text))).collect();
            for run in (1..=longest).flat_map(|length| stems.windows(length)) {
                sought.get_mut(run).into_iter().for_each(|counts| counts[side] += 1);
            }
        }
        for [said, heard] in sought.into_values() {
            (self.said, self.heard, self.found) =
                (self.said + said, self.heard + heard, self.found + said.min(heard));
        }
        self.missed = self.said - self.found;
        (self.precision, self.recall) =
            (percent(self.found, self.heard), percent(self.found, self.said));
    }
}
