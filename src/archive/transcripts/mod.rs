//! Reading what was said.

pub(super) mod checked;
pub(super) mod correction;
pub mod history;
pub(super) mod imports;
pub mod references;
mod sounds;
pub mod suggestions;
pub(super) mod versions;
pub(super) mod words;

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use rusqlite::Row;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSql, ToSqlOutput, ValueRef};

use super::access::hiding;
use super::{Archive, Recording};
use crate::text::Language;
use crate::transcript::{Kind, Origin, Word, text_of};

/// The passages of the version `?1`, in order.
pub(super) const OF_VERSION: &str = "FROM passages
    WHERE transcript = (SELECT coalesce(base, key) FROM transcripts WHERE key = ?1)
    AND since <= ?1 AND (until IS NULL OR until > ?1)";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Passage {
    /// Any change to a passage gives it another.
    pub key: i64,
    /// Puts passages in order, and stays the same through changes.
    pub place: String,
    /// They have one speaker.
    pub words: Vec<Word>,
    /// The sound that it stands for, which stays when words are deleted.
    pub span_ms: Range<u32>,
    /// Someone has listened, and found every word right.
    pub checked: bool,
}

impl Passage {
    pub fn speaker(&self) -> Option<&str> {
        self.words.first()?.speaker.as_deref()
    }

    pub fn text(&self) -> String {
        text_of(&self.words)
    }

    /// The machine put it in where the transcript had nothing, and nobody has checked it.
    pub fn is_filled(&self) -> bool {
        !self.checked && self.words.iter().any(|word| word.filled)
    }

    /// Whether they say the same, whichever versions they are of.
    pub fn is_like(&self, other: &Self) -> bool {
        (&self.words, &self.span_ms, self.checked) == (&other.words, &other.span_ms, other.checked)
    }

    pub(super) fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let speaker = row.get::<_, Option<Arc<str>>>("speaker")?;
        let mut words = words::from_columns(row)?;
        words.iter_mut().for_each(|word| word.speaker.clone_from(&speaker));
        let span_ms = row.get("start_ms")?..row.get("end_ms")?;
        let (key, place) = (row.get("key")?, row.get("place")?);
        Ok(Self { key, place, words, span_ms, checked: row.get("checked")? })
    }

    /// A checked passage keeps the machine's doubts in store, in case the check is taken back.
    pub(super) fn without_settled_doubts(mut self) -> Self {
        for word in self.words.iter_mut().filter(|_| self.checked) {
            (word.confidence, word.alternatives, word.filled) = (1.0, Vec::new(), false);
        }
        self
    }
}

impl FromSql for Kind {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        let name = value.as_str()?;
        Self::ALL.into_iter().find(|kind| kind.name() == name).ok_or(FromSqlError::InvalidType)
    }
}

impl FromSql for Language {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        Self::tagged(value.as_str()?).ok_or(FromSqlError::InvalidType)
    }
}

impl ToSql for Language {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(self.tag().into())
    }
}

impl Recording {
    /// The recording as if another of its transcripts were the current one.
    pub(super) fn at_version(&self, transcript: i64) -> Self {
        Self { transcript, ..self.clone() }
    }
}

impl Archive {
    /// The recording's current transcript.
    pub fn passages(&self, recording: &Recording) -> Result<Vec<Passage>> {
        self.read_passages(recording, 0..u32::MAX)
    }

    /// The passages, with those whose words have all been deleted.
    pub fn passages_to_edit(&self, recording: &Recording) -> Result<Vec<Passage>> {
        let mut select = self.db.prepare_cached(&format!("SELECT * {OF_VERSION} AND words = 0"))?;
        let emptied = select.query_map([recording.transcript], Passage::from_row)?;
        let mut all = emptied.collect::<Result<Vec<_>, _>>()?;
        all.extend(self.passages(recording)?);
        all.sort_by(|a, b| a.place.cmp(&b.place));
        Ok(all)
    }

    pub fn words(&self, recording: &Recording) -> Result<Vec<Word>> {
        Ok(self.passages(recording)?.into_iter().flat_map(|passage| passage.words).collect())
    }

    /// The words of some passages of the current transcript, which are numbered from 0.
    pub fn passage_words(
        &self,
        recording: &Recording,
        numbers: Range<u32>,
    ) -> Result<Vec<Vec<Word>>> {
        let passages = self.read_passages(recording, numbers)?;
        Ok(passages.into_iter().map(|passage| passage.words).collect())
    }

    /// Of its current transcript, with nothing hidden.
    pub fn passage_count(&self, recording: &Recording) -> Result<usize> {
        let mut select =
            self.db.prepare_cached(&format!("SELECT count(*) {OF_VERSION} AND words > 0"))?;
        Ok(select.query_row([recording.transcript], |row| row.get::<_, u32>(0))? as usize)
    }

    /// Every word that is read for a [`Recording`] comes through here.
    fn read_passages(&self, recording: &Recording, numbers: Range<u32>) -> Result<Vec<Passage>> {
        if recording.hidden_ms().is_empty() {
            return self.stored_passages(recording, numbers);
        }
        let (key, mut last) = (recording.transcript_key(), self.last_cut.borrow_mut());
        if last.0 != key {
            let whole = self.stored_passages(recording, 0..u32::MAX)?;
            *last = (key, hiding::without(whole, recording.hidden_ms()));
        }
        Ok(last.1.iter().take(numbers.end as usize).skip(numbers.start as usize).cloned().collect())
    }

    fn stored_passages(&self, recording: &Recording, numbers: Range<u32>) -> Result<Vec<Passage>> {
        // SQLite compiles a statement anew for each value of a bare parameter in LIMIT.
        let mut select = self.db.prepare_cached(&format!(
            "SELECT * {OF_VERSION} AND words > 0 ORDER BY place LIMIT ?2 + 0 OFFSET ?3 + 0"
        ))?;
        let slice = (recording.transcript, numbers.end - numbers.start, numbers.start);
        let passages = select.query_map(slice, Passage::from_row)?;
        passages.map(|passage| Ok(passage?.without_settled_doubts())).collect()
    }

    /// What made the recording's current transcript.
    pub fn origin(&self, recording: &Recording) -> Result<Origin> {
        let mut select = self.db.prepare_cached(
            "SELECT kind, recognizer, system, recipe, models, language FROM transcripts WHERE key = ?",
        )?;
        let (kind, recognizer, system, recipe, models, language): (_, _, _, _, String, _) =
            select.query_row([recording.transcript], |row| row.try_into())?;
        Ok(Origin {
            kind,
            recognizer,
            system,
            recipe,
            models: serde_json::from_str(&models)?,
            language,
        })
    }
}
