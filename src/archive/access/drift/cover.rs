//! Which seal covers each word.

use std::ops::Range;

use jiff::civil::Date;

use crate::archive::access::hiding::{EVERYTHING, reaches, touched, words_of};
use crate::archive::{Passage, Recording, Seal};
use crate::transcript::Word;

/// A word, and the seal that keeps it longest.
#[derive(Clone, Copy)]
pub(super) struct Said<'a> {
    pub word: &'a Word,
    pub seal: Option<&'a Seal>,
}

/// Of two seals, the one that ends later.
pub(super) fn longer<'a>(one: Option<&'a Seal>, other: Option<&'a Seal>) -> Option<&'a Seal> {
    if last_day(other) > last_day(one) { other } else { one }
}

pub(super) fn last_day(seal: Option<&Seal>) -> Option<Date> {
    seal.map(|seal| seal.until.unwrap_or(Date::MAX))
}

/// A recording's time, cut at the edge of every seal.
pub(super) struct Cover<'a> {
    pub spans: Vec<Range<u32>>,
    pub seals: Vec<Option<&'a Seal>>,
}

impl<'a> Cover<'a> {
    pub(super) fn of(recording: &'a Recording) -> Self {
        let sealed = recording.sealed_ms();
        let mut edges: Vec<u32> = sealed.iter().flat_map(|span| [span.start, span.end]).collect();
        edges.sort_unstable();
        edges.dedup();
        let spans: Vec<_> = edges.array_windows().map(|&[start, end]| start..end).collect();
        let mut seals = vec![None; spans.len()];
        for (seal, span) in recording.seals.iter().zip(sealed) {
            touched(span, &spans).for_each(|at| seals[at] = longer(seals[at], Some(seal)));
        }
        Self { spans, seals }
    }

    pub(super) fn over(&self, span: Range<u32>) -> Option<&'a Seal> {
        touched(span, &self.spans).map(|at| self.seals[at]).fold(None, longer)
    }

    pub(super) fn said(&self, passages: &'a [Passage], within: Range<u32>) -> Vec<Said<'a>> {
        let words = words_of(passages);
        let reaches = reaches(&words, within);
        let anywhere = self.seals.iter().copied();
        let anywhere = std::cell::LazyCell::new(|| anywhere.fold(None, longer));
        let seal = |reach| if reach == EVERYTHING { *anywhere } else { self.over(reach) };
        words
            .into_iter()
            .zip(reaches)
            .map(|(word, reach)| Said { word, seal: seal(reach) })
            .collect()
    }
}
