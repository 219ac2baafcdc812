//! Text with commas, semicolons, tabs or bars between its cells.

use anyhow::{Result, ensure};
use csv::{ReaderBuilder, StringRecord, StringRecordsIntoIter};
use encoding_rs::UTF_8;

use super::{Likeness, Line, MAX_PREAMBLE, Table, headings_among};
use crate::formats::cells::unmarked;
use crate::formats::document::stream;

pub fn read(bytes: &[u8], likeness: Likeness) -> Result<Option<Table>> {
    let text = stream::decode(bytes, UTF_8)?.replace("\r\n", "\n").replace('\r', "\n");
    // The right separator is the one that reveals the most headings.
    let readings = b"|\t;,".iter().filter_map(|&separator| {
        let top = records(&text, separator).take(MAX_PREAMBLE).flatten();
        let top: Vec<Line> = top.map(|record| line(&text, &record)).collect();
        let (best, place) = headings_among(&top, likeness)?;
        Some(((best, top[place].cells.len()), place, separator))
    });
    let Some((_, place, separator)) = readings.max_by_key(|&(rank, ..)| rank) else {
        return Ok(None);
    };
    let (mut lines, mut last_start) = (Vec::new(), 0);
    for record in records(&text, separator) {
        let record = record?;
        last_start = record.position().map_or(0, |position| position.byte() as usize);
        lines.push(line(&text, &record));
    }
    // A quote that is never closed swallows the rest of the file.
    if let Some(last) = lines.last().filter(|last| last.cells.iter().any(|c| c.contains('\n'))) {
        let closed = text[last_start..].matches('"').count() % 2 == 0;
        ensure!(closed, "line {} opens a quote and does not close it", last.number);
    }
    Ok(Some(Table::new("", Some(separator.into()), lines, place)))
}

fn records(text: &str, separator: u8) -> StringRecordsIntoIter<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    builder.from_reader(text.as_bytes()).into_records()
}

fn line(text: &str, record: &StringRecord) -> Line {
    // A record's position is that of the empty lines before it.
    let number = record.position().map_or(0, |position| {
        let rest = &text.as_bytes()[position.byte() as usize..];
        position.line() + rest.iter().take_while(|&&byte| byte == b'\n').count() as u64
    });
    Line { number, cells: record.iter().map(|cell| unmarked(cell.trim()).trim().into()).collect() }
}
