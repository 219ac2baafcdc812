//! The uploaded files of removed recordings. They stay, outside every backup, until someone has them deleted.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use walkdir::WalkDir;

use super::upload::{described, former_place};
use crate::archive::{Archive, Entry, Leftover, Recording, Viewer};
use crate::files::delete_file;
use crate::ingest::documents::Companions;
use crate::ingest::walk::{Inventory, folder_of};
use crate::ingest::{job, walk};
use crate::pipeline::Report;
use crate::text::counted;

/// What removing these recordings would leave: their uploads, and the transcripts, documents and
/// catalogues that came with them.
pub fn of(archive: &Archive, recordings: &[Recording]) -> Result<Vec<Leftover>> {
    let uploads = Archive::uploads_in(archive.folder());
    let real = uploads.canonicalize().unwrap_or_else(|_| uploads.clone());
    let mut by_folder = BTreeMap::<PathBuf, Vec<_>>::new();
    for recording in recordings {
        let mut known: HashSet<String> =
            archive.imports(recording)?.into_iter().map(|import| import.file_name).collect();
        known.extend(archive.documents(Viewer::Staff, recording)?.into_iter().map(|one| one.name));
        let current: Vec<_> =
            archive.fixities(recording)?.into_iter().map(|one| one.path).collect();
        for (original, _) in archive.originals(recording)? {
            let is_anothers = !current.contains(&original) && archive.is_original(&original)?;
            if let Some(within) = original.strip_prefix(&real).ok().filter(|_| !is_anothers) {
                let path = uploads.join(within);
                let entry =
                    Entry { description: Some(recording.description.clone()), ..Entry::default() };
                let removed = Removed { path, entry, known: known.clone() };
                by_folder.entry(folder_of(&removed.path).into()).or_default().push(removed);
            }
        }
    }
    let each = by_folder.iter().map(|(folder, removed)| in_upload(archive, folder, removed));
    Ok(each.collect::<Result<Vec<_>>>()?.concat())
}

/// The same for an upload's copies of recordings that were removed before it came.
pub(in crate::ingest) fn of_refused(archive: &Archive, folder: &Path) -> Result<Vec<Leftover>> {
    let mut removed = Vec::new();
    for path in contents(archive, folder).files {
        let is_refused = !archive.is_original(&path)?
            && job::examine(archive, &path)
                .map_or(Ok(false), |file| archive.was_removed(&file.sound_hash))?;
        let (entry, known) = Default::default();
        removed.extend(is_refused.then_some(Removed { path, entry, known }));
    }
    if removed.is_empty() { Ok(Vec::new()) } else { in_upload(archive, folder, &removed) }
}

struct Removed {
    path: PathBuf,
    entry: Entry,
    /// The names of the transcripts and documents that its recording took in.
    known: HashSet<String>,
}

fn contents(archive: &Archive, folder: &Path) -> Inventory {
    walk::find(&[folder.into()], Some(archive.folder()), None, &Report::new(&|_| ()))
}

fn in_upload(archive: &Archive, folder: &Path, removed: &[Removed]) -> Result<Vec<Leftover>> {
    let mut found = contents(archive, folder);
    let originals: Vec<_> = removed.iter().map(|one| one.path.clone()).collect();
    let mut is_last = true;
    for file in std::mem::replace(&mut found.files, originals.clone()) {
        let is_wanted = archive.was_uploaded(&file)? && archive.given_up(&file)?.is_none();
        is_last &= !is_wanted || originals.contains(&file);
    }
    let sheets = found.catalogues.iter().chain(&found.records);
    let mut recorded: BTreeSet<_> =
        sheets.filter(|sheet| !described(sheet, &originals).is_empty()).cloned().collect();
    recorded.extend(originals.iter().cloned());
    let known = removed.iter().flat_map(|one| &one.known).map(|name| folder.join(name));
    recorded.extend(known.filter(|path| path.parent() == Some(folder) && path.is_file()));

    let uploaded = super::files_of(archive, folder)?;
    if uploaded.is_empty() {
        // Format 1 kept no list of an upload's files, but it did name the folder.
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^\d{4}-\d\d-\d\d-[0-9a-f]{8}$").expect("a valid pattern")
        });
        let is_own = NAME.is_match(&folder.file_name().unwrap_or_default().to_string_lossy());
        return Ok(recorded.into_iter().map(|path| Leftover { path, is_own }).collect());
    }
    let entries: Vec<_> = removed.iter().map(|one| one.entry.clone()).collect();
    let (transcripts, documents, _) = found.sorted(&entries, &Companions::new(&found, None));
    recorded.extend(transcripts.into_iter().cloned().chain(documents));
    let mut leftovers: BTreeMap<_, _> = originals.iter().map(|path| (path, false)).collect();
    let is_theirs = |path: &&PathBuf| {
        recorded.contains(*path) || former_place(path).is_some_and(|was| recorded.contains(&was))
    };
    let theirs = uploaded.iter().filter(|path| is_last || is_theirs(path));
    leftovers.extend(theirs.map(|path| (path, true)));
    Ok(leftovers
        .into_iter()
        .map(|(path, is_own)| Leftover { path: path.clone(), is_own })
        .collect())
}

/// A warning for each catalogue among the `leftovers` that has rows of recordings that stay.
pub fn shared(archive: &Archive, leftovers: &[Leftover]) -> Result<Vec<String>> {
    let going: HashSet<_> = leftovers.iter().map(|one| &one.path).collect();
    let mut warnings = Vec::new();
    for folder in going.iter().map(|path| folder_of(path)).collect::<BTreeSet<_>>() {
        let (found, mut staying) = (contents(archive, folder), Vec::new());
        for file in found.files.into_iter().filter(|file| !going.contains(file)) {
            staying.extend(archive.given_up(&file)?.is_none().then_some(file));
        }
        let sheets = found.catalogues.iter().chain(&found.records);
        for sheet in sheets.filter(|sheet| going.contains(sheet)) {
            if let count @ 1.. = described(sheet, &staying).len() {
                warnings.push(format!(
                    "{} also has rows for {} of that upload. The archive keeps what it took from \
                     them, but no backup has the file",
                    sheet.display(),
                    counted(count, "other recording"),
                ));
            }
        }
    }
    Ok(warnings)
}

/// Those of every removal that are still there.
pub fn all(archive: &Archive) -> Result<Vec<Leftover>> {
    let walk = WalkDir::new(Archive::uploads_in(archive.folder())).sort_by_file_name();
    let files = walk.into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.filter_map(|file| archive.leftover(file.path()).transpose()).collect()
}

/// Deletes those that are known to have been uploaded, and returns their paths.
pub fn delete(archive: &Archive, leftovers: &[Leftover]) -> Result<Vec<String>> {
    let mut deleted = Vec::new();
    for Leftover { path, .. } in leftovers.iter().filter(|one| one.is_there()) {
        let is_own = archive.given_up(path)?.is_some_and(|now| now.is_own);
        if is_own && !folder_of(path).is_symlink() {
            delete_file(path)?;
            let _ = fs::remove_dir(folder_of(path));
            deleted.push(path.display().to_string());
        }
    }
    Ok(deleted)
}
