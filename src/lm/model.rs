//! A model and its queries: a state and a word in, a probability and a state out.

use std::ops::Range;

use super::level::{ABSENT, Level};
use super::vocabulary::SENTENCE_START;
use super::{UNKNOWN, Vocabulary, WordId};

pub const MAX_ORDER: usize = 6;
/// Words for [`Model::score`]: few enough that what is fetched for them stays in the cache.
pub(super) const BATCH: usize = 256;

/// As much of the words so far as the model can use: the n-gram of each length that ends them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct State([u32; MAX_ORDER - 1]);

pub struct Model {
    pub(super) vocabulary: Vocabulary,
    /// The first has every id of the vocabulary, in order.
    pub(super) levels: Vec<Level>,
}

impl Model {
    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    pub fn order(&self) -> usize {
        self.levels.len()
    }

    /// How many n-grams there are of each length.
    pub fn ngrams(&self) -> Vec<usize> {
        self.levels.iter().map(Level::len).collect()
    }

    pub fn no_context(&self) -> State {
        State([ABSENT; MAX_ORDER - 1])
    }

    pub fn sentence_start(&self) -> State {
        self.after([SENTENCE_START])
    }

    /// The probability, not its logarithm, that `word` comes next, and the state after it.
    #[inline]
    pub fn next(&self, state: &State, word: WordId) -> (f32, State) {
        let word = if (word as usize) < self.levels[0].len() { word } else { UNKNOWN };
        let (mut probability, mut after) =
            (self.levels[0].shares[word as usize], self.no_context());
        let mut blocks = [const { (0..0, 1.0) }; MAX_ORDER - 1];
        self.contexts(state).for_each(|(_, level, family, _)| level.prefetch_signposts(&family));
        for (depth, level, family, backoff) in self.contexts(state) {
            blocks[depth] = (level.block(family, word), backoff);
        }
        let mut ngram = word;
        for ((level, (block, backoff)), kept) in
            self.levels[1..].iter().zip(blocks).zip(&mut after.0)
        {
            *kept = ngram;
            (probability, ngram) = level.extend(block, word, probability * backoff);
        }
        (probability, after)
    }

    /// The probability that the next word is one of `words`.
    pub fn mass(&self, state: &State, words: Range<WordId>) -> f32 {
        if words.is_empty() {
            return 0.0;
        }
        let mut blocks = [const { ([0..0, 0..0], 1.0) }; MAX_ORDER - 1];
        for (depth, level, family, backoff) in self.contexts(state) {
            let ends = [level.block(family.clone(), words.start), level.block(family, words.end)];
            blocks[depth] = (ends, backoff);
        }
        let unigrams = &self.levels[0];
        let mut mass = unigrams.sum(words.start as usize..unigrams.len().min(words.end as usize));
        for (level, ([first, last], backoff)) in self.levels[1..].iter().zip(blocks) {
            let run = level.place(first, words.start)..level.place(last, words.end);
            mass = mass * f64::from(backoff) + level.sum(run);
        }
        mass.max(0.0) as f32
    }

    /// What [`Self::next`] gives for each word in turn, starting afresh after every `run` words.
    /// With the words known, a level is done for all of them at once, and their waits overlap.
    pub(super) fn score(&self, ids: &[WordId], run: usize) -> Vec<f32> {
        let mut probabilities: Vec<f32> =
            ids.iter().map(|&id| self.levels[0].shares[id as usize]).collect();
        let (mut ngrams, mut searches) = (ids.to_vec(), Vec::with_capacity(ids.len()));
        for [shorter, level] in self.levels.array_windows() {
            ngrams.chunks_mut(run).for_each(|run| run[run.len() - 1] = ABSENT);
            for (at, ngram) in (1..).zip(&mut ngrams) {
                let context = shorter.context(std::mem::replace(ngram, ABSENT) as usize);
                if let Some((family, backoff)) = context {
                    level.prefetch_signposts(&family);
                    probabilities[at] *= backoff;
                    searches.push((at, family));
                }
            }
            for (at, family) in &mut searches {
                *family = level.block(family.clone(), ids[*at]);
            }
            for (at, block) in searches.drain(..) {
                (probabilities[at], ngrams[at]) = level.extend(block, ids[at], probabilities[at]);
            }
        }
        probabilities
    }

    /// The state after some words, with nothing known of what came before them.
    pub(super) fn after(&self, words: impl IntoIterator<Item = WordId>) -> State {
        words.into_iter().fold(self.no_context(), |state, word| self.next(&state, word).1)
    }

    /// Visits the n-grams of one length that start with `first_words`, in order, a family at a
    /// time: the context, and where its children are in their level.
    pub(super) fn families(
        &self,
        length: usize,
        first_words: Range<usize>,
        visit: &mut impl FnMut(&[WordId], Range<usize>),
    ) {
        self.descend(length, &mut Vec::new(), first_words, visit);
    }

    fn descend(
        &self,
        length: usize,
        context: &mut Vec<WordId>,
        family: Range<usize>,
        visit: &mut impl FnMut(&[WordId], Range<usize>),
    ) {
        let level = &self.levels[context.len()];
        let family = family.start..family.end.min(level.len());
        if context.len() + 1 == length {
            return visit(context, family);
        }
        for index in family {
            if let Some((children, _)) = level.context(index).filter(|found| !found.0.is_empty()) {
                context.push(level.words[index]);
                self.descend(length, context, children, visit);
                context.pop();
            }
        }
    }

    /// Each context in a state: its place there, where its children are, and its back-off weight.
    #[inline]
    fn contexts(&self, state: &State) -> impl Iterator<Item = (usize, &Level, Range<usize>, f32)> {
        (0..).zip(self.levels.windows(2)).zip(state.0).filter_map(|((depth, pair), index)| {
            let (family, backoff) = pair[0].context(index as usize)?;
            Some((depth, &pair[1], family, backoff))
        })
    }
}
