//! Checking the database, copying it, and following it when it moves.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::params;

use crate::archive::db::paths::{restored, stored};
use crate::archive::intake::media::{FOLDER, MediaFiles};
use crate::archive::{Archive, DATABASE, Recording};

/// An original, as it was when it was ingested.
pub struct Fixity {
    pub path: PathBuf,
    pub sha256: String,
}

impl Archive {
    /// What is wrong with the database. Nothing else holds what it does, so only a backup mends it.
    pub fn faults(&self) -> Vec<String> {
        let faults = self.texts_of(
            "SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check != 'ok'
             UNION ALL SELECT DISTINCT 'a row of ' || \"table\" || ' refers to one that is not there' FROM pragma_foreign_key_check
             UNION ALL SELECT file_name || ' has another recording''s transcript' FROM recordings
             JOIN transcripts ON transcripts.key = transcript WHERE recording != recordings.key",
            [],
        );
        faults.unwrap_or_else(|error| vec![format!("{error:#}")])
    }

    pub fn fixities(&self, recording: &Recording) -> Result<Vec<Fixity>> {
        let mut select = self.db.prepare_cached(
            "SELECT path, sha256 FROM files WHERE recording = ? AND NOT superseded ORDER BY key",
        )?;
        let files = select.query_map([recording.key], |row| {
            Ok(Fixity { path: restored(row.get(0)?), sha256: row.get(1)? })
        })?;
        Ok(files.collect::<Result<_, _>>()?)
    }

    pub fn media_of(&self, recording: &Recording) -> MediaFiles {
        self.media_files(&recording.sound_hash)
    }

    /// Writes the database as it is at one moment, while others go on changing it.
    pub fn copy_database(&self, target: &Path) -> Result<()> {
        self.db.execute("VACUUM INTO CAST(? AS TEXT)", [stored(target)])?;
        let copy = rusqlite::Connection::open(target)?;
        super::restoring::mark_copy(&copy, jiff::Timestamp::now())?;
        Ok(copy.pragma_update(None, "journal_mode", "WAL")?)
    }

    /// Which archive a database is of, and a mark that changes when that is worked on.
    pub fn state_of(database: &Path) -> Result<(String, String)> {
        let sql = "SELECT archive, format('%d-%d', (SELECT max(sequence) FROM revisions), (SELECT max(key) FROM log)) FROM marks";
        Ok(rusqlite::Connection::open(database)?.query_row(sql, [], |row| row.try_into())?)
    }

    /// Whether a copy of its database has recordings or changes that it never had.
    pub fn is_behind(&self, copy: &Path) -> Result<bool> {
        let db = rusqlite::Connection::open(copy)?;
        db.execute("ATTACH CAST(? AS TEXT) AS own", [stored(&Self::database_in(&self.folder))])?;
        let sql = "SELECT EXISTS (SELECT id FROM main.recordings WHERE transcript IS NOT NULL
                       EXCEPT SELECT id FROM own.recordings EXCEPT SELECT id FROM own.removed)
                   OR EXISTS (SELECT key, made_at, action, recording FROM main.log
                       EXCEPT SELECT key, made_at, action, recording FROM own.log)";
        Ok(db.query_row(sql, [], |row| row.get(0))?)
    }

    pub fn database_in(folder: &Path) -> PathBuf {
        folder.join(DATABASE)
    }

    /// The folders whose files are the archive's own, and never change.
    pub fn stores_in(folder: &Path) -> [PathBuf; 2] {
        [folder.join(FOLDER), Self::uploads_in(folder)]
    }

    /// Uploaded originals lie inside the archive's folder, and are wherever that is now.
    pub(in crate::archive) fn follow_move(&self) -> Result<()> {
        let home = || {
            self.db
                .prepare_cached("SELECT home FROM marks")?
                .query_row([], |row| row.get::<_, Option<Vec<u8>>>(0))
        };
        if home()?.as_deref() == Some(stored(&self.folder)) {
            return Ok(());
        }
        self.write(|db| {
            if let Some(before) = home()? {
                let [before, now] = [&restored(before), &self.folder].map(|folder| Self::uploads_in(folder).join(""));
                db.execute(
                    "UPDATE OR IGNORE files SET path = CAST(?2 || substr(path, length(?1) + 1) AS BLOB) WHERE substr(path, 1, length(?1)) = ?1",
                    params![stored(&before), stored(&now)],
                )?;
            }
            Ok(db.execute("UPDATE marks SET home = ?", [stored(&self.folder)]).map(drop)?)
        })
    }
}
