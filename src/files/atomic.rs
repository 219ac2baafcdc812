//! Writing a file so that it appears whole or not at all, even after a power cut.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use anyhow::Result;

/// What becomes of a write whose target is there already.
#[derive(Clone, Copy)]
pub enum IfExists {
    Replace,
    Fail,
}

/// Has `write` fill a temporary file beside `target`, which then takes its name or is deleted.
pub fn write_atomically(
    target: &Path,
    if_exists: IfExists,
    write: impl FnOnce(&mut File) -> Result<()>,
) -> Result<()> {
    let folder = target.parent().unwrap_or(Path::new("."));
    // With the usual permissions. `tempfile_in` would let only its owner read it.
    let mut partial =
        tempfile::Builder::new().suffix(".part").make_in(folder, |path| File::create_new(path))?;
    write(partial.as_file_mut())?;
    partial.as_file().sync_all()?;
    let named = match if_exists {
        IfExists::Replace => partial.persist(target),
        IfExists::Fail => partial.persist_noclobber(target),
    };
    Ok(named.map(drop).map_err(|failure| failure.error)?)
}

/// The last step alone, for a `partial` file whose name must be known: one that another program
/// writes, or that a later run resumes or clears away.
pub fn commit(partial: &Path, target: &Path) -> io::Result<()> {
    File::options().append(true).open(partial)?.sync_all()?;
    fs::rename(partial, target)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn only_a_whole_and_permitted_write_leaves_anything() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("file");
        for (text, if_exists, finishes, expected) in [
            ("first", IfExists::Fail, true, "first"),
            ("second", IfExists::Fail, true, "first"),
            ("third", IfExists::Replace, false, "first"),
            ("fourth", IfExists::Replace, true, "fourth"),
        ] {
            let written = write_atomically(&target, if_exists, |file| {
                file.write_all(text.as_bytes())?;
                anyhow::ensure!(finishes);
                Ok(())
            });
            assert_eq!(written.is_ok(), text == expected);
            assert_eq!(fs::read_to_string(&target).unwrap(), expected);
            assert_eq!(folder.path().read_dir().unwrap().count(), 1);
        }
    }
}
