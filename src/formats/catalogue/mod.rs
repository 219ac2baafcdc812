//! A catalogue in CSV, as spreadsheets and people save it.

mod description;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};

pub use description::{Description, Field};

const MAX_BYTES: u64 = 256 << 20;
/// Rows of titles and notes that may stand above the headings.
const MAX_PREAMBLE: usize = 50;
const SEPARATORS: [u8; 4] = *b",;\t|";

/// Each column, and then other headings for it, without case, spaces or punctuation.
const COLUMNS: [&[&str]; 14] = [
    &["file", "filename", "filepath", "path", "audiofile"],
    &["identifier", "id"],
    &["title"],
    &["speaker", "speakers"],
    &["date", "daterecorded", "recordingdate"],
    &["collection"],
    &["language"],
    &["description"],
    &["rights"],
    &["credit", "creditline"],
    &["contentnote", "contentnotes", "contentwarning"],
    &["contact"],
    &["clips", "allowclips", "clipdownloads"],
    &["access", "accesslevel", "accessrights", "visibility"],
];

#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    pub line: u64,
    pub file: String,
    pub description: Description,
    pub access: String,
    /// It has cells beyond the last heading, so the others may be in the wrong columns.
    pub overfull: bool,
    /// It ends before the access column, whose cell may therefore be in another.
    pub short: bool,
}

#[derive(Debug, PartialEq)]
pub struct Catalogue {
    pub rows: Vec<Row>,
    pub has_access_column: bool,
    pub unknown_columns: Vec<String>,
}

/// Not a catalogue of recordings, or not one that can be used.
#[derive(Debug, thiserror::Error)]
#[error("it has no column headed \"file\" to name the recordings")]
pub struct NoFileColumn;

impl Catalogue {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            ensure!(
                path.metadata()?.len() <= MAX_BYTES,
                "it is larger than the limit of {} MB",
                MAX_BYTES >> 20
            );
            Self::parse(&std::fs::read(path)?)
        };
        read().with_context(|| format!("cannot read the catalogue {}", path.display()))
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        if malformed {
            let line = text
                .lines()
                .position(|line| line.contains(char::REPLACEMENT_CHARACTER))
                .unwrap_or(0);
            bail!("line {} is not UTF-8 text; save the file as \"CSV UTF-8\"", line + 1);
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        // The right separator is the one that reveals the most known headings.
        let readings = SEPARATORS.into_iter().rev().filter_map(|separator| {
            let mut builder = ReaderBuilder::new();
            builder.delimiter(separator).has_headers(false).flexible(true).trim(Trim::All);
            let mut records = builder.from_reader(text.as_bytes()).into_records();
            let mut above = records.by_ref().take(MAX_PREAMBLE).flatten();
            let headings =
                above.find(|record| record.iter().any(|cell| column_of(cell) == Some(0)))?;
            Some((headings, records, char::from(separator)))
        });
        let (headings, records, separator) = readings
            .max_by_key(|(headings, ..)| headings.iter().filter_map(column_of).count())
            .ok_or(NoFileColumn)?;
        let places = places_of_columns(&headings)?;

        let (file_place, access_place) = (places[0].unwrap_or(0), places[COLUMNS.len() - 1]);
        let unused = |record: &StringRecord| -> Vec<(String, String)> {
            let cells = headings.iter().zip(record).enumerate();
            let unused =
                cells.filter(|(i, (_, cell))| !cell.is_empty() && !places.contains(&Some(*i)));
            unused.map(|(_, (heading, cell))| (heading.into(), cell.into())).collect()
        };

        let mut rows = Vec::new();
        for record in records {
            let record = record?;
            let cells = places
                .map(|place| place.and_then(|place| record.get(place)).unwrap_or("").to_owned());
            if cells.iter().all(String::is_empty) || record == headings {
                continue;
            }
            let [
                file,
                identifier,
                title,
                speaker,
                date,
                collection,
                language,
                description,
                rights,
                credit,
                content_note,
                contact,
                clips,
                access,
            ] = cells;
            let line = record.position().map_or(0, |position| line_at(&text, position));
            // A quote that is left open swallows the rows after it, with whatever they close.
            let is_row = |line: &str| {
                let cells: Vec<&str> = line.split(separator).map(str::trim).collect();
                let kind = |file: &str| Path::new(file).extension().map(|e| e.to_ascii_lowercase());
                let named = cells.get(file_place).filter(|cell| !cell.ends_with('.'));
                named.and_then(|cell| kind(cell)).is_some_and(|its| Some(its) == kind(&file))
                    && cells.len() > 1
            };
            let mut later_lines = record.iter().flat_map(|cell| cell.lines().skip(1)).peekable();
            let rest = &text[record.position().map_or(0, |position| position.byte() as usize)..];
            let never_closed = later_lines.peek().is_some()
                && rest.trim_end().ends_with(record.iter().next_back().unwrap_or(""))
                && rest.matches('"').count() % 2 == 1;
            ensure!(
                !never_closed && !later_lines.any(is_row),
                "line {line} opens a quote and does not close it"
            );
            rows.push(Row {
                line,
                file,
                description: Description {
                    identifier,
                    title,
                    speaker,
                    date,
                    collection,
                    language,
                    description,
                    rights,
                    credit,
                    content_note,
                    contact,
                    clips,
                    other: unused(&record),
                    ..Description::default()
                },
                access,
                overfull: record.iter().skip(headings.len()).any(|cell| !cell.is_empty()),
                short: access_place.is_some_and(|place| record.len() <= place),
            });
        }
        Ok(Self {
            rows,
            has_access_column: access_place.is_some(),
            unknown_columns: unused(&headings).into_iter().map(|(heading, _)| heading).collect(),
        })
    }
}

