//! A table with a row for each turn. Its columns are told by their headings, or else by their cells.

use super::Line;
use super::stamps::{self, Stamp};
use crate::formats::passed_over::PassedOver;
use crate::formats::segments::speakers::is_name;
use crate::text::folded;

/// No speech is so slow, so numbers that rise faster than this for each word count milliseconds.
const MOST_SECONDS_PER_WORD: f64 = 30.0;
const LONGEST_HEADING: usize = 40;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    End,
    Start,
    Speaker,
    Words,
}

/// The first role with one of a heading's words is the heading's, so "end time" is no start.
const HEADINGS: [(Role, &str); 4] = [
    (Role::End, "end endtime out stop to"),
    (Role::Start, "start starttime begin in from time times timestamp timestamps timecode tc"),
    (Role::Speaker, "speaker speakers speakername name who voice participant character"),
    (
        Role::Words,
        "words text transcript transcription dialogue dialog speech utterance content caption subtitle sentence",
    ),
];

fn role(heading: &str) -> Option<Role> {
    let heading = (heading.len() <= LONGEST_HEADING).then(|| folded(&heading.replace('_', " ")))?;
    let has =
        |names: &str| heading.split(' ').any(|word| names.split(' ').any(|name| name == word));
    let is_label = heading.split(' ').count() <= 3;
    HEADINGS.iter().find(|(_, names)| is_label && has(names)).map(|(role, _)| *role)
}

/// How much a row looks like the headings of a transcript, which name the words and something more.
pub fn likeness(row: &[impl AsRef<str>]) -> usize {
    let roles = Vec::from_iter(row.iter().filter_map(|cell| role(cell.as_ref())));
    let has_more = roles.iter().any(|role| *role != Role::Words);
    if roles.contains(&Role::Words) && has_more { roles.len() } else { 0 }
}

pub fn has_stamp(row: &[impl AsRef<str>]) -> bool {
    row.iter().any(|cell| stamps::whole(cell.as_ref()).is_some())
}

struct Columns {
    words: usize,
    speaker: Option<usize>,
    start: Option<usize>,
    end: Option<usize>,
}

/// The rows that have anything in a column, and what they have.
fn cells<'a>(rows: &[Vec<&'a str>], column: usize) -> impl Iterator<Item = &'a str> {
    rows.iter().filter_map(move |row| row.get(column).copied()).filter(|cell| !cell.is_empty())
}

fn count_words(rows: &[Vec<&str>], column: usize) -> usize {
    cells(rows, column).flat_map(str::split_whitespace).count()
}

impl Columns {
    fn by_headings(headings: &[&str], rows: &[Vec<&str>]) -> Option<Self> {
        let with =
            |wanted| (0..headings.len()).filter(move |&at| role(headings[at]) == Some(wanted));
        Some(Self {
            words: with(Role::Words).rev().max_by_key(|&at| count_words(rows, at))?,
            // Of "speaker ID" and "speaker name", the one that holds names.
            speaker: with(Role::Speaker).rev().max_by_key(|&at| cells(rows, at).any(is_name)),
            start: with(Role::Start).next(),
            end: with(Role::End).next(),
        })
    }

    fn by_cells(rows: &[Vec<&str>]) -> Option<Self> {
        let columns = 0..rows.first()?.len();
        let holds_only = |at: usize, is_kind: &dyn Fn(&str) -> bool| {
            cells(rows, at).next().is_some() && cells(rows, at).all(is_kind)
        };
        let (times, others): (Vec<_>, Vec<_>) =
            columns.partition(|&at| holds_only(at, &|cell| stamps::whole(cell).is_some()));
        let words = others.iter().copied().max_by_key(|&at| count_words(rows, at))?;
        let is_speaker = |&at: &usize| {
            at != words && holds_only(at, &|cell| is_name(cell.trim_end_matches(':')))
        };
        let speaker = others.into_iter().find(is_speaker);
        Some(Self { words, speaker, start: Some(*times.first()?), end: times.get(1).copied() })
    }
}

/// A line for each row. None if it is not a table of turns: without `headings`, that needs a
/// column of stamps.
pub fn lines<'a>(
    headings: Option<&[&str]>,
    rows: &[Vec<&'a str>],
    passed_over: &mut PassedOver,
) -> Option<Vec<Line<'a>>> {
    let Columns { words, speaker, start, end } = match headings {
        Some(headings) => Columns::by_headings(headings, rows)?,
        None => Columns::by_cells(rows)?,
    };
    let number =
        |cell: &str| cell.replace(',', ".").parse::<f64>().ok().filter(|n| (0.0..1e9).contains(n));
    let numbers =
        || [start, end].into_iter().flatten().flat_map(|at| cells(rows, at)).filter_map(number);
    let counts_ms = numbers().all(|number| number.fract() == 0.0)
        && numbers().any(|number| number > count_words(rows, words) as f64 * MOST_SECONDS_PER_WORD);
    let unit_ms = if counts_ms { 1.0 } else { 1000.0 };
    let stamp = |cell: &str| {
        let counted =
            |number: f64| Stamp { start_ms: (number * unit_ms).round() as u32, ..Stamp::default() };
        stamps::whole(cell).or_else(|| number(cell).map(counted))
    };
    let mut lines = Vec::new();
    for row in rows {
        let cell = |column: Option<usize>| column.and_then(|at| row.get(at).copied()).unwrap_or("");
        for (at, cell) in
            row.iter().enumerate().filter(|(at, _)| ![Some(words), speaker].contains(&Some(*at)))
        {
            if ![start, end].contains(&Some(at)) {
                passed_over.add("other columns", cell);
            } else if stamp(cell).is_none() {
                passed_over.add("times that could not be read", cell);
            }
        }
        let with_end = |from: Stamp| {
            let end_ms = stamp(cell(end)).map(|to| to.start_ms).filter(|ms| *ms >= from.start_ms);
            Stamp { end_ms: end_ms.or(from.end_ms), ..from }
        };
        let line = Line {
            stamp: stamp(cell(start)).map(with_end),
            speaker: cell(speaker).trim_end_matches(':'),
            words: cell(Some(words)),
            starts_paragraph: true,
            ..Line::default()
        };
        lines.extend((line.has_head() || !line.words.is_empty()).then_some(line));
    }
    Some(lines)
}
