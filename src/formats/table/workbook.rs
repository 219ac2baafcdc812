//! The visible sheets of an xlsx file, with each cell as its owner meant it.

use std::io::{self, Cursor};

use anyhow::{Context, Result, ensure};
use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use super::{Likeness, Line, Table, headings_among};
use crate::formats::document::stream::{Limited, MAX_BYTES, check_size};

/// Counting the empty ones to the left of each that is filled.
const MAX_CELLS: usize = 20_000_000;
const DAMAGED: &str = "it is damaged, or is not an .xlsx workbook; save it as one or as CSV";

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub fn read(bytes: &[u8], likeness: Likeness) -> Result<Vec<Table>> {
    check_unpacked_size(bytes)?;
    let mut workbook = Workbook::new(Cursor::new(bytes)).ok().context(DAMAGED)?;
    let (mut tables, mut used) = (Vec::new(), Used::default());
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet {
            let lines = lines(&mut workbook, &sheet.name, &mut used)
                .with_context(|| format!("in its sheet \"{}\"", sheet.name))?;
            if let Some((_, place)) = headings_among(&lines, likeness) {
                tables.push(Table::new(&sheet.name, None, lines, place));
            }
        }
    }
    Ok(tables)
}

fn check_unpacked_size(bytes: &[u8]) -> Result<()> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).ok().context(DAMAGED)?;
    let mut unpacked = 0_u64;
    for number in 0..zip.len() {
        let part = zip.by_index(number).ok().context(DAMAGED)?;
        // The size that the zip file states allows a quick refusal, but may be a lie.
        check_size(unpacked.saturating_add(part.size()), MAX_BYTES)?;
        unpacked += io::copy(&mut Limited::new(part, MAX_BYTES), &mut io::sink())?;
    }
    Ok(check_size(unpacked, MAX_BYTES)?)
}

/// A small file can name a far corner of a sheet, or repeat one long text in every cell.
#[derive(Default)]
struct Used {
    cells: usize,
    bytes: u64,
}

impl Used {
    fn put(&mut self, line: &mut Line, column: u32, text: String) -> Result<()> {
        let width = line.cells.len().max(column as usize + 1);
        self.cells += (width - line.cells.len()).max(1);
        self.bytes += text.len() as u64;
        ensure!(self.cells <= MAX_CELLS, "there are more than the limit of {MAX_CELLS} cells");
        check_size(self.bytes, MAX_BYTES)?;
        line.cells.resize(width, String::new());
        line.cells[column as usize] = text;
        Ok(())
    }
}

fn lines(workbook: &mut Workbook, sheet: &str, used: &mut Used) -> Result<Vec<Line>> {
    let merged = workbook.merge_cells_by_sheet_name(sheet)?;
    let mut reader = workbook.worksheet_cells_reader(sheet)?;
    let mut lines = Vec::<Line>::new();
    while let Some((cell, style)) = reader.next_cell_with_style_id()? {
        let format = reader.styles().get(style).and_then(|style| style.number_format.as_ref());
        let text = text_of(cell.get_value(), format.map_or("", |format| &format.format_code));
        let (row, column) = cell.get_position();
        if !text.is_empty() {
            let number = u64::from(row) + 1;
            if lines.last().is_none_or(|line| line.number != number) {
                lines.push(Line { number, cells: Vec::new() });
            }
            used.put(lines.last_mut().expect("there is one"), column, text)?;
        }
    }
    // A cell that is merged down several rows, such as one "private", speaks for them all.
    for area in merged {
        let ((top, column), bottom) = (area.start, area.end.0);
        let first = lines.partition_point(|line| line.number <= u64::from(top));
        let mut within =
            lines[first..].iter_mut().take_while(|l| l.number - 1 <= u64::from(bottom));
        let filled = within.next().filter(|line| line.number - 1 == u64::from(top));
        if let Some(text) = filled.map(|line| line.cell(column as usize).to_owned()) {
            within.try_for_each(|line| used.put(line, column, text.clone()))?;
        }
    }
    Ok(lines)
}

fn text_of(value: &DataRef, format: &str) -> String {
    let text = match value {
        DataRef::Empty => "",
        DataRef::SharedString(text) => text,
        DataRef::String(text) | DataRef::DurationIso(text) => text,
        DataRef::DateTimeIso(moment) => moment.split('T').next().unwrap_or(moment),
        DataRef::Bool(true) => "true",
        DataRef::Bool(false) => "false",
        DataRef::Error(error) => &error.to_string(),
        DataRef::Int(number) => &number_text(*number as f64, format),
        DataRef::Float(number) => &number_text(*number, format),
        DataRef::DateTime(moment) => &date_text(moment, format),
    };
    text.trim().replace("\r\n", "\n")
}

/// A format of noughts is how an identifier such as 0042 or 1984.10 keeps its own.
fn number_text(number: f64, format: &str) -> String {
    if format.is_empty() || !format.bytes().all(|byte| b"0.".contains(&byte)) {
        return number.to_string();
    }
    let decimals = format.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    format!("{number:0width$.decimals$}", width = format.len().min(64), decimals = decimals.min(30))
}

/// No more exact than the cell shows: "March 1968" is stored as the first of that month.
fn date_text(moment: &ExcelDateTime, format: &str) -> String {
    let (days, format) = (moment.as_f64(), format.to_lowercase());
    // Not the locale and colours, which stand in brackets.
    let shown = format.split(';').next().and_then(|first| first.rsplit(']').next()).unwrap_or("");
    let (year, month, day, ..) = moment.to_ymd_hms_milli();
    let is_time = shown.contains(':') && !shown.contains(['y', 'd']);
    if moment.is_duration() || is_time || days < 1.0 {
        let seconds = (days * 86_400.0).round() as u64;
        format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
    } else if days.fract() == 0.0 && (1850.0..2100.0).contains(&days) {
        // A bare year that was typed into a column of dates, where it shows as a day of 1905.
        days.to_string()
    } else if shown.contains('d') || !shown.contains('y') {
        format!("{year}-{month:02}-{day:02}")
    } else if shown.contains('m') {
        format!("{year}-{month:02}")
    } else {
        year.to_string()
    }
}
