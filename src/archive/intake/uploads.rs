//! The record of which files were uploaded, and which of them the archive has given up.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::OptionalExtension;

use crate::archive::Archive;
use crate::archive::access::removal;
use crate::archive::db::paths::stored;
use crate::files::sha256;

/// A file under `uploads` that belongs in no backup.
#[derive(Debug, Clone, PartialEq)]
pub struct Leftover {
    pub path: PathBuf,
    /// It is known to have been uploaded. Any other is left for its owner to delete.
    pub is_own: bool,
}

impl Leftover {
    pub fn is_there(&self) -> bool {
        self.path.is_file() && !self.path.is_symlink()
    }
}

impl Archive {
    /// The same wherever the archive's folder is.
    fn fingerprint_of(&self, path: &Path) -> Result<String> {
        Ok(sha256(stored(path.strip_prefix(&self.folder)?))?)
    }

    pub fn note_upload(&self, path: &Path) -> Result<()> {
        let fingerprint = self.fingerprint_of(path)?;
        self.write(|db| {
            db.execute("REPLACE INTO uploaded_files VALUES (?)", [&fingerprint])?;
            db.execute("DELETE FROM removed_uploads WHERE fingerprint = ?", [&fingerprint])?;
            Ok(())
        })
    }

    pub fn was_uploaded(&self, path: &Path) -> Result<bool> {
        let sql = "SELECT 1 FROM uploaded_files WHERE fingerprint = ?";
        Ok(self.db.prepare_cached(sql)?.exists([self.fingerprint_of(path)?])?)
    }

    /// Keeps the files out of every later backup. It deletes nothing.
    pub fn give_up(&self, files: &[Leftover]) -> Result<()> {
        self.write(|db| {
            for Leftover { path, is_own } in files {
                let row = (self.fingerprint_of(path)?, is_own);
                db.execute("REPLACE INTO removed_uploads VALUES (?, ?)", row)?;
            }
            Ok(())
        })
    }

    /// None unless it was given up, and has not become a recording's original again.
    pub fn given_up(&self, path: &Path) -> Result<Option<Leftover>> {
        let sql = "SELECT is_own FROM removed_uploads WHERE fingerprint = ?";
        let mut select = self.db.prepare_cached(sql)?;
        let is_own = select.query_row([self.fingerprint_of(path)?], |row| row.get(0)).optional()?;
        let Some(is_own) = is_own else { return Ok(None) };
        Ok((!self.is_original(path)?).then(|| Leftover { path: path.into(), is_own }))
    }

    /// As [`Self::given_up`]. Format 1 kept only a removed original's path, less its extension.
    pub fn leftover(&self, path: &Path) -> Result<Option<Leftover>> {
        let given_up = self.given_up(path)?;
        let is_older = given_up.is_none()
            && removal::is_removed_path(&self.db, path)?
            && !(self.was_uploaded(path)? || self.is_original(path)?);
        Ok(given_up.or(is_older.then(|| Leftover { path: path.into(), is_own: false })))
    }

    pub fn is_original(&self, path: &Path) -> Result<bool> {
        let sql = "SELECT 1 FROM files WHERE path = ? AND NOT superseded";
        let real = path.canonicalize().unwrap_or_else(|_| path.into());
        Ok(self.db.prepare_cached(sql)?.exists([stored(&real)])?)
    }
}
