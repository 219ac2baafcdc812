//! Pairing catalogue rows with files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use unicode_normalization::UnicodeNormalization;

use super::Report;
use super::walk::{Found, folder_of};
use crate::archive::{Access, Entry};
use crate::date::DateRange;
use crate::formats::catalogue::{Catalogue, NoFileColumn, Row};

/// Words in a heading that show a column to be about access.
const ACCESS_HEADINGS: [&str; 5] = ["access", "restrict", "embargo", "privat", "confiden"];

pub struct Catalogued {
    /// One for each file that was found.
    pub entries: Vec<Entry>,
    /// What the catalogues close among other files, such as those on a drive that is unplugged.
    pub closed_elsewhere: Vec<(PathBuf, Access)>,
}

/// An unreadable catalogue stops the run, because it may
/// be the only thing that says what is private.
pub fn read(
    found: &Found,
    named: Option<&Path>,
    publish: bool,
    report: &Report,
) -> Result<Catalogued> {
    let files: Vec<PathBuf> = found.files.iter().map(|file| located(file)).collect();
    let mut entries = vec![Entry { publish, ..Entry::default() }; files.len()];
    let nearby = found.catalogues.iter().chain(&found.catalogues_above).map(PathBuf::as_path);
    let mut paths: Vec<&Path> = named.map_or_else(|| nearby.collect(), |path| vec![path]);
    // The nearest catalogue comes last, and so has the last word.
    paths.sort_by_cached_key(|path| (located(path).components().count(), located(path)));
    paths.dedup_by_key(|path| located(path));
    let (mut expected_in, mut closed_elsewhere) = (HashMap::new(), Vec::new());

    for path in paths {
        let is_above = named.is_none() && found.catalogues_above.iter().any(|above| above == path);
        let catalogue = match Catalogue::read(path) {
            Err(error) if is_above && error.is::<NoFileColumn>() => continue,
            other => other?,
        };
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
            let exact = located(&folder.join(row.file.replace('\\', "/")));
            let matched = names.files_for(&exact, &row.file);
            let access = Access::from_catalogue(&row.access).unwrap_or(Access::Private);
            if matched.is_empty() && !row.access.is_empty() && access != Access::Public {
                closed_elsewhere.push((exact.clone(), access));
            }
            match matched.as_slice() {
                [] if row.file.is_empty() && !is_above => complain("it names no file".into()),
                [] if saw_every_file && !exact.is_file() => {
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
                        "{} files are called \"{}\"; give the folder and the extension too. None is published",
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
    Ok(Catalogued { entries, closed_elsewhere })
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
    if let Some(doubt) = doubt_about_access(row).filter(|_| entry.asks_to_publish()) {
        complain(format!("{doubt}, so {} is not published", row.file));
        hold_back(entry);
    }
}

/// Why a row may mean to close its recording although its access cell does not say so.
fn doubt_about_access(row: &Row) -> Option<String> {
    let closes = |cell: &str| Access::from_catalogue(cell).is_some_and(|a| a != Access::Public);
    let opens = |cell: &str| {
        Access::from_catalogue(cell) == Some(Access::Public)
            || ["no", "n", "none", "false", "0", "-"].contains(&cell.to_lowercase().as_str())
    };
    let about_access = |heading: &str| {
        let heading = heading.to_lowercase().replace("accession", "");
        ACCESS_HEADINGS.iter().any(|word| heading.contains(word))
    };
    let mut others =
        row.description.other.iter().map(|(heading, cell)| (heading.as_str(), cell.as_str()));
    let other =
        others.find(|(heading, cell)| closes(cell) || about_access(heading) && !opens(cell));
    let about = &row.description;
    let notes = [("rights", about.rights.as_str()), ("content note", about.content_note.as_str())];
    match other.or(notes.into_iter().find(|(_, cell)| closes(cell))) {
        _ if row.short => Some("it ends before the access column".into()),
        Some((heading, cell)) if row.access.is_empty() || about_access(heading) => {
            Some(format!("its \"{heading}\" column says \"{cell}\""))
        }
        _ => None,
    }
}

/// Where several rows speak of one file, the narrowest access holds.
fn narrow_access(row: &Row, entry: &mut Entry, complain: &dyn Fn(String)) {
    if !row.access.is_empty() {
        let access = Access::from_catalogue(&row.access).unwrap_or_else(|| {
            complain(format!(
                "the access \"{}\" is not understood, so {} is private",
                row.access, row.file
            ));
            Access::Private
        });
        entry.catalogue_access =
            Some(entry.catalogue_access.map_or(access, |other| other.narrowest(access)));
    }
}

fn hold_back(entry: &mut Entry) {
    entry.publish = false;
    entry.catalogue_access =
        entry.catalogue_access.map(|access| access.narrowest(Access::Unpublished));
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

    /// The file at the `exact` path if there is one, or else those whose paths end most like `cell`.
    fn files_for(&self, exact: &Path, cell: &str) -> Vec<usize> {
        let mut wanted = parts(cell);
        let name = wanted.pop().unwrap_or_default();
        // Catalogues often name the master, and the folder holds copies in another format.
        let stem = name.rsplit_once('.').filter(|(_, kind)| kind.starts_with(char::is_alphabetic));
        let by_stem = || self.by_name.get(stem?.0);
        let mut files = self.by_name.get(&name).or_else(by_stem).cloned().unwrap_or_default();
        if exact.is_file() {
            let real = |file: &Path| file.canonicalize().ok();
            let same = files.iter().find(|&&file| self.files[file] == exact);
            let linked = || files.iter().find(|&&file| real(&self.files[file]) == real(exact));
            return same.or_else(linked).copied().into_iter().collect();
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
