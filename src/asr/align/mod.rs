//! When was each word of a text said? Alignment with what the recogniser heard.
//!
//! The text may leave passages out, add others and reword the rest, so the alignment may stop
//! following the sound and take it up again, at a cost that chance matches cannot pay.

mod chunks;
mod follow;
mod guess;
mod sounds;
#[cfg(test)]
mod tests;
mod tokens;

use std::ops::Range;

use crate::text::Language;
pub use chunks::{Chunk, checked_chunks, chunks};
pub use guess::guess_times;
use tokens::{Heard, Numbers, Text};

use crate::transcript::Word;

#[derive(Debug, Clone, PartialEq)]
pub enum Place {
    Found(Found),
    /// It may have been said, but the recogniser heard nothing like it there.
    Lost,
    /// Punctuation, a hesitation or part of a note such as `[laughs]`, which is not looked for.
    Aside,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Found {
    pub span_ms: Range<u32>,
    /// The recogniser's words that answer it.
    pub heard: Range<usize>,
    /// They are the same words, and not an alternative or a like sound.
    pub exactly: bool,
}

impl Place {
    pub fn found(&self) -> Option<&Found> {
        if let Self::Found(found) = self { Some(found) } else { None }
    }
}

/// A place for each of the `written` words. Time and memory grow with the length of the two.
pub fn align(written: &[&str], words: &[Word]) -> Vec<Place> {
    let mut numbers = Numbers::default();
    let language = Language::of_text(&written.join(" ")).unwrap_or_default();
    let text = Text::new(written, language, &mut numbers);
    let heard = Heard::new(words, language, &mut numbers);
    let pairs = follow::sure_pairs(&text, &heard);
    let mut found: Vec<Option<Found>> = vec![None; text.tokens.len()];
    for &(t, h) in &pairs {
        let (span_ms, exactly) = (heard.spans_ms[h].clone(), text.numbers[t] == heard.numbers[h]);
        found[t] = Some(Found { span_ms, heard: heard.tokens[h].words.clone(), exactly });
    }
    let mut from = (0, 0);
    for to in pairs.iter().copied().chain([(text.tokens.len(), heard.tokens.len())]) {
        if !pairs.is_empty() {
            sounds::find(
                &text.tokens[from.0..to.0],
                &heard,
                from.1..to.1,
                &mut found[from.0..to.0],
            );
        }
        from = (to.0 + 1, to.1 + 1);
    }
    places_of_words(written, &text, found)
}

/// "1941" is one token for three words, and "can't" is two for one.
fn places_of_words(written: &[&str], text: &Text, found: Vec<Option<Found>>) -> Vec<Place> {
    let mut places = vec![Place::Aside; written.len()];
    for (token, found) in text.tokens.iter().zip(found) {
        let words = token.words.clone();
        let span_ms = found.as_ref().map_or(0..0, |found| found.span_ms.clone());
        let spans_ms = shares(span_ms, written[words.clone()].iter().map(|word| word.len()));
        for (place, span_ms) in places[words].iter_mut().zip(spans_ms) {
            match (&mut *place, &found) {
                (Place::Found(word), Some(more)) => {
                    word.span_ms.end = word.span_ms.end.max(span_ms.end);
                    word.heard.end = more.heard.end;
                    word.exactly &= more.exactly;
                }
                (Place::Found(word), None) => word.exactly = false,
                (before, Some(found)) => {
                    let exactly = found.exactly && *before == Place::Aside;
                    *before = Place::Found(Found { span_ms, heard: found.heard.clone(), exactly });
                }
                (_, None) => *place = Place::Lost,
            }
        }
    }
    places
}

/// `span_ms` in parts that are as long as their `weights`.
fn shares(
    span_ms: Range<u32>,
    weights: impl Iterator<Item = usize> + Clone,
) -> impl Iterator<Item = Range<u32>> {
    let total = weights.clone().sum::<usize>().max(1) as u64;
    let time = move |so_far: u64| span_ms.start + (span_ms.len() as u64 * so_far / total) as u32;
    weights.scan(0, move |so_far, weight| {
        let start = time(*so_far);
        *so_far += weight as u64;
        Some(start..time(*so_far))
    })
}
