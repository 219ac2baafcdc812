//! The pairs of tokens that are surely the same. At each point the text either follows the sound,
//! where matches earn and differences cost, or has left it, where skipping either side is free.

use std::ops::Range;

use super::tokens::{Heard, Text};
use crate::text::align::cuts;

// Scores are roughly tenths of the log odds that the text follows the sound.
const RARE_MATCH: i32 = 55;
const COMMON_MATCH: i32 = 25;
/// Taken off for a match with one of the recogniser's alternatives.
const SECOND_CHOICE: i32 = 10;
const SUBSTITUTION: i32 = 12;
const GAP: i32 = 15;
/// Editors cut between sentences, so speech is skipped more cheaply there.
const GAP_AT_BREAK: i32 = 10;
const JOINING: i32 = 70;
/// Added for joining or leaving the sound inside a sentence.
const MID_SENTENCE: i32 = 30;
const IMPOSSIBLE: i32 = i32::MIN / 2;

/// A table has two bytes for each cell. Larger stretches are cut up first.
const MOST_CELLS: usize = 4 << 20;
/// The lengths of the shared phrases in which to cut, in the order that they are tried.
const PHRASES: [usize; 3] = [5, 3, 2];
/// A few common words are believed when no more than this many tokens part them from other matches.
const NEAR: usize = 2;

/// A token of the text, and one that was heard.
pub type Pair = (usize, usize);

pub fn sure_pairs(text: &Text, heard: &Heard) -> Vec<Pair> {
    let mut pairs = Vec::new();
    divide(text, heard, (0..text.tokens.len(), 0..heard.tokens.len()), &PHRASES, &mut pairs);
    without_chance(text, &pairs)
}

type Stretch = (Range<usize>, Range<usize>);

fn divide(text: &Text, heard: &Heard, stretch: Stretch, phrases: &[usize], pairs: &mut Vec<Pair>) {
    let (rows, columns) = stretch;
    if rows.len().saturating_mul(columns.len()) <= MOST_CELLS {
        return pairs.extend(follow(text, heard, (rows, columns)));
    }
    let (places, shorter) = match phrases {
        [length, shorter @ ..] => {
            (cuts(&text.numbers[rows.clone()], &heard.numbers[columns.clone()], *length), shorter)
        }
        // The two have nothing in common, or say the same thing over and over.
        [] => (vec![(rows.len() / 2, columns.len() / 2)], phrases),
    };
    let mut from = (rows.start, columns.start);
    for (t, h) in places.into_iter().chain([(rows.len(), columns.len())]) {
        let to = (rows.start + t, columns.start + h);
        divide(text, heard, (from.0..to.0, from.1..to.1), shorter, pairs);
        from = to;
    }
}

fn worth(text: &Text, t: usize) -> i32 {
    if text.common[t] { COMMON_MATCH } else { RARE_MATCH }
}

fn matching(text: &Text, heard: &Heard, (t, h): Pair) -> Option<i32> {
    if text.numbers[t] == heard.numbers[h] {
        return Some(worth(text, t));
    }
    heard.alternatives[h].contains(&text.numbers[t]).then(|| worth(text, t) - SECOND_CHOICE)
}

/// How a cell is best reached while following.
#[derive(Clone, Copy)]
enum Following {
    Paired,
    Joined,
    TextSkipped,
    SoundSkipped,
}

/// How a cell is best reached while apart.
#[derive(Clone, Copy)]
enum Apart {
    Left,
    TextSkipped,
    SoundSkipped,
}

/// The first of the best.
fn best<T: Copy, const N: usize>(choices: [(i32, T); N]) -> (i32, T) {
    choices[1..].iter().fold(choices[0], |best, &next| if next.0 > best.0 { next } else { best })
}

/// The matches on the best path. The text is taken to follow the sound at both ends of the stretch.
fn follow(text: &Text, heard: &Heard, (rows, columns): Stretch) -> Vec<Pair> {
    let width = columns.len() + 1;
    let mut steps = Vec::with_capacity((rows.len() + 1) * width);
    // The scores of a row's cells, following and apart, after one that is off the table.
    let mut above = vec![(IMPOSSIBLE, IMPOSSIBLE); width + 1];
    let mut row = above.clone();
    for t in rows.start..=rows.end {
        let turning = |at: usize| if text.breaks[at] { 0 } else { MID_SENTENCE };
        let (joining, leaving) = (JOINING + turning(t.saturating_sub(1)), turning(t));
        let skipping = if text.breaks[t] { GAP_AT_BREAK } else { GAP };
        for (at, h) in (1..).zip(columns.start..=columns.end) {
            let inside = t > rows.start && h > columns.start;
            let pairing = inside.then(|| matching(text, heard, (t - 1, h - 1))).flatten();
            let pairing = pairing.unwrap_or(-SUBSTITUTION);
            let following = best([
                (if steps.is_empty() { 0 } else { above[at - 1].0 + pairing }, Following::Paired),
                (above[at - 1].1 + pairing - joining, Following::Joined),
                (above[at].0 - GAP, Following::TextSkipped),
                (row[at - 1].0 - skipping, Following::SoundSkipped),
            ]);
            let apart = best([
                (above[at].1, Apart::TextSkipped),
                (row[at - 1].1, Apart::SoundSkipped),
                (following.0 - leaving, Apart::Left),
            ]);
            row[at] = (following.0, apart.0);
            steps.push((following.1, apart.1));
        }
        std::mem::swap(&mut above, &mut row);
    }

    let (mut t, mut h, mut pairs) = (rows.end, columns.end, Vec::new());
    let mut follows = above[width].0 > above[width].1 - JOINING;
    while t > rows.start && h > columns.start {
        match (follows, steps[(t - rows.start) * width + h - columns.start]) {
            (true, (Following::TextSkipped, _)) | (false, (_, Apart::TextSkipped)) => t -= 1,
            (true, (Following::SoundSkipped, _)) | (false, (_, Apart::SoundSkipped)) => h -= 1,
            (false, (_, Apart::Left)) => follows = true,
            (true, (step, _)) => {
                (t, h, follows) = (t - 1, h - 1, matches!(step, Following::Paired));
                pairs.extend(matching(text, heard, (t, h)).map(|_| (t, h)));
            }
        }
    }
    pairs.reverse();
    pairs
}

/// The path may run through a short paraphrase, and pick up any "the" or "of the" on its way.
fn without_chance(text: &Text, pairs: &[Pair]) -> Vec<Pair> {
    let runs: Vec<&[Pair]> = pairs.chunk_by(|a, b| (a.0 + 1, a.1 + 1) == *b).collect();
    let near = |run: usize, next: usize| {
        runs.get(run).zip(runs.get(next)).is_some_and(|(run, next)| {
            let (last, first) = (run[run.len() - 1], next[0]);
            (first.0 - last.0).max(first.1 - last.1) <= NEAR + 1
        })
    };
    let is_sure = |&at: &usize| {
        let neighbours = usize::from(near(at.wrapping_sub(1), at)) + usize::from(near(at, at + 1));
        runs[at].iter().any(|pair| !text.common[pair.0])
            || runs[at].len() + neighbours >= 3
            || runs[at].len() == text.tokens.len()
    };
    (0..runs.len()).filter(is_sure).flat_map(|at| runs[at]).copied().collect()
}
