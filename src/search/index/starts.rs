//! Where each passage of a document starts, and which one a position is in.

use std::ops::Range;
use std::sync::Arc;

/// How many starts around a guess are looked at.
const NEAR: usize = 16;
/// Those of them that come before the guess.
const BEFORE: usize = NEAR / 2 - 1;

#[derive(Clone)]
pub struct Starts {
    /// The position at which each passage starts, and then the end of the last.
    all: Arc<[u32]>,
    /// The same in half the memory, if they fit, with room at both ends for looking near any guess.
    short: Arc<[u16]>,
    passages_per_token: f32,
    tokens: u32,
}

impl Starts {
    pub fn of(lengths: impl Iterator<Item = u32>) -> Self {
        let ends = lengths.scan(0, |end, length| {
            *end += length;
            Some(*end)
        });
        let all: Arc<[u32]> = [0].into_iter().chain(ends).collect();
        let (passages, tokens) = (all.len() - 1, all[all.len() - 1]);
        let narrowed = all.iter().map(|&start| start as u16);
        let padded = [0; BEFORE].into_iter().chain(narrowed).chain([u16::MAX; NEAR - BEFORE]);
        let short = if u16::try_from(tokens).is_ok() { padded.collect() } else { Arc::default() };
        Self { all, short, passages_per_token: passages as f32 / tokens as f32, tokens }
    }

    pub fn passages(&self) -> usize {
        self.all.len() - 1
    }

    pub fn tokens(&self) -> u32 {
        self.tokens
    }

    pub fn positions(&self, passage: usize) -> Range<u32> {
        self.all[passage]..self.all[passage + 1]
    }

    /// The number and the positions of the passage that has `position`.
    #[inline(always)]
    pub fn passage_at(&self, position: u32) -> (usize, Range<u32>) {
        // Passages are much of a length, so a guess is close, and saves the steps of halving.
        let guess = (position as f32 * self.passages_per_token) as i32 as usize;
        if let Some(near) = self.short.get(guess..).and_then(<[u16]>::first_chunk::<NEAR>) {
            let begun: u16 = near.iter().map(|&start| u16::from(start <= position as u16)).sum();
            if let count @ 1..NEAR = usize::from(begun) {
                return (guess + count - 1 - BEFORE, near[count - 1].into()..near[count].into());
            }
        }
        let passage = self.all.partition_point(|&start| start <= position) - 1;
        (passage, self.positions(passage))
    }

    /// Reads from each cache line that [`Self::passage_at`] needs. The processor fetches such reads all at
    /// once, where it would wait for each lookup.
    pub fn fetch(&self) {
        std::hint::black_box(self.short.chunks(32).fold(0, |read, line| read ^ line[0]));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn every_position_is_in_its_own_passage(
            lengths in prop::collection::vec(prop_oneof![30 => 0..3u32, 30 => 20..60u32, 1 => 0..30_000u32], 0..200),
        ) {
            let (starts, mut start) = (Starts::of(lengths.iter().copied()), 0);
            for (passage, length) in lengths.into_iter().enumerate() {
                for position in [0, length / 2, length.saturating_sub(1)].into_iter().filter(|_| length > 0) {
                    prop_assert_eq!(starts.passage_at(start + position), (passage, start..start + length));
                }
                start += length;
            }
        }
    }
}
