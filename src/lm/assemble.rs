//! Making a model from tables in back-off form, where a listed n-gram has its whole probability.

use rayon::prelude::*;

use super::level::{Context, Level};
use super::vocabulary::SENTENCE_START;
use super::{MAX_ORDER, Model, Vocabulary, WordId};

/// A probability this far below its backed-off estimate is stored whole, not as a difference.
const CANCELLING: f64 = 1e-3;
/// About the rounding error in a sum of probabilities.
const NOISE: f64 = 1e-7;

#[derive(Clone, Copy)]
pub struct Ngram {
    /// Zero after the last.
    pub words: [WordId; MAX_ORDER],
    /// Not a number for an n-gram that is listed only as the context of others.
    pub probability: f32,
    pub backoff: f32,
}

impl Ngram {
    pub fn context_only(ids: impl IntoIterator<Item = WordId>) -> Self {
        let mut words = [0; MAX_ORDER];
        words.iter_mut().zip(ids).for_each(|(word, id)| *word = id);
        Self { words, probability: f32::NAN, backoff: 1.0 }
    }
}

#[derive(Clone, Copy)]
pub enum Backoffs {
    Given,
    /// Whatever makes each context's probabilities sum to one.
    Normalising,
}

pub fn sort(table: &mut [Ngram]) {
    table.par_sort_unstable_by(|a, b| a.words.cmp(&b.words));
}

/// There is a table for each length from one, sorted and without repeats.
pub fn assemble(vocabulary: Vocabulary, mut tables: Vec<Vec<Ngram>>, backoffs: Backoffs) -> Model {
    for length in (1..tables.len()).rev() {
        let (shorter, longer) = tables.split_at_mut(length);
        add_missing_contexts(&mut shorter[length - 1], &longer[0], length);
    }
    let mut tables = tables.into_iter();
    let mut parents: Vec<Ngram> =
        (0..vocabulary.size() as WordId).map(|id| Ngram::context_only([id])).collect();
    for unigram in tables.next().unwrap_or_default() {
        parents[unigram.words[0] as usize] = unigram;
    }
    // Tools write a dummy for the marker that is never predicted.
    parents[SENTENCE_START as usize].probability = 0.0;
    let unigrams = Level::new(
        parents.iter().map(|unigram| unigram.words[0]).collect(),
        parents.iter().map(|unigram| unigram.probability.max(0.0)).collect(),
        Vec::new(),
        std::iter::once(0..parents.len()),
    );
    let mut model = Model { vocabulary, levels: vec![unigrams] };
    for table in tables {
        add_level(&mut model, &parents, &table, backoffs);
        parents = table;
    }
    model
}

fn add_missing_contexts(contexts: &mut Vec<Ngram>, ngrams: &[Ngram], length: usize) {
    let mut listed = contexts.iter().map(|context| &context.words[..length]).peekable();
    let mut missing = Vec::new();
    for family in ngrams.chunk_by(|a, b| a.words[..length] == b.words[..length]) {
        let context = &family[0].words[..length];
        while listed.next_if(|&listed| listed < context).is_some() {}
        if listed.peek() != Some(&context) {
            missing.push(Ngram::context_only(context.iter().copied()));
        }
    }
    if !missing.is_empty() {
        contexts.extend(missing);
        sort(contexts);
    }
}

fn add_level(model: &mut Model, parents: &[Ngram], ngrams: &[Ngram], backoffs: Backoffs) {
    let (last, so_far) = (model.order(), &*model);
    // Each starts as the probability after the shorter context.
    let mut shares: Vec<f32> = (ngrams.par_chunk_by(|a, b| a.words[..last] == b.words[..last]))
        .flat_map_iter(|family| {
            let state = so_far.after(family[0].words[1..last].iter().copied());
            family.iter().map(move |ngram| so_far.next(&state, ngram.words[last]).0)
        })
        .collect();
    let (mut contexts, mut whole) = (Vec::new(), Vec::with_capacity(ngrams.len()));
    let mut cancels = false;
    for parent in parents {
        let start = whole.len();
        let is_child = |ngram: &&Ngram| ngram.words[..last] == parent.words[..last];
        let family = start..start + ngrams[start..].iter().take_while(is_child).count();
        let backoff = match backoffs {
            Backoffs::Given => parent.backoff,
            Backoffs::Normalising => normalising(&ngrams[family.clone()], &shares[family.clone()]),
        };
        contexts.push(Context { first_child: start as u32, backoff }.pack());
        for index in family {
            let estimate = f64::from(backoff) * f64::from(shares[index]);
            let given = f64::from(ngrams[index].probability);
            let probability = if given.is_nan() { estimate } else { given };
            cancels |= probability < CANCELLING * estimate;
            shares[index] = (probability - estimate) as f32;
            whole.push(probability as f32);
        }
    }
    contexts.push(Context { first_child: ngrams.len() as u32, backoff: 1.0 }.pack());
    let words = ngrams.iter().map(|ngram| ngram.words[last]).collect();
    let mut level = Level::new(words, shares, Vec::new(), Context::families(&contexts));
    if cancels {
        level.exact = whole.into();
    }
    model.levels[last - 1].contexts = contexts.into();
    model.levels.push(level);
}

fn normalising(family: &[Ngram], after_shorter: &[f32]) -> f32 {
    let (mut left, mut left_after_shorter) = (1.0, 1.0);
    for (ngram, &shorter) in family.iter().zip(after_shorter) {
        if !ngram.probability.is_nan() {
            left -= f64::from(ngram.probability);
            left_after_shorter -= f64::from(shorter);
        }
    }
    (f64::max(left, NOISE) / f64::max(left_after_shorter, NOISE)) as f32
}
