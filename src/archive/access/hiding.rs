//! Taking out of a transcript what its viewer may not hear.

use std::collections::HashMap;
use std::ops::Range;

use crate::archive::{Passage, Recording};
use crate::files::fingerprint;
use crate::transcript::{Word, span_ms};

/// What is hidden of a recording that is closed.
pub(in crate::archive) const EVERYTHING: Range<u32> = 0..u32::MAX;
/// So many unplaced words in a row may be a passage that an editor moved, or a summary of one.
const MOVED_WORDS: usize = 12;

impl Recording {
    /// As anyone but staff may have it.
    pub(in crate::archive) fn restricted(mut self) -> Self {
        self.mask_file_name();
        if self.access.opens().is_some() {
            self.seals.clear();
            self.transcript_language = None;
            self.hidden_ms = vec![EVERYTHING];
        } else {
            self.seals.iter_mut().for_each(|seal| seal.note.clear());
            self.hidden_ms = merged(&self.sealed_ms());
        }
        self
    }

    /// One that reaches the end also takes in words that a transcript puts later than that.
    pub fn sealed_ms(&self) -> Vec<Range<u32>> {
        let end = |end: u32| if end < self.duration_ms { end } else { u32::MAX };
        self.seals.iter().map(|seal| seal.span_ms.start..end(seal.span_ms.end)).collect()
    }

    /// The spans whose words and sound its viewer does not get, in order of their starts.
    pub fn hidden_ms(&self) -> &[Range<u32>] {
        &self.hidden_ms
    }

    /// The parts of those that lie within `span_ms`.
    pub fn cuts_within(&self, span_ms: &Range<u32>) -> Vec<Range<u32>> {
        let part = |cut: &Range<u32>| cut.start.max(span_ms.start)..cut.end.min(span_ms.end);
        self.hidden_ms.iter().map(part).filter(|part| !part.is_empty()).collect()
    }

    pub fn cuts_ms(&self) -> Vec<Range<u32>> {
        self.cuts_within(&(0..self.duration_ms))
    }

    /// Its viewer may see only its catalogue entry.
    pub fn is_closed(&self) -> bool {
        self.access.opens().is_some() && !self.hidden_ms.is_empty()
    }

    /// Tells the words that its viewer gets from all others in the archive.
    pub fn transcript_key(&self) -> i64 {
        if self.hidden_ms.is_empty() {
            return self.transcript;
        }
        let hash = fingerprint(&[format!("{} {:?}", self.transcript, self.hidden_ms)]);
        let digits = hash.chars().filter_map(|digit| digit.to_digit(16)).take(15);
        // Stored transcripts have positive keys.
        !digits.fold(0, |key, digit| key << 4 | i64::from(digit))
    }

    /// Whether something hidden lies between two words that its viewer gets one after the other.
    pub fn hides_between(&self, word: &Word, next: &Word) -> bool {
        is_cut(word, next, &self.hidden_ms)
    }

    /// For each of its transcript's passages, by key, which words are sealed.
    pub fn sealed_words(&self, passages: &[Passage]) -> HashMap<i64, Vec<bool>> {
        let mut verdicts = hidden_words(passages, &self.sealed_ms()).into_iter();
        let own = |one: &Passage| (one.key, verdicts.by_ref().take(one.words.len()).collect());
        passages.iter().map(own).collect()
    }
}

fn is_cut(word: &Word, next: &Word, hidden: &[Range<u32>]) -> bool {
    touches(word.start_ms.min(next.start_ms)..word.start_ms.max(next.start_ms), hidden)
}

/// The same time, as spans that are in order and do not overlap.
pub(super) fn merged(spans: &[Range<u32>]) -> Vec<Range<u32>> {
    let mut merged = spans.to_vec();
    merged.sort_by_key(|span| span.start);
    merged.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        kept.end = kept.end.max(if overlaps { next.end } else { 0 });
        overlaps
    });
    merged
}

