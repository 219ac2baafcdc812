//! Who changed what.

use std::ops::Range;

use anyhow::Result;
use rusqlite::{Connection, params};
use serde::Serialize;

use crate::archive::Archive;

pub(in crate::archive) const COMMAND_LINE: &str = "command line";

#[derive(Serialize)]
pub struct Logged {
    /// In UTC.
    pub time: String,
    pub actor: String,
    pub action: String,
    pub recording: Option<String>,
    /// The recording's file, unless it has been removed.
    pub file: Option<String>,
    pub detail: String,
}

pub(in crate::archive) fn record(
    db: &Connection,
    actor: &str,
    action: &str,
    recording: Option<i64>,
    detail: &str,
) -> Result<()> {
    let mut insert = db.prepare_cached(
        "INSERT INTO log (actor, action, recording, detail)
         VALUES (?, ?, (SELECT id FROM recordings WHERE key = ?), ?)",
    )?;
    insert.execute(params![actor, action, recording, detail])?;
    Ok(())
}

impl Archive {
    /// Names whoever makes this connection's changes from now on.
    pub fn act_as(&mut self, actor: &str) {
        actor.clone_into(&mut self.actor);
    }

    pub fn actor(&self) -> &str {
        &self.actor
    }

    /// Records a change, within its transaction. `detail` must hold no words of a transcript.
    pub(in crate::archive) fn log(
        &self,
        db: &Connection,
        action: &str,
        recording: Option<i64>,
        detail: &str,
    ) -> Result<()> {
        record(db, &self.actor, action, recording, detail)
    }

    /// How many entries there are, about one recording or in all, and a slice of them, newest first.
    pub fn logged(&self, about: Option<&str>, slice: Range<u32>) -> Result<(usize, Vec<Logged>)> {
        let chosen = if about.is_some() { "log.recording = ?1" } else { "?1 IS NULL" };
        let count = format!("SELECT count(*) FROM log WHERE {chosen}");
        let total: u32 = self.db.query_row(&count, [about], |row| row.get(0))?;
        let mut select = self.db.prepare(&format!(
            "SELECT made_at, actor, action, recording, file_name, detail
             FROM log LEFT JOIN recordings ON id = recording
             WHERE {chosen} ORDER BY log.key DESC LIMIT ?2 OFFSET ?3"
        ))?;
        let entries = select.query_map((about, slice.end - slice.start, slice.start), |row| {
            let (time, actor, action, recording, file, detail) = row.try_into()?;
            Ok(Logged { time, actor, action, recording, file, detail })
        })?;
        Ok((total as usize, entries.collect::<Result<_, _>>()?))
    }
}
