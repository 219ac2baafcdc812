//! The recordings that a promise about another may be meant to cover too.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::Connection;

use super::intake::{restored, stored};
use super::{Archive, Recording, Viewer};

/// The recordings from files beside `path` that differ from it only in their extension, as a
/// master and its listening copy do. `condition` is on `files` and `recordings`.
pub(super) fn namesakes(db: &Connection, path: &Path, condition: &str) -> Result<Vec<i64>> {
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

impl Archive {
    /// For staff: the others that may be the same tape in another format.
    pub fn other_formats(&self, recording: &Recording) -> Result<Vec<Recording>> {
        let mut keys = std::collections::BTreeSet::new();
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
