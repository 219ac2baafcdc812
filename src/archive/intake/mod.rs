//! Taking a recording in, in steps that can each be repeated after a kill.

pub(super) mod jobs;
pub(super) mod media;
pub(super) mod originals;
mod partial;
pub(super) mod set_aside;
pub(super) mod uploads;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use rusqlite::{Connection, OptionalExtension, params};

use super::access::relatives::suspect_by_name;
use super::access::{copies, holds, removal};
use super::catalogue::recordings;
use super::transcripts::{versions, words};
use super::{Access, Archive, Recording, Viewer, access};
use crate::archive::db::paths::{restored, stored};
use crate::asr::WindowHypothesis;
use crate::date::DateRange;
use crate::files;
use crate::files::{Stamp, random_hex};
use crate::formats::catalogue::{Column, Description, Doubt};
use crate::pipeline::Checkpoint;
use crate::transcript::{Kind, Transcript};
use media::MediaFiles;

/// What an ingest knows about a file besides its sound.
#[derive(Debug, Clone, Default)]
pub struct Entry {
    /// From the file's catalogue row, if it has one.
    pub description: Option<Description>,
    /// The columns of which that row speaks.
    pub columns: Arc<[Column]>,
    pub dates: Option<DateRange>,
    pub catalogue_access: Option<Access>,
    /// The cells of its rows that may bear on access.
    pub doubts: Vec<Doubt>,
    /// Why its rows cannot be trusted to say all that they mean.
    pub slips: Vec<String>,
    /// Publish it if it is new and the catalogue says nothing.
    pub publish: bool,
    /// [`Archive::closings`] when the run began. After another, it publishes nothing more.
    pub closings: i64,
}

impl Entry {
    pub fn asks_to_publish(&self) -> bool {
        !self.is_held()
            && self.catalogue_access.map_or(self.publish, |access| access == Access::Public)
    }

    pub fn is_held(&self) -> bool {
        !self.doubts.is_empty() || !self.slips.is_empty()
    }

    pub fn restricts(&self) -> bool {
        self.is_held() || self.catalogue_access.is_some_and(|access| access != Access::Public)
    }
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
    pub(super) archive: &'a Archive,
    key: i64,
    pub(super) sound_hash: String,
    /// Its path held other sound before.
    pub replaces_another: bool,
    /// The reasons of the holds that its rows have just placed.
    pub newly_held: Vec<String>,
}

