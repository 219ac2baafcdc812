//! Where the transcripts of some files are written, and writing them without losing what was there.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::walk::{Found, folder_of};

/// A path without an extension for each file. Where `out` was searched for them, it is beside the file.
pub fn places(found: &Found, out: Option<&Path>) -> Vec<PathBuf> {
    let is_out = |folder: &&PathBuf| {
        out.is_some_and(|out| out.canonicalize().ok() == folder.canonicalize().ok())
    };
    let searched: Vec<_> = found.folders.iter().filter(is_out).collect();
    let place = |file: &PathBuf| {
        let within = searched.iter().find_map(|folder| folder_of(file).strip_prefix(folder).ok());
        let folder = out.unwrap_or(Path::new("")).join(within.unwrap_or(Path::new("")));
        folder.join(file.file_stem().unwrap_or_default())
    };
    distinct(found.files.iter().map(place).collect())
}

/// Numbered where two would be the same.
fn distinct(places: Vec<PathBuf>) -> Vec<PathBuf> {
    // Many file systems ignore case.
    let key = |place: &PathBuf| place.as_os_str().to_ascii_lowercase();
    let (mut taken, mut used) = (HashSet::<_>::from_iter(places.iter().map(key)), HashSet::new());
    let own = |place: PathBuf| {
        if used.insert(key(&place)) {
            return place;
        }
        let numbered =
            |number| OsString::from_iter([place.as_os_str(), format!("-{number}").as_ref()]).into();
        (2u32..).map(numbered).find(|place| taken.insert(key(place))).unwrap_or_default()
    };
    places.into_iter().map(own).collect()
}

/// The result is where a different file that was at `target` is now. Someone may have typed it.
pub fn write_keeping(target: &Path, content: &[u8]) -> Result<Option<PathBuf>> {
    let write = || {
        let is_other = fs::read(target).is_ok_and(|old| old != content);
        let spare = |number| match number {
            1 => target.with_added_extension("bak"),
            _ => target.with_added_extension(format!("{number}.bak")),
        };
        let kept = is_other.then(|| (1u32..).map(spare).find(|path| !path.exists())).flatten();
        kept.iter().try_for_each(|kept| fs::rename(target, kept))?;
        fs::write(target, content).map(|()| kept)
    };
    write().with_context(|| format!("cannot write {}", target.display()))
}
