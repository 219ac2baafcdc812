//! A copy of the archive that is itself an archive, made while it is in use.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use walkdir::WalkDir;

use crate::archive::db::restoring::BACKUP_STATE;
use crate::archive::{Archive, Viewer};
use crate::audio::has_whole_frames;
use crate::files::{Stamp, commit, delete_file, lock, sha256};

/// A file while it is being copied, in the folder that it goes to.
const PARTIAL: &str = ".hearken-backup.part";

#[derive(Debug, Default, Serialize)]
pub struct BackedUp {
    pub files: usize,
    /// Those that the last backup there lacked.
    pub copied: usize,
    pub copied_bytes: u64,
    /// Files that the archive has lost, or has in a worse state than the backup does.
    pub damaged: Vec<PathBuf>,
}

/// Brings an earlier backup in `target` up to date, or makes one. That is whole at every moment.
pub fn back_up(archive: &Archive, target: &Path) -> Result<BackedUp> {
    copy(archive, target).with_context(|| format!("cannot back up to {}", target.display()))
}

fn copy(archive: &Archive, target: &Path) -> Result<BackedUp> {
    // A copy would look sound, and lack whatever the damage hides.
    if let Some(fault) = archive.faults().first() {
        bail!(
            "the archive's database is damaged ({fault}), so nothing was copied; restore a backup"
        );
    }
    let mut builder = fs::DirBuilder::new();
    // It holds all that is restricted, and the accounts.
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(target)?;
    let target = target.canonicalize()?;
    ensure!(!target.starts_with(archive.folder()), "it is inside the archive");
    let (database, mark) = (Archive::database_in(&target), target.join(BACKUP_STATE));
    // A newly formatted disk has this folder.
    let mut others = target.read_dir()?.flatten().filter(|one| one.file_name() != "lost+found");
    ensure!(
        mark.exists() || others.next().is_none(),
        "it holds other files; name an empty folder or an earlier backup"
    );
    File::options().create(true).append(true).open(&mark)?;
    let _alone = lock(&target.join("backup.lock"))?;
    let earlier = database.exists().then(|| unused_state(archive, &database, &mark)).transpose()?;

    // The database first: a recording's files are whole before it says that the recording is.
    let (partial, mut done) = (database.with_extension("part"), BackedUp::default());
    let _ = fs::remove_file(&partial);
    archive.copy_database(&partial)?;
    let stores =
        || Archive::stores_in(archive.folder()).into_iter().zip(Archive::stores_in(&target));
    let needed = needed_files(archive)?;
    let outdated: HashSet<_> = archive.outdated_media()?.into_iter().collect();
    for (from, to) in stores() {
        for file in files_in(&from)? {
            let (source, copy) = (from.join(&file), to.join(&file));
            let is_given_up = outdated.contains(&source) || archive.leftover(&source)?.is_some();
            let may_copy = needed.contains_key(&source)
                || !is_given_up && (archive.was_uploaded(&source)? || is_free(&copy, &source));
            if may_copy {
                done.add(&source, &copy, needed.get(&source))
                    .with_context(|| source.display().to_string())?;
            }
        }
    }
    fs::write(
        &mark,
        format!("{}\n{}\n", Archive::state_of(&partial)?.1, earlier.unwrap_or_default()),
    )?;
    commit(&partial, &database)?;
    // Copied over an archive, it replaces the changes that SQLite would otherwise apply to this database.
    File::create(database.with_extension("sqlite-wal"))?;
    // One that was removed a moment ago is not lost.
    let needed = needed_files(archive)?;
    for file in archive.outdated_media()? {
        let copy = target.join(file.strip_prefix(archive.folder())?);
        [copy.with_file_name(PARTIAL), copy].iter().try_for_each(|file| delete_file(file))?;
    }
    for (from, to) in stores() {
        for file in files_in(&to)? {
            let (source, copy) = (from.join(&file), to.join(&file));
            match needed.get(&source) {
                Some(Needed::Original { .. }) if !source.exists() => done.damaged.push(source),
                Some(_) => {}
                None => match archive.given_up(&source)? {
                    Some(left) if left.is_own || is_copy(&copy, &source) => delete_file(&copy)?,
                    _ => {}
                },
            }
        }
    }
    let media = needed.into_iter().filter(|(_, kind)| !matches!(kind, Needed::Original { .. }));
    done.damaged.extend(media.map(|(file, _)| file).filter(|file| !file.exists()));
    Ok(done)
}

