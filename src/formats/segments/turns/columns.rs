//! A table with a row for each turn. Its columns are told by their headings, or else by their cells.

use std::collections::HashSet;

use super::Line;
use super::stamps::{self, Stamp};
use super::table::ABOVE;
use crate::formats::passed_over::PassedOver;
use crate::formats::segments::speakers::is_name;
use crate::text::folded;
use crate::text::sentences::is_terminated;

/// No speech is so slow, so numbers that rise faster than this for each word count milliseconds.
const MOST_SECONDS_PER_WORD: f64 = 30.0;
const LONGEST_HEADING: usize = 40;
const MOST_HEADING_WORDS: usize = 3;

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
    (
        Role::Start,
        "start starttime begin in from time times timestamp timestamps timespan timecode tc",
    ),
    (Role::Speaker, "speaker speakers speakername name who voice participant character"),
    (
        Role::Words,
        "words text transcript transcription dialogue dialog speech utterance content caption subtitle sentence",
    ),
];

/// In lower case, with `start_ms` and `startMs` as two each. None for what is too long to be a heading.
fn words_of(heading: &str) -> Vec<String> {
    if heading.len() > LONGEST_HEADING {
        return Vec::new();
    }
    let mut spaced = String::new();
    for c in heading.chars() {
        spaced.extend((c.is_uppercase() && spaced.ends_with(char::is_lowercase)).then_some(' '));
        spaced.push(if c == '_' { ' ' } else { c });
    }
    let words = Vec::from_iter(folded(&spaced).split_whitespace().map(String::from));
    if words.len() <= MOST_HEADING_WORDS { words } else { Vec::new() }
}

/// With whether the heading says nothing else, as "text" does and "Spanish text" does not.
fn role(heading: &str) -> Option<(Role, bool)> {
    let words = words_of(heading);
    HEADINGS.iter().find_map(|(role, names)| {
        let is_own = |word: &&String| names.split(' ').any(|name| name == *word);
        let own = Vec::from_iter(words.iter().filter(is_own));
        let is_exact = own.len() == words.len();
        // A file or a project has a name too.
        own.iter().any(|word| is_exact || *word != "name").then_some((*role, is_exact))
    })
}

