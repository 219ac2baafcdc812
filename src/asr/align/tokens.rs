//! The two sides of an alignment, as normalised tokens.

use std::ops::Range;

use super::shares;
use crate::text::Language;
use crate::text::normalise::Token;
use crate::text::sentences::ends_sentence;
use crate::transcript::{Word, span_ms};

/// A bracket that is not closed within this many words opens no note.
const LONGEST_NOTE: usize = 60;
/// Words this short are common in any language.
const SHORT: usize = 3;

/// Gives equal tokens equal numbers, which are quick to compare.
#[derive(Default)]
pub struct Numbers(foldhash::HashMap<String, u32>);

impl Numbers {
    fn of(&mut self, token: &str) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(token.into()).or_insert(next)
    }
}

pub struct Text {
    pub tokens: Vec<Token>,
    pub numbers: Vec<u32>,
    /// For each token, whether it would often match by chance.
    pub common: Vec<bool>,
    /// Before each token and after the last, whether one sentence ends and another begins.
    pub breaks: Vec<bool>,
}

impl Text {
    pub fn new(written: &[&str], language: Language, numbers: &mut Numbers) -> Self {
        let tokens = language.normalise(without_notes(written));
        let is_common = |Token { text, .. }: &Token| {
            language.is_stop_word(text) || text.len() <= SHORT && !text.contains(char::is_numeric)
        };
        let is_break = |pair: &[Token]| {
            let between = written.get(pair[0].words.end - 1..pair[1].words.start);
            between.unwrap_or_default().iter().any(|word| ends_sentence(word))
        };
        Self {
            numbers: tokens.iter().map(|token| numbers.of(&token.text)).collect(),
            common: tokens.iter().map(is_common).collect(),
            breaks: [true]
                .into_iter()
                .chain(tokens.windows(2).map(is_break))
                .chain([true])
                .collect(),
            tokens,
        }
    }
}

/// Each word, or nothing in its place if it is inside square brackets.
fn without_notes<'a>(written: &[&'a str]) -> Vec<&'a str> {
    let mut words = written.to_vec();
    for at in 0..words.len() {
        if words[at].starts_with('[')
            && let Some(last) = words[at..].iter().take(LONGEST_NOTE).position(|w| w.contains(']'))
        {
            words[at..=at + last].fill("");
        }
    }
    words
}

pub struct Heard<'a> {
    words: &'a [Word],
    pub tokens: Vec<Token>,
    pub numbers: Vec<u32>,
    pub spans_ms: Vec<Range<u32>>,
    /// For each token, the numbers of what else may have been said.
    pub alternatives: Vec<Vec<u32>>,
}

impl<'a> Heard<'a> {
    pub fn new(words: &'a [Word], language: Language, numbers: &mut Numbers) -> Self {
        let tokens = language.normalise(words.iter().map(|word| word.text.as_str()));
        let spans_ms = tokens.chunk_by(|a, b| a.words == b.words).flat_map(|same| {
            shares(span_ms(&words[same[0].words.clone()]), same.iter().map(|t| t.text.len()))
        });
        let alternatives = tokens.iter().map(|token| {
            let others = words[token.words.clone()].iter().flat_map(|word| &word.alternatives);
            others
                .flat_map(|other| language.normalised(&other.text))
                .map(|t| numbers.of(&t))
                .collect()
        });
        Self {
            words,
            alternatives: alternatives.collect(),
            spans_ms: spans_ms.collect(),
            numbers: tokens.iter().map(|token| numbers.of(&token.text)).collect(),
            tokens,
        }
    }

    pub fn confidence(&self, token: usize) -> f32 {
        self.words[self.tokens[token].words.start].confidence
    }
}
