//! The list of what the search index has yet to take in.

use anyhow::Result;

use super::{Archive, Passage, Recording, random_hex};

/// A recording's current words, as some of its viewers get them.
pub struct Unindexed {
    pub key: i64,
    /// It replaces whatever the index has for the recording. Otherwise it joins the one before.
    pub is_first: bool,
    pub recording: Recording,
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

    /// A recording with something hidden comes twice: for staff, and for everyone else.
    pub fn each_unindexed(
        &self,
        up_to: i64,
        mut take: impl FnMut(Unindexed) -> Result<()>,
    ) -> Result<()> {
        let mut select = self.db.prepare(
            "SELECT * FROM recordings
             WHERE transcript IS NOT NULL AND key IN (SELECT recording FROM to_index WHERE sequence <= ?)",
        )?;
        for whole in select.query_and_then([up_to], Recording::with_nothing_hidden)? {
            let whole = whole?;
            let cut = Some(whole.clone().restricted()).filter(|cut| !cut.hidden_ms().is_empty());
            for (recording, is_first) in [whole].into_iter().chain(cut).zip([true, false]) {
                let passages = self.passages(&recording)?;
                take(Unindexed { key: recording.key, is_first, passages, recording })?;
            }
        }
        Ok(())
    }

    /// What was last given to [`Self::mark_indexed`]. No other archive, or older copy of this one, has it.
    pub fn index_mark(&self) -> Result<String> {
        Ok(self.db.prepare_cached("SELECT indexed FROM marks")?.query_row([], |row| row.get(0))?)
    }

    pub fn new_index_mark() -> Result<String> {
        random_hex::<8>()
    }

    pub fn mark_indexed(&self, up_to: i64, mark: &str) -> Result<()> {
        self.write(|db| {
            db.execute("DELETE FROM to_index WHERE sequence <= ?", [up_to])?;
            db.execute("UPDATE marks SET indexed = ?", [mark])?;
            Ok(())
        })
    }

    pub fn mark_all_unindexed(&self) -> Result<()> {
        self.db.execute("INSERT INTO to_index (recording) SELECT key FROM recordings", [])?;
        Ok(())
    }
}
