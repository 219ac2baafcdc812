//! One spelling for each thing said, so that "21st" is "twenty-first" in scoring and in search.
//!
//! The modules that are not named for a language hold the rules of English.

mod afrikaans;
mod amounts;
mod letters;
mod neutral;
mod numbers;
mod pieces;
mod quantities;
mod spanish;
mod spelling;
mod words;

use std::ops::Range;

use super::Language;
pub use neutral::is_unspaced;
pub use numbers::{is_number_word, number_parts};
pub use quantities::day_of_month;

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

impl Language {
    /// Every score names its normaliser, and so does the search index. Change it with any rule.
    pub fn normaliser(self) -> &'static str {
        match self {
            Self::ENGLISH => "english-1",
            Self::SPANISH => "spanish-1",
            Self::AFRIKAANS => "afrikaans-1",
            _ => "neutral-1",
        }
    }

    /// The tokens of some written words, in order.
    pub fn normalise<'a>(self, words: impl IntoIterator<Item = &'a str>) -> Vec<Token> {
        let pieces = match self {
            Self::SPANISH | Self::AFRIKAANS => {
                pieces::split(words.into_iter().map(amounts::with_english_marks))
            }
            _ => pieces::split(words),
        };
        let (mut tokens, mut at) = (Vec::with_capacity(pieces.len()), 0);
        while at < pieces.len() {
            let (before, rest) = (pieces[..at].last(), &pieces[at..]);
            let Rewrite { used, text } = match self {
                Self::ENGLISH => quantities::read(before, rest)
                    .or_else(|| letters::read(rest))
                    .unwrap_or_else(|| words::read(before, rest)),
                Self::SPANISH => spanish::read(rest),
                Self::AFRIKAANS => afrikaans::read(rest),
                _ => neutral::read(rest),
            };
            let words = rest[0].word..rest[used - 1].word + 1;
            if text.is_empty() || text.contains(char::is_whitespace) {
                let token = |text: &str| Token { text: text.into(), words: words.clone() };
                tokens.extend(text.split_whitespace().map(token));
            } else {
                tokens.push(Token { text, words });
            }
            at += used;
        }
        tokens
    }

    /// The tokens that stand for words which begin with `prefix`, and that do not begin so themselves.
    pub fn respelt_beginning(self, prefix: &str) -> Vec<String> {
        let mut tokens =
            Some(self.normalised(prefix)).filter(|own| own.len() == 1).unwrap_or_default();
        if self == Self::ENGLISH {
            tokens.extend(spelling::american_from(prefix));
        }
        tokens.retain(|token| !token.starts_with(prefix));
        tokens
    }

    /// The tokens of a text, where it does not matter which words they came from.
    pub fn normalised(self, text: &str) -> Vec<String> {
        self.normalise(text.split_whitespace()).into_iter().map(|token| token.text).collect()
    }
}

/// All their names, for a file that holds the tokens of any language.
pub fn normalisers() -> String {
    let languages = Language::WITH_RULES.into_iter().chain([Language::OTHER]);
    languages.map(Language::normaliser).collect::<Vec<_>>().join("-")
}

/// [`Language::normalise`] in English.
pub fn normalise<'a>(words: impl IntoIterator<Item = &'a str>) -> Vec<Token> {
    Language::ENGLISH.normalise(words)
}

/// [`Language::normalised`] in English.
pub fn normalised(text: &str) -> Vec<String> {
    Language::ENGLISH.normalised(text)
}

#[cfg(test)]
mod other_tests;
#[cfg(test)]
mod tests;
