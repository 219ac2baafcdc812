//! Catalogues: tables in CSV, TSV and xlsx, and records in PBCore and OHMS XML.

mod description;
mod doubt;
mod headings;
mod meanings;
mod ohms;
mod parts;
mod pbcore;
mod row;
mod tags;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::document::stream::{self, MAX_BYTES};
use super::table::{self, Line, Table};
use super::xml::Element;
pub use description::{Column, Description, Field, listed, speaker_count};
pub use doubt::Doubt;
use doubt::Judge;
pub use headings::is_embargo;
use headings::{Role, is_own_id, roles};
pub use meanings::{Meaning, Meanings, heading_key};
pub use row::Row;

const MAX_COLUMNS: usize = 1000;
/// Text above the headings is judged as a column of this name, which every row has.
const ABOVE: &str = "Above the headings";

#[derive(Debug, Default, PartialEq)]
pub struct Catalogue {
    pub rows: Vec<Row>,
    /// The rows of sheets that list something else. They describe nothing, but may restrict.
    pub asides: Vec<Row>,
    /// It is a table that decides access, so a file without a row may be a slip.
    pub has_access_column: bool,
    /// The headings of a table's columns that fill no field.
    pub other_columns: Vec<String>,
}

/// Not a catalogue of recordings, or not one that can be used.
#[derive(Debug, thiserror::Error)]
pub enum NotCatalogue {
    #[error("it has no column headed \"file\" or \"identifier\" to name the recordings")]
    Table,
    #[error("it holds no PBCore description document and no OHMS record")]
    Xml,
}

impl Catalogue {
    pub fn read(path: &Path) -> Result<Self> {
        Self::read_with(path, &Meanings::default())
    }

    pub fn read_with(path: &Path, meanings: &Meanings) -> Result<Self> {
        let read = || {
            stream::check_size(path.metadata()?.len(), MAX_BYTES)?;
            Self::parse(&std::fs::read(path)?, meanings)
        };
        read().with_context(|| format!("cannot read the catalogue {}", path.display()))
    }

    /// Goes by content, not by the file's name.
    pub fn parse(bytes: &[u8], meanings: &Meanings) -> Result<Self> {
        let start = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(1000)]).0;
        let mut catalogue = match start.trim_start().starts_with('<') {
            true => Self::of_records(&Element::parse(bytes)?, meanings)?,
            false => Self::of_tables(
                table::read(bytes, &|row| headings::likeness(row, meanings))?,
                meanings,
            )?,
        };
        catalogue.rows = catalogue.rows.into_iter().flat_map(Row::for_each_file).collect();
        parts::relate(&mut catalogue.rows);
        Ok(catalogue)
    }

    fn of_tables(tables: Vec<Table>, meanings: &Meanings) -> Result<Self> {
        let mut sheets = Vec::new();
        for table in tables {
            let width = table.headings.len();
            ensure!(width <= MAX_COLUMNS, "it has more than the limit of {MAX_COLUMNS} columns");
            let wrote = table.rows.iter().any(|row| has_own_id(&table.headings, &row.cells));
            sheets.push((roles(&table.headings, wrote, meanings)?, table));
        }
        ensure!(!sheets.is_empty(), NotCatalogue::Table);
        // Beside a sheet of files, one with only IDs lists something else, unless it decides access.
        let has_files = sheets.iter().any(|(roles, _)| roles.contains(&Role::File));
        let (mut catalogue, mut aside) = (Self::default(), Self::default());
        for (roles, table) in &sheets {
            let is_aside =
                has_files && !roles.contains(&Role::File) && !roles.contains(&Role::Access);
            if is_aside { &mut aside } else { &mut catalogue }.add_table(table, roles, meanings)?;
        }
        Ok(Self { asides: aside.rows, ..catalogue })
    }

    fn add_table(&mut self, table: &Table, roles: &[Role], meanings: &Meanings) -> Result<()> {
        let place_of = |wanted: Role| roles.iter().position(|role| *role == wanted);
        let (columns, access) = (row::columns_of(roles), place_of(Role::Access));
        let restricts = |heading: &String| matches!(meanings.of(heading), Some(Meaning::Allow(_)));
        self.has_access_column |= access.is_some() || table.headings.iter().any(restricts);
        let above = table.preamble.iter().flat_map(|line| &line.cells);
        let warnings =
            above.filter(|cell| doubt::asks_for_care(cell) && meanings.of(ABOVE).is_none());
        let warning =
            |cell: &String| Doubt { heading: ABOVE.into(), cell: cell.clone(), is_refusal: false };
        let warnings = Vec::from_iter(warnings.map(warning));
        let is_blank = |at: usize| {
            table.headings[at].is_empty() && table.rows.iter().all(|row| row.cell(at).is_empty())
        };
        for (at, role) in roles.iter().enumerate() {
            if let Role::Describes(Column::Other(heading)) = role
                && !is_blank(at)
                && !self.other_columns.contains(heading)
            {
                self.other_columns.push(heading.clone());
            }
        }
        let judges: Vec<_> = judges(&table.headings, roles, meanings)
            .map(|(at, judge)| (at, judge.having(table.rows.iter().map(|row| row.cell(at)))))
            .collect();
        for line in &table.rows {
            let place = match table.separator {
                Some(_) => format!("line {}", line.number),
                None => format!("sheet {}, row {}", table.sheet, line.number),
            };
            let swallows = table.separator.zip(place_of(Role::File));
            ensure!(
                !swallows.is_some_and(|(separator, file)| swallows_rows(line, separator, file)),
                "{place} opens a quote and does not close it"
            );
            let mut row = Row::new(place, roles, columns.clone(), &line.cells);
            row.doubts =
                judges.iter().filter_map(|(at, judge)| judge.doubt(line.cell(*at))).collect();
            row.doubts.extend(warnings.iter().cloned());
            row.overfull = table.is_overfull(line);
            row.short = table.separator.is_some() && access >= Some(line.cells.len());
            let is_remark = Field::ALL.iter().all(|&field| row.description.field(field).is_empty());
            if !(is_remark && row.file.is_empty() && row.access.is_empty()) {
                self.rows.push(row);
            }
        }
        Ok(())
    }

    fn of_records(root: &Element, meanings: &Meanings) -> Result<Self> {
        let records = pbcore::records(root).into_iter().chain(ohms::records(root));
        let rows = (1..).zip(records).map(|(number, record)| record.into_row(number, meanings));
        let rows: Vec<Row> = rows.collect::<Result<_>>()?;
        ensure!(!rows.is_empty(), NotCatalogue::Xml);
        Ok(Self { rows, ..Self::default() })
    }
}

