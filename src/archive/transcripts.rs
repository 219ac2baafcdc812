//! Reading what was said.

use std::ops::Range;

use anyhow::Result;

use super::{Archive, Recording, words};
use crate::transcript::{Origin, Word};

pub struct Passage {
    pub key: i64,
    pub words: Vec<Word>,
}

impl Recording {
    /// Tells its current transcript from every other in the archive.
    pub fn transcript_key(&self) -> i64 {
        self.transcript
    }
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

    /// The words of some passages of the current transcript, which are numbered from 0.
    pub fn passage_words(
        &self,
        recording: &Recording,
        numbers: Range<u32>,
    ) -> Result<Vec<Vec<Word>>> {
        // SQLite compiles a statement anew for each value of a bare parameter in LIMIT.
        let mut select = self.db.prepare_cached(
            "SELECT text, timings FROM passages WHERE transcript = ? ORDER BY key LIMIT ? + 0 OFFSET ? + 0",
        )?;
        let slice = (recording.transcript, numbers.end - numbers.start, numbers.start);
        Ok(select.query_map(slice, words::from_columns)?.collect::<Result<_, _>>()?)
    }

    /// Changes whenever any recording's record, access or transcript does.
    pub fn revision(&self) -> Result<String> {
        Ok(self.db.prepare_cached("SELECT revision FROM marks")?.query_row([], |row| row.get(0))?)
    }
}
