//! The words that the library's passages most like a stretch of speech have in common.

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use crate::date::DateRange;
use crate::text::passage_index::PassageIndex;

/// The rarest terms of the speech are the query, and the best passages its neighbours.
const QUERY_TERMS: usize = 12;
const NEIGHBOURS: usize = 10;
/// A term is added if neighbours from this many texts have it, so that no one text gives itself away.
const FEWEST_TEXTS: usize = 3;
const MOST_ADDED: usize = 5;

impl PassageIndex {
    /// Terms that the speech lacks, each with the share of its neighbours that have it.
    pub(super) fn missing_terms(
        &self,
        speech: &[Vec<String>],
        dates: Option<DateRange>,
    ) -> Result<Vec<(String, f32)>> {
        let said: HashSet<String> = self.terms(&speech.concat().join(" ")).into_iter().collect();
        let sought = self.most_telling(said.iter().map(|term| (term.clone(), 1.0)), QUERY_TERMS)?;
        let sought: Vec<String> = sought.into_iter().map(|(term, _)| term).collect();
        let mut sources: HashMap<String, HashSet<u64>> = HashMap::default();
        for (text, passage) in self.best(&sought, dates, NEIGHBOURS)? {
            for term in self.terms(&passage).into_iter().filter(|term| !said.contains(term)) {
                sources.entry(term).or_default().insert(text);
            }
        }
        let shared = sources.into_iter().filter(|(_, texts)| texts.len() >= FEWEST_TEXTS);
        self.most_telling(
            shared.map(|(term, texts)| (term, texts.len() as f32 / NEIGHBOURS as f32)),
            MOST_ADDED,
        )
    }

    /// The `count` terms that are in the library and have the most weight for their rarity.
    fn most_telling(
        &self,
        terms: impl Iterator<Item = (String, f32)>,
        count: usize,
    ) -> Result<Vec<(String, f32)>> {
        let mut scored = Vec::new();
        for (term, weight) in terms {
            let (having, rarity) = self.rarity(&term)?;
            if having >= FEWEST_TEXTS {
                scored.push((weight * rarity.powi(2), term, weight));
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
        Ok(scored.into_iter().take(count).map(|(_, term, weight)| (term, weight)).collect())
    }
}