/// One for each column that describes, with its place.
fn judges<'a>(
    headings: &'a [String],
    roles: &'a [Role],
    meanings: &'a Meanings,
) -> impl Iterator<Item = (usize, Judge<'a>)> {
    roles.iter().enumerate().filter_map(move |(at, role)| match role {
        Role::Describes(column @ Column::Other(name)) => {
            Some((at, Judge::new(name, column, meanings)))
        }
        Role::Describes(column) => Some((at, Judge::new(&headings[at], column, meanings))),
        _ => None,
    })
}

fn has_own_id(headings: &[String], cells: &[String]) -> bool {
    headings.iter().zip(cells).any(|(heading, cell)| is_own_id(heading, cell))
}

/// A quote that a later one closes swallows the rows between, with whatever they restrict.
fn swallows_rows(line: &Line, separator: char, file: usize) -> bool {
    let kind = |file: &str| Path::new(file).extension().map(|kind| kind.to_ascii_lowercase());
    let own_kind = kind(line.cell(file));
    line.cells.iter().flat_map(|cell| cell.lines().skip(1)).any(|later| {
        let cells: Vec<&str> = later.split(separator).map(str::trim).collect();
        let named = cells.get(file).filter(|cell| !cell.ends_with('.'));
        let is_list = cells.iter().all(|cell| kind(cell) == own_kind);
        own_kind.is_some() && named.is_some_and(|cell| kind(cell) == own_kind) && !is_list
    })
}

/// An XML record, as the headings and cells that it would have in a table. Only what it fills is said.
#[derive(Default)]
struct Record {
    headings: Vec<String>,
    cells: Vec<String>,
    aliases: Vec<String>,
}

impl Record {
    fn get(&self, heading: &str) -> &str {
        self.headings.iter().position(|known| known == heading).map_or("", |at| &self.cells[at])
    }

    fn has(&self, heading: &str) -> bool {
        !self.get(heading).is_empty()
    }

    fn add(&mut self, heading: &str, text: &str) {
        let text = text.trim();
        match self.headings.iter().position(|known| known == heading) {
            _ if text.is_empty() || self.headings.len() > MAX_COLUMNS => {}
            Some(at) if self.cells[at] == text => {}
            Some(at) => self.cells[at].extend(["; ", text]),
            None => {
                self.headings.push(heading.into());
                self.cells.push(text.into());
            }
        }
    }

    /// For a field that holds one value. Any more go under `otherwise`.
    fn add_first(&mut self, heading: &str, otherwise: &str, text: &str) {
        self.add(if self.has(heading) { otherwise } else { heading }, text);
    }

    fn into_row(mut self, number: usize, meanings: &Meanings) -> Result<Row> {
        let place = format!("record {number}");
        ensure!(
            self.headings.len() <= MAX_COLUMNS,
            "{place} has over {MAX_COLUMNS} kinds of field"
        );
        let wrote = has_own_id(&self.headings, &self.cells);
        // What Hearken leaves out of a record is empty.
        for name in Field::ALL.iter().map(|field| field.name()).filter(|_| wrote) {
            if !self.has(name) {
                self.headings.push(name.into());
                self.cells.push(String::new());
            }
        }
        let roles = roles(&self.headings, wrote, meanings)?;
        let mut row = Row::new(place, &roles, row::columns_of(&roles), &self.cells);
        let judges = judges(&self.headings, &roles, meanings);
        row.doubts = judges.filter_map(|(at, judge)| judge.doubt(&self.cells[at])).collect();
        let aliases = self.aliases.iter().filter(|alias| !alias.is_empty());
        row.aliases = aliases.map(|alias| row::without_query(alias)).collect();
        // OHMS has a format too, but it is the tape's.
        row.needs_no_file = false;
        Ok(row)
    }
}