impl Archive {
    /// The file at `path` as it was last ingested, unless it has changed since.
    pub fn known_original(&self, path: &Path, stamp: Stamp) -> Result<Option<Original>> {
        let mut select = self.db.prepare_cached(
            "SELECT sha256, sound_hash FROM files JOIN recordings ON recordings.key = files.recording
             WHERE path = ? AND size = ? AND modified_ns = ? AND NOT superseded",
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
        let (key, replaces_another, newly_held) = self.write(|db| {
            let path = stored(&original.path);
            let before: Option<(i64, Option<Access>)> = db
                .query_row("SELECT recording, catalogue_access FROM files WHERE path = ? AND NOT superseded", [path], |row| row.try_into())
                .optional()?;
            let key = recording_for(db, original, before.map(|(recording, _)| recording))?;
            let mut newly_held = holds::follow_rows(db, self.actor(), key, &original.path, entry)?;
            newly_held.extend(close_file(db, self.actor(), &original.path, entry)?);
            db.execute("UPDATE files SET superseded = (recording != ?) WHERE path = ?", params![key, path])?;
            let said_before = before.filter(|(recording, _)| *recording == key).and_then(|(_, access)| access);
            let said = if entry.description.is_some() { entry.catalogue_access } else { said_before };
            db.execute(
                "INSERT INTO files (path, recording, size, modified_ns, sha256, catalogue_access)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (path, recording) DO UPDATE
                 SET (size, modified_ns, sha256, catalogue_access) = (?3, ?4, ?5, ?6)",
                params![path, key, original.stamp.size, original.stamp.modified_ns, original.sha256, said],
            )?;
            let asked = said.unwrap_or(if entry.publish { Access::Public } else { Access::Unpublished });
            let may_publish = self.closings()? == entry.closings;
            let asked = if may_publish { asked } else { asked.narrowest(Access::Unpublished) };
            access::change::settle(db, self.actor(), key, said.filter(|_| said != said_before), asked)?;
            Ok((key, before.is_some_and(|(recording, _)| recording != key), newly_held))
        })?;
        Ok(Intake {
            archive: self,
            key,
            sound_hash: original.sound_hash.clone(),
            replaces_another,
            newly_held,
        })
    }

    /// Applies catalogue rows to whatever has been ingested from their paths.
    pub fn close_files(&self, rows: &[(PathBuf, Entry)]) -> Result<()> {
        self.write(|db| {
            rows.iter()
                .try_for_each(|(path, entry)| close_file(db, self.actor(), path, entry).map(drop))
        })
    }

    /// Where a recording was ingested from, and how those files were then.
    pub fn originals(&self, recording: &Recording) -> Result<Vec<(PathBuf, Stamp)>> {
        let mut select = self.db.prepare_cached(
            "SELECT path, size, modified_ns FROM files WHERE recording = ? ORDER BY superseded, key",
        )?;
        let files = select.query_map([recording.key], |row| {
            Ok((restored(row.get(0)?), Stamp { size: row.get(1)?, modified_ns: row.get(2)? }))
        })?;
        Ok(files.collect::<Result<_, _>>()?)
    }

    /// The files that have been ingested from `path` or below it.
    pub(super) fn files_under(&self, path: &Path) -> Result<Vec<KnownFile>> {
        let Ok(path) = path.canonicalize().or_else(|_| std::path::absolute(path)) else {
            return Ok(Vec::new());
        };
        let mut select = self.db.prepare_cached(
            "SELECT recording, path != ?1, superseded FROM files
             WHERE path = ?1 OR (path >= ?2 AND path < ?3)",
        )?;
        let first = stored(&path.join("")).to_vec();
        // What is below sorts before the same name with the next byte for its separator.
        let mut end = first.clone();
        end[first.len() - 1] += 1;
        let files = select.query_map([stored(&path), &first, &end], |row| {
            Ok(KnownFile { recording: row.get(0)?, is_below: row.get(1)?, superseded: row.get(2)? })
        })?;
        Ok(files.collect::<Result<_, _>>()?)
    }
}

pub(super) struct KnownFile {
    pub recording: i64,
    pub is_below: bool,
    pub superseded: bool,
}

/// Applies what its rows newly restrict to every recording that has been at `path`. Gives the
/// reasons of new holds.
pub(super) fn close_file(
    db: &Connection,
    actor: &str,
    path: &Path,
    entry: &Entry,
) -> Result<Vec<String>> {
    let (mut select, mut reasons) =
        (db.prepare_cached("SELECT recording FROM files WHERE path = ?")?, Vec::new());
    let keys: Vec<i64> =
        select.query_map([stored(path)], |row| row.get(0))?.collect::<Result<_, _>>()?;
    for key in keys {
        reasons.extend(holds::follow_rows(db, actor, key, path, entry)?);
    }
    let Some(access) = entry.catalogue_access else { return Ok(reasons) };
    let mut update = db.prepare_cached(
        "UPDATE files SET catalogue_access = ?1
         WHERE path = ?2 AND ?1 != 'public' AND catalogue_access IS NOT ?1 RETURNING recording",
    )?;
    let changed = update.query_map(params![access, stored(path)], |row| row.get(0))?;
    let changed: Vec<i64> = changed.collect::<Result<_, _>>()?;
    changed
        .into_iter()
        .try_for_each(|key| access::change::settle(db, actor, key, Some(access), access))?;
    Ok(reasons)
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
    // Its seals may no longer fall on the right words, so with any it becomes private.
    let replaced = db.execute(
        "UPDATE recordings SET sound_hash = ?, transcript = NULL, damage = NULL,
         access = iif(seals = '[]', access, 'private'), once_published = iif(seals = '[]', once_published, NULL)
         WHERE key = ? AND damage IS NOT NULL",
        params![hash, previous],
    )?;
    if replaced == 0 {
        let name = original.path.file_name().unwrap_or_default().to_string_lossy();
        db.execute(
            "INSERT INTO recordings (id, sound_hash, file_name) VALUES (?, ?, ?)",
            params![random_hex::<8>()?, hash, name],
        )?;
    }
    let key = same_sound()?;
    suspect_by_name(db, key, &original.path, previous.filter(|_| replaced == 0))?;
    removal::vet(db, key, hash, &original.path)?;
    Ok(key)
}

impl Intake<'_> {
    /// The same for every copy of the recording.
    pub fn key(&self) -> i64 {
        self.key
    }

