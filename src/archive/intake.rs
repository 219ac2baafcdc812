//! Taking a recording in, in steps that can each be repeated after a kill.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};

use super::media::MediaFiles;
use super::{Access, Archive, Recording, Viewer, access, random_hex, words};
use crate::asr::Heard;
use crate::date::DateRange;
use crate::files::{self, Stamp};
use crate::formats::catalogue::Description;
use crate::transcript::{Transcript, passages};

/// What an ingest knows about a file besides its sound.
#[derive(Debug, Clone, Default)]
pub struct Entry {
    /// From the file's catalogue row, if it has one.
    pub description: Option<Description>,
    pub dates: Option<DateRange>,
    pub catalogue_access: Option<Access>,
    /// Publish it if it is new and the catalogue says nothing.
    pub publish: bool,
}

pub struct Original {
    /// Absolute, with links resolved.
    pub path: PathBuf,
    pub stamp: Stamp,
    pub sha256: String,
    pub sound_hash: String,
}

/// A file's recording, finished or not.
pub struct Intake<'a> {
    archive: &'a Archive,
    key: i64,
    sound_hash: String,
}

fn stored(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

impl Archive {
    /// The file at `path` as it was last ingested, unless it has changed since.
    pub fn known_original(&self, path: &Path, stamp: Stamp) -> Result<Option<Original>> {
        let mut select = self.db.prepare_cached(
            "SELECT sha256, sound_hash FROM files JOIN recordings ON recordings.key = files.recording
             WHERE path = ? AND size = ? AND modified_ns = ?",
        )?;
        let hashes = select
            .query_row(params![stored(path), stamp.size, stamp.modified_ns], |row| row.try_into());
        Ok(hashes.optional()?.map(|(sha256, sound_hash)| Original {
            path: path.into(),
            stamp,
            sha256,
            sound_hash,
        }))
    }

    /// Finds or starts the recording of a file, and applies what its catalogue says.
    pub fn register(&self, original: &Original, entry: &Entry) -> Result<Intake<'_>> {
        let key = self.write(|db| {
            let path = stored(&original.path);
            let before: Option<(i64, Option<Access>)> = db
                .query_row("SELECT recording, catalogue_access FROM files WHERE path = ?", [path], |row| row.try_into())
                .optional()?;
            let key = recording_for(db, original, before.map(|(recording, _)| recording))?;
            let said_before = before.filter(|(recording, _)| *recording == key).and_then(|(_, access)| access);
            let said = if entry.description.is_some() { entry.catalogue_access } else { said_before };
            db.execute(
                "INSERT INTO files (path, recording, size, modified_ns, sha256, catalogue_access)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (path) DO UPDATE
                 SET (recording, size, modified_ns, sha256, catalogue_access) = (?2, ?3, ?4, ?5, ?6)",
                params![path, key, original.stamp.size, original.stamp.modified_ns, original.sha256, said],
            )?;
            let asked = said.unwrap_or(if entry.publish { Access::Public } else { Access::Unpublished });
            access::settle(db, key, said.filter(|_| said != said_before), asked)?;
            Ok(key)
        })?;
        Ok(Intake { archive: self, key, sound_hash: original.sound_hash.clone() })
    }

    /// The keys of the recordings whose originals are at or below `path`.
    pub(super) fn recordings_under(&self, path: &Path) -> Result<HashSet<i64>> {
        let Ok(path) = path.canonicalize().or_else(|_| std::path::absolute(path)) else {
            return Ok(HashSet::new());
        };
        let mut select = self.db.prepare(
            "SELECT recording FROM files WHERE path = ?1 OR substr(path, 1, length(?2)) = ?2",
        )?;
        let keys = select.query_map([stored(&path), stored(&path.join(""))], |row| row.get(0))?;
        Ok(keys.collect::<Result<_, _>>()?)
    }
}

fn recording_for(db: &Connection, original: &Original, previous: Option<i64>) -> Result<i64> {
    let hash = &original.sound_hash;
    let same_sound = || {
        db.query_row("SELECT key FROM recordings WHERE sound_hash = ?", [hash], |row| row.get(0))
    };
    if let Some(key) = same_sound().optional()? {
        return Ok(key);
    }
    // A damaged original that is replaced in place keeps its ID, and is transcribed again.
    let replaced = db.execute(
        "UPDATE recordings SET sound_hash = ?, transcript = NULL, damage = NULL WHERE key = ? AND damage IS NOT NULL",
        params![hash, previous],
    )?;
    if replaced == 0 {
        // So that putting a new transfer in a private one's place does not open it.
        let access = "coalesce((SELECT access FROM recordings WHERE key = ?4 AND access = 'private'), 'unpublished')";
        let name = original.path.file_name().unwrap_or_default().to_string_lossy();
        db.execute(
            &format!("INSERT INTO recordings (id, sound_hash, file_name, access) VALUES (?1, ?2, ?3, {access})"),
            params![random_hex::<8>()?, hash, name, previous],
        )?;
    }
    Ok(same_sound()?)
}