/// That of an earlier backup's `database`, unless replacing it would lose something.
fn unused_state(archive: &Archive, database: &Path, mark: &Path) -> Result<String> {
    const USED: &str = "that backup has been used as an archive since; name another folder";
    ensure!(!database.with_extension("sqlite-shm").exists(), USED);
    let (owner, state) = Archive::state_of(database)
        .context("the database of that backup cannot be read; name another folder")?;
    let (own, _) = Archive::state_of(&Archive::database_in(archive.folder()))?;
    ensure!(owner == own, "it holds a backup of another archive; name another folder");
    ensure!(fs::read_to_string(mark)?.lines().any(|line| line == state), USED);
    ensure!(
        !archive.is_behind(database)?,
        "that backup has later work than this archive, which came from an older one; name another folder"
    );
    Ok(state)
}

pub(super) enum Needed {
    Original { sha256: String },
    AccessCopy,
    Waveform,
}

/// The files that the recordings have.
pub(super) fn needed_files(archive: &Archive) -> Result<BTreeMap<PathBuf, Needed>> {
    let mut files = BTreeMap::new();
    for recording in archive.recordings(Viewer::Staff, 0..u32::MAX)? {
        let [copy, peaks] = archive.media_of(&recording).paths();
        files.extend([(copy, Needed::AccessCopy), (peaks, Needed::Waveform)]);
        files.extend(
            archive
                .fixities(&recording)?
                .into_iter()
                .map(|one| (one.path, Needed::Original { sha256: one.sha256 })),
        );
    }
    Ok(files)
}

/// The finished ones, by their paths within it.
pub(super) fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_finished = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with(".partial-") && !name.ends_with(".part")
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).min_depth(1).into_iter().filter_entry(is_finished) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => {
                files.push(entry.path().strip_prefix(folder)?.into())
            }
            Err(error)
                if error
                    .io_error()
                    .is_none_or(|cause| cause.kind() != std::io::ErrorKind::NotFound) =>
            {
                Err(error)?
            }
            _ => {}
        }
    }
    Ok(files)
}

/// What no record names is copied too, but never over something else.
fn is_free(copy: &Path, source: &Path) -> bool {
    copy.symlink_metadata().is_err() || is_copy(copy, source)
}

/// By size and time, which some file systems keep only to two seconds.
fn is_copy(copy: &Path, source: &Path) -> bool {
    Stamp::of(copy).ok().zip(Stamp::of(source).ok()).is_some_and(|(copy, source)| {
        copy.size == source.size && copy.modified_ns.abs_diff(source.modified_ns) <= 2_000_000_000
    })
}

impl BackedUp {
    fn add(&mut self, from: &Path, to: &Path, needed: Option<&Needed>) -> Result<()> {
        // It may have been removed a moment ago.
        let Ok(stamp) = Stamp::of(from) else { return Ok(()) };
        self.files += 1;
        let there = Stamp::of(to).ok();
        if !is_copy(to, from) {
            let is_worse = match needed.zip(there) {
                Some((Needed::Original { sha256: hash }, _)) => sha256(File::open(from)?)? != *hash,
                Some((Needed::AccessCopy, _)) if !has_whole_frames(from)? => true,
                Some((_, there)) => stamp.size < there.size,
                None => false,
            };
            if is_worse {
                self.damaged.push(from.into());
                return Ok(());
            }
            let partial = to.with_file_name(PARTIAL);
            fs::create_dir_all(to.parent().context("a file has a folder")?)?;
            self.copied_bytes += fs::copy(from, &partial)?;
            File::options()
                .append(true)
                .open(&partial)?
                .set_modified(from.metadata()?.modified()?)?;
            commit(&partial, to)?;
            self.copied += 1;
        }
        Ok(())
    }
}
