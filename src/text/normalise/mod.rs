//! One spelling for each thing said, so that "21st" is "twenty-first" in scoring and in search.

mod letters;
mod numbers;
mod pieces;
mod quantities;
mod spelling;
mod words;

use std::ops::Range;

pub use numbers::{is_number_word, number_parts};
use pieces::Piece;
pub use quantities::day_of_month;

/// Every score names its normaliser, and so does the search index. Change it with any rule.
pub const NORMALISER: &str = "english-1";

#[derive(Debug, Clone, PartialEq)]
pub struct Token {
    pub text: String,
    /// The written words that it stands for. Several tokens may stand for the same ones.
    pub words: Range<usize>,
}

/// What a rule makes of the first `used` pieces.
struct Rewrite {
    used: usize,
    /// Tokens, with a space between each two.
    text: String,
}

impl Rewrite {
    fn new(used: usize, text: impl Into<String>) -> Self {
        Self { used, text: text.into() }
    }
}

/// The tokens of some written words, in order.
pub fn normalise<'a>(words: impl IntoIterator<Item = &'a str>) -> Vec<Token> {
    let pieces = pieces::split(words);
    let (mut tokens, mut at) = (Vec::with_capacity(pieces.len()), 0);
    while at < pieces.len() {
        let (before, rest): (Option<&Piece>, _) = (pieces[..at].last(), &pieces[at..]);
        let Rewrite { used, text } = quantities::read(before, rest)
            .or_else(|| letters::read(rest))
            .unwrap_or_else(|| words::read(before, rest));
        let words = rest[0].word..rest[used - 1].word + 1;
        let token = |text: &str| Token { text: text.into(), words: words.clone() };
        tokens.extend(text.split_whitespace().map(token));
        at += used;
    }
    tokens
}

/// The tokens of a text, where it does not matter which words they came from.
pub fn normalised(text: &str) -> Vec<String> {
    normalise(text.split_whitespace()).into_iter().map(|token| token.text).collect()
}

#[cfg(test)]
mod tests;
