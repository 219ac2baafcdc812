//! The files that recordings came from, whether or not they are still there.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::{Transaction, TransactionBehavior, params};
use serde::Serialize;

use super::close_file;
use crate::archive::catalogue::records::Change;
use crate::archive::db::paths::{restored, stored};
use crate::archive::{Access, Archive, Entry, Original, Recording, Viewer, access};

/// A file as it was when it was ingested.
pub struct Ingested {
    pub path: PathBuf,
    pub size: i64,
    /// The same for every file of one recording.
    pub key: i64,
    pub id: String,
    pub identifier: String,
}

/// A recording none of whose originals is where it was.
pub struct Missing {
    pub recording: Recording,
    /// Where it was last.
    pub path: PathBuf,
    pub size: i64,
}

/// What a changed catalogue does to one recording.
#[derive(Serialize)]
pub struct Update {
    pub recording: String,
    pub title: String,
    pub changes: Vec<Change>,
    /// From what, and to what.
    pub access: Option<(Access, Access)>,
    /// The reasons of new holds.
    pub held: Vec<String>,
    /// The catalogue calls it public and it is not. Only publishing changes that.
    pub left_closed: bool,
}

impl Update {
    pub fn narrows(&self) -> bool {
        self.access.is_some() || !self.held.is_empty()
    }
}

impl Archive {
    /// Where the archive in `folder` keeps the originals that were uploaded to it.
    pub fn uploads_in(folder: &Path) -> PathBuf {
        folder.join("uploads")
    }

    /// Newest first. A path that has since been given other sound counts only for that.
    pub fn ingested(&self) -> Result<Vec<Ingested>> {
        let mut select = self.db.prepare(
            "SELECT path, size, recording, id, coalesce(description ->> 'identifier', '')
             FROM files JOIN recordings ON recordings.key = recording WHERE NOT superseded ORDER BY files.key DESC",
        )?;
        let files = select.query_map([], |row| {
            let (path, size, key, id, identifier) = row.try_into()?;
            Ok(Ingested { path: restored(path), size, key, id, identifier })
        })?;
        Ok(files.collect::<Result<_, _>>()?)
    }

    pub fn missing_originals(&self) -> Result<Vec<Missing>> {
        let mut select =
            self.db.prepare("SELECT recording, path, size, superseded FROM files ORDER BY key")?;
        let mut last_seen = BTreeMap::<i64, Option<(PathBuf, i64)>>::new();
        for file in select.query_map([], |row| row.try_into())? {
            let (key, path, size, superseded): (i64, Vec<u8>, i64, bool) = file?;
            let path = restored(path);
            if !matches!(last_seen.get(&key), Some(None)) {
                last_seen.insert(key, (superseded || !path.is_file()).then_some((path, size)));
            }
        }
        let mut missing = Vec::new();
        for (key, (path, size)) in last_seen.into_iter().filter_map(|(k, seen)| Some((k, seen?))) {
            let recording = self.find_recordings(Viewer::Staff, "AND key = ?", [key])?.pop();
            missing.extend(recording.map(|recording| Missing { recording, path, size }));
        }
        Ok(missing)
    }

    /// Notes a new place for the original of a recording that has this sound.
    pub fn relink(&self, original: &Original) -> Result<()> {
        let intake = self.register(original, &Entry::default())?;
        self.log(&self.db, "relink original", Some(intake.key()), "")?;
        intake.media().complete(&original.path)
    }

    /// Applies catalogue rows to recordings, all or none, and never opens one. `closes_others` says
    /// that some row closes a file that the archive does not have yet, which a running or queued
    /// ingest must then not publish. A rehearsal says what would happen, and changes nothing.
    pub fn update_records(
        &self,
        rows: &[(&Ingested, Entry)],
        closes_others: bool,
        overwrite: bool,
        rehearse: bool,
    ) -> Result<Vec<Update>> {
        let db = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?;
        let mut select = self.db.prepare("SELECT * FROM recordings WHERE key = ?")?;
        let mut read =
            |key| select.query_and_then([key], Recording::with_nothing_hidden)?.next().transpose();
        let (mut updates, mut described) = (Vec::new(), std::collections::HashSet::new());
        for (file, entry) in rows {
            let Some(before) = read(file.key)? else { continue };
            let mut changes = Vec::new();
            if let Some(said) = entry.description.as_ref().filter(|_| described.insert(file.key)) {
                changes =
                    self.revise(&db, file.key, overwrite, |s| s.catalogue(said, &entry.columns))?;
            }
            let held = close_file(&db, self.actor(), &file.path, entry)?;
            if let Some(said) = entry.catalogue_access {
                db.prepare_cached(
                    "UPDATE files SET catalogue_access = ? WHERE path = ? AND recording = ?",
                )?
                .execute(params![said, stored(&file.path), file.key])?;
            }
            let Some(after) = read(file.key)? else { continue };
            let access = (before.access != after.access).then_some((before.access, after.access));
            let left_closed =
                entry.catalogue_access == Some(Access::Public) && after.access != Access::Public;
            let title = after.title().into();
            updates.push(Update { recording: after.id, title, changes, access, held, left_closed });
        }
        if closes_others {
            db.execute(access::change::NEW_CLOSING, [])?;
        }
        if !rehearse {
            db.commit()?;
        }
        Ok(updates)
    }
}
