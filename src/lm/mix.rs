//! Linear interpolation of models that need not share a vocabulary or an order.

use rayon::prelude::*;

use super::assemble::{Backoffs, Ngram, assemble, sort};
use super::vocabulary::{FIRST_WORD, SENTENCE_START};
use super::{Corpus, Model, State, UNKNOWN, Vocabulary, WordId, tune_weights};

/// Several models, each widened to a distribution over the words that any of them knows.
/// Otherwise the one that knows fewest would look best, by calling everything unknown.
pub struct Joint<'a> {
    vocabulary: Vocabulary,
    members: Vec<Member<'a>>,
}

struct Member<'a> {
    model: &'a Model,
    /// Its own id for each of the joint vocabulary's.
    ids: Vec<WordId>,
    widening: Widening,
}

enum Widening {
    /// The unknown word stood for real words in training. Each missing word gets this part of it.
    Divide(f32),
    /// The unknown word has only the floor that smoothing gives every word. That is spread over
    /// more words, and so falls to this part of itself.
    Thin(f32),
}

impl<'a> Joint<'a> {
    pub fn new(models: impl IntoIterator<Item = &'a Model>) -> Self {
        let models: Vec<&Model> = models.into_iter().collect();
        let vocabularies = models.iter().map(|model| &model.vocabulary);
        let vocabulary =
            Vocabulary::new(vocabularies.flat_map(|own| own.words().map(|id| own.word(id))));
        let members = models.iter().map(|model| Member::new(model, &vocabulary)).collect();
        Self { vocabulary, members }
    }

    /// For each word and sentence end of a text, every model's probability. Words that no model
    /// knows are left out.
    pub fn probabilities(&self, text: &Corpus) -> Vec<Vec<f32>> {
        let mut states: Vec<State> = self.members.iter().map(|m| m.model.no_context()).collect();
        let rows = text.ids(&self.vocabulary).filter_map(|word| {
            let row = self.members.iter().zip(&mut states).map(|(member, state)| {
                let probability;
                (probability, *state) = member.next(state, word);
                probability
            });
            Some(row.collect()).filter(|_| word != UNKNOWN && word != SENTENCE_START)
        });
        rows.collect()
    }

    /// How many words of a text none of the models with a weight knows.
    pub fn unknown_words(&self, text: &Corpus, weights: &[f32]) -> usize {
        let members = || self.members.iter().zip(weights).filter(|(_, weight)| **weight > 0.0);
        let is_unknown = |&word: &WordId| members().all(|(m, _)| m.ids[word as usize] == UNKNOWN);
        text.ids(&self.vocabulary).filter(is_unknown).count()
    }

    /// The weights under which a text is likeliest.
    pub fn tune(&self, text: &Corpus) -> Vec<f32> {
        tune_weights(&self.probabilities(text), &vec![1.0; self.members.len()], 0.0)
    }

    /// One model with all the n-grams of these. Those have exactly their weighted probabilities,
    /// and the rest back off, which is close to that. The weights sum to one.
    pub fn mix(self, weights: &[f32]) -> Model {
        let order = self.members.iter().map(|member| member.model.order()).max().unwrap_or(1);
        let tables = (1..=order).map(|length| self.mixed_ngrams(length, weights)).collect();
        assemble(self.vocabulary, tables, Backoffs::Normalising)
    }

    fn mixed_ngrams(&self, length: usize, weights: &[f32]) -> Vec<Ngram> {
        let (mut ngrams, last) = (Vec::new(), length - 1);
        for Member { model, .. } in self.members.iter().filter(|m| m.model.order() >= length) {
            let joint = translation(&model.vocabulary, &self.vocabulary);
            model.families(length, 0..joint.len(), &mut |context, family| {
                ngrams.extend(family.map(|index| {
                    let words = context.iter().chain([&model.levels[last].words[index]]);
                    Ngram::context_only(words.map(|&id| joint[id as usize]))
                }));
            });
        }
        sort(&mut ngrams);
        ngrams.dedup_by_key(|ngram| ngram.words);
        ngrams.par_chunk_by_mut(|a, b| a.words[..last] == b.words[..last]).for_each(|family| {
            family.iter_mut().for_each(|ngram| ngram.probability = 0.0);
            for (member, weight) in self.members.iter().zip(weights) {
                let context = family[0].words[..last].iter().map(|&id| member.ids[id as usize]);
                let state = member.model.after(context);
                for ngram in &mut *family {
                    ngram.probability += weight * member.next(&state, ngram.words[last]).0;
                }
            }
        });
        ngrams
    }
}

/// For each id of one vocabulary, the other's.
fn translation(from: &Vocabulary, to: &Vocabulary) -> Vec<WordId> {
    (0..FIRST_WORD).chain(from.words().map(|id| to.id(from.word(id)).unwrap_or(UNKNOWN))).collect()
}

impl<'a> Member<'a> {
    fn new(model: &'a Model, joint: &Vocabulary) -> Self {
        let unigrams = &model.levels[0].shares;
        let floor = 0.999 * unigrams[UNKNOWN as usize];
        let is_floor = unigrams[FIRST_WORD as usize..].iter().all(|&share| share >= floor)
            && model.levels.get(1).is_none_or(|bigrams| !bigrams.words.contains(&UNKNOWN));
        let (own, all) = (model.vocabulary.size() - 1, joint.size() - 1);
        let widening = if is_floor {
            Widening::Thin(own as f32 / all as f32)
        } else {
            Widening::Divide(1.0 / (all - own + 1) as f32)
        };
        Self { model, ids: translation(joint, &model.vocabulary), widening }
    }

    fn next(&self, state: &State, word: WordId) -> (f32, State) {
        let word = self.ids[word as usize];
        if word == SENTENCE_START {
            return (0.0, self.model.sentence_start());
        }
        let (probability, after) = self.model.next(state, word);
        let widened = match self.widening {
            Widening::Divide(part) | Widening::Thin(part) if word == UNKNOWN => probability * part,
            Widening::Thin(part) if part < 1.0 => {
                let floor = self.model.next(state, UNKNOWN).0.min(probability);
                probability - floor * (1.0 - part)
            }
            _ => probability,
        };
        (widened, after)
    }
}
