//! Typed transcripts: turns, each with a speaker and a time stamp in any order, or with neither.
//!
//! A line is never judged alone, but by how the whole file is laid out. `heads` takes the stamps out
//! of the lines, `names` the speakers, and `headings` marks what is not speech. What is left is words.

mod columns;
mod headings;
mod heads;
mod names;
mod stamps;
pub mod table;

use std::collections::HashSet;

use super::{About, Item, Script, Segment, with_plain_lines};
use crate::formats::document::typed::{CELL_BREAK, CELL_END, Typed};
use crate::formats::passed_over::PassedOver;
use crate::text::clean;
use stamps::{Mention, Notation, Stamp};

const HOUR_MS: u32 = 3_600_000;
/// Stamps that a typist puts among the words come at least this often.
const LONGEST_STEP_MS: u32 = 600_000;

/// A line that is not blank, or a table's row.
#[derive(Debug, Clone, Default)]
struct Line<'a> {
    /// As it was typed. A row has none.
    text: &'a str,
    stamp: Option<Stamp>,
    speaker: &'a str,
    words: &'a str,
    starts_paragraph: bool,
    is_heading: bool,
}

impl<'a> Line<'a> {
    fn all_in(text: &'a str) -> impl Iterator<Item = Self> {
        let mut after_blank = true;
        text.split('\n').map(str::trim).filter_map(move |text| {
            let starts_paragraph = std::mem::replace(&mut after_blank, text.is_empty());
            (!text.is_empty()).then(|| Self {
                text,
                words: text,
                starts_paragraph,
                ..Self::default()
            })
        })
    }

    fn has_head(&self) -> bool {
        self.stamp.is_some() || !self.speaker.is_empty()
    }
}

pub fn read(text: &str) -> Script {
    read_document(Typed { text: text.into(), ..Typed::default() })
}

pub fn read_document(Typed { text, mut passed_over }: Typed) -> Script {
    let text = with_plain_lines(&text).replace(['\u{a0}', '\u{202f}'], " ");
    // The same text, byte for byte, with a table's cells laid out as a typist would.
    let flat = text.replace(CELL_END, "\t").replace(CELL_BREAK, "\n");
    let pieces = Vec::from_iter(text.split_inclusive('\n'));
    let (mut lines, mut from) = (Vec::new(), 0);
    for block in pieces.chunk_by(|a, b| a.contains(CELL_END) == b.contains(CELL_END)) {
        let to = from + block.iter().map(|piece| piece.len()).sum::<usize>();
        let rows = block[0].contains(CELL_END).then(|| rows(block, &mut passed_over)).flatten();
        lines.extend(rows.unwrap_or_else(|| Line::all_in(&flat[from..to]).collect()));
        from = to;
    }
    script(lines, passed_over)
}

/// Those of a table in a document, if it has columns for the parts of a turn.
fn rows<'a>(table: &[&'a str], passed_over: &mut PassedOver) -> Option<Vec<Line<'a>>> {
    let trimmed = |cell: &'a str| cell.trim_matches(|c: char| c.is_whitespace() || c == CELL_BREAK);
    let rows =
        Vec::from_iter(table.iter().map(|row| Vec::from_iter(row.split(CELL_END).map(trimmed))));
    if columns::likeness(&rows[0]) > 0 {
        return columns::under_headings(&rows[0], &rows[1..], passed_over);
    }
    // Headings in another language have no stamp among them.
    columns::without_headings(&rows, usize::from(!columns::has_stamp(&rows[0])), passed_over)
}

/// Pages, without their running heads and numbers, and with broken lines and words mended.
pub fn read_pages(pages: &str) -> Script {
    /// Stands where a line must still begin after lines have been joined.
    const KEPT_BREAK: &str = "\u{e000}";
    let pieces = Vec::from_iter(pages.split_inclusive(['\n', clean::PAGE_BREAK]));
    let mut lines = Vec::from_iter(pieces.iter().flat_map(|piece| Line::all_in(piece)));
    heads::take(&mut lines);
    names::take(&mut lines);
    let (mut lines, mut marked, mut after_head) = (lines.iter(), String::new(), false);
    for piece in pieces {
        if let Some(line) = (!piece.trim().is_empty()).then(|| lines.next()).flatten() {
            marked += if after_head || line.has_head() { KEPT_BREAK } else { "" };
            after_head = line.words.is_empty();
        }
        marked += piece.trim_start_matches(' ');
    }
    let mut passed_over = PassedOver::default();
    let text = clean::paragraphs_noting(&marked, |line| {
        passed_over.add("running heads, page numbers and noise", &line.replace(KEPT_BREAK, ""));
    });
    read_document(Typed { text: text.replace(KEPT_BREAK, "\n"), passed_over })
}

fn script(mut lines: Vec<Line>, mut passed_over: PassedOver) -> Script {
    drop_line_numbers(&mut lines);
    heads::take(&mut lines);
    drop_cue_numbers(&mut lines);
    names::take(&mut lines);
    headings::mark(&mut lines, &mut passed_over);
    let mut turns = Turns::default();
    lines.iter().for_each(|line| turns.add(line));
    let spoke: HashSet<&str> =
        turns.segments.iter().map(|(segment, _)| &*segment.speaker).collect();
    for line in lines.iter().filter(|line| !spoke.contains(line.speaker)) {
        passed_over.add("names with no words after them", line.speaker);
    }
    let about = About { passed_over, has_rough_times: true, ..About::default() };
    Script { about, ..Script::of_segments(turns.into_timed()) }
}

