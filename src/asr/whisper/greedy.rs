//! Greedy search that finds its way out of loops.

use super::decoder::{Decoding, MOST_TOKENS};
use super::vocabulary::Vocabulary;
use crate::nn::vector;

/// The tokens that say what to do, before any text.
pub const PROMPT: usize = 4;
/// Text is in a loop when it ends in this many copies of something, and they make this many tokens.
/// People do say "no, no, no, no".
const LOOP_COPIES: usize = 3;
const LOOP_TOKENS: usize = 24;
/// Loops that are undone before the rest of the sound is given up.
const ESCAPES: usize = 2;

#[derive(Default)]
pub struct Text {
    pub tokens: Vec<usize>,
    /// The log probability of each.
    pub scores: Vec<f32>,
}

impl Text {
    /// No text is worse than any.
    pub fn mean_score(&self) -> f32 {
        let sum = self.scores.iter().copied().reduce(|sum, score| sum + score);
        sum.map_or(f32::MIN, |sum| sum / self.scores.len() as f32)
    }
}

pub fn prompt(vocabulary: &Vocabulary, language: usize) -> [usize; PROMPT] {
    [vocabulary.start, language, vocabulary.transcribe, vocabulary.no_times]
}

/// Leaves `decoding` fed with the prompt and the whole text, which has at most `most` tokens.
pub fn decode(
    decoding: &mut Decoding,
    vocabulary: &Vocabulary,
    language: usize,
    most: usize,
) -> Text {
    let [steering @ .., lead] = prompt(vocabulary, language);
    decoding.feed(&steering);
    let (mut text, mut barred) = (Text::default(), Vec::new());
    loop {
        let mut logits = decoding.feed(&[text.tokens.last().copied().unwrap_or(lead)]);
        let (count, total) = (text.tokens.len(), restrict(&mut logits, vocabulary));
        for &(_, token) in barred.iter().filter(|(place, _)| *place == count) {
            logits[token] = f32::MIN;
        }
        let token = vector::argmax(&logits[..=vocabulary.end()]);
        if token == vocabulary.end()
            || count == most.min(MOST_TOKENS - PROMPT)
            || barred.len() > ESCAPES
        {
            return text;
        }
        text.tokens.push(token);
        text.scores.push(logits[token] - total);
        if let Some(again) = loop_start(&text.tokens) {
            barred.push((again, text.tokens[again]));
            text.tokens.truncate(again);
            text.scores.truncate(again);
            decoding.rewind(PROMPT + again - 1);
        }
    }
}

/// The log probabilities that `decoding` gives to the tokens of a text.
pub fn rescore(
    mut decoding: Decoding,
    vocabulary: &Vocabulary,
    language: usize,
    tokens: &[usize],
) -> Vec<f32> {
    let fed = [&prompt(vocabulary, language), tokens].concat();
    let mut logits = decoding.feed(&fed);
    let width = logits.len() / fed.len();
    let score = |(logits, &token): (&mut [f32], &usize)| {
        let total = restrict(logits, vocabulary);
        logits[token] - total
    };
    logits.chunks_exact_mut(width).skip(PROMPT - 1).zip(tokens).map(score).collect()
}

/// Rules out what may not be written, and returns the log of the sum over what may.
fn restrict(logits: &mut [f32], vocabulary: &Vocabulary) -> f32 {
    vocabulary.suppressed.iter().for_each(|&token| logits[token] = f32::MIN);
    let allowed = &logits[..=vocabulary.end()];
    vector::log_sum_exp(allowed, vector::max(allowed))
}

/// Where the second copy starts, if `tokens` have just come to end in a loop.
fn loop_start(tokens: &[usize]) -> Option<usize> {
    (1..=tokens.len() / LOOP_COPIES).find_map(|period| {
        let start = tokens.len().checked_sub(LOOP_TOKENS.max(LOOP_COPIES * period))?;
        (tokens[start + period..] == tokens[start..tokens.len() - period]).then_some(start + period)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where a loop is first seen in three tokens and then `copies` of a phrase.
    fn found(phrase: usize, copies: usize) -> Option<usize> {
        let tokens: Vec<usize> = (100..103).chain((0..copies).flat_map(|_| 0..phrase)).collect();
        (1..=tokens.len()).find_map(|count| loop_start(&tokens[..count]))
    }

    #[test]
    fn a_loop_is_cut_back_to_one_copy() {
        for (phrase, copies) in [(1, 24), (2, 12), (7, 4), (40, 3)] {
            assert_eq!(found(phrase, copies), Some(3 + phrase));
        }
    }

    #[test]
    fn what_people_repeat_is_no_loop() {
        for (phrase, copies) in [(2, 8), (5, 3), (30, 2)] {
            assert_eq!(found(phrase, copies), None);
        }
    }
}
