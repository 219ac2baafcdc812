//! Deleting only the files that Hearken made, and writing without losing anyone else's.

use std::fs::{self, DirEntry};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// What lies directly in `folder` under a name that `is_own`. Hearken makes no links, so none is given.
pub fn own_entries(folder: &Path, is_own: impl Fn(&str) -> bool) -> io::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if is_absent(&error) => return Ok(Vec::new()),
        entries => entries?.collect::<io::Result<Vec<_>>>()?,
    };
    let is_own = |entry: &&DirEntry| {
        entry.file_name().to_str().is_some_and(&is_own)
            && entry.file_type().is_ok_and(|kind| !kind.is_symlink())
    };
    Ok(entries.iter().filter(is_own).map(DirEntry::path).collect())
}

/// Deletes a plain file, if one is there. A link or a folder under its name is someone else's.
pub fn delete_file(path: &Path) -> Result<()> {
    let is_plain = path.symlink_metadata().map(|found| found.is_file());
    match is_plain.and_then(|is_plain| if is_plain { fs::remove_file(path) } else { Ok(()) }) {
        Err(error) if is_absent(&error) => Ok(()),
        deleted => deleted.with_context(|| format!("cannot delete {}", path.display())),
    }
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Makes way for an output. A file that is at `target` becomes `NAME.bak`, since someone may have typed it.
pub fn keep_aside(target: &Path) -> Result<()> {
    if !target.metadata().is_ok_and(|found| found.is_file() && found.len() > 0) {
        return Ok(());
    }
    ensure!(!target.is_symlink(), "it is a link to a file, which would be overwritten");
    let numbered = (2u32..).map(|number| format!("{number}.bak"));
    let mut spares =
        ["bak".into()].into_iter().chain(numbered).map(|end| target.with_added_extension(end));
    let kept = spares.find(|path| path.symlink_metadata().is_err()).context("no name is free")?;
    fs::rename(target, &kept)?;
    tracing::warn!("note: {target:?}: the file that was there is now {kept:?}");
    Ok(())
}

/// Writes an output, and [keeps](keep_aside) a different file that was there.
pub fn write_keeping(target: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let content = content.as_ref();
    let write = || {
        let is_as_long = target.metadata().is_ok_and(|old| old.len() == content.len() as u64);
        if !(is_as_long && target.is_file() && fs::read(target)? == content) {
            keep_aside(target)?;
            fs::write(target, content)?;
        }
        anyhow::Ok(())
    };
    write().with_context(|| format!("cannot write {}", target.display()))
}
