//! The words that set some passages apart from the rest of the archive.

use anyhow::Result;
use foldhash::HashMap;

use crate::search::index::document::tokens_of;
use crate::search::query::{Condition, Pattern, Query, Role};
use crate::search::retrieve::lookup::Occurrences;
use crate::search::retrieve::reading::Reading;
use crate::text;
use crate::transcript::Word;

/// How many words stand for a recording in a search for others like it.
pub const LIKENESS_WORDS: usize = 20;
const ADDED_WORDS: usize = 4;
/// Only so many of the most repeated words are looked up.
const CANDIDATES: usize = 150;
/// A long recording is sampled at about this many passages.
const SAMPLE: usize = 200;
const SHORTEST: usize = 3;
const LEAST_CONFIDENCE: f32 = 0.5;

impl Reading<'_> {
    /// Relevance feedback. Added words make hits of their own only where any one word would do.
    pub fn add_related(
        &self,
        best: &[Vec<Word>],
        query: &mut Query,
        found: &mut Vec<Occurrences>,
    ) -> Result<()> {
        let typed: Vec<&String> =
            query.sought.iter().flat_map(|(sought, _)| sought.pattern.tokens()).collect();
        let mut words =
            self.telling_words(best.iter().map(Vec::as_slice), ADDED_WORDS + typed.len(), 2)?;
        words.retain(|word| {
            typed.iter().all(|token| self.language.term(token) != self.language.term(word))
        });
        for word in words.into_iter().take(ADDED_WORDS) {
            let role = match &mut query.condition {
                Condition::Any(any) => {
                    any.push(Condition::Has(found.len()));
                    Role::MakesHit
                }
                _ => Role::Ranks,
            };
            let said = self.occurrences(self.fields.said, &Pattern::Word(word.clone()))?;
            found.push(Occurrences {
                typed: word,
                role,
                related: true,
                is_filler: false,
                said,
                catalogued: Vec::new(),
            });
        }
        Ok(())
    }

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
            for token in tokens_of(words, self.language) {
                let is_sure =
                    words[token.words].iter().all(|word| word.confidence >= LEAST_CONFIDENCE);
                let is_word =
                    token.text.len() >= SHORTEST && token.text.chars().all(char::is_alphabetic);
                if let Some(term) = self
                    .language
                    .term(&token.text)
                    .filter(|_| is_sure && is_word && !text::is_slur(&token.text))
                {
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
