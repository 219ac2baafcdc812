//! Between sure matches, words that were misheard, split or run together are found by their sounds.

use std::ops::Range;

use super::tokens::Heard;
use super::{Found, shares};
use crate::text::normalise::Token;
use crate::text::sound::{gap_cost, sounds, swap_cost};

/// With more sounds than this on either side, likeness is no longer evidence.
const MOST_SOUNDS: usize = 80;
/// The most that a sound may cost on average, where the recogniser was sure of other words and
/// where it had no idea. Unrelated words cost a little over 1.
const TOLERANCE: Range<f32> = 0.75..1.25;

struct Sound {
    letter: u8,
    token: usize,
}

fn spell(tokens: &[Token]) -> Vec<Sound> {
    let spelt = |(token, Token { text, .. }): (usize, &Token)| {
        let letters = sounds(text).unwrap_or_else(|| text.clone()).into_bytes();
        letters.into_iter().map(move |letter| Sound { letter, token })
    };
    tokens.iter().enumerate().flat_map(spelt).take(MOST_SOUNDS + 1).collect()
}

/// Fills `found` for those of `tokens` that sound like what was heard `within` the same gap.
pub fn find(tokens: &[Token], heard: &Heard, within: Range<usize>, found: &mut [Option<Found>]) {
    let (said, sounds) = (spell(tokens), spell(&heard.tokens[within.clone()]));
    if [&said, &sounds].iter().any(|side| !(1..=MOST_SOUNDS).contains(&side.len())) {
        return;
    }
    let (cost, partners) = pair(&said, &sounds);
    let confidence = within.clone().map(|h| heard.confidence(h)).sum::<f32>() / within.len() as f32;
    let tolerance = TOLERANCE.end - confidence * (TOLERANCE.end - TOLERANCE.start);
    if cost as f32 > tolerance * (said.len() + sounds.len()) as f32 {
        return;
    }
    let spans_ms: Vec<_> = (sounds.chunk_by(|a, b| a.token == b.token))
        .flat_map(|of_one| {
            shares(heard.spans_ms[within.start + of_one[0].token].clone(), of_one.iter().map(|_| 1))
        })
        .collect();
    let words = |sound: usize| &heard.tokens[within.start + sounds[sound].token].words;
    let mut partners = partners.into_iter();
    for of_one in said.chunk_by(|a, b| a.token == b.token) {
        let paired: Vec<usize> = partners.by_ref().take(of_one.len()).flatten().collect();
        if paired.len() * 2 >= of_one.len() {
            let (first, last) = (paired[0], paired[paired.len() - 1]);
            let start = spans_ms[first].start;
            found[of_one[0].token] = Some(Found {
                span_ms: start..spans_ms[last].end.max(start),
                heard: words(first).start..words(last).end,
                exactly: false,
            });
        }
    }
}

/// The cost of the cheapest edits, and for each sound that was `said` the one heard in its place.
fn pair(said: &[Sound], heard: &[Sound]) -> (u32, Vec<Option<usize>>) {
    let mut costs = vec![vec![0; heard.len() + 1]; said.len() + 1];
    let cheapest = |costs: &[Vec<u32>], s: usize, h: usize| {
        let (one, other) = (said[..s].last(), heard[..h].last());
        let ways = [
            one.zip(other).map(|(a, b)| (swap_cost(a.letter, b.letter), (s - 1, h - 1))),
            one.map(|lost| (gap_cost(lost.letter), (s - 1, h))),
            other.map(|extra| (gap_cost(extra.letter), (s, h - 1))),
        ];
        let totals = ways.into_iter().flatten();
        totals.map(|(cost, from)| (costs[from.0][from.1] + u32::from(cost), from)).min()
    };
    for s in 0..=said.len() {
        for h in 0..=heard.len() {
            costs[s][h] = cheapest(&costs, s, h).map_or(0, |(cost, _)| cost);
        }
    }
    let (mut partners, mut at) = (vec![None; said.len()], (said.len(), heard.len()));
    while let Some((_, from)) = cheapest(&costs, at.0, at.1) {
        if from.0 < at.0 && from.1 < at.1 {
            partners[from.0] = Some(from.1);
        }
        at = from;
    }
    (costs[said.len()][heard.len()], partners)
}
