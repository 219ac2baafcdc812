//! The list of what the search index has yet to take in.

use anyhow::Result;

use super::{Archive, Passage};

/// A recording's current words, which replace whatever the index has for it.
pub struct Unindexed {
    pub recording: i64,
    pub transcript: i64,
    pub passages: Vec<Passage>,
}

impl Archive {
    /// The place of the newest change in the queue, if there is any.
    pub fn last_unindexed(&self) -> Result<Option<i64>> {
        Ok(self
            .db
            .prepare_cached("SELECT max(sequence) FROM to_index")?
            .query_row([], |row| row.get(0))?)
    }

    pub fn each_unindexed(
        &self,
        up_to: i64,
        mut take: impl FnMut(Unindexed) -> Result<()>,
    ) -> Result<()> {
        let mut select = self.db.prepare(
            "SELECT key, transcript FROM recordings
             WHERE transcript IS NOT NULL AND key IN (SELECT recording FROM to_index WHERE sequence <= ?)",
        )?;
        for row in select.query_map([up_to], |row| row.try_into())? {
            let (recording, transcript) = row?;
            take(Unindexed { recording, transcript, passages: self.passages_of(transcript)? })?;
        }
        Ok(())
    }

    pub fn mark_indexed(&self, up_to: i64) -> Result<()> {
        self.db.execute("DELETE FROM to_index WHERE sequence <= ?", [up_to])?;
        Ok(())
    }

    pub fn mark_all_unindexed(&self) -> Result<()> {
        self.db.execute("INSERT INTO to_index (recording) SELECT key FROM recordings", [])?;
        Ok(())
    }
}
