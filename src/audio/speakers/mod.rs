//! Who spoke each word? Changes of voice, and which turns are in the same one.
//!
//! A recording is taken a few minutes at a time: `changes` cuts the words into segments, `cluster`
//! joins those into voices, and `reassign` moves the edges. The voices of all the parts are then
//! clustered in their turn.

mod cepstra;
mod changes;
mod cluster;
mod gaussian;
mod reassign;
mod speech;
#[cfg(test)]
mod tests;

use std::num::NonZeroUsize;

use crate::transcript::Word;
pub use cepstra::Cepstra;
use cluster::{by_loss, by_voice, cluster};
use reassign::{reassigned, voices};
use speech::{Speech, Usual};

/// The words that are clustered together, which takes time by the square of their number.
const PART_WORDS: usize = 800;
/// Segments are joined until it would lose this much, which still leaves each speaker in pieces.
const FIRST_LOSS: f64 = 70.0;
/// Shorter bursts in another voice are mostly laughs, coughs and noises that were taken for words.
const LEAST_TURN: usize = 4;

/// The speaker of each word, numbered from 0 as they first speak. There are at most `known`, and
/// fewer only if the speech does not divide into so many.
pub fn diarise(cepstra: &Cepstra, words: &[Word], known: Option<NonZeroUsize>) -> Vec<usize> {
    in_parts(cepstra, words, known.map(NonZeroUsize::get), PART_WORDS)
}

fn in_parts(cepstra: &Cepstra, words: &[Word], known: Option<usize>, most: usize) -> Vec<usize> {
    if words.is_empty() || known == Some(1) {
        return vec![0; words.len()];
    }
    let usual = Usual::of(cepstra, words);
    let (mut labels, mut found) = (Vec::new(), Vec::new());
    for part in words.chunks(words.len().div_ceil(words.len().div_ceil(most))) {
        let speech = Speech::new(cepstra, part, &usual);
        let local = within_part(&speech, known);
        labels.extend(local.iter().map(|label| found.len() + label));
        found.extend(voices(&speech, &local));
    }
    let speakers = cluster(found, by_voice, |count, closest| are_people(count, closest, known));
    labels.into_iter().map(|label| speakers[label]).collect()
}

fn are_people(count: usize, closest: f64, known: Option<usize>) -> bool {
    known.map_or(closest > 1.0, |known| count <= known)
}

fn within_part(speech: &Speech, known: Option<usize>) -> Vec<usize> {
    let (runs, segments): (Vec<_>, Vec<_>) = changes::segments(speech).into_iter().unzip();
    let enough = |count, loss| loss > FIRST_LOSS || known.is_some_and(|known| count <= known);
    let clusters = runs.into_iter().zip(cluster(segments, by_loss, enough));
    let mut labels: Vec<usize> =
        clusters.flat_map(|(run, label)| run.map(move |_| label)).collect();
    loop {
        labels = reassigned(speech, &labels, if known.is_some() { 1 } else { LEAST_TURN });
        let voices = voices(speech, &labels);
        let before = voices.len();
        // Edges are moved again whenever a third of the voices have gone.
        let joined = cluster(voices, by_voice, |count, closest| {
            3 * count <= 2 * before || are_people(count, closest, known)
        });
        if joined.iter().max().is_none_or(|last| last + 1 == before) {
            return labels;
        }
        labels.iter_mut().for_each(|label| *label = joined[*label]);
    }
}