/// Transcripts for analysis and for the courts have most of their lines numbered.
fn drop_line_numbers<'a>(lines: &mut Vec<Line<'a>>) {
    let numbered = |line: &Line<'a>| {
        let (number, rest) = line.text.split_once([' ', '\t']).unwrap_or((line.text, ""));
        Some((number.trim_end_matches('.').parse::<u32>().ok()?, rest.trim_start()))
    };
    let numbers = Vec::from_iter(lines.iter().filter_map(numbered));
    let counts_on = |[a, b]: &&[(u32, &str); 2]| a.0.checked_add(1) == Some(b.0) && !b.1.is_empty();
    let steps = numbers.array_windows().filter(counts_on).count();
    if steps > 1 && steps * 2 > lines.len() {
        lines.retain_mut(|line| {
            let Some((_, rest)) = numbered(line) else { return true };
            (line.text, line.words) = (rest, rest);
            !rest.is_empty()
        });
    }
}

/// Captions that were pasted into a document still have a number above each range of times.
fn drop_cue_numbers(lines: &mut Vec<Line>) {
    let is_range = |line: &Line| line.stamp.is_some_and(|stamp| stamp.end_ms.is_some());
    let is_number = |at: usize| {
        let is_words = lines[..at].last().is_some_and(|before| before.words.is_empty());
        let is_before_cue = lines.get(at + 1).is_some_and(is_range);
        is_before_cue
            && !is_words
            && !lines[at].has_head()
            && lines[at].words.parse::<u32>().is_ok()
    };
    let numbers = Vec::from_iter((0..lines.len()).map(is_number));
    if numbers.iter().filter(|is| **is).count() * 2
        > lines.iter().filter(|line| is_range(line)).count()
    {
        let mut numbers = numbers.into_iter();
        lines.retain(|_| numbers.next() == Some(false));
    }
}

#[derive(Default)]
struct Turns<'a> {
    /// Each with the number of stamps before it.
    segments: Vec<(Segment, usize)>,
    stamps: Vec<Stamp>,
    /// Who has been named, and has not spoken yet.
    speaker: &'a str,
    /// The last stamp that stood among words.
    inline_ms: Option<u32>,
}

impl<'a> Turns<'a> {
    fn add(&mut self, line: &Line<'a>) {
        self.stamps.extend(line.stamp);
        if !line.speaker.is_empty() {
            self.speaker = line.speaker;
        }
        let mut from = 0;
        for mention in stamps::mentions(line.words) {
            // As in "[inaudible 00:03:12]".
            let is_in_note =
                line.is_heading || line.words[mention.at.end..].starts_with([']', ')']);
            if mention.at.start >= from && !is_in_note && self.is_stamp(&mention) {
                self.say(&line.words[from..mention.at.start], line);
                self.stamps.push(mention.stamp);
                (self.inline_ms, from) = (Some(mention.stamp.start_ms), mention.at.end);
            }
        }
        self.say(&line.words[from..], line);
    }

    /// Among words, a time was said unless it is written as no time of day is, or carries on from
    /// a stamp there.
    fn is_stamp(&self, mention: &Mention) -> bool {
        let Mention { stamp, bracket, is_long, is_from_zero, is_padded, .. } = *mention;
        let step_ms = self.inline_ms.and_then(|last_ms| stamp.start_ms.checked_sub(last_ms));
        let carries_on = step_ms.is_some_and(|ms| ms <= LONGEST_STEP_MS);
        match (stamp.notation, bracket) {
            (Notation::Clock | Notation::Timecode, Some(bracket)) => {
                is_long || is_from_zero || carries_on || is_padded && bracket != '('
            }
            (Notation::Clock | Notation::Timecode, None) => is_long && (is_from_zero || carries_on),
            _ => false,
        }
    }

    fn say(&mut self, words: &str, line: &Line) {
        let items = Vec::from_iter(words.split(CELL_BREAK).flat_map(Item::untimed));
        if !items.is_empty() {
            let speaker = std::mem::take(&mut self.speaker).into();
            let segment =
                Segment { speaker, items, is_heading: line.is_heading, ..Segment::default() };
            self.segments.push((segment, self.stamps.len()));
        }
    }

    /// Words lie between the stamp before them and its end, or else the next stamp.
    fn into_timed(self) -> Vec<Segment> {
        // Timecode starts at a whole hour, and the time of day whenever the meeting did.
        let zero_ms = self.stamps.first().map_or(0, |first| match first.notation {
            Notation::Timecode => first.start_ms / HOUR_MS * HOUR_MS,
            _ if first.start_ms >= HOUR_MS => first.start_ms,
            _ => 0,
        });
        let timed = |(segment, stamps_before): (Segment, usize)| {
            let span = |stamp: &Stamp| {
                let next_ms = self.stamps.get(stamps_before).map(|next| next.start_ms);
                let end_ms = stamp.end_ms.or(next_ms).filter(|ms| *ms >= stamp.start_ms);
                let since_zero = |ms: u32| ms.saturating_sub(zero_ms);
                since_zero(stamp.start_ms)..end_ms.map_or(u32::MAX, since_zero)
            };
            Segment { span_ms: self.stamps[..stamps_before].last().map(span), ..segment }
        };
        self.segments.into_iter().map(timed).collect()
    }
}
