//! Where the subject changes: Bayesian segmentation by lexical cohesion.
//!
//! Within a topic, a word is likelier for each time that it has been used there. The division that
//! makes the whole transcript likeliest is found by dynamic programming.

use std::ops::Range;

use super::Vocabulary;

/// A topic starts as if it had heard this many terms in the whole transcript's proportions.
const PRIOR_TERMS: f64 = 1500.0;
/// What a boundary must add to the log likelihood.
const BOUNDARY_COST: f64 = 30.0;
/// About 2 and 40 minutes of speech. The upper limit keeps the work in proportion to the length.
const FEWEST_TERMS: usize = 120;
const MOST_TERMS: usize = 2_500;

/// The passages of each topic.
pub(super) fn divide(vocabulary: &Vocabulary) -> Vec<Range<usize>> {
    let Vocabulary { uses, starts, totals } = vocabulary;
    // Each term has a run of `gains`: one for its first use in a topic, one for its second, and so on.
    let (mut first_gain, mut gains) = (Vec::new(), Vec::new());
    for &total in totals {
        let prior = PRIOR_TERMS * total as f64 / uses.len() as f64;
        first_gain.push(gains.len());
        gains.extend((0..total).map(|earlier| (earlier as f64 + prior).ln()));
    }
    let costs: Vec<f64> = (0..uses.len()).map(|heard| (heard as f64 + PRIOR_TERMS).ln()).collect();

    // For the passages before each one: their best score, and where the last topic then starts.
    let mut best = vec![(f64::NEG_INFINITY, 0); starts.len()];
    best[0].0 = 0.0;
    let mut next_gain = first_gain.clone();
    // A topic never starts with a passage of stop words alone.
    for first in (0..starts.len() - 1).filter(|&at| at == 0 || starts[at] < starts[at + 1]) {
        let (mut score, mut heard) = (best[first].0 - BOUNDARY_COST, 0);
        for last in first..starts.len() - 1 {
            for used in vocabulary.within(last..last + 1) {
                score += gains[next_gain[used.term]] - costs[heard];
                next_gain[used.term] += 1;
                heard += 1;
            }
            if heard >= FEWEST_TERMS && score > best[last + 1].0 {
                best[last + 1] = (score, first);
            }
            if heard > MOST_TERMS {
                break;
            }
        }
        for used in &uses[starts[first]..][..heard] {
            next_gain[used.term] = first_gain[used.term];
        }
    }
    let ending_at = |end: usize| (end > 0).then(|| best[end].1..end);
    let mut parts: Vec<_> =
        std::iter::successors(ending_at(starts.len() - 1), |part| ending_at(part.start)).collect();
    parts.reverse();
    parts
}
