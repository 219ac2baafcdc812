//! Making a backup's database ready beside an archive's, and exchanging the two.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use rusqlite::{Connection, ErrorCode};
use tempfile::TempDir;

use super::{Carried, mark_copy};
use crate::archive::corpus::withheld::QUOTATIONS;
use crate::archive::db::host;
use crate::archive::{Archive, DATABASE, Viewer};

/// The endings of a database's files. Changes that are not yet in the first are in the second.
const PARTS: [&str; 3] = ["", "-wal", "-shm"];

/// A restore in progress. Until [`Self::finish`], the archive's own database is as it was.
pub struct Restoration {
    /// The backup's database, as if it were in the archive's folder already.
    pub new: Archive,
    /// Nobody else can open it meanwhile.
    old: Option<Archive>,
    staging: TempDir,
    pub carried: Option<Carried>,
    /// Why later restrictions cannot all be known.
    pub doubt: Option<String>,
}

impl Restoration {
    pub fn begin(backup: &Path, folder: &Path) -> Result<Self> {
        let staging = tempfile::Builder::new().prefix("restoring-").tempdir_in(folder)?;
        let staged = Archive::database_in(staging.path());
        for name in PARTS[..2].iter().map(|ending| format!("{DATABASE}{ending}")) {
            if backup.join(&name).try_exists()? {
                // Not with its permissions: a backup may be read-only.
                io::copy(
                    &mut File::open(backup.join(&name))?,
                    &mut File::create(staging.path().join(name))?,
                )?;
            }
        }
        let (owner, _) = Archive::state_of(&staged).context("its database cannot be read")?;
        let (old, mut doubt) = match old_archive(folder)? {
            Ok(old) => {
                let doubt = old.doubt_about(&staged, &owner)?;
                old.take_alone()?;
                (Some(old), doubt)
            }
            Err(why) => (None, Some(why)),
        };

        let mut new = Archive::open(staging.path())?;
        if let Some(fault) = new.faults().first() {
            bail!("its database is damaged ({fault})");
        }
        new.db.pragma_update(None, "journal_mode", "WAL")?;
        new.folder = folder.canonicalize()?;
        new.follow_move()?;
        let made = Archive::database_in(backup).metadata()?.modified()?.try_into()?;
        mark_copy(&new.db, made)?;
        // An archive that was begun anew in the lost one's place knows nothing, and has no accounts to keep.
        let knows = |old: &&Archive| old.mark().is_ok_and(|own| own == owner);
        let carried = old.as_ref().filter(knows).map(|old| new.carry_from(old)).transpose();
        let carried = carried.unwrap_or_else(|cause| {
            doubt = Some(format!("the old archive cannot be read ({cause:#})"));
            None
        });
        new.write(|db| {
            if doubt.is_none() {
                db.execute("DELETE FROM unconfirmed", [])?;
            }
            // The search index is of the old database, and has to be built again.
            db.execute("UPDATE marks SET indexed = ?", [Archive::new_index_mark()?])?;
            new.log(db, "restored a backup", None, "")
        })?;
        Ok(Self { new, old, staging, carried, doubt })
    }

    /// Puts the backup's database in place, and gives `set_aside` each file of the old one.
    pub fn finish(self, mut set_aside: impl FnMut(&Path) -> Result<PathBuf>) -> Result<()> {
        let (folder, staged) = (self.new.folder.clone(), Archive::database_in(self.staging.path()));
        self.new.empty_write_ahead_log()?;
        drop(self.new);
        if let Some(old) = &self.old {
            // A process that is waiting for the old database must not pair it with the new one's log.
            let _ = old.db.pragma_update(None, "journal_mode", "DELETE");
        }
        let (database, mut kept) = (Archive::database_in(&folder), None);
        if let Ok(old) = database.metadata() {
            fs::set_permissions(&staged, old.permissions())?;
        }
        for file in PARTS.map(|ending| folder.join(format!("{DATABASE}{ending}"))) {
            if file.try_exists()? {
                kept.get_or_insert(set_aside(&file)?);
            }
        }
        fs::rename(&staged, &database)?;
        let _ = fs::remove_file(folder.join(QUOTATIONS));
        if let Some(kept) = self.old.and(kept) {
            // From now on it is the one that lacks later restrictions. It may be too damaged to say so.
            let db = Connection::open(kept)?;
            let _ =
                (mark_copy(&db, Timestamp::now()), db.pragma_update(None, "journal_mode", "WAL"));
        }
        Ok(())
    }
}

/// The archive in `folder`, or why there is none to read. Whatever else keeps it from opening, such as
/// a newer format, is an error.
fn old_archive(folder: &Path) -> Result<Result<Archive, String>> {
    host::ensure_not_open_elsewhere(folder)?;
    if !Archive::exists(folder) || Archive::database_in(folder).metadata()?.len() == 0 {
        return Ok(Err("there was no archive to learn them from".into()));
    }
    match Archive::open(folder) {
        Err(cause) if cause.chain().filter_map(|one| one.downcast_ref()).any(is_damage) => {
            Ok(Err(format!("the old archive cannot be read ({})", cause.root_cause())))
        }
        other => other.map(Ok),
    }
}

fn is_damage(error: &rusqlite::Error) -> bool {
    use ErrorCode::{CannotOpen, DatabaseBusy, DiskFull, PermissionDenied, ReadOnly};
    !matches!(
        error.sqlite_error_code(),
        Some(CannotOpen | DatabaseBusy | DiskFull | PermissionDenied | ReadOnly)
    )
}

impl Archive {
    /// What it shares with its backups, and with no other archive.
    fn mark(&self) -> Result<String> {
        Ok(self.db.query_row("SELECT archive FROM marks", [], |row| row.get(0))?)
    }

    /// Why it may not know all that has been restricted since `backup` was made, of the archive `owner`.
    fn doubt_about(&self, backup: &Path, owner: &str) -> Result<Option<String>> {
        let doubt = if !self.faults().is_empty() {
            "the old archive is damaged"
        } else if self.mark()? != owner {
            ensure!(
                self.totals(Viewer::Staff)?.recordings == 0,
                "it is a backup of another archive than {}; name a new folder with --archive",
                self.folder.display()
            );
            "the archive that was there was a new one"
        } else if self.unconfirmed()?.is_some() {
            "the old archive was itself a copy that nobody had confirmed"
        } else if self.is_behind(backup)? {
            "the backup has work that the old archive never had"
        } else {
            return Ok(None);
        };
        Ok(Some(doubt.into()))
    }

    /// Fails if another connection is open, and keeps any out for as long as this one lasts.
    fn take_alone(&self) -> Result<()> {
        self.db.busy_timeout(Duration::from_secs(1))?;
        match self.db.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN IMMEDIATE; COMMIT") {
            Err(error) if !is_damage(&error) => {
                Err(error).context("the archive is in use; stop the server and any ingest first")
            }
            _ => Ok(()),
        }
    }
}
