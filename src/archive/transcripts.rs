//! Reading what was said.

use anyhow::Result;
use rusqlite::OptionalExtension;

use super::{Archive, Recording, Viewer, words};
use crate::transcript::{Origin, Word};

pub struct Passage {
    pub key: i64,
    pub words: Vec<Word>,
}

impl Archive {
    /// The recording's current transcript.
    pub fn passages(&self, recording: &Recording) -> Result<Vec<Passage>> {
        self.passages_of(recording.transcript)
    }

    /// What made the recording's current transcript.
    pub fn origin(&self, recording: &Recording) -> Result<Origin> {
        let mut select = self.db.prepare_cached(
            "SELECT recognizer, system, recipe, models FROM transcripts WHERE key = ?",
        )?;
        let (recognizer, system, recipe, models): (_, _, _, String) =
            select.query_row([recording.transcript], |row| row.try_into())?;
        Ok(Origin { recognizer, system, recipe, models: serde_json::from_str(&models)? })
    }

    pub(super) fn passages_of(&self, transcript: i64) -> Result<Vec<Passage>> {
        let mut select =
            self.db.prepare_cached("SELECT * FROM passages WHERE transcript = ? ORDER BY key")?;
        let passages = select.query_map([transcript], |row| {
            Ok(Passage { key: row.get("key")?, words: words::from_columns(row)? })
        })?;
        Ok(passages.collect::<Result<_, _>>()?)
    }

    /// A passage of a current transcript, and its recording.
    pub fn passage(&self, viewer: Viewer, key: i64) -> Result<Option<(Recording, Vec<Word>)>> {
        let mut select = self.db.prepare_cached("SELECT * FROM passages WHERE key = ?")?;
        let found = select.query_row([key], |row| {
            Ok((row.get::<_, i64>("transcript")?, words::from_columns(row)?))
        });
        let Some((transcript, words)) = found.optional()? else { return Ok(None) };
        Ok(self
            .find_recordings(viewer, "AND transcript = ?", [transcript])?
            .pop()
            .map(|recording| (recording, words)))
    }

    /// The keys of the transcripts that a search may use at this moment, in order.
    pub fn visible_transcripts(&self, viewer: Viewer) -> Result<Vec<i64>> {
        let sql = format!(
            "SELECT transcript FROM recordings WHERE {} ORDER BY transcript",
            viewer.may_see()
        );
        Ok(self
            .db
            .prepare_cached(&sql)?
            .query_map([], |row| row.get(0))?
            .collect::<Result<_, _>>()?)
    }
}
