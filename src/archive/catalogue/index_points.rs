//! The segments into which an OHMS index divides a recording. For staff alone, since an index may
//! quote or describe what is sealed.

use anyhow::Result;
use rusqlite::{OptionalExtension, params};

use crate::archive::{Archive, Recording};
use crate::formats::ohms_index::Index;

pub struct StoredIndex {
    pub file_name: String,
    pub index: Index,
}

impl Archive {
    /// Makes `index`, from the file with this name and hash, the recording's. Earlier ones stay stored.
    pub fn add_index(
        &self,
        recording: &Recording,
        file_name: &str,
        sha256: &str,
        index: &Index,
    ) -> Result<()> {
        let content = serde_json::to_string(index)?;
        self.write(|db| {
            db.execute(
                "INSERT INTO ohms_indexes (recording, file_name, sha256, content) VALUES (?, ?, ?, ?)",
                params![recording.key, file_name, sha256, content],
            )?;
            self.log(db, "import index", Some(recording.key), file_name)
        })
    }

    pub fn ohms_index(&self, recording: &Recording) -> Result<Option<StoredIndex>> {
        let mut select = self.db.prepare_cached(
            "SELECT file_name, content FROM ohms_indexes WHERE recording = ? ORDER BY key DESC LIMIT 1",
        )?;
        let found = select.query_row([recording.key], |row| row.try_into()).optional()?;
        let stored = |(file_name, content): (_, String)| {
            Ok(StoredIndex { file_name, index: serde_json::from_str(&content)? })
        };
        found.map(stored).transpose()
    }

    /// Whether the recording has ever taken an index from the file with this hash.
    pub fn has_had_index(&self, recording: &Recording, sha256: &str) -> Result<bool> {
        let mut select = self
            .db
            .prepare_cached("SELECT 1 FROM ohms_indexes WHERE recording = ? AND sha256 = ?")?;
        Ok(select.exists(params![recording.key, sha256])?)
    }
}