/// How much a row looks like the headings of a transcript, which name the words and something more.
pub fn likeness(row: &[impl AsRef<str>]) -> usize {
    let roles = Vec::from_iter(row.iter().filter_map(|cell| Some(role(cell.as_ref())?.0)));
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

fn holds_names(rows: &[Vec<&str>], column: usize) -> bool {
    let mut cells = cells(rows, column).peekable();
    cells.peek().is_some() && cells.all(|cell| is_name(cell.trim_end_matches(':')))
}

/// Speakers do, unlike the name of a project or the topics of a talk.
fn takes_turns(rows: &[Vec<&str>], column: usize) -> bool {
    let mut turns = Vec::from_iter(cells(rows, column));
    turns.dedup();
    turns.len() > turns.iter().collect::<HashSet<_>>().len()
}

/// Unlike the lengths of the turns.
fn holds_rising_stamps(rows: &[Vec<&str>], column: usize) -> bool {
    let starts: Option<Vec<_>> =
        cells(rows, column).map(|cell| Some(stamps::whole(cell)?.start_ms)).collect();
    starts.is_some_and(|starts| starts.is_sorted() && starts.first() < starts.last())
}

impl Columns {
    /// The cells tell any role that no heading does.
    fn by_headings(headings: &[&str], rows: &[Vec<&str>]) -> Option<Self> {
        let roles = &Vec::from_iter(headings.iter().map(|heading| role(heading)));
        // Backwards, so that the first of equals is the greatest.
        let with = |wanted| {
            (0..roles.len()).rev().filter(move |&at| roles[at].map(|(role, _)| role) == wanted)
        };
        let is_exact = |at: &usize| roles[*at].is_some_and(|(_, is_exact)| is_exact);
        // Of "speaker ID" and "speaker name", the one that holds names.
        let as_speaker =
            |at: &usize| (cells(rows, *at).any(is_name), takes_turns(rows, *at), is_exact(at));
        let is_speaker = |at: &usize| holds_names(rows, *at) && takes_turns(rows, *at);
        Some(Self {
            words: with(Some(Role::Words))
                .max_by_key(|at| (is_exact(at), count_words(rows, *at)))?,
            speaker: (with(Some(Role::Speaker)).max_by_key(as_speaker))
                .or_else(|| with(None).rfind(is_speaker)),
            start: (with(Some(Role::Start)).max_by_key(is_exact))
                .or_else(|| with(None).rfind(|&at| holds_rising_stamps(rows, at))),
            end: with(Some(Role::End)).max_by_key(is_exact),
        })
    }

    fn by_cells(rows: &[Vec<&str>]) -> Option<Self> {
        let columns = 0..rows.first()?.len();
        let holds_stamps = |&at: &usize| {
            cells(rows, at).next().is_some() && cells(rows, at).all(|c| stamps::whole(c).is_some())
        };
        let (times, others): (Vec<_>, Vec<_>) = columns.partition(holds_stamps);
        let words = others.iter().copied().max_by_key(|&at| count_words(rows, at))?;
        let names = others.into_iter().rev().filter(|&at| at != words && holds_names(rows, at));
        let speaker = names.max_by_key(|&at| takes_turns(rows, at));
        Some(Self { words, speaker, start: Some(*times.first()?), end: times.get(1).copied() })
    }
}

/// A line for each row. None if no column has the words.
pub fn under_headings<'a>(
    headings: &[&str],
    rows: &[Vec<&'a str>],
    passed_over: &mut PassedOver,
) -> Option<Vec<Line<'a>>> {
    let columns = Columns::by_headings(headings, rows)?;
    let is_in_ms = columns.start.is_some_and(|at| {
        words_of(headings[at]).iter().any(|word| ["ms", "milliseconds"].contains(&word.as_str()))
    });
    Some(lines(columns, is_in_ms, rows, passed_over))
}

/// The same for a table whose columns are told by the rows from the `first` with a stamp. The rows
/// above that are a title and headings in another language, unless they are turns without stamps.
pub fn without_headings<'a>(
    rows: &[Vec<&'a str>],
    first: usize,
    passed_over: &mut PassedOver,
) -> Option<Vec<Line<'a>>> {
    let columns = Columns::by_cells(&rows[first..])?;
    let is_turn = |row: &&Vec<&str>| {
        let is_speech = |cell: &&str| is_terminated(cell) || words_of(cell).is_empty();
        row.get(columns.words).filter(|cell| !cell.is_empty()).is_some_and(is_speech)
            && columns.start.and_then(|at| row.get(at)).is_none_or(|cell| cell.is_empty())
    };
    let (above, rows) =
        rows.split_at(first - rows[..first].iter().rev().take_while(is_turn).count());
    above.iter().for_each(|row| passed_over.add(ABOVE, &row.join(" ")));
    Some(lines(columns, false, rows, passed_over))
}

fn lines<'a>(
    Columns { words, speaker, start, end }: Columns,
    is_in_ms: bool,
    rows: &[Vec<&'a str>],
    passed_over: &mut PassedOver,
) -> Vec<Line<'a>> {
    let number =
        |cell: &str| cell.replace(',', ".").parse::<f64>().ok().filter(|n| (0.0..1e9).contains(n));
    let numbers =
        || [start, end].into_iter().flatten().flat_map(|at| cells(rows, at)).filter_map(number);
    let counts_ms = numbers().all(|number| number.fract() == 0.0)
        && numbers().any(|number| number > count_words(rows, words) as f64 * MOST_SECONDS_PER_WORD);
    let unit_ms = if is_in_ms || counts_ms { 1.0 } else { 1000.0 };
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
    lines
}
