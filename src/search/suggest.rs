//! "Did you mean": respelling the words of a query that the archive does not have.

use std::cmp::Reverse;

use anyhow::Result;

use super::nearly::Nearly;
use super::view::View;
use crate::text::normalise::normalised;
use crate::text::{self, is_slur};

const SHORTEST: usize = 3;
/// Words of this many letters may have two mistakes, and shorter ones one.
const LONG: usize = 6;

impl View {
    pub fn suggestion(&self, typed: &str) -> Result<Option<String>> {
        let mut words = Vec::new();
        for word in typed.split_whitespace() {
            let core = text::trimmed(word);
            let is_plain = core.chars().all(char::is_alphabetic)
                && core != "NEAR"
                && !word.contains(['*', ':']);
            let better = match &normalised(core)[..] {
                [token] if is_plain && token.chars().count() >= SHORTEST => self.respelt(token)?,
                _ => None,
            };
            words
                .push(better.map_or_else(|| word.into(), |better| word.replacen(core, &better, 1)));
        }
        Ok(typed.split_whitespace().ne(&words).then(|| words.join(" ")))
    }

    /// The nearest word that is known, and of those the commonest.
    fn respelt(&self, token: &str) -> Result<Option<String>> {
        // Two edits, because that is what the walk charges for two letters in the wrong order.
        let Some((term, nearly)) = text::term(token).zip(Nearly::spelt(token, 2)) else {
            return Ok(None);
        };
        let texts = [self.fields.said, self.fields.catalogue];
        if self.count(texts[0].terms, &term)? + self.count(texts[1].terms, &term)? > 0 {
            return Ok(None);
        }
        let (most, mut known) = (1 + usize::from(token.chars().count() >= LONG), Vec::new());
        for text in texts {
            for word in self.terms_like(text.exact, &nearly)? {
                let mistakes = strsim::osa_distance(token, &word);
                if mistakes <= most && !is_slur(&word) {
                    known.push((mistakes, Reverse(self.count(text.exact, &word)?), word));
                }
            }
        }
        Ok(known.into_iter().filter(|(_, count, _)| count.0 > 0).min().map(|(.., word)| word))
    }
}
