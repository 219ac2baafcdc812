//! What a catalogue says of one file.

use std::sync::Arc;

use percent_encoding::percent_decode_str;

use super::description::is_yes;
use super::headings::{Role, simplified};
use super::{Column, Description, Doubt, Field};
use crate::date::DateRange;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Row {
    /// Such as "line 4", "sheet Tapes, row 4" or "record 2".
    pub place: String,
    pub file: String,
    /// Other names that the file may go by, where `file` is empty or finds nothing.
    pub aliases: Vec<String>,
    /// Hearken's ID, in a catalogue that it wrote.
    pub recording: String,
    pub description: Description,
    /// The columns of which it speaks, if only to say that they are empty.
    pub columns: Arc<[Column]>,
    pub access: String,
    /// The access cell of the whole of which it is a part.
    pub parent_access: String,
    /// The cells that may bear on access, its whole's included.
    pub doubts: Vec<Doubt>,
    /// It describes a picture or a document, or a whole whose parts have the files.
    pub needs_no_file: bool,
    /// It has cells beyond the last heading, so the others may be in the wrong columns.
    pub overfull: bool,
    /// It ends before the access column, whose cell may therefore be in another.
    pub short: bool,
}

pub fn columns_of(roles: &[Role]) -> Arc<[Column]> {
    let described = roles.iter().filter_map(|role| match role {
        Role::Describes(column) => Some(column.clone()),
        _ => None,
    });
    described.collect()
}

impl Row {
    pub(super) fn new(
        place: String,
        roles: &[Role],
        columns: Arc<[Column]>,
        cells: &[String],
    ) -> Self {
        let mut row = Self { place, columns, ..Self::default() };
        for (role, cell) in roles.iter().zip(cells).filter(|(_, cell)| !cell.is_empty()) {
            let value = match role {
                Role::File => &mut row.file,
                Role::Access => &mut row.access,
                Role::Recording => &mut row.recording,
                Role::Describes(Column::Known(field)) => row.description.field_mut(*field),
                Role::Describes(Column::Other(heading)) => {
                    row.description.other.push((heading.clone(), cell.clone()));
                    continue;
                }
            };
            *value += if value.is_empty() { "" } else { "; " };
            *value += cell;
        }
        if row.recording.is_empty() {
            row.read_collection_builder();
        }
        row
    }

    /// What to call its file in a message.
    pub fn name(&self) -> &str {
        let names = [&self.file].into_iter().chain(&self.aliases).map(String::as_str);
        // The address of a page on a video site ends with no file's name.
        let mut names = names.filter_map(|name| match name.contains("://") {
            true => name.rsplit('/').next().filter(|last| has_extension(last)),
            false => Some(name),
        });
        names.find(|name| !name.is_empty()).unwrap_or(&self.file)
    }

    /// The cell of another column, by its simplified heading.
    pub(super) fn other(&self, name: &str) -> &str {
        let mut other = self.description.other.iter();
        other.find(|(heading, _)| simplified(heading) == name).map_or("", |(_, cell)| cell)
    }

    fn read_collection_builder(&mut self) {
        if self.description.identifier.is_empty() {
            self.description.identifier = self.other("objectid").into();
        }
        let date = &self.description.date;
        let is_exact = || DateRange::parse(date).is_ok_and(|d| d.is_some_and(|d| !d.approximate));
        if is_yes(self.other("dateisapproximate")) && is_exact() {
            self.description.date = format!("ca. {date}");
        }
        let format = self.other("format");
        self.needs_no_file = ["image/", "text/", "application/pdf", "multiple"]
            .iter()
            .any(|kind| format.starts_with(kind));
    }

    /// Says something that the catalogue implies, though it may have no column for it.
    pub(super) fn imply(&mut self, column: Column, value: &str) {
        if self.description.get(&column).is_empty() && !value.is_empty() {
            self.description.set(&column, value);
            if !self.columns.contains(&column) {
                self.columns = self.columns.iter().cloned().chain([column]).collect();
            }
        }
    }

    /// A row for each file in its cell. Several are the parts of one interview.
    pub(super) fn for_each_file(mut self) -> Vec<Self> {
        let cell = std::mem::take(&mut self.file);
        let files = if self.recording.is_empty() { files_in(&cell) } else { vec![cell.as_str()] };
        if files.len() < 2 {
            if cell.is_empty() || cell.contains("://") {
                let ids = [self.other("objectid"), &self.description.identifier].map(String::from);
                self.aliases.extend(ids.into_iter().filter(|id| !id.is_empty()));
            }
            return vec![Self { file: without_query(&cell), ..self }];
        }
        if self.description.identifier.is_empty() {
            self.imply(Column::Known(Field::PartOf), files[0]);
        }
        let part = |(number, file): (usize, &str)| {
            let mut part = Self { file: without_query(file), aliases: Vec::new(), ..self.clone() };
            part.imply(Column::Known(Field::Part), &number.to_string());
            part
        };
        (1..).zip(files).map(part).collect()
    }
}

pub(super) fn has_extension(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, kind)| {
        (2..=4).contains(&kind.len())
            && kind.starts_with(char::is_alphabetic)
            && kind.chars().all(|c| c.is_ascii_alphanumeric())
    })
}

/// "Smith, Ann.wav" is one file, and "a.wav, b.wav" is two.
fn files_in(cell: &str) -> Vec<&str> {
    let split = |marks: &[char]| -> Vec<&str> {
        cell.split(marks).map(str::trim).filter(|piece| !piece.is_empty()).collect()
    };
    let (surely, perhaps) = (split(&[';', '|', '\n']), split(&[';', '|', '\n', ',']));
    let named = |pieces: &[&str]| pieces.iter().filter(|piece| has_extension(piece)).count();
    if named(&perhaps) == perhaps.len() {
        perhaps
    } else if [0, surely.len()].contains(&named(&surely)) {
        surely
    } else {
        vec![cell]
    }
}

/// A web address ends with a file's name, once it is decoded.
pub(super) fn without_query(file: &str) -> String {
    match file.split(['?', '#']).next().filter(|_| file.contains("://")) {
        Some(address) => percent_decode_str(address).decode_utf8_lossy().into(),
        None => file.into(),
    }
}