/// A word with no length still has its moment.
fn lasting(span: Range<u32>) -> Range<u32> {
    span.start..span.end.max(span.start.saturating_add(1))
}

/// The places of those that `span` touches, among spans that are [`merged`].
pub(super) fn touched(span: Range<u32>, spans: &[Range<u32>]) -> Range<usize> {
    let span = lasting(span);
    spans.partition_point(|one| one.end <= span.start)
        ..spans.partition_point(|one| one.start < span.end)
}

fn touches(span: Range<u32>, hidden: &[Range<u32>]) -> bool {
    !touched(span, hidden).is_empty()
}

/// When each of the words that are said `within` a span may have been said. One whose time is a
/// guess may be anywhere from the placed word before it to the one after, which it may be a heading
/// for. A long run of them may have been said anywhere at all.
pub(in crate::archive) fn reaches(words: &[&Word], within: Range<u32>) -> Vec<Range<u32>> {
    let mut reaches: Vec<Range<u32>> = Vec::with_capacity(words.len());
    for run in words.chunk_by(|word, next| word.unplaced && next.unplaced) {
        let before = reaches.len().checked_sub(1).map_or(within.start, |at| words[at].start_ms);
        let after = words.get(reaches.len() + run.len()).map_or(within.end, |word| word.end_ms);
        reaches.extend(run.iter().map(|word| {
            let own = lasting(word.start_ms..word.end_ms);
            match run.len() {
                _ if !word.unplaced => own,
                ..MOVED_WORDS => own.start.min(before).min(after)..own.end.max(before).max(after),
                _ => EVERYTHING,
            }
        }));
    }
    reaches
}

pub(in crate::archive) fn words_of(passages: &[Passage]) -> Vec<&Word> {
    passages.iter().flat_map(|passage| &passage.words).collect()
}

/// For each word, whether it may have been said in a hidden span.
pub(super) fn hidden_words(passages: &[Passage], hidden: &[Range<u32>]) -> Vec<bool> {
    let (reaches, hidden) = (reaches(&words_of(passages), EVERYTHING), merged(hidden));
    reaches.into_iter().map(|reach| touches(reach, &hidden)).collect()
}

/// A transcript's words, for asking about many spans without reading it through for each.
pub struct Timeline<'a> {
    pub words: Vec<&'a Word>,
    reaches: Vec<Range<u32>>,
    /// For each word, the earliest start from there on and the latest end so far. Both only rise.
    bounds: Vec<Range<u32>>,
}

impl<'a> Timeline<'a> {
    pub fn new(passages: &'a [Passage]) -> Self {
        let words = words_of(passages);
        let reaches = reaches(&words, EVERYTHING);
        let mut bounds = reaches.clone();
        for (at, back) in (1..bounds.len()).zip((1..bounds.len()).rev()) {
            bounds[at].end = bounds[at].end.max(bounds[at - 1].end);
            bounds[back - 1].start = bounds[back - 1].start.min(bounds[back].start);
        }
        Self { words, reaches, bounds }
    }

    /// The places of the words that hiding `span` would take out.
    pub fn within(&self, span: &Range<u32>) -> impl Iterator<Item = usize> {
        let is_in =
            |&at: &usize| self.reaches[at].start < span.end && span.start < self.reaches[at].end;
        touched(span.clone(), &self.bounds).filter(is_in)
    }
}

/// The words that hiding these spans would take out.
pub fn words_within(passages: &[Passage], hidden: &[Range<u32>]) -> Vec<Word> {
    let words = passages.iter().flat_map(|passage| &passage.words);
    let judged = words.zip(hidden_words(passages, hidden));
    judged.filter(|(_, is_hidden)| *is_hidden).map(|(word, _)| word.clone()).collect()
}

