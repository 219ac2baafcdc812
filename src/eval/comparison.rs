//! An alignment for people to read: the words as they were written, with the errors set apart.

use std::ops::Range;

use super::scoring::{Column, Scored};
use super::tokens::{Numbered, Token};
use crate::text::sentences::ends_sentence;
use crate::transcript::{clock, seconds};

/// A line ends at the first sentence's end after this many columns, or else at three times as many.
const LINE: usize = 30;
/// Neighbouring errors are one piece, up to this many columns.
const LONGEST_ERROR: usize = 5;

pub struct Comparison {
    pub lines: Vec<Vec<Piece>>,
}

pub struct Piece {
    pub said: String,
    pub heard: String,
    pub right: bool,
    /// A search would miss something here, or find what was not said.
    pub affects_search: bool,
    pub span_ms: Range<u32>,
}

impl Piece {
    pub fn start(&self) -> f64 {
        seconds(self.span_ms.start)
    }

    pub fn end(&self) -> f64 {
        seconds(self.span_ms.end)
    }

    pub fn clock(&self) -> String {
        clock(self.span_ms.start)
    }
}

impl Comparison {
    pub(super) fn new(scored: &Scored) -> Self {
        let (mut lines, mut line, mut length, mut now) = (Vec::new(), Vec::new(), 0, 0);
        let runs = runs(&scored.columns);
        let starts = runs.iter().map(|run| span_of(&scored.hypothesis, words(run, heard)));
        let mut following: Vec<_> = starts.map(|span| span.map(|span| span.start)).collect();
        (1..following.len())
            .rev()
            .for_each(|at| following[at - 1] = following[at - 1].or(following[at]));
        for (run, following) in runs.into_iter().zip(following) {
            let [said_words, heard_words] = [words(run, said), words(run, heard)];
            // What was not heard at all was said in the gap between its neighbours.
            let span_ms = (span_of(&scored.hypothesis, heard_words.clone()))
                .or_else(|| span_of(&scored.reference, said_words.clone()))
                .unwrap_or(now..following.unwrap_or(now).max(now));
            now = span_ms.end;
            let piece = Piece {
                said: scored.reference.written(said_words),
                heard: scored.hypothesis.written(heard_words),
                right: run.iter().all(|column| column.right),
                affects_search: run.iter().any(|column| column.lost || column.invented),
                span_ms,
            };
            length += run.len();
            let enough = if ends_sentence(&piece.said) { LINE } else { 3 * LINE };
            line.push(piece);
            if length >= enough {
                lines.push(std::mem::take(&mut line));
                length = 0;
            }
        }
        lines.extend((!line.is_empty()).then_some(line));
        Self { lines }
    }
}

fn said(column: &Column) -> Option<&Token> {
    column.said.as_ref()
}

fn heard(column: &Column) -> Option<&Token> {
    column.heard.as_ref()
}

/// The written words behind one side of some columns.
fn words(run: &[Column], side: fn(&Column) -> Option<&Token>) -> Range<usize> {
    let ranges = run.iter().filter_map(side).map(|token| token.words.clone());
    ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
}

fn span_of(script: &Numbered, words: Range<usize>) -> Option<Range<u32>> {
    script.spans_ms[words]
        .iter()
        .flatten()
        .cloned()
        .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
}

/// Columns that are shown as one: those that share a written word, and neighbouring errors.
fn runs(columns: &[Column]) -> Vec<&[Column]> {
    let (mut runs, mut from) = (Vec::new(), 0);
    for at in 1..=columns.len() {
        let (run, rest) = (&columns[from..at], &columns[at..]);
        let shares_word = [said, heard].into_iter().any(|side| {
            let next = rest.iter().take(LONGEST_ERROR).find_map(side);
            next.is_some_and(|token| words(run, side).contains(&token.words.start))
        });
        let goes_on = rest.first().is_some_and(|next| !next.right && !columns[at - 1].right);
        if !(shares_word || goes_on && run.len() < LONGEST_ERROR) || run.len() >= LINE {
            runs.push(run);
            from = at;
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::scoring::score_all;
    use crate::formats::segments::Script;
    use crate::transcript::spoken;

    #[test]
    fn errors_show_whole_written_words_and_know_their_times() {
        let said = Script::of_text("Mr. Lane paid $5 for the very best hay.");
        let heard = [Script::of_words(&spoken("mister lane paid nine dollars for the hay", 0))];
        let scored = score_all(&said, &heard, Default::default()).unwrap();
        let pieces = &Comparison::new(&scored[0]).lines[0];
        let show = |piece: &Piece| match piece.right {
            true => piece.said.clone(),
            false => format!("[{}|{} {:?}]", piece.said, piece.heard, piece.span_ms),
        };
        assert_eq!(
            pieces.iter().map(show).collect::<Vec<_>>().join(" "),
            "Mr. Lane paid [$5|nine dollars 1200..1900] for the [very best| 2700..2800] hay."
        );
    }
}
