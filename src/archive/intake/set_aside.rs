//! The recordings that could not be transcribed, and why. The next ingest of one tries again.

use anyhow::Result;
use serde::Serialize;

use crate::archive::{Archive, Intake};

#[derive(Debug, Serialize)]
pub struct SetAside {
    pub file: String,
    pub reason: String,
    /// In UTC.
    pub time: String,
}

impl Intake<'_> {
    pub fn set_aside(&self, reason: &str) -> Result<()> {
        let sql = "REPLACE INTO set_aside (recording, reason) SELECT key, ? FROM recordings WHERE key = ?";
        self.archive.db.execute(sql, (reason, self.key()))?;
        Ok(())
    }
}

impl Archive {
    pub fn set_aside(&self) -> Result<Vec<SetAside>> {
        let sql = "SELECT file_name, reason, made_at FROM set_aside JOIN recordings ON key = recording ORDER BY file_name";
        let mut select = self.db.prepare(sql)?;
        let all = select.query_map([], |row| {
            Ok(SetAside { file: row.get(0)?, reason: row.get(1)?, time: row.get(2)? })
        })?;
        Ok(all.collect::<Result<_, _>>()?)
    }
}
