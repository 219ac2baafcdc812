//! Where the transcripts of some files are written.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::walk::{Inventory, folder_of};

/// A path without an extension for each file. Where `out` was searched for them, it is beside the file.
pub fn places(found: &Inventory, out: Option<&Path>) -> Vec<PathBuf> {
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
