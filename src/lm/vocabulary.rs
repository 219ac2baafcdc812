//! A model's words, numbered in bytewise order so that those with one prefix are a range.

use std::cmp::Ordering;
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::OnceLock;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

pub type WordId = u32;

/// Stands for every word that is not in the vocabulary.
pub const UNKNOWN: WordId = 0;
pub const SENTENCE_END: WordId = 1;
/// Only ever a context.
pub(super) const SENTENCE_START: WordId = 2;
/// The usual spellings of the ids above.
pub(super) const MARKERS: [&str; 3] = ["<unk>", "</s>", "<s>"];
pub(super) const FIRST_WORD: WordId = MARKERS.len() as WordId;

pub struct Vocabulary {
    text: String,
    /// Where each word starts in `text`, and where the last ends.
    starts: Vec<u32>,
    /// Made on first use, so that opening a model is quick.
    index: OnceLock<HashTable<WordId>>,
    hasher: RandomState,
}

impl Vocabulary {
    /// The words may come in any order, repeat, and include the markers.
    pub(super) fn new<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        let mut words: Vec<&str> = words.into_iter().filter(|w| !MARKERS.contains(w)).collect();
        words.sort_unstable();
        words.dedup();
        let (mut text, mut starts) = (String::new(), vec![0]);
        for word in MARKERS.iter().chain(&words) {
            text += word;
            starts.push(text.len() as u32);
        }
        Self::from_parts(text, starts).expect("the starts were made from the text")
    }

    pub(super) fn from_parts(text: String, starts: Vec<u32>) -> Option<Self> {
        let valid = starts.len() > MARKERS.len()
            && starts.is_sorted()
            && starts.iter().all(|&start| text.is_char_boundary(start as usize));
        valid.then(|| Self { text, starts, index: OnceLock::new(), hasher: RandomState::default() })
    }

    pub(super) fn parts(&self) -> (&str, &[u32]) {
        (&self.text, &self.starts)
    }

    /// The number of ids, with the markers.
    pub(super) fn size(&self) -> usize {
        self.starts.len() - 1
    }

    /// The ordinary words, without the markers.
    pub fn words(&self) -> Range<WordId> {
        FIRST_WORD..self.size() as WordId
    }

    #[inline]
    pub fn word(&self, id: WordId) -> &str {
        &self.text[self.place(id)]
    }

    /// The id of an ordinary word.
    pub fn id(&self, word: &str) -> Option<WordId> {
        let index = self.index.get_or_init(|| {
            let hash = |&id: &WordId| self.hasher.hash_one(self.bytes(id));
            let mut index = HashTable::with_capacity(self.size());
            for id in self.words() {
                index.insert_unique(hash(&id), id, hash);
            }
            index
        });
        let word = word.as_bytes();
        index.find(self.hasher.hash_one(word), |&id| self.bytes(id) == word).copied()
    }

    /// Of the words in `range`, which share their first `depth` bytes, those which go on with
    /// `bytes`. A word that ends there comes first.
    pub fn narrow(&self, range: Range<WordId>, depth: usize, bytes: &[u8]) -> Range<WordId> {
        let compare = |id| {
            let rest = self.bytes(id).get(depth..).unwrap_or_default();
            rest.iter().take(bytes.len()).cmp(bytes)
        };
        let start = first_where(range.clone(), |id| compare(id) != Ordering::Less);
        if start >= range.end || compare(start) != Ordering::Equal {
            return start..start;
        }
        start..first_where(start + 1..range.end, |id| compare(id) == Ordering::Greater)
    }

    fn bytes(&self, id: WordId) -> &[u8] {
        &self.text.as_bytes()[self.place(id)]
    }

    fn place(&self, id: WordId) -> Range<usize> {
        self.starts[id as usize] as usize..self.starts[id as usize + 1] as usize
    }
}

fn first_where(mut range: Range<WordId>, holds: impl Fn(WordId) -> bool) -> WordId {
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        range = if holds(middle) { range.start..middle } else { middle + 1..range.end };
    }
    range.start
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn narrowing_piece_by_piece_finds_the_words_with_a_prefix(
            words in prop::collection::vec("[abé]{1,4}", 0..40),
            pieces in prop::collection::vec("[abé]{0,2}", 1..4),
        ) {
            let vocabulary = Vocabulary::new(words.iter().map(String::as_str));
            let (mut range, mut prefix) = (vocabulary.words(), String::new());
            for piece in pieces {
                range = vocabulary.narrow(range, prefix.len(), piece.as_bytes());
                prefix += &piece;
                let expected = vocabulary.words().filter(|&id| vocabulary.word(id).starts_with(&prefix));
                prop_assert!(range.clone().eq(expected));
                prop_assert_eq!(vocabulary.id(&prefix), words.contains(&prefix).then_some(range.start));
            }
        }
    }
}