impl Intake<'_> {
    /// The same for every copy of the recording.
    pub fn key(&self) -> i64 {
        self.key
    }

    pub fn describe(&self, description: &Description, dates: Option<DateRange>) -> Result<()> {
        let mut update = self.archive.db.prepare_cached(
            "UPDATE recordings SET (description, date_earliest, date_latest, date_approximate) = (?1, ?2, ?3, ?4)
             WHERE key = ?5 AND description != ?1",
        )?;
        update.execute(params![
            serde_json::to_string(description)?,
            dates.and_then(|dates| dates.earliest).map(|day| day.to_string()),
            dates.map(|dates| dates.latest.to_string()),
            dates.is_some_and(|dates| dates.approximate),
            self.key
        ])?;
        Ok(())
    }

    /// The recording, once it has a transcript.
    pub fn finished(&self) -> Result<Option<Recording>> {
        Ok(self.archive.find_recordings(Viewer::Staff, "AND key = ?", [self.key])?.pop())
    }

    pub fn media(&self) -> MediaFiles {
        self.archive.media_files(&self.sound_hash)
    }

    /// Waits until nobody else is working on this recording, and keeps them off until dropped.
    pub fn claim(&self) -> Result<Claim> {
        let folder = self.archive.folder.join("claims");
        fs::create_dir_all(&folder)?;
        let path = folder.join(self.key.to_string());
        Ok(Claim { _lock: files::lock(&path)?, path })
    }

    /// What an earlier run of `recognizer` heard before it was stopped.
    pub fn windows(&self, recognizer: &str) -> Result<Vec<Heard>> {
        let sql = "SELECT * FROM windows WHERE recording = ? AND recognizer = ? ORDER BY start_ms";
        let mut select = self.archive.db.prepare_cached(sql)?;
        let windows = select.query_map(params![self.key, recognizer], |row| {
            Ok(Heard {
                span_ms: row.get("start_ms")?..row.get("end_ms")?,
                words: words::from_columns(row)?,
            })
        })?;
        Ok(windows.collect::<Result<_, _>>()?)
    }

    pub fn save_window(&self, recognizer: &str, heard: &Heard) -> Result<()> {
        let (text, timings) = words::to_columns(&heard.words);
        let mut insert =
            self.archive.db.prepare_cached("REPLACE INTO windows VALUES (?, ?, ?, ?, ?, ?)")?;
        insert.execute(params![
            self.key,
            recognizer,
            heard.span_ms.start,
            heard.span_ms.end,
            text,
            timings
        ])?;
        Ok(())
    }

    /// Forgets the windows and media made so far, which cannot be trusted.
    pub fn discard_work(&self) -> Result<()> {
        self.media().remove();
        self.archive.db.execute("DELETE FROM windows WHERE recording = ?", [self.key])?;
        Ok(())
    }

    /// Makes `transcript` the current one and queues it for the index, all or nothing.
    pub fn finish(&self, transcript: &Transcript, damage: Option<&str>) -> Result<()> {
        self.archive.write(|db| {
            db.execute(
                "INSERT INTO transcripts (recording, recognizer) VALUES (?, ?)",
                params![self.key, transcript.recognizer],
            )?;
            let version = db.last_insert_rowid();
            let mut insert = db.prepare_cached(
                "INSERT INTO passages (transcript, text, timings) VALUES (?, ?, ?)",
            )?;
            for (text, timings) in passages(&transcript.words).map(words::to_columns) {
                insert.execute(params![version, text, timings])?;
            }
            db.execute(
                "UPDATE recordings SET (transcript, duration_ms, damage) = (?, ?, ?) WHERE key = ?",
                params![version, transcript.duration_ms, damage, self.key],
            )?;
            db.execute("DELETE FROM windows WHERE recording = ?", [self.key])?;
            db.execute("INSERT INTO to_index (recording) VALUES (?)", [self.key])?;
            Ok(())
        })
    }
}

pub struct Claim {
    _lock: File,
    path: PathBuf,
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
