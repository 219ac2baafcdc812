//! How well a model predicts a text.

use rayon::prelude::*;
use serde::Serialize;

use super::model::BATCH;
use super::vocabulary::SENTENCE_START;
use super::{Corpus, Model, UNKNOWN, WordId};

#[derive(Debug, Clone, Serialize)]
pub struct Perplexity {
    /// With each unknown word scored as [`UNKNOWN`].
    pub perplexity: f64,
    pub perplexity_without_oov: f64,
    /// How many words are out of the vocabulary.
    pub oov: usize,
    /// The same, as a percentage of the words.
    pub oov_rate: f64,
    pub words: usize,
    /// Words and sentence ends.
    pub tokens: usize,
    /// Tokens to which an imported model gives no probability. Both perplexities leave them out.
    pub impossible: usize,
}

impl Model {
    pub fn perplexity(&self, text: &Corpus) -> Perplexity {
        let ids: Vec<WordId> = text.ids(&self.vocabulary).collect();
        let (mut known, mut unknown) = (Surprise::default(), Surprise::default());
        for (&id, probability) in ids.iter().zip(self.probabilities(&ids)) {
            if id != SENTENCE_START && probability > 0.0 {
                if id == UNKNOWN { &mut unknown } else { &mut known }.add(probability);
            }
        }
        let all =
            Surprise { nats: known.nats + unknown.nats, tokens: known.tokens + unknown.tokens };
        let oov = ids.iter().filter(|&&id| id == UNKNOWN).count();
        let (words, tokens) = (text.words(), text.words() + text.sentences());
        Perplexity {
            perplexity: all.perplexity(),
            perplexity_without_oov: known.perplexity(),
            oov,
            oov_rate: percentage(oov, words),
            words,
            tokens,
            impossible: tokens - all.tokens,
        }
    }

    /// The probability of each of `ids`, which are sentences between their markers.
    fn probabilities(&self, ids: &[WordId]) -> Vec<f32> {
        let mut probabilities = vec![0.0; ids.len()];
        probabilities.par_chunks_mut(BATCH).enumerate().for_each(|(index, stretch)| {
            let start = index * BATCH;
            let context = start.min(self.order() - 1);
            let scored = self.score(&ids[start - context..start + stretch.len()], usize::MAX);
            stretch.copy_from_slice(&scored[context..]);
        });
        probabilities
    }
}

pub fn percentage(part: usize, whole: usize) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

/// Adds up the logarithms of probabilities.
#[derive(Default)]
pub struct Surprise {
    nats: f64,
    tokens: usize,
}

impl Surprise {
    pub fn add(&mut self, probability: f32) {
        self.nats -= f64::from(probability.ln());
        self.tokens += 1;
    }

    pub fn perplexity(&self) -> f64 {
        (self.nats / self.tokens as f64).exp()
    }
}
