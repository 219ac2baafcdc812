//! Whether what two recordings share makes one a copy, and where a seal of one falls in the other.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::marks::Mark;
use super::piece::{Piece, common, joined, merged, widened};

/// One that has this share of its words in the other is a copy or an excerpt, however short.
const NEARLY_ALL: f64 = 0.8;
/// What may be quoted, and what stands for that where no words were heard.
const SENTENCE_WORDS: usize = 24;
const SENTENCE_MS: usize = 9_000;
/// A recording with fewer words is judged by its sound.
const FEWEST_WORDS: usize = 8;
const LONGEST_JINGLE_MS: usize = 60_000;
/// A piece opens or closes a recording if it comes this near to the first or last mark.
const EDGE_MS: u32 = 2_000;
/// Noise may hide a copy for this long.
const DROPOUT_MS: u32 = 5_000;
/// A piece surely goes on this far past its last matching mark, and possibly this far.
const SURE_REACH_MS: u32 = 300;
const REACH_MS: u32 = 2_000;
const MARGIN_MS: u32 = 300;

#[derive(Default)]
pub struct Fingerprint {
    pub peaks: Vec<Mark>,
    /// None until it has been transcribed.
    pub words: Option<Vec<Mark>>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Overlap {
    /// Either is a copy or an excerpt of the other, or has long excerpts of it.
    pub is_copy: bool,
    /// From the source's times to the target's.
    pieces: Vec<Piece>,
    /// The same for what may be a jingle or a stock announcement: it opens or closes both, or has no words.
    stock: Vec<Piece>,
}

fn count_within(marks: &[Mark], spans: &[Range<u32>]) -> usize {
    let before = |ms: u32| marks.partition_point(|mark| mark.ms < ms);
    spans.iter().map(|span| before(span.end) - before(span.start)).sum()
}

fn spans_of<'a>(pieces: impl IntoIterator<Item = &'a Piece>) -> Vec<Range<u32>> {
    merged(pieces.into_iter().map(|piece| widened(&piece.here(), SURE_REACH_MS)))
}

fn length_ms(spans: &[Range<u32>]) -> usize {
    spans.iter().map(ExactSizeIterator::len).sum()
}

impl Fingerprint {
    fn speech(&self) -> Option<&[Mark]> {
        self.words.as_deref().filter(|words| words.len() >= FEWEST_WORDS)
    }

    /// Whether the span opens it, and whether it closes it.
    fn edges(&self, span: &Range<u32>) -> [bool; 2] {
        let (marks, span) = (self.speech().unwrap_or(&self.peaks), widened(span, EDGE_MS));
        [marks.first(), marks.last()].map(|mark| mark.is_none_or(|mark| span.contains(&mark.ms)))
    }

    fn is_wordless(&self, span: &Range<u32>) -> bool {
        self.speech().is_some_and(|words| count_within(words, std::slice::from_ref(span)) == 0)
    }

    fn exceeds_a_sentence(&self, spans: &[Range<u32>]) -> bool {
        match self.speech() {
            Some(words) => count_within(words, spans) > SENTENCE_WORDS,
            None => length_ms(spans) > SENTENCE_MS,
        }
    }

    /// Whether this side of the overlap, which is its source, shows a copy.
    fn shows_a_copy(&self, overlap: &Overlap, are_transcribed: bool) -> bool {
        let (all, inner) = (spans_of(overlap.all()), spans_of(&overlap.pieces));
        let share_of = |marks: &[Mark]| count_within(marks, &all) as f64 / marks.len() as f64;
        let share = match self.speech() {
            // An announcement may be all that is said before different music.
            Some(words) if inner.is_empty() && !self.peaks.is_empty() => {
                share_of(words).min(1.5 * share_of(&self.peaks))
            }
            Some(words) => share_of(words),
            None => share_of(&self.peaks),
        };
        share >= NEARLY_ALL
            || all.iter().any(|span| span.len() > LONGEST_JINGLE_MS)
            || are_transcribed
                && (self.exceeds_a_sentence(&inner) || share > 0.5 && self.exceeds_a_sentence(&all))
    }
}

impl Overlap {
    /// With more pieces, and judged again by what is now known of the two.
    pub fn with(self, found: Vec<Piece>, [source, target]: [&Fingerprint; 2]) -> Self {
        let is_stock = |piece: &Piece| {
            let (here, there) = (piece.here(), piece.there());
            source.edges(&here).into_iter().zip(target.edges(&there)).any(|(a, b)| a && b)
                || source.is_wordless(&here) && target.is_wordless(&there)
        };
        let all = joined(self.pieces.into_iter().chain(self.stock).chain(found), DROPOUT_MS);
        let (stock, pieces) = all.into_iter().partition(is_stock);
        let overlap = Self { is_copy: false, pieces, stock };
        let are_transcribed = source.words.is_some() && target.words.is_some();
        let is_copy = source.shows_a_copy(&overlap, are_transcribed)
            || target.shows_a_copy(&overlap.reversed(), are_transcribed);
        Self { is_copy, ..overlap }
    }

    pub fn reversed(&self) -> Self {
        let reversed = |pieces: &[Piece]| pieces.iter().map(Piece::reversed).collect();
        Self { is_copy: self.is_copy, pieces: reversed(&self.pieces), stock: reversed(&self.stock) }
    }

    fn all(&self) -> impl Iterator<Item = &Piece> {
        self.pieces.iter().chain(&self.stock)
    }

    /// Gives the spans of the target that a seal of the source covers.
    pub fn seal_placer(&self) -> impl Fn(&Range<u32>) -> Vec<Range<u32>> {
        // In a copy, what lies between two pieces that agree is the same too, however badly it is heard.
        let whole = self.is_copy.then(|| joined(self.all().cloned(), u32::MAX));
        move |seal| {
            let shared = |piece: &Piece| common(seal, &piece.here()).len();
            // A long seal may take in a jingle, which is not what it is for.
            let aimed_at = self.stock.iter().filter(|piece| 2 * shared(piece) >= seal.len());
            let pieces: Vec<_> = match &whole {
                Some(whole) => whole.iter().collect(),
                None => {
                    self.pieces.iter().filter(|piece| shared(piece) > 0).chain(aimed_at).collect()
                }
            };
            let place = |piece: &Piece| {
                let part = Some(common(seal, &widened(&piece.here(), REACH_MS)));
                let part = part.filter(|part| !part.is_empty())?;
                let span = piece.place(part.start) as u32..piece.place(part.end).ceil() as u32;
                (!span.is_empty()).then_some(span)
            };
            merged(pieces.into_iter().filter_map(place))
        }
    }
}

/// A placed seal with room for the error in placing it.
pub fn with_margin(span: &Range<u32>) -> Range<u32> {
    widened(span, MARGIN_MS)
}