/// A record's position is that of the empty lines before it.
fn line_at(text: &str, position: &csv::Position) -> u64 {
    position.line()
        + text.bytes().skip(position.byte() as usize).take_while(|&byte| byte == b'\n').count()
            as u64
}

fn simplified(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn column_of(heading: &str) -> Option<usize> {
    let heading = simplified(heading);
    COLUMNS.iter().position(|names| names.contains(&heading.as_str()))
}

fn places_of_columns(headings: &StringRecord) -> Result<[Option<usize>; COLUMNS.len()]> {
    let headings: Vec<String> = headings.iter().map(simplified).collect();
    let mut places = [None; COLUMNS.len()];
    for (place, names) in places.iter_mut().zip(COLUMNS) {
        *place = names.iter().find_map(|name| headings.iter().position(|heading| heading == name));
        if let Some(heading) = place.map(|place| &headings[place]) {
            ensure!(
                headings.iter().filter(|other| *other == heading).count() == 1,
                "two columns are headed \"{heading}\""
            );
        }
    }
    Ok(places)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells(bytes: &[u8]) -> Vec<[String; 3]> {
        let rows = Catalogue::parse(bytes).unwrap().rows;
        rows.into_iter()
            .map(|row| [row.file, row.description.title, row.description.date])
            .collect()
    }

    #[test]
    fn every_way_of_saving_reads_the_same() {
        let expected = [["a.wav", "Café, tea; milk", "1950"]];
        let tabs = "file\ttitle\tdate\na.wav\tCafé, tea; milk\t1950\n";
        for text in [
            "file,title,date\na.wav,\"Café, tea; milk\",1950",
            "\u{feff}File Name;TITLE;Date \r\na.wav;\"Café, tea; milk\"; 1950\r\n;;\r\n",
            "sep=;\rOur tapes, 1999\r\rdate;file;title\r\r1950;a.wav;\"Café, tea; milk\"\r",
            ",,,\n,file,title,date\n,a.wav,\"Café, tea; milk\",1950,,\n,file,title,date\n",
            tabs,
        ] {
            assert_eq!(cells(text.as_bytes()), expected, "{text}");
        }
        let utf16: Vec<u8> =
            format!("\u{feff}{tabs}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(cells(&utf16), expected);
    }

    #[test]
    fn unusable_catalogues_name_the_cause() {
        let cause = |bytes: &[u8]| Catalogue::parse(bytes).unwrap_err().to_string();
        assert!(cause(b"file,title\na.wav,Caf\xe9\n").starts_with("line 2 is not UTF-8"));
        assert!(cause(b"name,title\na.wav,A\n").contains("no column headed \"file\""));
        assert!(cause(b"file,access,Access\n").contains("two columns are headed \"access\""));
        for rest in ["b.wav,B\n", "b,B\n", "b.wav,\"B\"\nc.wav,C\n"] {
            let text = format!("file,title\na.wav,\"A\n{rest}");
            assert_eq!(cause(text.as_bytes()), "line 2 opens a quote and does not close it");
        }
        let two_lines = cells(b"file,title\na.wav,\"Tea,\nmilk, a 7\"\" reel\"\nb.wav,5\" reel\n");
        assert_eq!(two_lines[0][1], "Tea,\nmilk, a 7\" reel");
    }

    #[test]
    fn an_unquoted_comma_is_noticed_on_its_own_line() {
        let rows = Catalogue::parse(b"file,title\r\n\r\n\r\na.wav,Tea, milk\r\n").unwrap().rows;
        assert_eq!((rows[0].line, rows[0].overfull), (4, true));
    }
}
