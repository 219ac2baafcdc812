//! The recordings that a promise about another may be meant to cover too.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};

use super::copies;
use crate::archive::access::terms::RESTRICTED;
use crate::archive::db::paths::{restored, stored};
use crate::archive::{Access, Archive, Recording, Viewer, access};

/// The recordings from files beside `path` that differ from it only in their extension, as a
/// master and its listening copy do. `condition` is on `files` and `recordings`.
fn namesakes(db: &Connection, path: &Path, condition: &str) -> Result<Vec<i64>> {
    let stem = path.with_extension("");
    let [from, to] = [b".", b"/"].map(|next| [stored(&stem), next].concat());
    let mut select = db.prepare_cached(&format!(
        "SELECT path, recording FROM files JOIN recordings ON recordings.key = recording
         WHERE path >= ? AND path < ? AND {condition}"
    ))?;
    let files = select.query_map([from, to], |row| Ok((restored(row.get(0)?), row.get(1)?)))?;
    let mut files: Vec<(PathBuf, i64)> = files.collect::<Result<_, _>>()?;
    files.retain(|(other, _)| other.with_extension("") == stem);
    Ok(files.into_iter().map(|(_, key)| key).collect())
}

/// Holds a new recording whose file replaces that of a restricted one, or is its namesake. It may
/// be the same tape, in a transfer too short or too poor to be recognised.
pub(in crate::archive) fn suspect_by_name(
    db: &Connection,
    key: i64,
    path: &Path,
    replaced: Option<i64>,
) -> Result<()> {
    // What a catalogue closes, its rows speak for.
    let promised = "(seals != '[]' OR access NOT IN ('public', 'unpublished')
        AND coalesce(catalogue_access, 'public') = 'public')";
    let beside = namesakes(db, path, promised)?.into_iter().filter(|other| *other != key);
    let beside = beside.map(|other| (other, "is named like"));
    let mut select = db.prepare_cached(&format!(
        "SELECT id, access FROM recordings WHERE key = ? AND {RESTRICTED}"
    ))?;
    for (other, relation) in replaced.map(|other| (other, "replaces")).into_iter().chain(beside) {
        let found: Option<(String, Access)> =
            select.query_row([other], |row| row.try_into()).optional()?;
        match found {
            Some((_, Access::Private)) => drop(access::terms::set(db, key, Access::Private)?),
            // To make it private would take the other, as its copy, from those who may have it.
            Some((id, _)) => {
                let reason = format!(
                    "its file {relation} that of recording {id}, which is restricted or sealed"
                );
                copies::suspect(db, key, &reason)?;
            }
            None => {}
        }
    }
    Ok(())
}

impl Archive {
    /// For staff: its copies, and the others whose names say that they may be.
    pub fn other_formats(&self, recording: &Recording) -> Result<Vec<Recording>> {
        let mut keys: std::collections::BTreeSet<_> =
            self.copies(recording)?.iter().map(Recording::key).collect();
        for (path, _) in self.originals(recording)? {
            keys.extend(namesakes(&self.db, &path, "true")?);
        }
        keys.remove(&recording.key);
        let found =
            keys.iter().map(|key| self.find_recordings(Viewer::Staff, "AND key = ?", [key]));
        Ok(found.collect::<Result<Vec<_>>>()?.concat())
    }

    /// For staff: those, and the other parts of their interviews.
    pub fn relatives(&self, recordings: &[Recording]) -> Result<Vec<Recording>> {
        let mut seen: foldhash::HashSet<i64> = recordings.iter().map(|one| one.key).collect();
        let mut relatives = Vec::new();
        for recording in recordings {
            let near = [self.parts(Viewer::Staff, recording)?, self.other_formats(recording)?];
            relatives.extend(near.into_iter().flatten().filter(|one| seen.insert(one.key)));
        }
        Ok(relatives)
    }
}
