//! Words as they are read: in runs, of which each that a search matched is one mark.

use std::ptr;

use crate::search::{Highlight, Hit, Match, play_from_ms};
use crate::transcript::{Word, seconds, text_of};

pub struct Run<'a> {
    pub words: &'a [Word],
    pub mark: Option<&'a Highlight>,
    /// It is the rest of a match that began on the line before.
    pub continues: bool,
}

/// The runs of each line. `hits` come with the number of the line on which they start.
pub fn runs<'a>(
    lines: &[&'a [Word]],
    hits: impl IntoIterator<Item = (usize, &'a Hit)>,
) -> Vec<Vec<Run<'a>>> {
    let mut marks: Vec<Vec<Option<&Highlight>>> =
        lines.iter().map(|words| vec![None; words.len()]).collect();
    for (line, hit) in hits {
        for new in &hit.highlights {
            let words = marks.iter_mut().skip(line).flatten();
            for mark in words.take(new.words.end).skip(new.words.start) {
                *mark = mark.filter(|old| old.kind <= new.kind).or(Some(new));
            }
        }
    }
    let mut before: Option<&Highlight> = None;
    let line = |(mut words, marks): (&'a [Word], Vec<Option<&'a Highlight>>)| {
        let run = |marks: &[Option<&'a Highlight>]| {
            let continues = before.zip(marks[0]).is_some_and(|(a, b)| ptr::eq(a, b));
            before = marks[marks.len() - 1];
            Some(Run { words: words.split_off(..marks.len())?, mark: marks[0], continues })
        };
        marks.chunk_by(|a, b| are_one_run(*a, *b)).filter_map(run).collect()
    };
    lines.iter().copied().zip(marks).map(line).collect()
}

/// Different words of the query, said one after the other, are one match.
fn are_one_run(a: Option<&Highlight>, b: Option<&Highlight>) -> bool {
    a.zip(b).map_or(a.is_none() && b.is_none(), |(a, b)| {
        ptr::eq(a, b) || a.kind == Match::Exact && b.kind == Match::Exact && a.asked != b.asked
    })
}

/// Why a mark is less than sure.
pub fn hedge(mark: &Highlight) -> Option<String> {
    let asked = mark.asked.trim_matches(['"', '“', '”']);
    match mark.kind {
        Match::Exact => None,
        Match::Possible => {
            Some(format!("May have said “{asked}”. The transcript has “{}”.", mark.heard))
        }
        Match::Related if asked.is_empty() => Some("Close in meaning to your search.".into()),
        Match::Related if mark.is_whole_passage() => Some(format!(
            "“{asked}” is not said here, but texts of the time that are like this passage use it."
        )),
        Match::Related => Some(format!("“{}” is a related word.", mark.heard)),
    }
}

impl<'a> Run<'a> {
    pub fn of(hit: &'a Hit) -> Vec<Self> {
        runs(&[&hit.words], [(0, hit)]).remove(0)
    }

    pub fn marks_words(&self) -> bool {
        self.mark.is_some_and(|mark| !mark.is_whole_passage())
    }

    pub fn is_match(&self) -> bool {
        self.mark.is_some() && !self.continues
    }

    pub fn hedge(&self) -> Option<String> {
        self.mark.and_then(hedge)
    }

    pub fn text(&self) -> String {
        text_of(self.words)
    }

    pub fn play_from(&self) -> f64 {
        seconds(play_from_ms(&self.words[0]))
    }
}
