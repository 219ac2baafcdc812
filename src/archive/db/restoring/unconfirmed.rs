//! A copy of an archive knows nothing of later restrictions, so it is for staff until they confirm it.

use std::fmt;
use std::path::Path;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;

use crate::archive::{Archive, Refusal};

/// The file by which a backup's folder is known.
pub const BACKUP_STATE: &str = "backup-state";

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Unconfirmed {
    /// When the copy was made, in UTC.
    pub copied: String,
}

impl fmt::Display for Unconfirmed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "this archive is a copy made at {} UTC, and may lack what was restricted, sealed or removed after that",
            self.copied
        )
    }
}

/// A copy of a copy keeps the earlier time. Sessions and tokens go, since any may have been revoked.
pub(in crate::archive) fn mark_copy(db: &Connection, made: Timestamp) -> Result<()> {
    let sql = "INSERT OR IGNORE INTO unconfirmed VALUES (1, datetime(?, 'unixepoch'))";
    db.execute("DELETE FROM secrets", [])?;
    db.execute(sql, [made.as_second()])?;
    Ok(())
}

/// The database of such a backup does not say that it is one.
pub(in crate::archive) fn mark_first_format_backup(db: &Connection, folder: &Path) -> Result<()> {
    let state = folder.join(BACKUP_STATE);
    if state.try_exists()? {
        db.execute_batch(include_str!("../../format_2/restores.sql"))?;
        mark_copy(db, state.metadata()?.modified()?.try_into()?)?;
    }
    Ok(())
}

impl Archive {
    pub fn unconfirmed(&self) -> Result<Option<Unconfirmed>> {
        let mut select = self.db.prepare_cached("SELECT made_at FROM unconfirmed")?;
        Ok(select.query_row([], |row| Ok(Unconfirmed { copied: row.get(0)? })).optional()?)
    }

    /// Opens a copy to visitors.
    pub fn confirm(&self) -> Result<()> {
        self.write(|db| {
            let nothing = Refusal::new("the archive is open already; there is nothing to confirm");
            ensure!(db.execute("DELETE FROM unconfirmed", [])? > 0, nothing);
            self.log(db, "confirmed a restored archive", None, "")
        })
    }
}
