//! A stretch that two recordings share, and the times that correspond in it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Two pieces are one if their times agree this well, and by a hundredth of the gap between them.
const AGREEMENT_MS: f64 = 300.0;

/// Pairs of a time here and the same moment there, in order. There is at least one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Piece(pub Vec<(u32, u32)>);

impl Piece {
    fn ends(&self) -> [(u32, u32); 2] {
        [self.0.first(), self.0.last()].map(|end| end.copied().unwrap_or_default())
    }

    pub fn here(&self) -> Range<u32> {
        let [first, last] = self.ends();
        first.0..last.0
    }

    pub fn there(&self) -> Range<u32> {
        let [first, last] = self.ends();
        first.1..last.1
    }

    pub fn reversed(&self) -> Self {
        Self(self.0.iter().map(|&(here, there)| (there, here)).collect())
    }

    /// Where a time here falls there. Beyond its ends, it runs on at its mean speed.
    pub fn place(&self, ms: u32) -> f64 {
        let after = self.0.partition_point(|(here, _)| *here <= ms);
        let [from, to] = match self.0.get(after) {
            Some(&next) if after > 0 => [self.0[after - 1], next],
            _ => self.ends(),
        };
        let passed = |from: u32, to: u32| f64::from(to) - f64::from(from);
        let speed = (passed(from.1, to.1) / passed(from.0, to.0).max(1.0)).clamp(0.9, 1.1);
        let nearest = if ms < to.0 { from } else { to };
        f64::from(nearest.1) + passed(nearest.0, ms) * speed
    }

    fn runs_into(&self, other: &Self, longest_gap_ms: u32) -> bool {
        let (own, others) = (self.here(), other.here());
        let gap_ms = own.start.max(others.start).saturating_sub(own.end.min(others.end));
        // The longer knows its speed better.
        let (long, short) = if own.len() > others.len() { (self, other) } else { (other, self) };
        let meeting = long.here().start.max(short.here().start).min(short.here().end);
        gap_ms <= longest_gap_ms
            && (long.place(meeting) - short.place(meeting)).abs()
                <= AGREEMENT_MS + f64::from(gap_ms) / 100.0
    }

    /// Takes the times of `other` that lie beyond its own.
    fn extended_by(self, other: &Self) -> Self {
        let [first, last] = self.ends();
        let before = other.0.iter().filter(|pair| pair.0 < first.0 && pair.1 < first.1);
        let after = other.0.iter().filter(|pair| pair.0 > last.0 && pair.1 > last.1);
        Self(before.chain(&self.0).chain(after).copied().collect())
    }
}

/// Makes one of all that overlap or continue one another. Where they overlap, the earlier in the list counts.
pub fn joined(pieces: impl IntoIterator<Item = Piece>, longest_gap_ms: u32) -> Vec<Piece> {
    let mut joined: Vec<Piece> = Vec::new();
    for mut piece in pieces {
        while let Some(at) = joined.iter().position(|one| one.runs_into(&piece, longest_gap_ms)) {
            piece = joined.swap_remove(at).extended_by(&piece);
        }
        joined.push(piece);
    }
    joined.sort_by_key(|piece| piece.ends());
    joined
}

/// The same times as spans that do not touch, in order.
pub fn merged(spans: impl IntoIterator<Item = Range<u32>>) -> Vec<Range<u32>> {
    let mut spans: Vec<_> = spans.into_iter().filter(|span| !span.is_empty()).collect();
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        kept.end = if touches { kept.end.max(next.end) } else { kept.end };
        touches
    });
    spans
}

pub fn widened(span: &Range<u32>, ms: u32) -> Range<u32> {
    span.start.saturating_sub(ms)..span.end.saturating_add(ms)
}

pub fn common(one: &Range<u32>, other: &Range<u32>) -> Range<u32> {
    one.start.max(other.start)..one.end.min(other.end)
}
