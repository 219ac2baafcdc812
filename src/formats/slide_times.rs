//! When each slide came up: a list of times, or a table of slides and times.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::document::stream;
use super::table;
use crate::text::folded;
use crate::transcript::moment_ms;

pub const MAX_BYTES: u64 = 1 << 20;
const SLIDE: [&str; 5] = ["slide", "slide number", "slide no", "page", "number"];
const TIME: [&str; 6] = ["start", "time", "start time", "seconds", "timestamp", "timecode"];

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Shown {
    /// From 0.
    pub slide: usize,
    pub start_ms: u32,
}

/// In order of time.
pub fn read(bytes: &[u8]) -> Result<Vec<Shown>> {
    stream::check_size(bytes.len() as u64, MAX_BYTES)?;
    let place = |row: &[String], names: &[&str]| {
        row.iter().position(|cell| names.contains(&&*folded(cell)))
    };
    let likeness =
        |row: &[String]| place(row, &TIME).map_or(0, |_| 1 + place(row, &SLIDE).iter().count());
    let mut rows = Vec::new();
    if let Some(table) = table::read(bytes, &likeness)?.first() {
        let (slide, time) =
            (place(&table.headings, &SLIDE), place(&table.headings, &TIME).unwrap_or(0));
        for row in &table.rows {
            ensure!(
                !table.is_overfull(row),
                "line {} has more cells than there are headings",
                row.number
            );
            rows.push((
                row.number,
                slide.map(|at| row.cell(at).to_owned()),
                row.cell(time).to_owned(),
            ));
        }
    } else {
        for (number, line) in
            (1..).zip(stream::text(bytes)?.replace("\r\n", "\n").split(['\n', '\r']))
        {
            let mut cells = line.split([',', ';', '\t', ' ', '"']).filter(|cell| !cell.is_empty());
            match (cells.next(), cells.next(), cells.next()) {
                (None, ..) => {}
                (Some(time), None, _) => rows.push((number, None, time.into())),
                (Some(slide), Some(time), None) if time.contains(':') => {
                    rows.push((number, Some(slide.into()), time.into()))
                }
                (Some(time), Some(slide), None) if time.contains(':') && !line.contains(',') => {
                    rows.push((number, Some(slide.into()), time.into()))
                }
                _ => anyhow::bail!(
                    "line {number} is not a time alone; head the columns \"slide\" and \"start\""
                ),
            }
        }
    }
    let mut times = Vec::new();
    for (next, (line, slide, time)) in
        rows.into_iter().enumerate().filter(|(_, row)| !row.2.is_empty())
    {
        let start_ms = moment_ms(&time.replace(',', "."));
        let start_ms = start_ms.with_context(|| {
            format!("line {line}: \"{time:.30}\" is not a time such as 75 or 1:15")
        })?;
        let number = |cell: String| {
            cell.trim_end_matches(".0").parse::<u16>().ok()?.checked_sub(1).map(usize::from)
        };
        let slide = slide
            .map_or(Some(next), number)
            .with_context(|| format!("line {line} has no slide number from 1 up"))?;
        times.push(Shown { slide, start_ms });
    }
    ensure!(!times.is_empty(), "it has no times");
    times.sort_by_key(|shown| shown.start_ms);
    Ok(times)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_writing_the_times_reads_the_same() {
        for text in [
            "0\n75.5\n",
            "\u{feff}0:00\r\n\r\n1:15.5\r\n",
            "2\t0:01:15.5\n1\t0:00:00\n",
            "Slide,Start\n1,0\n,\n2,75.5\n",
            "My talk\n\nTIME;Title;Page\n0;Hello;1\n75,5;Ferns;2\n",
        ] {
            let times = [(0, 0), (1, 75_500)].map(|(slide, start_ms)| Shown { slide, start_ms });
            assert_eq!(read(text.as_bytes()).unwrap(), times, "{text}");
        }
    }

    #[test]
    fn what_could_mean_two_things_is_refused() {
        for (text, cause) in [
            ("1,30\n2,45", "head the columns"),
            ("soon", "not a time"),
            ("slide,start\n0,5", "from 1 up"),
            ("", "no times"),
        ] {
            assert!(read(text.as_bytes()).unwrap_err().to_string().contains(cause), "{text}");
        }
    }
}
