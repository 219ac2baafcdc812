//! Tables with a row of headings, from CSV, TSV and xlsx files as people save them.

mod delimited;
mod workbook;

use anyhow::{Result, bail};

/// Rows of titles and notes that may stand above the headings.
const MAX_PREAMBLE: usize = 50;

pub struct Table {
    /// Empty in a text file.
    pub sheet: String,
    /// None in a workbook.
    pub separator: Option<char>,
    /// The rows above the headings.
    pub preamble: Vec<Line>,
    pub headings: Vec<String>,
    /// Without empty rows and repeats of the headings.
    pub rows: Vec<Line>,
}

#[derive(Debug, Default)]
pub struct Line {
    pub number: u64,
    /// Trimmed.
    pub cells: Vec<String>,
}

/// How much a row looks like the headings that are wanted. Zero rules it out.
pub type Likeness<'a> = &'a dyn Fn(&[String]) -> usize;

/// The tables that have such headings: at most one in a text file, or in each sheet of a workbook.
pub fn read(bytes: &[u8], likeness: Likeness) -> Result<Vec<Table>> {
    match bytes {
        [b'P', b'K', 3, 4, ..] => workbook::read(bytes, likeness),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            bail!("it is an old Excel file or needs a password; save it as .xlsx or \"CSV UTF-8\"")
        }
        _ => Ok(delimited::read(bytes, likeness)?.into_iter().collect()),
    }
}

/// The likeness and the place of the first of the likeliest rows.
fn headings_among(lines: &[Line], likeness: Likeness) -> Option<(usize, usize)> {
    let top = lines.iter().take(MAX_PREAMBLE).map(|line| likeness(&line.cells)).enumerate();
    let (place, best) = top.rev().max_by_key(|&(_, likeness)| likeness)?;
    (best > 0).then_some((best, place))
}

impl Table {
    fn new(sheet: &str, separator: Option<char>, mut rows: Vec<Line>, headings_at: usize) -> Self {
        let mut preamble = Vec::from_iter(rows.drain(..=headings_at));
        let headings = preamble.pop().unwrap_or_default().cells;
        rows.retain(|row| row.cells != headings && row.cells.iter().any(|cell| !cell.is_empty()));
        Self { sheet: sheet.into(), separator, preamble, headings, rows }
    }

    /// A text row with cells beyond the last heading, so that the others may be in the wrong columns.
    pub fn is_overfull(&self, row: &Line) -> bool {
        let mut beyond = row.cells.iter().skip(self.headings.len());
        self.separator.is_some() && beyond.any(|cell| !cell.is_empty())
    }
}

impl Line {
    pub fn cell(&self, place: usize) -> &str {
        self.cells.get(place).map_or("", String::as_str)
    }
}
