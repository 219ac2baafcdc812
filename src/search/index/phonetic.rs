//! What the index holds for finding words that were misheard.

use super::document::Placed;
use crate::text::nearly::{DOUBTFUL, TWO_WORDS};
use crate::text::normalise::Token;
use crate::text::{Language, is_slur, sound};
use crate::transcript::Word;

/// Stands between an alternative's term and its posterior, which is one digit of tenths.
pub const BEFORE_POSTERIOR: char = '|';
const LEAST_SURE: f32 = 0.9;
const GRAM: usize = 4;

#[derive(Default, Clone, Copy)]
pub struct Phonetic<T> {
    /// The terms of what else the recogniser considered.
    pub alternatives: T,
    pub sounds: T,
    /// Every four letters in a row, across the gaps between words too.
    pub grams: T,
}

impl Phonetic<Placed> {
    /// Adds a passage whose first token is at `start`.
    pub fn add(&mut self, start: u32, words: &[Word], tokens: &[Token], language: Language) {
        let is_doubtful = |token: &Token| {
            words[token.words.clone()].iter().any(|word| word.confidence < LEAST_SURE)
        };
        let sounds =
            |token: &Token| sounds_in(language, &token.text).filter(|_| !is_slur(&token.text));
        let mut considered = 0;
        for ((at, token), rest) in (start..).zip(tokens).zip(1..) {
            // A hesitation has no token, so its alternatives go to the next.
            for word in &words[considered..token.words.end] {
                self.add_alternatives(at, word, language);
            }
            considered = token.words.end;

            let next = tokens.get(rest).filter(|next| is_doubtful(token) || is_doubtful(next));
            let is_term = !language.is_stop_word(&token.text);
            let Some(own) = (is_term || next.is_some()).then(|| sounds(token)).flatten() else {
                continue;
            };
            if let Some(more) = next.and_then(sounds) {
                let mut both = own.clone();
                sound::append(&mut both, &more);
                self.sounds.put(at, &format!("{both}{TWO_WORDS}"));
            }
            if is_term {
                self.sounds
                    .put(at, &if is_doubtful(token) { format!("{own}{DOUBTFUL}") } else { own });
            }
        }
        each_gram(tokens.iter().map(|token| token.text.as_str()), |token, gram| {
            self.grams.put(start + token, gram)
        });
    }

    fn add_alternatives(&mut self, at: u32, word: &Word, language: Language) {
        for alternative in &word.alternatives {
            let tenths = ((alternative.posterior * 10.0) as u8).min(9);
            for token in
                language.normalised(&alternative.text).iter().filter(|token| !is_slur(token))
            {
                if let Some(term) = language.term(token) {
                    self.alternatives.put(at, &format!("{term}{BEFORE_POSTERIOR}{tenths}"));
                }
            }
        }
    }
}

/// The rules for how letters sound are English ones.
pub fn sounds_in(language: Language, token: &str) -> Option<String> {
    (language == Language::ENGLISH).then(|| sound::sounds(token)).flatten()
}

/// Gives `take` each gram, with the number of the token in which it begins.
pub fn each_gram<'a>(tokens: impl Iterator<Item = &'a str>, mut take: impl FnMut(u32, &str)) {
    let (mut text, mut letters, mut last) = (String::new(), Vec::new(), 0);
    for (number, token) in (0..).zip(tokens) {
        for letter in ['_'].into_iter().chain(token.chars()) {
            letters.push((number, text.len()));
            text.push(letter);
        }
        last = number;
    }
    text.push('_');
    letters.extend([(last, text.len() - 1), (last, text.len())]);
    letters.windows(GRAM + 1).for_each(|run| take(run[0].0, &text[run[0].1..run[GRAM].1]));
}
