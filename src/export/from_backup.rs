//! Making an archive what a backup of it was, but for what has been closed since.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::backup::{files_in, needed_files};
use super::is_whole_archive;
use crate::archive::Archive;
use crate::archive::db::restoring::{Carried, Restoration};
use crate::files::{IfExists, sha256, write_atomically};

#[derive(Serialize)]
pub struct Restored {
    /// None if there was no archive to learn from.
    pub kept: Option<Carried>,
    /// Why later restrictions cannot all be known.
    pub doubt: Option<String>,
    /// The folder that has whatever of the old archive had to make way.
    pub replaced: Option<PathBuf>,
}

/// It changes nothing in `backup`, and deletes nothing in `folder`.
pub fn restore_backup(backup: &Path, folder: &Path) -> Result<Restored> {
    let restore = || {
        ensure!(
            !is_whole_archive(backup),
            "it is an export; `hearken import` makes an archive of that"
        );
        ensure!(
            Archive::exists(backup),
            "it is not a backup; name a folder that `hearken backup` made"
        );
        fs::create_dir_all(folder)?;
        let (backup, folder) = (backup.canonicalize()?, folder.canonicalize()?);
        ensure!(
            !folder.starts_with(&backup),
            "the archive to restore is the backup itself, or is inside it"
        );

        let mut restoration = Restoration::begin(&backup, &folder)?;
        let mut replaced = Replaced { archive: &folder, folder: None };
        let (kept, doubt) = (restoration.carried.take(), restoration.doubt.take());
        bring_files(&backup, &restoration.new, &mut replaced)?;
        restoration.finish(|file| replaced.take(file))?;
        for file in kept.iter().flat_map(|kept| &kept.later_media).filter(|file| file.exists()) {
            replaced.take(file)?;
        }
        Ok(Restored { kept, doubt, replaced: replaced.folder })
    };
    restore().with_context(|| format!("cannot restore {}", backup.display()))
}

/// All but those of recordings that have been removed since.
fn bring_files(backup: &Path, archive: &Archive, replaced: &mut Replaced) -> Result<()> {
    let outdated: HashSet<_> = archive.outdated_media()?.into_iter().collect();
    let needed = needed_files(archive)?;
    for (from, to) in
        Archive::stores_in(backup).into_iter().zip(Archive::stores_in(archive.folder()))
    {
        for file in files_in(&from)? {
            let (source, target) = (from.join(&file), to.join(&file));
            // Only a file that a record names may take another's place.
            let may_bring = target.symlink_metadata().is_err()
                || needed.contains_key(&target)
                || archive.was_uploaded(&target)?;
            if may_bring && !outdated.contains(&target) && archive.leftover(&target)?.is_none() {
                bring(&source, &target, replaced).with_context(|| source.display().to_string())?;
            }
        }
    }
    Ok(())
}

fn bring(source: &Path, target: &Path, replaced: &mut Replaced) -> Result<()> {
    let hash = |file: &Path| File::open(file).and_then(sha256);
    if target.symlink_metadata().is_ok() {
        if hash(target).ok() == Some(hash(source)?) {
            return Ok(());
        }
        replaced.take(target)?;
    }
    copy_whole(source, target)
}

/// The copy has the original's time, by which backups and ingests know it, and appears only when whole.
fn copy_whole(source: &Path, target: &Path) -> Result<()> {
    fs::create_dir_all(target.parent().context("a file has a folder")?)?;
    write_atomically(target, IfExists::Fail, |partial| {
        io::copy(&mut File::open(source)?, partial)?;
        Ok(partial.set_modified(source.metadata()?.modified()?)?)
    })
}

/// Where the old archive's files go. It is laid out as a backup, and made for the first of them.
struct Replaced<'a> {
    archive: &'a Path,
    folder: Option<PathBuf>,
}

impl Replaced<'_> {
    fn take(&mut self, file: &Path) -> Result<PathBuf> {
        let folder = match &mut self.folder {
            Some(folder) => folder,
            none => {
                let name = format!("replaced-{}-", crate::archive::today());
                none.insert(tempfile::Builder::new().prefix(&name).tempdir_in(self.archive)?.keep())
            }
        };
        let target = folder.join(file.strip_prefix(self.archive)?);
        fs::create_dir_all(target.parent().context("a file has a folder")?)?;
        match fs::rename(file, &target) {
            Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
                copy_whole(file, &target)?;
                fs::remove_file(file)?;
            }
            other => other?,
        }
        Ok(target)
    }
}
