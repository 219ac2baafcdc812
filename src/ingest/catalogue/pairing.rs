//! Giving each file what catalogues say of it, and noting their slips.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::matching::{Names, Reach};
use super::row_access::{narrow_access, restriction};
use crate::archive::{ColumnInUse, Entry};
use crate::date::DateRange;
use crate::formats::catalogue::{Catalogue, Row};
use crate::ingest::walk::is_companion;
use crate::pipeline::remark;
use crate::pipeline::report::Remark;

#[derive(Debug, Default, Serialize)]
pub struct Findings {
    pub rows_without_files: Vec<Remark>,
    pub unreadable_dates: Vec<Remark>,
    pub other_problems: Vec<Remark>,
    /// Headings that fill no field. Their cells are kept for staff.
    pub other_columns: Vec<String>,
    /// The files that are held, with each reason. That is no fault of the catalogue.
    pub held: Vec<Remark>,
    pub holding_columns: Vec<ColumnInUse>,
}

impl Findings {
    /// Each kind of problem that there is, with its heading.
    pub fn lists(&self) -> Vec<(&'static str, &[Remark])> {
        let lists = [
            ("Rows without files", self.rows_without_files.as_slice()),
            ("Unreadable dates", &self.unreadable_dates),
            ("Other problems", &self.other_problems),
        ];
        lists.into_iter().filter(|(_, list)| !list.is_empty()).collect()
    }

    pub fn problems(&self) -> Vec<&Remark> {
        self.lists().into_iter().flat_map(|(_, list)| list).collect()
    }
}

pub struct Unmatched {
    pub row: Row,
    /// What to say of it, if the run has seen every file that it could mean.
    pub fault: Option<Remark>,
}

pub struct Pairing<'a> {
    pub names: Names<'a>,
    /// One for each file.
    pub entries: Vec<Entry>,
    /// What the catalogues close among other files, such as those on a drive that is unplugged.
    pub closed_elsewhere: Vec<(PathBuf, Entry)>,
    /// The rows of the last catalogue that are for sound and found no file here.
    pub unmatched: Vec<Unmatched>,
    pub findings: Findings,
}

impl<'a> Pairing<'a> {
    pub fn new(names: Names<'a>, publish: bool) -> Self {
        let entries = vec![Entry { publish, ..Entry::default() }; names.files.len()];
        Self {
            names,
            entries,
            closed_elsewhere: Vec::new(),
            unmatched: Vec::new(),
            findings: Findings::default(),
        }
    }

    /// What this catalogue fills replaces what earlier ones did. It returns the files that have rows.
    pub fn add<'c>(
        &mut self,
        path: &Path,
        catalogue: &'c Catalogue,
        reach: &Reach,
        saw_every_file: bool,
    ) -> HashMap<usize, &'c Row> {
        for heading in &catalogue.other_columns {
            if !self.findings.other_columns.contains(heading) {
                self.findings.other_columns.push(heading.clone());
            }
        }
        let mut listed = HashMap::<usize, &Row>::new();
        for row in &catalogue.rows {
            let at = |cause: String| remark(path, format!("{}: {cause}", row.place));
            let (mut faults, name) = (Vec::new(), row.name());
            let matched = self.names.files_for(row, reach);
            let is_for_sound = !row.needs_no_file && !is_companion(Path::new(&row.file));
            // A photograph may share its name with a recording that has a row of its own.
            let matched = if is_for_sound || row.file.is_empty() { matched } else { Vec::new() };
            if is_for_sound && let Err(error) = DateRange::parse(&row.description.date) {
                let date = &row.description.date;
                let cause = at(format!("the date \"{date}\" of {name} {error}"));
                self.findings
                    .unreadable_dates
                    .extend((saw_every_file || !matched.is_empty()).then_some(cause));
            }
            match matched.as_slice() {
                [] => {
                    let exact = reach.exact(&row.file);
                    let is_here = exact.is_file() && !self.names.is_of_archive();
                    self.closed_elsewhere.extend(restriction(row).map(|entry| (exact, entry)));
                    if is_for_sound && !is_here {
                        let fault = saw_every_file.then(|| {
                            at(match name {
                                "" => "it names no file".into(),
                                name => format!("no recording called \"{name}\" was found"),
                            })
                        });
                        self.unmatched.push(Unmatched { row: row.clone(), fault });
                    }
                }
                &[file] => match listed.get(&file) {
                    None => {
                        listed.insert(file, row);
                        apply(row, &mut self.entries[file], &mut faults);
                    }
                    Some(&first)
                        if *first == (Row { place: first.place.clone(), ..row.clone() }) => {}
                    Some(first) => {
                        let first = &first.place;
                        faults.push(format!(
                            "\"{name}\" is also on {first}, which is used; it is not published"
                        ));
                        narrow_access(row, &mut self.entries[file], &mut faults);
                        self.entries[file]
                            .slips
                            .push("two rows are about it, and they differ".into());
                    }
                },
                several => {
                    faults.push(format!(
                        "{} files are called \"{name}\"; give the folder and the extension too. None is published",
                        several.len(),
                    ));
                    for &file in several {
                        narrow_access(row, &mut self.entries[file], &mut Vec::new());
                        self.entries[file]
                            .slips
                            .push(format!("the row for \"{name}\" fits several files"));
                    }
                }
            }
            self.findings.other_problems.extend(faults.into_iter().map(at));
        }
        listed
    }
}

fn apply(row: &Row, entry: &mut Entry, faults: &mut Vec<String>) {
    let mut description = row.description.clone();
    entry.columns = match &entry.description {
        Some(earlier) => {
            description.fill_from(earlier);
            let new = row.columns.iter().filter(|column| !entry.columns.contains(column));
            entry.columns.iter().chain(new).cloned().collect()
        }
        None => row.columns.clone(),
    };
    entry.dates = DateRange::parse(&description.date).ok().flatten();
    entry.description = Some(description);
    narrow_access(row, entry, faults);
    if row.overfull {
        faults.push(format!(
            "it has more cells than there are headings, so {} is not published; is a comma missing its quotes?",
            row.name()
        ));
    }
}
