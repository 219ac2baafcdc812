//! Gathering names from the command line, from lists and from spreadsheets.

use std::collections::HashSet;
use std::fs::File;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use csv::{ReaderBuilder, StringRecord};

use super::{Event, Listener};
use crate::formats::document::stream::{self, Limited};
use crate::text::{clean, folded};

const MAX_LENGTH: usize = 100;
const MAX_FILE_BYTES: u64 = 64 << 20;
const HEADINGS: [&str; 6] = ["name", "names", "full name", "person", "speaker", "place"];
/// Rows of titles and notes that may stand above the headings.
const MAX_PREAMBLE: usize = 50;

/// The names among `arguments`, and in those that are `.txt`, `.csv` or `.tsv` files. A table's
/// names are made of its `columns`, or else are under a heading such as "name".
pub fn gather(arguments: &[String], columns: &[String], listener: Listener) -> Vec<String> {
    let mut names = Vec::new();
    for argument in arguments {
        let path = Path::new(argument);
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let found = match extension.as_str() {
            "csv" | "tsv" => read(path).and_then(|text| from_table(&text, columns)),
            "txt" if !columns.is_empty() => read(path).and_then(|text| from_table(&text, columns)),
            "txt" => read(path).map(|text| from_list(&text)),
            _ if path.is_file() && !extension.is_empty()
                || argument.contains('/') && path.exists() =>
            {
                Err(anyhow!("save the list as .txt or .csv"))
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

fn read(path: &Path) -> Result<String> {
    let text = stream::text(Limited::new(File::open(path)?, MAX_FILE_BYTES))?;
    Ok(text.replace('\r', "\n"))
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

fn from_list(text: &str) -> Vec<String> {
    // A spreadsheet puts quotes round a name with a comma, even in a list of one column.
    let unquoted = |line: &str| {
        let inner = line.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        clean::line(&inner.map_or(line.into(), |inner| inner.replace("\"\"", "\"")))
    };
    text.lines().map(unquoted).filter(|name| !HEADINGS.contains(&folded(name).as_str())).collect()
}

fn from_table(text: &str, columns: &[String]) -> Result<Vec<String>> {
    let rows = |separator: u8| {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true);
        builder.from_reader(text.as_bytes()).into_records().flatten()
    };
    // The right separator is the one that reveals the most headings.
    let headed = b"|\t;,".iter().filter_map(|&separator| {
        let mut rows = rows(separator);
        let mut above = rows.by_ref().take(MAX_PREAMBLE);
        let (places, headings) = above.find_map(|row| Some((places_in(&row, columns)?, row)))?;
        Some((places, headings, rows))
    });
    let Some((places, headings, rows)) = headed.max_by_key(|(_, headings, _)| headings.len())
    else {
        ensure!(columns.is_empty(), "it has no column headed \"{}\"", columns.join("\" and \""));
        let one_column = b",;\t|".iter().all(|&separator| {
            rows(separator).all(|row| row.iter().skip(1).all(|cell| cell.trim().is_empty()))
        });
        ensure!(one_column, "it has no column headed \"name\"; choose one with --column");
        return Ok(from_list(text)
            .iter()
            .map(|name| name.trim_end_matches([',', ';', '|']).into())
            .collect());
    };
    let name = |row: StringRecord| {
        let overflow = row.iter().skip(headings.len()).find(|cell| !cell.trim().is_empty());
        ensure!(
            overflow.is_none(),
            "the row \"{:.30}…\" has more cells than there are headings",
            &row[0]
        );
        let cells: Vec<&str> = places.iter().filter_map(|&place| row.get(place)).collect();
        Ok(clean::line(&cells.join(" ")))
    };
    rows.filter(|row| *row != headings).map(name).collect()
}

fn places_in(row: &StringRecord, columns: &[String]) -> Option<Vec<usize>> {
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
            let names = from_table(text, &[]).and_then(checked).unwrap();
            assert_eq!(names, ["Zoë Orr", "Whitby, Yorks"], "{text}");
        }
    }

    #[test]
    fn columns_are_chosen_and_never_guessed() {
        let text = "Surname,Given\nOrr,Zoë\n";
        assert!(from_table(text, &[]).unwrap_err().to_string().contains("--column"));
        assert_eq!(from_table(text, &["given".into(), "surname".into()]).unwrap(), ["Zoë Orr"]);
        assert!(
            from_table("name\nOrr, Zoë\n", &[]).unwrap_err().to_string().contains("more cells")
        );
    }
}
