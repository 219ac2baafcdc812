//! The words that set some passages apart from the rest of the archive.

use anyhow::Result;
use foldhash::HashMap;

use super::document::tokens_of;
use super::view::View;
use crate::text;
use crate::transcript::Word;

/// How many words stand for a recording in a search for others like it.
pub const LIKENESS_WORDS: usize = 20;
/// Only so many of the most repeated words are looked up.
const CANDIDATES: usize = 150;
/// A long recording is sampled at about this many passages.
const SAMPLE: usize = 200;
const SHORTEST: usize = 3;
const LEAST_CONFIDENCE: f32 = 0.5;

impl View {
    /// Up to `count` words that are in `least` of the `passages` and also elsewhere, the most telling first.
    pub fn telling_words<'a>(
        &self,
        passages: impl ExactSizeIterator<Item = &'a [Word]>,
        count: usize,
        least: usize,
    ) -> Result<Vec<String>> {
        // For each term: a form of it, how many passages have it, the last that did, and its uses.
        let mut tallies: HashMap<String, (String, usize, usize, usize)> = HashMap::default();
        let step = passages.len() / SAMPLE + 1;
        for (number, words) in (1..).zip(passages.step_by(step)) {
            for token in tokens_of(words) {
                let is_sure =
                    words[token.words].iter().all(|word| word.confidence >= LEAST_CONFIDENCE);
                let is_word =
                    token.text.len() >= SHORTEST && token.text.chars().all(char::is_alphabetic);
                if let Some(term) = text::term(&token.text).filter(|_| is_sure && is_word) {
                    let (_, having, last, uses) =
                        tallies.entry(term.into()).or_insert_with(|| (token.text.clone(), 0, 0, 0));
                    (*having, *last, *uses) =
                        (*having + usize::from(*last != number), number, *uses + 1);
                }
            }
        }
        let mut candidates: Vec<_> =
            tallies.into_iter().filter(|(_, tally)| tally.1 >= least).collect();
        candidates.sort_by(|a, b| (b.1.1, b.0.len(), &b.0).cmp(&(a.1.1, a.0.len(), &a.0)));
        let mut scored = Vec::new();
        for (term, (form, having, _, uses)) in candidates.into_iter().take(CANDIDATES) {
            let everywhere = self.count(self.fields.said.terms, &term)?;
            if everywhere > uses {
                let rarity = (1.0 + self.passages as f32 / everywhere as f32).ln();
                scored.push(((having as f32).sqrt() * rarity * rarity, form));
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(scored.into_iter().take(count).map(|(_, form)| form).collect())
    }
}
