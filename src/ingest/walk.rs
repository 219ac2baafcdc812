//! Finding the recordings and catalogues among the paths that were given.

use std::collections::{BTreeSet, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::documents::{Companions, is_times};
use super::import::transcripts_among;
use crate::archive::{Archive, Entry};
use crate::files::{Bounds, walk};
use crate::formats::segments::may_be_transcript;
use crate::pipeline::Report;

const LEADS_OUT: &str = "it is a link that leads out of the folders that this server may read";
const CATALOGUES: [&str; 2] = ["catalogue", "catalog"];
const TABLES: [&str; 5] = ["csv", "tsv", "xlsx", "xls", "ods"];
/// What lies beside recordings in a folder. Any other file is tried, whatever its name.
const COMPANIONS: &str = "txt md rtf pdf doc docx odt ppt pptx xls xlsx ods csv tsv json xml html htm vtt srt sbv ctm stm rttm \
    jpg jpeg png gif tif tiff webp bak md5 sha1 sha256 log cue ini db pkf pk sfk zip eaf trs aup aup3 textgrid";

#[derive(Default)]
pub struct Inventory {
    pub files: Vec<PathBuf>,
    /// Each covers the files in and below its folder.
    pub catalogues: Vec<PathBuf>,
    /// PBCore and OHMS files, which a catalogue overrules.
    pub records: Vec<PathBuf>,
    /// The archive's folder of uploads, in which every table is a catalogue.
    pub uploads: Option<PathBuf>,
    /// Those of the folders that hold the paths.
    pub catalogues_above: Vec<PathBuf>,
    /// Other tables, which describe nothing but may restrict.
    pub tables: Vec<PathBuf>,
    /// The folders that were searched in full.
    pub folders: Vec<PathBuf>,
    pub bounds: Bounds,
    /// Documents and pictures.
    companions: Vec<PathBuf>,
}

impl Inventory {
    /// The companions that are named as transcripts, the files that may be attached, and the rest.
    /// There is an entry for each file.
    pub fn sorted(
        &self,
        entries: &[Entry],
        companions: &Companions,
    ) -> (Vec<&PathBuf>, BTreeSet<PathBuf>, Vec<&PathBuf>) {
        let (transcripts, mut rest) = transcripts_among(&self.companions, &self.files, entries);
        let offers = self
            .files
            .iter()
            .zip(entries)
            .flat_map(|(file, entry)| companions.of(file, entry.description.as_ref()));
        let attachments: Vec<_> = offers.flat_map(|(one, _)| one).collect();
        let used = attachments.iter().flat_map(|one| one.times.iter().chain([&one.path]));
        let used: HashSet<_> = used.flat_map(|path| path.canonicalize()).collect();
        rest.retain(|path| !path.canonicalize().is_ok_and(|path| used.contains(&path)));
        (transcripts, attachments.into_iter().map(|one| one.path).collect(), rest)
    }

    /// A catalogue that may not be read may be all that says what is private, so what it covers waits.
    fn leave_out_unread(&mut self, named: Option<&Path>, report: &Report) {
        let leads_out =
            |path: &Path| self.bounds.admit(folder_of(path)) && !self.bounds.admit(path);
        let mut unread = Vec::new();
        for list in [&mut self.catalogues, &mut self.catalogues_above, &mut self.records] {
            unread.extend(list.extract_if(.., |path| leads_out(path)));
        }
        for path in &unread {
            report.problem(path, format!("{LEADS_OUT}, so nothing in its folder is taken in"));
            self.files.retain(|file| !file.starts_with(folder_of(path)));
        }
        if let Some(path) = named.filter(|path| !self.bounds.admit(path)) {
            report.problem(path, format!("{LEADS_OUT}, or is missing, so nothing is taken in"));
            self.files.clear();
        }
    }

    pub fn note_strays(&self, entries: &[Entry], companions: &Companions, report: &Report) {
        for file in self.sorted(entries, companions).2 {
            report.note(
                file,
                "skipped: not a recording, nor a transcript or document that is named after one",
            );
        }
    }
}

/// Passes over hidden files, archives, and the `catalogue` that was named.
pub fn find(
    paths: &[PathBuf],
    archive: Option<&Path>,
    catalogue: Option<&Path>,
    report: &Report,
) -> Inventory {
    find_within(&Bounds::default(), paths, archive, catalogue, report)
}

/// As [`find`], but it follows no link that leads out of the `bounds`.
pub fn find_within(
    bounds: &Bounds,
    paths: &[PathBuf],
    archive: Option<&Path>,
    catalogue: Option<&Path>,
    report: &Report,
) -> Inventory {
    let admit = |path: &Path| {
        let is_within = bounds.admit(path);
        if !is_within {
            report.note(path, format!("skipped: {LEADS_OUT}"));
        }
        is_within
    };
    let named = catalogue;
    let [archive, catalogue] = [archive, catalogue].map(|path| path?.canonicalize().ok());
    let is = |path: &Path, other: &Option<PathBuf>| {
        other.is_some() && path.canonicalize().ok() == *other
    };
    let enter = |folder: &Path| !is(folder, &archive) && !Archive::exists(folder) && admit(folder);
    let uploads = archive.as_deref().and_then(|own| Archive::uploads_in(own).canonicalize().ok());
    let mut found = Inventory { uploads, bounds: bounds.clone(), ..Inventory::default() };
    let (mut seen, mut looked_in) = (HashSet::new(), HashSet::new());
    for root in paths {
        if root.is_dir() {
            found.folders.push(root.clone());
        } else if looked_in.insert(folder_of(root).to_owned()) {
            found.catalogues.extend(catalogues_in(folder_of(root)));
            let is_other = |path: &PathBuf| !is_catalogue(path) && !is(path, &catalogue);
            let others = entries_of(folder_of(root)).filter(is_other);
            found.tables.extend(others.filter(|path| bounds.admit(path) && is_table(path)));
        }
        let start = if root.is_dir() { root } else { folder_of(root) };
        let start = start.canonicalize().unwrap_or_default();
        let is_upload = found.uploads.as_ref().is_some_and(|uploads| start.starts_with(uploads));
        let beside = root.with_extension("xml");
        if root.is_file() && is_record(&beside) && seen.insert(beside.clone()) {
            found.records.push(beside);
        }
        for folder in start.ancestors().skip(1).filter(|_| !is_upload) {
            if looked_in.insert(folder.to_owned()) {
                found.catalogues_above.extend(catalogues_in(folder));
            }
        }
        for entry in enter(root).then(|| walk(root, enter)).into_iter().flatten() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    report.problem(&error.path, format!("cannot read it: {error}"));
                    continue;
                }
            };
            let path = entry.path.as_path();
            if !seen.insert(path.to_owned()) || is_companion(path) && is(path, &catalogue) {
                continue;
            } else if is_catalogue(path) || is_upload && is_table(path) {
                found.catalogues.push(path.into());
            } else if is_record(path) {
                found.records.push(path.into());
            } else if !admit(path) {
                continue;
            } else if entry.depth > 0 && is_table(path) {
                report.note(path, "skipped: if it is the catalogue, name it with --catalogue");
                found.tables.push(path.into());
            } else if entry.depth > 0 && is_companion(path) {
                found.companions.push(path.to_owned());
            } else {
                found.files.push(path.into());
            }
        }
    }
    found.leave_out_unread(named, report);
    found
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn entries_of(folder: &Path) -> impl Iterator<Item = PathBuf> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn catalogues_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    entries_of(folder).filter(|path| is_catalogue(path))
}

