//! The files of a Tantivy index, told by their names from whatever else lies in its folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use crate::files::{delete_file, own_entries};

/// A folder holds an index for just as long as it has this file.
const META: &str = "meta.json";
/// Tantivy's list of its files, which it writes before any of them.
const MANAGED: &str = ".managed.json";

/// In the order in which to delete them.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        let segment = r"[0-9a-f]{32}\.(idx|pos|term|store|store\.temp|fast|fieldnorm|[0-9]+\.del)";
        let other = r"meta\.json|\.managed\.json|\.tantivy-(meta|writer)\.lock";
        Regex::new(&format!("^({segment}|{other})$")).expect("a valid pattern")
    });
    let mut files = own_entries(folder, |name| NAME.is_match(name))?;
    files.sort_by_key(|file| (!file.ends_with(META), file.ends_with(MANAGED)));
    Ok(files)
}

/// Leaves `folder` there, and without an index.
pub(in crate::search) fn clear(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    files_in(folder)?.iter().try_for_each(|file| delete_file(file))
}

/// Deletes the index in `folder`, if Tantivy made one there, and the folder if that empties it.
pub fn delete_index(folder: &Path) -> Result<()> {
    if !folder.is_symlink() && folder.join(MANAGED).exists() {
        clear(folder)?;
        let _ = fs::remove_dir(folder);
    }
    Ok(())
}

/// Puts a finished index in the place of any in `to`. A kill leaves no index there, or a whole one.
pub fn move_index(from: &Path, to: &Path) -> Result<()> {
    clear(to)?;
    fs::copy(from.join(MANAGED), to.join(MANAGED))?;
    // Whoever tries to read there makes Tantivy's lock files.
    let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
    for file in files_in(from)?.iter().rev() {
        if let Some(name) = file.file_name().filter(|name| !is_hidden(name)) {
            fs::rename(file, to.join(name))?;
        }
    }
    delete_index(from)
}

pub fn copy_index(from: &Path, to: &Path) -> Result<()> {
    clear(to)?;
    for file in files_in(from)?.iter().rev() {
        fs::copy(file, to.join(file.strip_prefix(from)?))?;
    }
    Ok(())
}
