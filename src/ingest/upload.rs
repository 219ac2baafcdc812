//! Files arriving from a browser. They stay out of sight until the last is whole.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use super::walk::is_table;
use crate::archive::{Archive, Refusal, random_hex, today};
use crate::files::lock;
use crate::text::counted;

pub const UPLOAD_LIMIT_GB: u64 = 256;
pub const MAX_UPLOAD_FILES: usize = 10_000;
const PARTIAL: &str = ".partial-";
const LOCK: &str = ".lock";
const MAX_NAME_BYTES: usize = 200;

/// Dropping it deletes what has arrived.
pub struct Upload {
    _in_use: File,
    folder: TempDir,
    names: Vec<PathBuf>,
}

impl Upload {
    pub fn begin(archive: &Archive) -> Result<Self> {
        let uploads = Archive::uploads_in(archive.folder());
        fs::create_dir_all(&uploads)?;
        let folder = TempDir::with_prefix_in(PARTIAL, uploads)?;
        Ok(Self { _in_use: lock(&folder.path().join(LOCK))?, folder, names: Vec::new() })
    }

    /// A new file, under a harmless form of the name that its sender gave.
    pub fn create(&mut self, name: &str) -> Result<File> {
        ensure!(
            self.names.len() < MAX_UPLOAD_FILES,
            Refusal::new(format!("one upload may have at most {MAX_UPLOAD_FILES} files"))
        );
        let path = unused(self.folder.path(), &harmless(name));
        self.names.extend(path.file_name().map(PathBuf::from));
        Ok(File::create_new(path)?)
    }

    pub(super) fn label(&self) -> Result<String> {
        Ok(match self.names.as_slice() {
            [] => Err(Refusal::new("no file was chosen"))?,
            [only] => only.display().to_string(),
            [first, rest @ ..] => {
                format!("{} and {}", first.display(), counted(rest.len(), "other file"))
            }
        })
    }

    /// Gives the files a folder of their own, and returns its path within the archive.
    pub(super) fn keep(self, archive: &Archive) -> Result<PathBuf> {
        let path =
            Archive::uploads_in(Path::new("")).join(format!("{}-{}", today(), random_hex::<4>()?));
        self.add_to(&archive.folder().join(&path))?;
        Ok(path)
    }

    /// No file that is there is overwritten, but a new catalogue takes the place of the old.
    pub(super) fn add_to(self, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder)?;
        if self.names.iter().any(|name| is_table(name)) {
            let earlier = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
            earlier.filter(|path| is_table(path)).try_for_each(fs::remove_file)?;
        }
        for name in &self.names {
            fs::rename(self.folder.path().join(name), unused(folder, name))?;
        }
        Ok(())
    }
}

/// Deletes what a killed server left of the uploads that it was receiving.
pub fn sweep_partial_uploads(archive: &Archive) {
    for entry in fs::read_dir(Archive::uploads_in(archive.folder())).into_iter().flatten().flatten()
    {
        let is_partial = entry.file_name().as_encoded_bytes().starts_with(PARTIAL.as_bytes());
        let is_idle =
            || File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok());
        if is_partial && is_idle() {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// One visible part of a path, which is safe on any system and makes no archive of its folder.
pub(super) fn harmless(name: &str) -> PathBuf {
    let name = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let name = name.replace(|c: char| c.is_control() || "<>:\"|?*".contains(c), "_");
    let name = name.trim().trim_end_matches(['.', ' ']);
    let (stem, kind) =
        name.split_at(name.rfind('.').filter(|dot| name.len() - dot <= 10).unwrap_or(name.len()));
    let stem = &stem[..stem.floor_char_boundary(MAX_NAME_BYTES)];
    let is_special =
        stem.is_empty() || stem.starts_with(['.', '~']) || kind.eq_ignore_ascii_case(".sqlite");
    format!("{}{stem}{kind}", if is_special { "_" } else { "" }).into()
}

fn unused(folder: &Path, name: &Path) -> PathBuf {
    let (stem, kind) = (name.file_stem().unwrap_or_default(), name.extension().unwrap_or_default());
    let numbered =
        (2..).map(|n| folder.join(format!("{} ({n})", stem.display())).with_added_extension(kind));
    let mut paths = [folder.join(name)].into_iter().chain(numbered);
    paths.find(|path| !path.exists()).expect("the numbers never run out")
}

/// A full disk is something that the sender can act on.
pub fn unwritable(error: io::Error) -> anyhow::Error {
    match error.kind() {
        io::ErrorKind::StorageFull => Refusal::new("the archive's disk is full").into(),
        _ => error.into(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(300))]
        #[test]
        fn any_name_becomes_one_visible_file(name in r"(\.\.|/|\\|\.|~\$|C:|é| |\PC|\x00|a{90}){0,8}") {
            let safe = harmless(&name);
            let text = safe.to_str().unwrap();
            prop_assert_eq!(safe.file_name(), Some(safe.as_os_str()));
            prop_assert!(text.len() < 250 && !text.starts_with(['.', '~']) && !text.contains(['\0', '\\', ':']));
        }
    }
}