fn has_kind(path: &Path, kinds: &[&str]) -> bool {
    path.extension().is_some_and(|own| kinds.iter().any(|kind| own.eq_ignore_ascii_case(kind)))
}

/// One that may be a catalogue.
pub fn is_table(path: &Path) -> bool {
    has_kind(path, &TABLES) && !is_times(path) && !may_be_transcript(path)
}

fn is_catalogue(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default();
    has_kind(path, &TABLES[..3]) && CATALOGUES.iter().any(|name| stem.eq_ignore_ascii_case(name))
}

/// XML that begins as PBCore or OHMS does. Other XML, however broken, stops no run.
fn is_record(path: &Path) -> bool {
    let mut start = Vec::new();
    let mut read = || File::open(path)?.take(1 << 14).read_to_end(&mut start);
    has_kind(path, &["xml"]) && path.is_file() && read().is_ok() && {
        let start = encoding_rs::UTF_8.decode(&start).0;
        start.contains("pbcore") || start.contains("<ROOT") && start.contains("<record")
    }
}

pub fn is_companion(path: &Path) -> bool {
    let kind = path.extension().or(path.file_name()).unwrap_or_default();
    COMPANIONS
        .split(' ')
        .chain(["readme", "license", "Icon\r"])
        .any(|known| kind.eq_ignore_ascii_case(known))
}
