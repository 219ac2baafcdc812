//! A model and its queries: a state and a word in, a probability and a state out.

use std::ops::Range;

use super::level::Level;
use super::vocabulary::SENTENCE_START;
use super::{UNKNOWN, Vocabulary, WordId};

pub const MAX_ORDER: usize = 6;

const ABSENT: u32 = u32::MAX;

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
        let mut probability = self.levels[0].shares[word as usize];
        let mut found = [ABSENT; MAX_ORDER];
        found[0] = word;
        for (length, level, family, backoff) in self.contexts(state) {
            probability *= backoff;
            if let Some(index) = level.find(family, word) {
                let whole = level.exact.get(index).copied();
                probability = whole.unwrap_or(probability + level.shares[index]);
                found[length] = index as u32;
            }
        }
        let kept = |length: usize| if length + 1 < self.order() { found[length] } else { ABSENT };
        (probability.max(0.0), State(std::array::from_fn(kept)))
    }

    /// The probability that the next word is one of `words`.
    pub fn mass(&self, state: &State, words: Range<WordId>) -> f32 {
        if words.is_empty() {
            return 0.0;
        }
        let unigrams = &self.levels[0];
        let mut mass = unigrams.sum(words.start as usize..unigrams.len().min(words.end as usize));
        for (_, level, family, backoff) in self.contexts(state) {
            mass = mass * f64::from(backoff) + level.share_of(family, &words);
        }
        mass.max(0.0) as f32
    }

    /// As [`Self::next`], in running text, where a sentence's start forgets what came before.
    #[inline]
    pub(super) fn read(&self, state: &State, word: WordId) -> (f32, State) {
        self.next(&if word == SENTENCE_START { self.no_context() } else { *state }, word)
    }

    /// The state after some words, with nothing known of what came before them.
    pub(super) fn after(&self, words: impl IntoIterator<Item = WordId>) -> State {
        words.into_iter().fold(self.no_context(), |state, word| self.next(&state, word).1)
    }

    /// Visits the n-grams of one length in order, a family at a time: the context, and where its
    /// children are in their level.
    pub(super) fn families(&self, length: usize, visit: &mut impl FnMut(&[WordId], Range<usize>)) {
        self.descend(length, &mut Vec::new(), 0..self.levels[0].len(), visit);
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

    /// From the shortest context in a state: its length, where its children are, and its back-off.
    #[inline]
    fn contexts(&self, state: &State) -> impl Iterator<Item = (usize, &Level, Range<usize>, f32)> {
        (1..).zip(self.levels.windows(2)).zip(state.0).filter_map(|((length, pair), index)| {
            let (family, backoff) = pair[0].context(index as usize)?;
            Some((length, &pair[1], family, backoff))
        })
    }
}
