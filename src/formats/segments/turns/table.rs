//! A transcript that is a CSV, TSV or xlsx file.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::columns::{self, has_stamp, likeness};
use crate::formats::catalogue::{Catalogue, Meanings, NotCatalogue};
use crate::formats::passed_over::PassedOver;
use crate::formats::segments::existing::MAX_WORDS;
use crate::formats::segments::{MAX_BYTES, Script};
use crate::formats::table::{self, Table};

pub const ABOVE: &str = "the rows above the table";
/// A transcript's times start near nought. The lengths of tapes do not.
const LATEST_START_MS: u32 = 60_000;
/// A cell of words has at least so many on average. Titles have fewer, and file names one.
const FEWEST_WORDS: usize = 3;

pub fn read(bytes: &[u8], max_words: usize) -> Result<Script> {
    let mut tables = table::read(bytes, &likeness)?;
    let has_headings = !tables.is_empty();
    if !has_headings {
        tables = table::read(bytes, &|row| usize::from(row.len() > 1 && has_stamp(row)))?;
    }
    let no_columns = "it has no column of times, nor headings such as \"speaker\" and \"words\"";
    let table = tables.first().context(no_columns)?;
    for row in &table.rows {
        ensure!(
            !table.is_overfull(row),
            "line {} has more cells than there are columns",
            row.number
        );
    }
    let mut passed_over = PassedOver::default();
    if table.separator.is_none() {
        for other in table::read(bytes, &|_| 1)?.iter().filter(|other| other.sheet != table.sheet) {
            rows_of(other).for_each(|row| passed_over.add("other sheets", &row.join(" ")));
        }
    }
    let above = table.preamble.iter().map(|row| row.cells.iter().map(String::as_str).collect());
    let (rows, first) = (Vec::from_iter(above.chain(rows_of(table))), table.preamble.len());
    let mut words = rows.iter().flatten().flat_map(|cell| cell.split_whitespace());
    ensure!(words.nth(max_words).is_none(), "it has more than the limit of {max_words} words");
    let lines = if has_headings {
        rows[..first].iter().for_each(|row| passed_over.add(ABOVE, &row.join(" ")));
        columns::under_headings(&rows[first], &rows[first + 1..], &mut passed_over)
    } else {
        columns::without_headings(&rows, first, &mut passed_over)
    };
    Ok(super::script(lines.context(no_columns)?, passed_over))
}

/// With the headings first.
fn rows_of(table: &Table) -> impl Iterator<Item = Vec<&str>> {
    let rows = [&table.headings].into_iter().chain(table.rows.iter().map(|row| &row.cells));
    rows.map(|cells| cells.iter().map(String::as_str).collect())
}

/// Whether a text is a table with tabs, as video editors export under the name `.txt`.
pub fn is_tabbed(text: &str) -> bool {
    let top = text.trim_start().lines().next().unwrap_or_default();
    likeness(&Vec::from_iter(top.split('\t'))) > 0
}

/// Whether a table is a transcript, and so not a catalogue. To overlook a catalogue would lose its
/// restrictions, so one that could be either must have a transcript's headings and times, name one
/// recording at most, and restrict nothing.
pub fn is_transcript_table(path: &Path) -> bool {
    let is_small = path.metadata().is_ok_and(|file| file.len() <= MAX_BYTES);
    let Some(bytes) = is_small.then(|| std::fs::read(path).ok()).flatten() else { return false };
    let Ok(Script { segments, .. }) = read(&bytes, MAX_WORDS) else { return false };
    let words: usize = segments.iter().map(|segment| segment.items.len()).sum();
    let starts =
        Vec::from_iter(segments.iter().filter_map(|one| Some(one.span_ms.as_ref()?.start)));
    let is_timed =
        starts.is_sorted() && starts.first() < starts.last() && starts[0] < LATEST_START_MS;
    let has_headings = table::read(&bytes, &likeness).is_ok_and(|tables| !tables.is_empty());
    let is_speech = words >= FEWEST_WORDS * segments.len().max(1);
    match Catalogue::parse(&bytes, &Meanings::default()) {
        Ok(Catalogue { rows, has_access_column, .. }) => {
            // A column headed "ID" may only number the rows.
            let is_number = |id: &str| id.parse::<usize>().is_ok_and(|number| number <= rows.len());
            let ids = rows
                .iter()
                .map(|row| Some(&row.description.identifier).filter(|id| !is_number(id)));
            let named: HashSet<_> = rows.iter().map(|row| &row.file).zip(ids).collect();
            is_speech && has_headings && is_timed && named.len() <= 1 && !has_access_column
        }
        Err(cause) => cause.is::<NotCatalogue>() && is_speech && (has_headings || is_timed),
    }
}
