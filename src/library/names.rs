//! Gathering names from the command line, from lists and from spreadsheets.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};

use super::{Event, Listener};
use crate::archive::Archive;
use crate::formats::document::stream::{self, Limited};
use crate::formats::table::{self, Line, Table};
use crate::text::{clean, folded, sound};

const MAX_LENGTH: usize = 100;
const MAX_FILE_BYTES: u64 = 64 << 20;
const NO_NAME_COLUMN: &str = "it has no column headed \"name\"; choose one with --column";
const HEADINGS: [&str; 10] = [
    "name",
    "names",
    "full name",
    "person",
    "speaker",
    "place",
    "keyword",
    "keywords",
    "term",
    "terms",
];

/// The names among `arguments`, and in those that are text or xlsx files. A table's
/// names are made of its `columns`, or else are under a heading such as "name".
pub fn gather(arguments: &[String], columns: &[String], listener: Listener) -> Vec<String> {
    let mut names = Vec::new();
    for argument in arguments {
        let path = Path::new(argument);
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let found = match extension.as_str() {
            "csv" | "tsv" | "xlsx" | "txt" => listed_in(path, columns),
            _ if path.is_file() && !extension.is_empty()
                || argument.contains('/') && path.exists() =>
            {
                Err(anyhow!("save the list as .txt, .csv or .xlsx"))
            }
            _ => Ok(vec![clean::line(argument)]),
        };
        match found.and_then(checked) {
            Ok(found) => names.extend(found),
            Err(error) => listener(Event::Problem(argument, format!("{error:#}"))),
        }
    }
    let mut seen = HashSet::new();
    names.retain(|name: &String| seen.insert(name.to_lowercase()));
    names
}

/// One name, as it was typed into a form.
pub fn typed(name: &str) -> Result<Vec<String>> {
    checked(vec![clean::line(name)])
}

/// Returns how many were new. Empty `sounds` take back what was said of a name.
pub fn add(archive: &Archive, names: &[String], sounds: Option<&str>) -> Result<usize> {
    let Some(sounds) = sounds.map(clean::line) else { return archive.add_names(names) };
    let [name] = names else {
        bail!("--sounds goes with one name; put quotes round a name of several words")
    };
    let can_be_said = sounds.len() <= MAX_LENGTH && sound::sounds_of(&sounds).is_some();
    ensure!(
        sounds.is_empty() || can_be_said,
        "write the sounds as up to {MAX_LENGTH} ordinary letters, such as \"win\" for Nguyen"
    );
    let added = archive.add_names(names)?;
    archive.set_sounds(name, Some(&*sounds).filter(|sounds| !sounds.is_empty())).map(|()| added)
}

/// Those in one file: a table if its name says so or `columns` are asked for, and otherwise a list.
pub fn listed_in(path: &Path, columns: &[String]) -> Result<Vec<String>> {
    let is_table = ["csv", "tsv", "xlsx"]
        .iter()
        .any(|kind| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(kind)));
    let bytes = read(path)?;
    checked(if is_table || !columns.is_empty() {
        from_table(&bytes, columns)?
    } else {
        from_list(&bytes)?
    })
}

fn read(path: &Path) -> Result<Vec<u8>> {
    stream::bytes(Limited::new(File::open(path)?, MAX_FILE_BYTES))
}

/// Cells without a letter, such as "-" or "?", stand for no name.
fn checked(mut names: Vec<String>) -> Result<Vec<String>> {
    names.retain(|name| name.contains(char::is_alphabetic));
    ensure!(!names.is_empty(), "there is no name in it");
    for name in &names {
        let fits = name.chars().count() <= MAX_LENGTH;
        ensure!(fits, "\"{name:.30}…\" is longer than the limit of {MAX_LENGTH} characters");
    }
    Ok(names)
}

