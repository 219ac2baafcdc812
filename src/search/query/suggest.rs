//! "Did you mean": respelling the words of a query that the archive does not have.

use std::cmp::Reverse;

use anyhow::Result;

use crate::search::index::document::guest_term;
use crate::search::index::view::View;
use crate::text;
use crate::text::is_slur;
use crate::text::nearly::Nearly;

const SHORTEST: usize = 3;
/// Words of this many letters may have two mistakes, and shorter ones one.
const LONG: usize = 7;
/// A shorter word is one letter from many others, and is likelier unsaid than misspelt.
const DISTINCTIVE: usize = 5;

impl View {
    /// Short words are left alone in a search that `has_results`.
    pub fn suggestion(&self, typed: &str, has_results: bool) -> Result<Option<String>> {
        let mut words = Vec::new();
        for word in typed.split_whitespace() {
            let core = text::trimmed(word);
            let is_plain = core.chars().all(char::is_alphabetic)
                && core != "NEAR"
                && !word.contains(['*', ':']);
            let better = if is_plain { self.respelt(core)? } else { None };
            let is_short = core.chars().count() < DISTINCTIVE;
            words.push(match better {
                Some(better) if !(is_short && (has_results || text::is_stop_word(&better))) => {
                    word.replacen(core, &capitalised_like(core, &better), 1)
                }
                _ => word.into(),
            });
        }
        Ok(typed.split_whitespace().ne(&words).then(|| words.join(" ")))
    }

    /// The nearest word that is known, and of those the commonest, unless some language has this one.
    fn respelt(&self, word: &str) -> Result<Option<String>> {
        let (texts, mut unknown, mut known) =
            ([self.fields.said, self.fields.catalogue, self.fields.papers], Vec::new(), Vec::new());
        for reading in self.readings() {
            let Ok([token]) = <[String; 1]>::try_from(reading.language.normalised(word)) else {
                return Ok(None);
            };
            let term = reading.language.term(&token).filter(|_| token.chars().count() >= SHORTEST);
            let Some(term) = term else { return Ok(None) };
            for text in texts {
                if reading.has_term(text.terms, &term)? {
                    return Ok(None);
                }
            }
            for term in reading.guests().map(|guest| guest_term(guest, &token)) {
                if term.map_or(Ok(true), |term| reading.has_term(self.fields.said.terms, &term))? {
                    return Ok(None);
                }
            }
            unknown.push((reading, token));
        }
        for (reading, token) in unknown {
            // Two edits, because that is what the walk charges for two letters in the wrong order.
            let Some(nearly) = Nearly::spelt(&token, 2) else { continue };
            let most = 1 + usize::from(token.chars().count() >= LONG);
            for text in texts {
                for word in self.terms_like(text.exact, &nearly)? {
                    let mistakes = strsim::osa_distance(&token, &word);
                    if mistakes <= most && !is_slur(&word) {
                        known.push((mistakes, Reverse(reading.count(text.exact, &word)?), word));
                    }
                }
            }
        }
        Ok(known.into_iter().filter(|(_, count, _)| count.0 > 0).min().map(|(.., word)| word))
    }
}

fn capitalised_like(typed: &str, word: &str) -> String {
    if typed.starts_with(char::is_uppercase) { text::with_capital(word) } else { word.into() }
}
