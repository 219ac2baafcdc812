//! Interpolated modified Kneser-Ney estimation (Chen and Goodman, 1998).

use anyhow::{Result, ensure};

use super::counts::{Counts, count};
use super::level::{Context, Level};
use super::vocabulary::SENTENCE_START;
use super::{Corpus, MAX_ORDER, Model, Vocabulary, WordId};

#[derive(Debug, Clone)]
pub struct Training {
    pub order: usize,
    /// The most words to know. The others are trained as [`super::UNKNOWN`].
    pub vocabulary_limit: Option<usize>,
    /// Words that have first claim on the vocabulary, in this order, even if the text lacks them.
    pub keep: Vec<String>,
    /// N-grams seen no more often than this are left out, by length from single words, which all
    /// stay. The last number holds for longer n-grams too: `[0, 0, 1]` drops what is seen once
    /// from trigrams up.
    pub prune: Vec<u32>,
}

impl Default for Training {
    fn default() -> Self {
        Self { order: 4, vocabulary_limit: None, keep: Vec::new(), prune: Vec::new() }
    }
}

impl Training {
    /// Refuses settings that cannot work, before any text is read.
    pub fn check(&self) -> Result<()> {
        ensure!((1..=MAX_ORDER).contains(&self.order), "the order must be from 1 to {MAX_ORDER}");
        ensure!(self.vocabulary_limit != Some(0), "the vocabulary needs room for a word");
        ensure!(
            self.prune.first().is_none_or(|&count| count == 0) && self.prune.is_sorted(),
            "the counts to prune must start with 0, for single words, and never fall"
        );
        Ok(())
    }

    /// Gives `room` places in the vocabulary, or a tenth of them, to the commonest words of `period`
    /// that are too rare in `corpus` to have one.
    pub fn keep_room_for(&mut self, period: &Corpus, corpus: &Corpus, room: Option<usize>) {
        let limit = self.vocabulary_limit.unwrap_or(usize::MAX);
        let others = limit.saturating_sub(room.unwrap_or(limit.div_ceil(10)));
        let words = corpus.word_counts().into_iter().take(others).chain(period.word_counts());
        self.keep.extend(words.map(|(word, _)| word.to_owned()));
    }

    fn vocabulary(&self, corpus: &Corpus) -> Vocabulary {
        let commonest = corpus.word_counts().into_iter().map(|(word, _)| word);
        let mut seen = foldhash::HashSet::default();
        let words = self.keep.iter().map(String::as_str).chain(commonest);
        let words = words.filter(|word| seen.insert(*word));
        Vocabulary::new(words.take(self.vocabulary_limit.unwrap_or(usize::MAX)))
    }

    fn thresholds(&self) -> Vec<u32> {
        let threshold = |depth| self.prune.get(depth).or(self.prune.last()).copied().unwrap_or(0);
        (0..self.order).map(threshold).collect()
    }
}

pub fn train(corpus: &Corpus, training: &Training) -> Result<Model> {
    training.check()?;
    ensure!(corpus.words() > 0, "there are no words to train on");
    let vocabulary = training.vocabulary(corpus);
    let text: Vec<WordId> = corpus.ids(&vocabulary).collect();
    let mut counted = count(&text, vocabulary.size(), &training.thresholds())?;
    drop(text);

    // From the longest n-grams down, since each level gives its contexts their back-off weights.
    let mut levels = Vec::new();
    while let Some(Counts { words, mut counts, contexts, counts_of_counts }) = counted.pop() {
        let discounts = Discounts::new(counts_of_counts);
        let mut root = [[0, 0], [words.len() as u32, 0]];
        let parents = counted.last_mut().map_or(&mut root[..], |level| &mut level.contexts);
        for parent in 0..parents.len() - 1 {
            let ([first_child, pruned], [end, _]) = (parents[parent], parents[parent + 1]);
            let backoff = discounts.apply(&mut counts[first_child as usize..end as usize], pruned);
            parents[parent] = Context { first_child, backoff }.pack();
        }
        let mut shares: Vec<f32> = bytemuck::cast_vec(counts);
        if levels.len() + 1 == training.order {
            spread_evenly(f32::from_bits(parents[0][1]), &mut shares);
        }
        levels.insert(0, Level::new(words, shares, contexts, Context::families(parents)));
    }
    Ok(Model { vocabulary, levels })
}

/// Single words back off to a uniform distribution over all that can be predicted.
fn spread_evenly(mass: f32, unigrams: &mut [f32]) {
    let each = mass / (unigrams.len() - 1) as f32;
    unigrams.iter_mut().for_each(|share| *share += each);
    unigrams[SENTENCE_START as usize] = 0.0;
}

/// What is taken from counts of 0, 1, 2, and more.
struct Discounts([f64; 4]);

impl Discounts {
    /// For text too small or too repetitive to estimate them from.
    const FALLBACK: Self = Self([0.0, 0.5, 1.0, 1.5]);

    fn new(counts_of_counts: [u64; 5]) -> Self {
        let n = counts_of_counts.map(|tally| tally as f64);
        let y = n[1] / (n[1] + 2.0 * n[2]);
        let estimate = |k: usize| k as f64 - (k + 1) as f64 * y * n[k + 1] / n[k];
        if (1..=3).all(|k| estimate(k) > 0.0) {
            Self([0.0, estimate(1), estimate(2), estimate(3)])
        } else {
            Self::FALLBACK
        }
    }

    /// Turns the counts that follow one context into the bits of their shares, to save a copy.
    /// Returns what is left for backing off.
    fn apply(&self, counts: &mut [u32], pruned: u32) -> f32 {
        if counts.is_empty() {
            return 1.0;
        }
        let scale = 1.0 / f64::from(counts.iter().sum::<u32>() + pruned);
        let mut left = f64::from(pruned);
        for count in counts {
            let discount = self.0[(*count).min(3) as usize];
            left += discount;
            *count = (((f64::from(*count) - discount) * scale) as f32).to_bits();
        }
        (left * scale) as f32
    }
}