    /// The recording, once it has a transcript.
    pub fn finished(&self) -> Result<Option<Recording>> {
        Ok(self.archive.find_recordings(Viewer::Staff, "AND key = ?", [self.key])?.pop())
    }

    /// What the catalogue has said of it, in this run or an earlier one.
    pub fn described(&self) -> Result<(Description, Option<DateRange>)> {
        let mut select =
            self.archive.db.prepare_cached("SELECT * FROM recordings WHERE key = ?")?;
        let mut rows = select.query_and_then([self.key], |row| {
            Ok((recordings::whole_description(row)?, recordings::dates(row)?))
        })?;
        rows.next().context("the recording has been removed")?
    }

    pub fn media(&self) -> MediaFiles {
        self.archive.media_files(&self.sound_hash)
    }

    /// Waits until nobody else is working on this recording, and keeps them off until dropped.
    pub fn claim(&self) -> Result<Claim> {
        let folder = self.archive.folder.join("claims");
        fs::create_dir_all(&folder)?;
        let path = folder.join(format!("recording-{}.lock", self.key));
        Ok(Claim { _lock: files::lock(&path)?, path })
    }

    /// Forgets the windows and media made so far, which cannot be trusted.
    pub fn discard_work(&self) -> Result<()> {
        self.media().remove();
        self.discard_fingerprint()?;
        self.archive.db.execute("DELETE FROM windows WHERE recording = ?", [self.key])?;
        Ok(())
    }

    /// Stores `transcript` and queues it for the index, all or nothing. It becomes the current one
    /// unless that was imported or corrected.
    pub fn finish(&self, transcript: &Transcript, damage: Option<&str>) -> Result<()> {
        self.compare_words(&transcript.words)?;
        self.archive.write(|db| {
            let version = match transcript.origin.kind {
                Kind::Machine => versions::add_machine_pass(db, self.key, transcript)?,
                _ => versions::add_import(db, self.key, self.archive.actor(), transcript)?,
            };
            db.execute(
                "UPDATE recordings SET (duration_ms, damage) = (?, ?) WHERE key = ?",
                params![transcript.duration_ms, damage, self.key],
            )?;
            db.execute("DELETE FROM windows WHERE recording = ?", [self.key])?;
            db.execute("DELETE FROM set_aside WHERE recording = ?", [self.key])?;
            let stamp = "FROM datestamps WHERE id = (SELECT id FROM recordings WHERE key = ?)";
            let was_listed = db.prepare_cached(&format!("SELECT 1 {stamp}"))?.exists([self.key])?;
            versions::make_current(db, self.key, version)?;
            copies::spread(db)?;
            // A copy that is held at once was never listed, so harvesters are not told that it went.
            if !was_listed {
                db.execute(&format!("DELETE {stamp} AND withdrawn_at IS NOT NULL"), [self.key])?;
            }
            Ok(())
        })
    }
}

impl Checkpoint for Intake<'_> {
    fn load(&self, recipe: &str) -> Result<Vec<WindowHypothesis>> {
        let sql = "SELECT * FROM windows WHERE recording = ? AND recipe = ? ORDER BY start_ms";
        let mut select = self.archive.db.prepare_cached(sql)?;
        let windows = select.query_map(params![self.key, recipe], |row| {
            Ok(WindowHypothesis {
                span_ms: row.get("start_ms")?..row.get("end_ms")?,
                words: words::from_columns(row)?,
            })
        })?;
        Ok(windows.collect::<Result<_, _>>()?)
    }

    fn save(&self, recipe: &str, heard: &WindowHypothesis) -> Result<()> {
        let (text, timings) = words::to_columns(&heard.words);
        let mut insert =
            self.archive.db.prepare_cached("REPLACE INTO windows VALUES (?, ?, ?, ?, ?, ?)")?;
        insert.execute(params![
            self.key,
            recipe,
            heard.span_ms.start,
            heard.span_ms.end,
            text,
            timings
        ])?;
        Ok(())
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
