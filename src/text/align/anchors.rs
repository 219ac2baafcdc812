//! Places where two long texts surely agree.

use foldhash::HashMap;

/// Cuts are at least this many words apart.
const SPACING: usize = 100;

/// Pairs of places at which both texts can be cut, in order. Each is inside a phrase of
/// `length` words that occurs once in each text.
pub fn cuts(reference: &[u32], hypothesis: &[u32], length: usize) -> Vec<(usize, usize)> {
    let (said, heard) = (unique_phrases(reference, length), unique_phrases(hypothesis, length));
    let shared =
        reference.windows(length).filter_map(|phrase| said[phrase].zip(*heard.get(phrase)?));
    let chain = longest_rising(&shared.collect::<Vec<_>>());
    // A phrase may be shared by chance, but then its neighbours are not in line with it.
    let in_line = |(a, b): ((usize, usize), (usize, usize))| {
        b.0 - a.0 < SPACING && (b.0 - a.0).abs_diff(b.1 - a.1) < SPACING / 4
    };
    let mut cuts: Vec<(usize, usize)> = Vec::new();
    for run in chain.chunk_by(|&a, &b| in_line((a, b))) {
        let inside = run[0].0 + length..run[run.len() - 1].0.saturating_sub(length);
        for &(r, h) in run.iter().filter(|(r, _)| inside.contains(r)) {
            if r >= cuts.last().map_or(0, |last| last.0) + SPACING {
                cuts.push((r + length / 2, h + length / 2));
            }
        }
    }
    cuts
}

/// Each phrase, with its place if it has only one.
fn unique_phrases(words: &[u32], length: usize) -> HashMap<&[u32], Option<usize>> {
    let mut places = HashMap::default();
    for (at, phrase) in words.windows(length).enumerate() {
        places.entry(phrase).and_modify(|place| *place = None).or_insert(Some(at));
    }
    places
}

/// The longest subsequence whose second members rise.
fn longest_rising(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let (mut tails, mut before) = (Vec::<usize>::new(), Vec::new());
    for (at, pair) in pairs.iter().enumerate() {
        let length = tails.partition_point(|&tail| pairs[tail].1 < pair.1);
        before.push(tails[..length].last().copied());
        match tails.get_mut(length) {
            Some(tail) => *tail = at,
            None => tails.push(at),
        }
    }
    let backwards = std::iter::successors(tails.last().copied(), |&at| before[at]);
    let mut chain: Vec<_> = backwards.map(|at| pairs[at]).collect();
    chain.reverse();
    chain
}
