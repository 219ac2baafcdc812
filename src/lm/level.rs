//! The n-grams of one length: a level of a trie, sorted by context and then by last word.
//!
//! A model is held in interpolated form, p(w | h) = share(h w) + backoff(h) p(w | shorter h).
//! That is linear in the shares, so the probability of a range of words takes one sum a level.

use std::ops::Range;

use super::WordId;
use super::array::Array;

/// N-grams from one signpost and running total to the next. Their words fill a cache line.
const BLOCK: usize = 16;

/// The index of an n-gram that is not in the model.
pub const ABSENT: u32 = u32::MAX;

/// What an n-gram needs to be the context of longer ones.
#[derive(Clone, Copy)]
pub struct Context {
    pub first_child: u32,
    pub backoff: f32,
}

/// A [`Context`] as it is stored.
pub type PackedContext = [u32; 2];

impl Context {
    pub fn pack(self) -> PackedContext {
        [self.first_child, self.backoff.to_bits()]
    }

    /// The children of each context in turn.
    pub fn families(contexts: &[PackedContext]) -> impl Iterator<Item = Range<usize>> {
        contexts.windows(2).map(|pair| pair[0][0] as usize..pair[1][0] as usize)
    }
}

/// A damaged file can put any number in these arrays, so queries never index with one unchecked.
pub struct Level {
    pub words: Array<WordId>,
    pub shares: Array<f32>,
    /// Every [`BLOCK`]th word: few enough to stay in the cache, so a search waits on memory once.
    pub signposts: Array<WordId>,
    /// For every [`BLOCK`]th n-gram, the shares of its earlier siblings.
    pub totals: Array<f64>,
    /// One more than there are n-grams, to end the last one's children. None in the last level.
    pub contexts: Array<PackedContext>,
    /// Whole probabilities. Empty unless negative shares would cancel too many of their digits.
    pub exact: Array<f32>,
}

impl Level {
    /// `families` are the runs of n-grams with one context, in order.
    pub fn new(
        words: Vec<WordId>,
        shares: Vec<f32>,
        contexts: Vec<PackedContext>,
        families: impl Iterator<Item = Range<usize>>,
    ) -> Self {
        let mut totals = Vec::with_capacity(words.len().div_ceil(BLOCK));
        for family in families {
            let mut total = 0.0;
            for index in family {
                if index % BLOCK == 0 {
                    totals.push(total);
                }
                total += f64::from(shares[index]);
            }
        }
        Self {
            signposts: words.iter().step_by(BLOCK).copied().collect::<Vec<_>>().into(),
            words: words.into(),
            shares: shares.into(),
            totals: totals.into(),
            contexts: contexts.into(),
            exact: Vec::new().into(),
        }
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Whether the arrays have the lengths that the number of n-grams implies.
    pub fn is_whole(&self, is_last: bool) -> bool {
        self.shares.len() == self.len()
            && self.totals.len() == self.len().div_ceil(BLOCK)
            && self.signposts.len() == self.totals.len()
            && self.contexts.len() == if is_last { 0 } else { self.len() + 1 }
            && [0, self.len()].contains(&self.exact.len())
    }

    /// An n-gram's children in the next level, and its back-off weight. `None` past the end.
    #[inline]
    pub fn context(&self, index: usize) -> Option<(Range<usize>, f32)> {
        let &[[start, backoff], [end, _]] = self.contexts.get(index..)?.first_chunk()?;
        Some((start as usize..end as usize, f32::from_bits(backoff)))
    }

    /// Starts fetching what [`Self::block`] will look at first.
    #[inline]
    pub fn prefetch_signposts(&self, family: &Range<usize>) {
        if family.len() > BLOCK {
            for quarters in 1..4 {
                self.signposts.prefetch((family.start + family.len() * quarters / 4) / BLOCK);
            }
        }
    }

    /// The few n-grams of a family among which `word` belongs. They are fetched from memory
    /// meanwhile, so callers find all the blocks that they need before they look inside one.
    #[inline]
    pub fn block(&self, family: Range<usize>, word: WordId) -> Range<usize> {
        let mut block = family;
        if block.len() > BLOCK {
            let posts = block.start.div_ceil(BLOCK)..block.end.div_ceil(BLOCK);
            let signposts = self.signposts.get(posts.clone()).unwrap_or_default();
            let end = BLOCK * (posts.start + signposts.partition_point(|&post| post <= word));
            block = block.start.max(end.saturating_sub(BLOCK))..block.end.min(end);
        }
        for index in [block.start, block.end.wrapping_sub(1)] {
            self.words.prefetch(index);
            self.shares.prefetch(index);
        }
        block
    }

    /// Where `word` is in its block, or else would be.
    #[inline]
    pub fn place(&self, block: Range<usize>, word: WordId) -> usize {
        let words = self.words.get(block.clone()).unwrap_or_default();
        block.start + words.partition_point(|&other| other < word)
    }

    /// Given the probability of `word` by backing off: its whole probability, and its n-gram.
    #[inline]
    pub fn extend(&self, block: Range<usize>, word: WordId, backed_off: f32) -> (f32, u32) {
        let index = self.place(block.clone(), word);
        if index >= block.end || self.words.get(index) != Some(&word) {
            return (backed_off, ABSENT);
        }
        self.contexts.prefetch(index);
        let whole = self.exact.get(index).copied();
        (whole.unwrap_or(backed_off + self.shares[index]).max(0.0), index as u32)
    }

    /// The shares of a run of siblings.
    #[inline]
    pub fn sum(&self, run: Range<usize>) -> f64 {
        let add = |run: Range<usize>| -> f64 {
            self.shares.get(run).unwrap_or_default().iter().map(|&share| f64::from(share)).sum()
        };
        if run.len() <= BLOCK {
            return add(run);
        }
        let (first, last) = (run.start.div_ceil(BLOCK), (run.end - 1) / BLOCK);
        let total = |block: usize| self.totals.get(block).copied().unwrap_or(0.0);
        (total(last) - total(first)) + add(run.start..first * BLOCK) + add(last * BLOCK..run.end)
    }
}
