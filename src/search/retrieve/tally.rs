//! Counting lists of occurrences by document and passage, a block of documents at a time.
//!
//! A common word is said a few times in each of thousands of documents. Loops that run on across the
//! documents of a block, and do not branch on what they read, let the processor fetch many at once.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::search::Match;
use crate::search::index::starts::Starts;
use crate::search::index::view::{Document, Occurrence};

/// Documents in a block. A set of them is the bits of a `u64`.
pub const BLOCK: usize = u64::BITS as usize;
/// BM25's k₁. Its b is 1: a count is taken wholly in proportion to the length.
const SATURATION: f32 = 0.5;

pub fn saturated(count: f32, relative_length: f32) -> f32 {
    count * (SATURATION + 1.0) / (count + SATURATION * relative_length)
}

/// The members of a set, in order.
pub fn members(mut set: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let first = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        first
    })
}

/// Hands out a list of occurrences one block at a time.
pub struct Cursor<'a> {
    here: &'a [Occurrence],
    rest: &'a [Occurrence],
    /// The documents of the block that have any, and those that have a sure one.
    pub having: u64,
    pub surely_having: u64,
}

impl<'a> Cursor<'a> {
    pub fn new(all: &'a [Occurrence]) -> Self {
        Self { here: &[], rest: all, having: 0, surely_having: 0 }
    }

    pub fn turn_to(&mut self, block: usize) {
        let (mut count, mut having, mut surely_having) = (0, 0, 0);
        for one in self.rest.iter().take_while(|one| one.document as usize / BLOCK == block) {
            let slot = one.document as usize % BLOCK;
            (count, having) = (count + 1, having | 1 << slot);
            surely_having |= u64::from(one.sure) << slot;
        }
        let (here, rest) = self.rest.split_at(count);
        *self = Self { here, rest, having, surely_having };
    }
}

/// One passage's share of the lists so far.
#[derive(Clone, Copy, Default)]
struct Tally {
    score: f32,
    /// A bit for each of [`Match::ALL`] that it has.
    kinds: u8,
}

/// The tallies of a block. Few passages have one, so a bit says which.
pub struct Tallies<'a> {
    /// For each document that is counted: its passages, and the place of its first tally.
    documents: [Option<(&'a Starts, usize)>; BLOCK],
    all: Vec<Tally>,
    touched: Vec<u64>,
    /// One over the usual length of a passage.
    per_token: f32,
}

impl<'a> Tallies<'a> {
    pub fn new(per_token: f32) -> Self {
        Self { documents: [None; BLOCK], all: Vec::new(), touched: Vec::new(), per_token }
    }

    /// Begins on the `counted` documents of a block. Each of them must be drained before the next.
    pub fn begin(&mut self, block: &'a [Option<Document>], counted: u64) {
        let mut words = 0;
        self.documents = [None; BLOCK];
        for slot in members(counted) {
            if let Some(Document { starts, .. }) = &block[slot] {
                self.documents[slot] = Some((starts, 64 * words));
                words += starts.passages().div_ceil(64);
            }
        }
        self.documents.iter().flatten().for_each(|(starts, _)| starts.fetch());
        self.touched.resize(words.max(self.touched.len()), 0);
        self.all.resize(64 * self.touched.len(), Tally::default());
    }

    /// Adds a list's score to its passages, and returns its count in each document. If it makes hits, `kinds`
    /// are those of a doubtful and of a sure occurrence.
    pub fn add(&mut self, list: &Cursor, weight: f32, kinds: Option<[Match; 2]>) -> [f32; BLOCK] {
        let kinds = kinds.map_or([0; 2], |kinds| kinds.map(|kind| 1 << kind as u8));
        let (mut counts, mut in_passage) = ([0.0; BLOCK], 0.0);
        let key = |document: u32, at: u32| u64::from(document) << 32 | u64::from(at);
        for (number, one) in list.here.iter().enumerate() {
            let slot = one.document as usize % BLOCK;
            let Some((starts, first)) = self.documents[slot] else { continue };
            let (passage, Range { start, end }) = starts.passage_at(one.at);
            let next =
                list.here.get(number + 1).map_or(u64::MAX, |next| key(next.document, next.at));
            let goes_on = next < key(one.document, end);
            counts[slot] += one.weight;
            in_passage += one.weight;
            let score = weight * saturated(in_passage, (end - start) as f32 * self.per_token);
            let place = first + passage;
            self.all[place].score +=
                f32::from_bits(select_unpredictable(goes_on, 0, score.to_bits()));
            self.all[place].kinds |= kinds[usize::from(one.sure)];
            self.touched[place / 64] |= 1 << (place % 64);
            in_passage = f32::from_bits(select_unpredictable(goes_on, in_passage.to_bits(), 0));
        }
        counts
    }

    /// Hands over the number, kind and score of each hit of a document, in order.
    pub fn drain(&mut self, slot: usize, mut take: impl FnMut(u32, Match, f32)) {
        let Some((starts, first)) = self.documents[slot] else { return };
        let words = &mut self.touched[first / 64..][..starts.passages().div_ceil(64)];
        for (word, bits) in words.iter_mut().enumerate() {
            for passage in members(std::mem::take(bits)).map(|bit| 64 * word + bit) {
                let Tally { score, kinds } = std::mem::take(&mut self.all[first + passage]);
                if let Some(&kind) = Match::ALL.get(kinds.trailing_zeros() as usize) {
                    take(passage as u32, kind, score);
                }
            }
        }
    }
}
