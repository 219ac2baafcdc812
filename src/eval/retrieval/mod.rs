//! How good is the ranking? A test collection goes into a scratch archive, a recording for each
//! document, and its queries are searched just as they would be on the site.

mod beir;

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use rayon::prelude::*;
use serde::Serialize;

use super::Remark;
use crate::archive::{Archive, Viewer};
use crate::formats::catalogue::Description;
use crate::search::{Index, Refused, Request};
use crate::transcript::Word;

/// As deep as a TREC run goes.
const DEPTH: usize = 1_000;
const QUERIES_AT_ONCE: usize = 256;
const WORD_MS: u32 = 400;

pub struct Collection<'a> {
    pub corpus: &'a Path,
    pub queries: &'a Path,
    pub qrels: &'a Path,
}

/// Defined as in `trec_eval`, from 0 to 1.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Measures {
    #[serde(rename = "ndcg@10")]
    pub ndcg_10: f64,
    pub map: f64,
    #[serde(rename = "recall@10")]
    pub recall_10: f64,
    #[serde(rename = "recall@100")]
    pub recall_100: f64,
}

#[derive(Default, Serialize)]
pub struct Retrieval {
    pub documents: usize,
    /// Those that have a relevant document. The measures are means over them.
    pub queries: usize,
    #[serde(flatten)]
    pub measures: Measures,
    pub problems: Vec<Remark>,
}

impl Collection<'_> {
    /// Searches with the settings of `request`, and writes a TREC run to `run`.
    /// `prepare` does to the scratch archive what is done to a real one before it is searched.
    pub fn score(
        &self,
        request: &Request,
        prepare: impl FnOnce(&Archive) -> Result<Index>,
        run: &mut impl Write,
    ) -> Result<Retrieval> {
        let (judgements, mut queries) = (beir::judgements(self.qrels)?, Vec::new());
        beir::each_item(self.queries, |query| {
            let grades =
                judgements.get(&query.id).filter(|grades| grades.values().any(|&grade| grade > 0));
            queries.extend(grades.map(|grades| (query, grades)));
            Ok(())
        })?;
        ensure!(
            !queries.is_empty(),
            "no query in {} has a relevant document in {}",
            self.queries.display(),
            self.qrels.display()
        );

        let folder = tempfile::tempdir()?;
        let archive = Archive::scratch(folder.path())?;
        let mut ids = HashMap::new();
        beir::each_item(self.corpus, |document| {
            let description = Description { title: document.title, ..Description::default() };
            ids.insert(archive.add_soundless(&description, timed(&document.text))?, document.id);
            Ok(())
        })?;
        let index = prepare(&archive)?;

        let mut result =
            Retrieval { documents: ids.len(), queries: queries.len(), ..Retrieval::default() };
        let search = |text: &str, archive: &Archive| {
            let request = Request { query: text.into(), limit: DEPTH, ..request.clone() };
            index.ranked_ids(archive, Viewer::Staff, &request)
        };
        let answers = queries.chunks(QUERIES_AT_ONCE).flat_map(|some| {
            let answer = |archive: &mut Result<Archive>, (query, _): &(beir::Item, _)| {
                search(&query.text, archive.as_ref().map_err(|error| anyhow!("{error:#}"))?)
            };
            some.par_iter().map_init(|| Archive::open(folder.path()), answer).collect::<Vec<_>>()
        });
        for ((query, grades), ranked) in queries.iter().zip(answers) {
            let ranked = match ranked {
                Err(error) if error.is::<Refused>() => {
                    let (file, message) = (
                        self.queries.display().to_string(),
                        format!("query {}: {error}", query.id),
                    );
                    result.problems.push(Remark { file, message });
                    continue;
                }
                ranked => ranked?,
            };
            let ranked: Vec<&str> = ranked.iter().map(|id| ids[id].as_str()).collect();
            for (place, document) in ranked.iter().enumerate() {
                // Other tools sort by score, and Hearken's order is not by score alone.
                writeln!(
                    run,
                    "{} Q0 {document} {} {} hearken",
                    query.id,
                    place + 1,
                    DEPTH - place
                )?;
            }
            result.measures.add(&Measures::of(&ranked, grades), 1.0 / result.queries as f64);
        }
        run.flush()?;
        Ok(result)
    }
}

fn timed(text: &str) -> Vec<Word> {
    let word = |(text, start_ms): (&str, u32)| Word {
        text: text.into(),
        start_ms,
        end_ms: start_ms + WORD_MS,
        confidence: 1.0,
        ..Word::default()
    };
    text.split_whitespace().zip((0..).step_by(WORD_MS as usize)).map(word).collect()
}

impl Measures {
    fn of(ranked: &[&str], grades: &HashMap<String, i32>) -> Self {
        let gains: Vec<i32> =
            ranked.iter().map(|id| grades.get(*id).map_or(0, |&grade| grade.max(0))).collect();
        let mut ideal: Vec<i32> = grades.values().copied().filter(|&grade| grade > 0).collect();
        ideal.sort_unstable_by(|a, b| b.cmp(a));
        let discounted = |gains: &[i32]| -> f64 {
            gains
                .iter()
                .zip(2..12)
                .map(|(&gain, place)| f64::from(gain) / f64::from(place).log2())
                .sum()
        };
        let ranks =
            || (1..).zip(&gains).filter(|(_, gain)| **gain > 0).map(|(rank, _)| f64::from(rank));
        let recall =
            |depth| ranks().filter(|&rank| rank <= depth).count() as f64 / ideal.len() as f64;
        Self {
            ndcg_10: discounted(&gains) / discounted(&ideal),
            map: ranks().zip(1..).map(|(rank, found)| f64::from(found) / rank).sum::<f64>()
                / ideal.len() as f64,
            recall_10: recall(10.0),
            recall_100: recall(100.0),
        }
    }

    fn add(&mut self, other: &Self, share: f64) {
        self.ndcg_10 += share * other.ndcg_10;
        self.map += share * other.map;
        self.recall_10 += share * other.recall_10;
        self.recall_100 += share * other.recall_100;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measures_follow_their_definitions() {
        let grades =
            [("a", 2), ("b", 1), ("lost", 1), ("x", 0)].map(|(id, grade)| (id.into(), grade));
        let measures = Measures::of(&["b", "x", "a"], &grades.into());
        let ideal = 2.0 + 1.0 / 3_f64.log2() + 0.5;
        assert!((measures.ndcg_10 - (1.0 + 2.0 / 2.0) / ideal).abs() < 1e-12);
        assert!((measures.map - (1.0 + 2.0 / 3.0) / 3.0).abs() < 1e-12);
        assert_eq!(measures.recall_10, 2.0 / 3.0);
    }
}