fn from_list(bytes: &[u8]) -> Result<Vec<String>> {
    let text = stream::text(bytes)?.replace('\r', "\n");
    // A spreadsheet puts quotes round a name with a comma, even in a list of one column.
    let unquoted = |line: &str| {
        let inner = line.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        clean::line(&inner.map_or(line.into(), |inner| inner.replace("\"\"", "\"")))
    };
    Ok(text
        .lines()
        .map(unquoted)
        .filter(|name| !HEADINGS.contains(&folded(name).as_str()))
        .collect())
}

fn from_table(bytes: &[u8], columns: &[String]) -> Result<Vec<String>> {
    let tables = table::read(bytes, &|row| places_in(row, columns).is_some().into())?;
    if tables.is_empty() {
        ensure!(columns.is_empty(), "it has no column headed \"{}\"", columns.join("\" and \""));
        return from_only_column(bytes);
    }
    let mut names = Vec::new();
    for table in &tables {
        // A title or a note above the headings fills fewer cells than they do.
        let filled = |cells: &[String]| cells.iter().filter(|cell| !cell.is_empty()).count();
        let width = filled(&table.headings).max(2);
        if table.preamble.iter().any(|row| filled(&row.cells) >= width) && columns.is_empty() {
            bail!(NO_NAME_COLUMN);
        }
        let places = places_in(&table.headings, columns).unwrap_or_default();
        for row in &table.rows {
            let first = row.cell(0);
            ensure!(
                !table.is_overfull(row),
                "the row \"{first:.30}…\" has more cells than there are headings"
            );
            let cells: Vec<&str> = places.iter().map(|&place| row.cell(place)).collect();
            names.push(clean::line(&cells.join(" ")));
        }
    }
    Ok(names)
}

/// A table without headings, whose first row is a name like the rest.
fn from_only_column(bytes: &[u8]) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for Table { preamble, headings, rows, .. } in table::read(bytes, &<[_]>::len)? {
        let cells_of = |lines: Vec<Line>| lines.into_iter().map(|line| line.cells);
        for cells in cells_of(preamble).chain([headings]).chain(cells_of(rows)) {
            let is_alone = cells.iter().skip(1).all(String::is_empty);
            ensure!(is_alone, NO_NAME_COLUMN);
            names.extend(cells.first().map(|name| clean::line(name)));
        }
    }
    // Such as "role", which heads something else than names.
    let is_heading =
        |cell: &String| cell.contains(char::is_lowercase) && !cell.contains(char::is_uppercase);
    ensure!(!names.first().is_some_and(is_heading), NO_NAME_COLUMN);
    Ok(names)
}

fn places_in(row: &[String], columns: &[String]) -> Option<Vec<usize>> {
    let place = |heading: &str| row.iter().position(|cell| folded(cell) == folded(heading));
    if columns.is_empty() {
        return Some(vec![HEADINGS.into_iter().find_map(place)?]);
    }
    columns.iter().map(|column| place(column)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_a_column_reads_the_same() {
        for text in [
            "name\nZoë Orr\n\"Whitby, Yorks\"\n",
            "id,Name,note\n1,Zoë Orr,\n,,\n2,\"Whitby, Yorks\",a port\n",
            "Our people\n\nID;FULL_NAME \n1; Zoë  Orr\n2;Whitby, Yorks\nID;FULL_NAME \n",
            "name\tborn\nZoë Orr\t1901\nWhitby, Yorks\n",
            "Zoë Orr\n\n\"Whitby, Yorks\"",
        ] {
            let names = from_table(text.as_bytes(), &[]).and_then(checked).unwrap();
            assert_eq!(names, ["Zoë Orr", "Whitby, Yorks"], "{text}");
        }
    }

    #[test]
    fn columns_are_chosen_and_never_guessed() {
        let text = "Surname,Given\nOrr,Zoë\n";
        assert!(from_table(text.as_bytes(), &[]).unwrap_err().to_string().contains("--column"));
        assert_eq!(
            from_table(text.as_bytes(), &["given".into(), "surname".into()]).unwrap(),
            ["Zoë Orr"]
        );
        assert!(
            from_table(b"name\nOrr, Ann\n", &[]).unwrap_err().to_string().contains("more cells")
        );
    }
}
