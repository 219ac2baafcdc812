//! The beam and the mixture's weights. `docs/method/accuracy.md` says what they were tuned on.

use crate::asr::Beam;

#[derive(Debug, Clone, Copy)]
pub struct Settings {
    pub beam: Beam,
    /// How much the mixture's log probabilities count beside the recogniser's.
    pub weight: f32,
    /// How much of the recogniser's own language model is taken away to make room.
    pub internal_weight: f32,
    /// Given for each word, beyond what levels the first pass.
    pub word_bonus: f32,
    /// Of the words that the recogniser's own model explains better than the library, the part
    /// that gives it a share of the mixture. It can spell anything.
    pub spelling_share: f32,
    /// The share of the decades' models before tuning. The general model has the rest.
    pub period_share: f32,
    /// The words of a first pass that it takes to outweigh the date.
    pub prior_words: f32,
    /// The share of the mixture for each word of the catalogue entry and of the name list,
    /// and the most that either gets.
    pub share_per_name: f32,
    pub most_for_names: f32,
    /// The same for the rare words of its documents.
    pub share_per_term: f32,
    pub most_for_terms: f32,
    /// The shares, before tuning, of the text that the queries find and of the documents' own.
    pub topic_share: f32,
    pub documents_share: f32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            beam: Beam { width: 8, margin: 6.0, sharpness: 1.0 },
            weight: 0.55,
            internal_weight: 0.37,
            word_bonus: 0.6,
            spelling_share: 0.05,
            period_share: 0.5,
            prior_words: 30.0,
            share_per_name: 0.001,
            most_for_names: 0.02,
            share_per_term: 0.001,
            most_for_terms: 0.1,
            topic_share: 0.2,
            documents_share: 0.1,
        }
    }
}

impl Settings {
    /// For documents that are known to be about what is said.
    pub(super) fn confirmed(self) -> Self {
        Self {
            beam: Beam { width: 2 * self.beam.width, margin: 1.5 * self.beam.margin, ..self.beam },
            share_per_term: 3.0 * self.share_per_term,
            most_for_terms: 2.0 * self.most_for_terms,
            ..self
        }
    }

    /// For a library that is trusted only so far, from nought to one. With no trust the mixture is
    /// the recogniser's own model, of which as much is taken away as is added, and only names count.
    pub(super) fn trusting(self, trust: f32) -> Self {
        let between = |none: f32, full: f32| none + trust * (full - none);
        Self {
            internal_weight: between(self.weight, self.internal_weight),
            word_bonus: between(self.word_bonus / 3.0, self.word_bonus),
            ..self
        }
    }
}
