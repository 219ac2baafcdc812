//! Removing recordings for good, and keeping them out afterwards.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use rusqlite::{Connection, OptionalExtension};
use serde::Serialize;

use super::seals::{change_seals, from_column};
use crate::archive::{Access, Archive, PATIENCE, Recording, Refusal, access};
use crate::files::{delete_file, sha256};

/// The error for a file that holds the sound of a removed recording.
#[derive(Debug, thiserror::Error)]
#[error("it was removed from the archive; `hearken admit {0}` would let it in again")]
pub struct WasRemoved(String);

#[derive(Serialize)]
pub struct Removed {
    #[serde(rename = "recording")]
    pub id: String,
    /// In UTC.
    pub removed: String,
    /// The next ingest of its file will bring it back.
    pub admitted: bool,
}

fn path_hash(path: &Path) -> Result<String> {
    Ok(sha256(path.with_extension("").as_os_str().as_encoded_bytes())?)
}

pub(in crate::archive) fn is_removed_path(db: &Connection, path: &Path) -> Result<bool> {
    let mut select = db.prepare_cached("SELECT 1 FROM removed_paths WHERE sha256 = ?")?;
    Ok(select.exists([path_hash(path)?])?)
}

/// Checks a recording that has just been started against what was removed. One that was admitted
/// again gets its ID and its seals back, and is private.
pub(in crate::archive) fn vet(
    db: &Connection,
    key: i64,
    sound_hash: &str,
    path: &Path,
) -> Result<()> {
    let sql = "SELECT id, admitted, seals FROM removed WHERE sound_hash = ?";
    let removed: Option<(String, bool, String)> =
        db.query_row(sql, [sound_hash], |row| row.try_into()).optional()?;
    match removed {
        Some((id, false, _)) => bail!(WasRemoved(id)),
        Some((id, true, stored)) => {
            let sql = "UPDATE recordings SET id = ?1 WHERE key = ?2 AND NOT EXISTS (SELECT 1 FROM transcripts WHERE recording = ?2)";
            db.execute(sql, (id, key))?;
            change_seals(db, key, |seals| from_column(&stored).map(|kept| seals.extend(kept)))?;
            db.execute("DELETE FROM removed WHERE sound_hash = ?", [sound_hash])?;
        }
        None if is_removed_path(db, path)? => {}
        None => return Ok(()),
    }
    access::terms::set(db, key, Access::Private).map(drop)
}

impl Archive {
    /// Deletes their rows, so that nobody can reach them. Traces stay in files until [`Self::scrub`].
    pub fn remove(&self, recordings: &[Recording]) -> Result<()> {
        self.complete_fingerprints(recordings)?;
        self.write(|db| {
            let mut paths = Vec::new();
            for recording in recordings {
                let key = recording.key;
                change_seals(db, key, |seals| {
                    seals.iter_mut().for_each(|seal| seal.note.clear());
                    Ok(())
                })?;
                db.execute(
                    "REPLACE INTO removed (sound_hash, id, former_key, seals)
                     SELECT sound_hash, id, key, seals FROM recordings WHERE key = ?",
                    [key],
                )?;
                for (path, _) in self.originals(recording)? {
                    db.execute("REPLACE INTO removed_paths VALUES (?)", [path_hash(&path)?])?;
                    paths.push(path);
                }
                db.execute("UPDATE log SET detail = '' WHERE recording = ?", [&recording.id])?;
                self.log(db, "removed a recording", Some(key), "")?;
                db.execute("DELETE FROM recordings WHERE key = ?", [key])?;
            }
            self.forget_in_jobs(&paths)
        })
    }

    /// Keeps sentences of the text library, by their fingerprints, out of the models for good.
    pub fn withhold_quotations(&self, fingerprints: &[String]) -> Result<()> {
        self.write(|db| {
            let mut insert = db.prepare("REPLACE INTO removed_quotations VALUES (?)")?;
            fingerprints.iter().try_for_each(|one| Ok(insert.execute([one]).map(drop)?))
        })
    }

    pub fn removed_quotations(&self) -> Result<Vec<String>> {
        self.texts_of("SELECT fingerprint FROM removed_quotations ORDER BY 1", [])
    }

    /// The keys of the removed recordings of which files may still hold something.
    pub fn unscrubbed(&self) -> Result<Vec<i64>> {
        let sql = "SELECT former_key FROM removed WHERE former_key IS NOT NULL";
        let mut select = self.db.prepare_cached(sql)?;
        Ok(select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Deletes their media, and writes the database anew without its dead rows.
    pub fn scrub(&self, unscrubbed: &[i64]) -> Result<()> {
        // A file that cannot be deleted keeps nothing else from being erased.
        let mut deleted = Ok(());
        for file in self.outdated_media()? {
            deleted = deleted.and(delete_file(&file));
        }
        // Before as well, so that the long step is not spent in vain.
        self.empty_write_ahead_log()?;
        self.db.execute_batch("VACUUM")?;
        self.empty_write_ahead_log()?;
        deleted?;
        self.write(|db| {
            let mut update =
                db.prepare("UPDATE removed SET former_key = NULL WHERE former_key = ?")?;
            unscrubbed.iter().try_for_each(|key| Ok(update.execute([key]).map(drop)?))
        })
    }

    /// Writers wait while this waits for readers, so it gives up long before they would.
    pub fn empty_write_ahead_log(&self) -> Result<()> {
        self.db.busy_timeout(PATIENCE / 4)?;
        let is_busy =
            self.db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0));
        self.db.busy_timeout(PATIENCE)?;
        ensure!(!is_busy?, "another process is still reading the database as it was");
        Ok(())
    }

    pub fn was_removed(&self, sound_hash: &str) -> Result<bool> {
        Ok(self
            .db
            .prepare_cached("SELECT 1 FROM removed WHERE sound_hash = ?")?
            .exists([sound_hash])?)
    }

    /// Newest first.
    pub fn removed(&self) -> Result<Vec<Removed>> {
        let sql = "SELECT id, removed_at, admitted FROM removed ORDER BY removed_at DESC, id";
        let mut select = self.db.prepare(sql)?;
        let removed = select.query_map([], |row| {
            Ok(Removed { id: row.get(0)?, removed: row.get(1)?, admitted: row.get(2)? })
        })?;
        Ok(removed.collect::<Result<_, _>>()?)
    }

    /// Lets the next ingest of a removed recording's file bring it back.
    pub fn admit(&self, id: &str) -> Result<()> {
        self.write(|db| {
            let sql = "SELECT former_key IS NULL FROM removed WHERE id = ?";
            let is_scrubbed = db.query_row(sql, [id], |row| row.get::<_, bool>(0)).optional()?;
            let unknown = Refusal::new(format!("no removed recording has the ID \"{id}\""));
            ensure!(is_scrubbed.ok_or(unknown)?, Refusal::new("it is still being removed"));
            db.execute("UPDATE removed SET admitted = 1 WHERE id = ?", [id])?;
            self.log(db, "admitted a removed recording", None, id)
        })
    }
}
