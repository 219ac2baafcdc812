//! The list of what the search index has yet to take in.

use anyhow::Result;

use crate::archive::{Archive, Passage, Recording, Viewer};
use crate::files::random_hex;
use crate::formats::document::Paged;

pub enum Unindexed {
    /// All that the index has for this recording is replaced by what follows. Key 0 is the collections'.
    Anew(i64),
    /// A recording's current words, as some of its viewers get them.
    Words(i64, Box<Recording>, Vec<Passage>),
    /// The keys of its owner and of the document.
    Paper([i64; 2], Paged),
}

/// The recordings that have changed since some revision.
pub struct Changed {
    pub keys: Vec<i64>,
    /// Those of them that the viewer may know of.
    pub listed: Vec<Recording>,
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
        let sql = "SELECT DISTINCT recording FROM to_index WHERE sequence <= ? ORDER BY 1";
        let mut select = self.db.prepare(sql)?;
        select
            .query_map([up_to], |row| row.get(0))?
            .try_for_each(|key| self.to_index(key?, &mut take))
    }

    /// As [`Self::each_unindexed`], for everything.
    pub fn each_to_index(&self, mut take: impl FnMut(Unindexed) -> Result<()>) -> Result<()> {
        let mut select = self.db.prepare("SELECT NULL UNION ALL SELECT key FROM recordings")?;
        select.query_map([], |row| row.get(0))?.try_for_each(|key| self.to_index(key?, &mut take))
    }

    fn to_index(
        &self,
        recording: Option<i64>,
        take: &mut impl FnMut(Unindexed) -> Result<()>,
    ) -> Result<()> {
        let key = recording.unwrap_or(0);
        take(Unindexed::Anew(key))?;
        let mut select = self
            .db
            .prepare_cached("SELECT * FROM recordings WHERE key = ? AND transcript IS NOT NULL")?;
        for whole in select.query_and_then([key], Recording::with_nothing_hidden)? {
            let whole = whole?;
            let cut = Some(whole.clone().restricted()).filter(|cut| !cut.hidden_ms().is_empty());
            for recording in [whole].into_iter().chain(cut) {
                let passages = self.passages(&recording)?;
                take(Unindexed::Words(key, recording.into(), passages))?;
            }
        }
        self.contents(recording)?
            .into_iter()
            .try_for_each(|(own, content)| take(Unindexed::Paper([key, own], content)))
    }

    /// Rises whenever any recording's record, access, transcript or documents change.
    pub fn revision(&self) -> Result<i64> {
        let mut select =
            self.db.prepare_cached("SELECT coalesce(max(sequence), 0) FROM revisions")?;
        Ok(select.query_row([], |row| row.get(0))?)
    }

    pub fn changed_since(&self, viewer: Viewer, revision: i64) -> Result<Changed> {
        const KEYS: &str =
            "SELECT recording FROM revisions WHERE sequence > ? AND recording IS NOT NULL";
        self.unchanging(|| {
            let keys = self
                .db
                .prepare_cached(KEYS)?
                .query_map([revision], |row| row.get(0))?
                .collect::<Result<_, _>>()?;
            let chosen = format!(
                "key IN ({KEYS}) AND {}",
                viewer.may_know_of().replace("recordings.", "+recordings.")
            );
            Ok(Changed { keys, listed: self.read_recordings(viewer, &chosen, [revision])? })
        })
    }

    pub fn has_removed_any(&self, keys: &[i64]) -> Result<bool> {
        let sql = "SELECT 1 FROM json_each(?) WHERE value NOT IN (SELECT key FROM recordings)";
        Ok(self.db.prepare_cached(sql)?.exists([serde_json::to_string(keys)?])?)
    }

    /// Queues again what has changed since `revision`, for an index that was made from the archive as it was then.
    pub fn mark_changed_unindexed(&self, revision: i64, mark: &str) -> Result<()> {
        self.write(|db| {
            db.execute(
                "INSERT INTO to_index (recording) SELECT recording FROM revisions
                 WHERE sequence > ? AND (recording IS NULL OR recording IN (SELECT key FROM recordings))",
                [revision],
            )?;
            db.execute("UPDATE marks SET indexed = ?", [mark])?;
            Ok(())
        })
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
        self.db.execute(
            "INSERT INTO to_index (recording) SELECT key FROM recordings UNION ALL SELECT NULL",
            [],
        )?;
        Ok(())
    }
}
