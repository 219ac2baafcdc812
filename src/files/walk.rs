//! The files in and below a folder.

use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

pub const MAX_FOLDER_DEPTH: usize = 64;

pub struct Walked {
    pub path: PathBuf,
    /// 0 for a file that was itself the root.
    pub depth: usize,
}

#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Unwalkable {
    pub path: PathBuf,
    cause: String,
}

/// In order of name, following links. It passes over dot files, the lock files that Office leaves
/// beside open documents, and the folders that `enter` refuses.
pub fn walk(
    root: &Path,
    enter: impl Fn(&Path) -> bool,
) -> impl Iterator<Item = Result<Walked, Unwalkable>> {
    let wanted = move |entry: &DirEntry| {
        let name = entry.file_name().as_encoded_bytes();
        let hidden = name.starts_with(b".") || name.starts_with(b"~$");
        entry.depth() == 0 || !hidden && (!entry.file_type().is_dir() || enter(entry.path()))
    };
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name();
    let entries = walk.max_depth(MAX_FOLDER_DEPTH).into_iter().filter_entry(wanted);
    entries.filter_map(move |entry| match entry {
        Ok(entry) if !entry.file_type().is_dir() => {
            Some(Ok(Walked { depth: entry.depth(), path: entry.into_path() }))
        }
        Ok(folder) => (folder.depth() == MAX_FOLDER_DEPTH).then(|| {
            let cause = format!("folders may nest at most {MAX_FOLDER_DEPTH} deep");
            Err(Unwalkable { path: folder.into_path(), cause })
        }),
        Err(error) => {
            let looped = || "it links to a folder that contains it".into();
            let cause = error.io_error().map_or_else(looped, io::Error::to_string);
            Some(Err(Unwalkable { path: error.path().unwrap_or(root).into(), cause }))
        }
    })
}
