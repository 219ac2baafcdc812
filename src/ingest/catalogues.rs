//! Pairing catalogue rows with files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use unicode_normalization::UnicodeNormalization;

use super::Report;
use super::walk::{Found, folder_of};
use crate::archive::{Access, Entry};
use crate::date::DateRange;
use crate::formats::catalogue::{Catalogue, Row};

/// An entry for each file that was found. An unreadable catalogue stops the run, because it may
/// be the only thing that says what is private.
pub fn entries(
    found: &Found,
    named: Option<&Path>,
    publish: bool,
    report: &Report,
) -> Result<Vec<Entry>> {
    let files: Vec<PathBuf> = found.files.iter().map(|file| located(file)).collect();
    let mut entries = vec![Entry { publish, ..Entry::default() }; files.len()];
    let mut paths: Vec<&Path> = named
        .map_or_else(|| found.catalogues.iter().map(PathBuf::as_path).collect(), |path| vec![path]);
    // The nearest catalogue comes last, and so has the last word.
    paths.sort_by_cached_key(|path| (located(path).components().count(), located(path)));
    paths.dedup_by_key(|path| located(path));
    let mut expected_in = HashMap::new();

    for path in paths {
        let catalogue = Catalogue::read(path)?;
        if !catalogue.unknown_columns.is_empty() {
            report
                .note(path, format!("columns not used: {}", catalogue.unknown_columns.join(", ")));
        }
        let folder = located(path).with_file_name("");
        let covered =
            (0..files.len()).filter(|&file| named.is_some() || files[file].starts_with(&folder));
        let names = Names::new(&files, covered.clone());
        let searched = |root: &PathBuf| {
            named.is_some() || root.canonicalize().is_ok_and(|root| folder.starts_with(root))
        };
        let saw_every_file = found.folders.iter().any(searched);
        expected_in
            .extend(covered.map(|file| (file, path)).filter(|_| catalogue.has_access_column));

        let mut listed = HashMap::new();
        for row in &catalogue.rows {
            let complain =
                |cause: String| report.problem(path, format!("line {}: {cause}", row.line));
            match names.files_for(&folder, &row.file).as_slice() {
                [] if row.file.is_empty() => complain("it names no file".into()),
                [] if saw_every_file => {
                    complain(format!("no recording called \"{}\" was found", row.file))
                }
                [] => {}
                &[file] => match listed.get(&file) {
                    None => {
                        listed.insert(file, row);
                        apply(row, &mut entries[file], &complain);
                    }
                    Some(first)
                        if first.description == row.description && first.access == row.access => {}
                    Some(first) => {
                        complain(format!(
                            "\"{}\" is also on line {}, which is used; it is not published",
                            row.file, first.line
                        ));
                        narrow_access(row, &mut entries[file], &complain);
                        hold_back(&mut entries[file]);
                    }
                },
                several => {
                    complain(format!(
                        "{} files are called \"{}\"; give the folder too. None is published",
                        several.len(),
                        row.file
                    ));
                    for &file in several {
                        narrow_access(row, &mut entries[file], &|_| ());
                        hold_back(&mut entries[file]);
                    }
                }
            }
        }
    }
    // A slip in a private row's file name must not publish that file.
    for (file, entry) in entries
        .iter_mut()
        .enumerate()
        .filter(|(_, entry)| entry.publish && entry.description.is_none())
    {
        if let Some(catalogue) = expected_in.get(&file) {
            entry.publish = false;
            let message = format!(
                "not published, because {} decides access and has no row for it",
                catalogue.display()
            );
            report.note(&found.files[file], message);
        }
    }
    Ok(entries)
}

fn apply(row: &Row, entry: &mut Entry, complain: &dyn Fn(String)) {
    let date = &row.description.date;
    entry.description = Some(row.description.clone());
    entry.dates = DateRange::parse(date).unwrap_or_else(|error| {
        complain(format!("the date \"{date}\" of {} {error}", row.file));
        None
    });
    narrow_access(row, entry, complain);
    if row.overfull {
        complain(format!(
            "it has more cells than there are headings, so {} is not published; is a comma missing its quotes?",
            row.file
        ));
        hold_back(entry);
    }
}

/// Where several rows speak of one file, the narrowest access holds.
fn narrow_access(row: &Row, entry: &mut Entry, complain: &dyn Fn(String)) {
    if !row.access.is_empty() {
        let access = Access::from_catalogue(&row.access).unwrap_or_else(|| {
            complain(format!(
                "the access \"{}\" is not \"public\" or \"private\", so {} is private",
                row.access, row.file
            ));
            Access::Private
        });
        entry.catalogue_access =
            Some(entry.catalogue_access.map_or(access, |other| other.min(access)));
    }
}

fn hold_back(entry: &mut Entry) {
    entry.publish = false;
    entry.catalogue_access = entry.catalogue_access.map(|access| access.min(Access::Unpublished));
}

/// The file's absolute path, under its own name even if it is a link.
fn located(file: &Path) -> PathBuf {
    let folder = folder_of(file);
    folder
        .canonicalize()
        .unwrap_or_else(|_| folder.into())
        .join(file.file_name().unwrap_or_default())
}

/// A path's parts, alike whichever system or person wrote it.
fn parts(path: &str) -> Vec<String> {
    let parts = path.split(['/', '\\']).filter(|part| !["", ".", ".."].contains(part));
    parts.map(|part| part.to_lowercase().nfc().collect()).collect()
}

/// The files that a catalogue covers, by name with and without the extension.
struct Names<'a> {
    files: &'a [PathBuf],
    by_name: HashMap<String, Vec<usize>>,
}

impl<'a> Names<'a> {
    fn new(files: &'a [PathBuf], covered: impl Iterator<Item = usize>) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for file in covered {
            let mut names: Vec<_> =
                [files[file].file_name(), files[file].file_stem()].into_iter().flatten().collect();
            names.dedup();
            for name in names.into_iter().flat_map(|name| parts(&name.to_string_lossy())) {
                by_name.entry(name).or_default().push(file);
            }
        }
        Self { files, by_name }
    }

    /// The file at exactly that path or, failing that, those whose paths end most like it.
    fn files_for(&self, folder: &Path, cell: &str) -> Vec<usize> {
        let mut wanted = parts(cell);
        let mut files =
            wanted.pop().and_then(|name| self.by_name.get(&name)).cloned().unwrap_or_default();
        let exact = located(&folder.join(cell.replace('\\', "/")));
        if let Some(&file) = files.iter().find(|&&file| self.files[file] == exact) {
            return vec![file];
        }
        let shared = |&file: &usize| {
            let folders = parts(&folder_of(&self.files[file]).to_string_lossy());
            folders.iter().rev().zip(wanted.iter().rev()).take_while(|(a, b)| a == b).count()
        };
        let most = files.iter().map(shared).max();
        // A row for `1950/tape.wav` is not about `1960/tape.wav`. A path from another machine may be.
        let elsewhere = cell.starts_with(['/', '\\']) || cell.contains(':');
        files.retain(|file| {
            Some(shared(file)) == most && (elsewhere || shared(file) == wanted.len())
        });
        files
    }
}
