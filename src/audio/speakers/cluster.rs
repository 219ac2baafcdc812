//! Joining the two most alike of some voices, again and again.

use super::gaussian::Gaussian;

/// What the words alone can make two stretches of one voice lose by being joined.
const CHANCE: f64 = 180.0;
/// And what they can lose for each frame, as one voice grows louder, tires or turns away.
const DRIFT: f64 = 0.55;
/// A small cluster beside a large one may be only the oddest of one voice's moments, so it must differ more.
const ODDITY: f64 = 0.3;

/// How unlike two voices are, given the GLR between them.
pub type Measure = fn(loss: f64, &Gaussian, &Gaussian) -> f64;

/// Joins small clusters first, until each has enough frames to be known by.
pub fn by_loss(loss: f64, _: &Gaussian, _: &Gaussian) -> f64 {
    loss
}

/// Above 1 for two people. The GLR grows with the frames and BIC's penalty only with their log, so
/// BIC would divide any long monologue. This allowance grows as the GLR does.
pub fn by_voice(loss: f64, a: &Gaussian, b: &Gaussian) -> f64 {
    let unevenness = (a.count.max(1.0) / b.count.max(1.0)).ln().abs();
    loss / (CHANCE
        + DRIFT * (1.0 + ODDITY * unevenness) * a.count * b.count / (a.count + b.count).max(1.0))
}

/// Gives each voice the number of its cluster, counting from 0. `enough` is asked before each join,
/// with the number of clusters and the measure of the closest two.
pub fn cluster(
    mut voices: Vec<Gaussian>,
    measure: Measure,
    enough: impl Fn(usize, f64) -> bool,
) -> Vec<usize> {
    let mut costs: Vec<f64> = voices.iter().map(Gaussian::cost).collect();
    let between = |voices: &[Gaussian], costs: &[f64], a: usize, b: usize| {
        measure(voices[a].loss_with(&voices[b], costs[a] + costs[b]), &voices[a], &voices[b])
    };
    let mut table: Vec<Vec<f64>> = (0..voices.len())
        .map(|a| (0..a).map(|b| between(&voices, &costs, a, b)).collect())
        .collect();
    let mut left: Vec<usize> = (0..voices.len()).collect();
    let mut clusters = left.clone();
    loop {
        let pairs =
            left.iter().enumerate().flat_map(|(at, &a)| left[..at].iter().map(move |&b| (a, b)));
        let closest = pairs.min_by(|x, y| table[x.0][x.1].total_cmp(&table[y.0][y.1]));
        let Some((gone, kept)) = closest.filter(|&(a, b)| !enough(left.len(), table[a][b])) else {
            return renumbered(&clusters);
        };
        let absorbed = std::mem::take(&mut voices[gone]);
        voices[kept].absorb(&absorbed);
        costs[kept] = voices[kept].cost();
        left.retain(|&one| one != gone);
        clusters.iter_mut().filter(|one| **one == gone).for_each(|one| *one = kept);
        for &other in left.iter().filter(|&&other| other != kept) {
            table[other.max(kept)][other.min(kept)] = between(&voices, &costs, other, kept);
        }
    }
}

/// From 0, in order of first appearance.
pub fn renumbered(labels: &[usize]) -> Vec<usize> {
    let mut numbers = std::collections::HashMap::new();
    let number = |&label: &usize| {
        let next = numbers.len();
        *numbers.entry(label).or_insert(next)
    };
    labels.iter().map(number).collect()
}