/// A passage that is cut gives pieces. They are not stored passages, so their key is 0.
pub(in crate::archive) fn without(passages: Vec<Passage>, hidden: &[Range<u32>]) -> Vec<Passage> {
    let (verdicts, hidden) = (hidden_words(&passages, hidden), &merged(hidden));
    let (mut places, mut kept) = (0_usize.., Vec::new());
    for Passage { key, place, words, span_ms: span, checked } in passages {
        let (length, mut left) = (words.len(), Vec::new());
        for (mut word, at) in words.into_iter().zip(places.by_ref()) {
            // What else the recogniser considered here may be a hidden neighbour.
            if verdicts[at.saturating_sub(1)..].iter().take(3).any(|is_hidden| *is_hidden) {
                word.alternatives.clear();
            }
            left.extend((!verdicts[at]).then_some(word));
        }
        for piece in left.chunk_by(|word, next| !is_cut(word, next, hidden)) {
            let (key, span_ms) =
                if piece.len() == length { (key, span.clone()) } else { (0, span_ms(piece)) };
            kept.push(Passage {
                key,
                place: place.clone(),
                words: piece.to_vec(),
                span_ms,
                checked,
            });
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::transcript::{Alternative, spoken, text_of};

    fn stored(words: &[Word], length: usize) -> Vec<Passage> {
        let passage = |words: &[Word]| Passage {
            key: 1,
            words: words.to_vec(),
            span_ms: span_ms(words),
            ..Passage::default()
        };
        words.chunks(length).map(passage).collect()
    }

    fn left(words: &[Word], hidden: Range<u32>) -> Vec<String> {
        without(stored(words, 4), &[hidden]).iter().map(|one| text_of(&one.words)).collect()
    }

    #[test]
    fn a_word_goes_if_any_of_it_is_hidden() {
        let words = spoken("a b c d e f", 0);
        assert_eq!(left(&words, 699..801), ["a", "d", "e f"]);
        assert_eq!(left(&words, 700..800), ["a b", "c d", "e f"]);
        assert!(left(&words, EVERYTHING).is_empty());
    }

    #[test]
    fn guessed_times_and_alternatives_give_nothing_away() {
        let mut words = spoken("a b c d e f", 0);
        words[2..5].iter_mut().for_each(|word| word.unplaced = true);
        words[1].alternatives.push(Alternative { text: "b c".into(), posterior: 0.2 });
        assert_eq!(left(&words, 1600..1700), ["a b", "f"]);
        let hidden = 1600..1700;
        assert!(without(stored(&words, 4), &[hidden])[0].words[1].alternatives.is_empty());
    }

    #[test]
    fn a_heading_goes_with_its_passage_and_a_moved_passage_with_any_seal() {
        let mut words = spoken(&format!("a b heading c d e {}f", "moved ".repeat(MOVED_WORDS)), 0);
        words.iter_mut().for_each(|word| word.unplaced = word.text.len() > 1);
        assert_eq!(left(&words, 1200..1500), ["a b", "d e", "f"]);
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn each_word_is_either_kept_or_hidden(
            length in 1..9_usize,
            spans in prop::collection::vec((0..9_000_u32, 1..2_000_u32), 0..4),
        ) {
            let hidden: Vec<_> = spans.iter().map(|(start, length)| *start..start + length).collect();
            let passages = stored(&spoken(&"word ".repeat(20), 0), length);
            let kept = without(passages.clone(), &hidden);
            let is_clear = |span: &Range<u32>| hidden.iter().all(|one| span.end <= one.start || one.end <= span.start);
            prop_assert!(kept.iter().all(|piece| is_clear(&piece.span_ms)));
            let timeline = Timeline::new(&passages);
            for span in &hidden {
                let found: Vec<Word> = timeline.within(span).map(|at| timeline.words[at].clone()).collect();
                prop_assert_eq!(found, words_within(&passages, std::slice::from_ref(span)));
            }
            let count: usize = kept.iter().map(|piece| piece.words.len()).sum();
            prop_assert_eq!(count + words_within(&passages, &hidden).len(), 20);
        }
    }
}
