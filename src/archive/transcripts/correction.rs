//! One correction in the making. It stores only the passages that it changes.

use std::ops::Range;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, Params, params};

use super::versions::{Action, add_passage, make_current};
use crate::archive::{Archive, Passage, Recording, Refusal};
use crate::text::counted;
use crate::transcript::{Kind, span_ms};

/// The current passages of the whole transcript `?1`.
const CURRENT: &str =
    "FROM passages INDEXED BY passages_now WHERE transcript = ?1 AND until IS NULL";

/// The transcript as it is at this moment, with everyone else's writes held off. Staff alone may
/// have one: it gives every word, with the doubts that a check has settled.
pub struct Correction<'a> {
    pub(in crate::archive) db: &'a Connection,
    author: &'a str,
    recording: i64,
    duration_ms: u32,
    pub sealed_ms: Vec<Range<u32>>,
    /// The whole transcript that is being corrected.
    pub(super) base: i64,
    /// The version that was current when this began.
    pub(in crate::archive) parent: i64,
    /// The version whose origin the new one takes, and its kind.
    pub(in crate::archive) like: (i64, Kind),
    action: Action,
    /// Made with the first change, so that changing nothing leaves no trace.
    pub(in crate::archive) version: Option<i64>,
    changed: usize,
}

impl Archive {
    /// Whatever `change` does to the draft becomes one new version, all or nothing.
    pub fn correct<T>(
        &self,
        recording: &Recording,
        action: Action,
        change: impl FnOnce(&mut Correction) -> Result<T>,
    ) -> Result<T> {
        self.write(|db| {
            let mut select = db.prepare_cached(
                "SELECT transcript, coalesce(base, transcript) FROM recordings
                 JOIN transcripts ON transcripts.key = transcript WHERE recordings.key = ?",
            )?;
            let found = select.query_row([recording.key], |row| row.try_into()).optional()?;
            let (parent, base) =
                found.ok_or_else(|| Refusal::new("the recording has no transcript now"))?;
            let mut correction = Correction {
                db,
                author: self.actor(),
                recording: recording.key,
                duration_ms: recording.duration_ms,
                sealed_ms: recording.seals.iter().map(|seal| seal.span_ms.clone()).collect(),
                base,
                parent,
                like: (parent, Kind::Corrected),
                action,
                version: None,
                changed: 0,
            };
            let result = change(&mut correction)?;
            if let Some(version) = correction.version {
                make_current(db, recording.key, version)?;
                let detail =
                    format!("version {version}, {}", counted(correction.changed, "passage"));
                self.log(db, &action.description(), Some(recording.key), &detail)?;
            }
            Ok(result)
        })
    }
}

impl Correction<'_> {
    pub(in crate::archive) fn select(
        &self,
        from: &str,
        params: impl Params,
    ) -> Result<Vec<Passage>> {
        let mut select = self.db.prepare_cached(&format!("SELECT passages.* {from}"))?;
        Ok(select.query_map(params, Passage::from_row)?.collect::<Result<_, _>>()?)
    }

    /// Every passage, in order.
    pub fn passages(&self) -> Result<Vec<Passage>> {
        self.select(&format!("{CURRENT} ORDER BY place"), [self.base])
    }

    /// The current passage at a place.
    pub fn at(&self, place: &str) -> Result<Option<Passage>> {
        Ok(self.select(&format!("{CURRENT} AND place = ?2"), params![self.base, place])?.pop())
    }

    /// A passage of any of the recording's versions, and those that stand for it now.
    pub fn then_and_now(&self, key: i64) -> Result<(Passage, Vec<Passage>)> {
        let mut select = self.db.prepare_cached(
            "SELECT passages.* FROM passages JOIN transcripts ON transcripts.key = transcript
             WHERE passages.key = ? AND recording = ?",
        )?;
        let found = select.query_row([key, self.recording], |row| {
            let until: Option<i64> = row.get("until")?;
            Ok((Passage::from_row(row)?, row.get::<_, i64>("transcript")?, until))
        });
        let (then, base, until) = found
            .optional()?
            .ok_or_else(|| Refusal::new(format!("this recording has no passage {key}")))?;
        let mut now = match until {
            _ if base != self.base => Vec::new(),
            None => vec![then.clone()],
            Some(until) => self.select(
                &format!("{CURRENT} AND place >= ?2 AND place < ?3 ORDER BY place"),
                params![self.base, then.place, place_after(&then.place, until - 1, 0)],
            )?,
        };
        if now.is_empty() {
            let Range { start, end } = then.span_ms;
            let at_the_time = format!("{CURRENT} AND start_ms < ?3 AND end_ms > ?2 ORDER BY place");
            now = self.select(&at_the_time, params![self.base, start, end])?;
        }
        Ok((then, now))
    }

    /// The time from the end of the passage before a place to the start of the one after it.
    pub fn room_ms(&self, place: &str) -> Result<Range<u32>> {
        let beside = |side: &str| {
            let found = self.select(&format!("{CURRENT} AND {side}"), params![self.base, place])?;
            anyhow::Ok(found.first().map(|passage| span_ms(&passage.words)))
        };
        let before = beside("words > 0 AND place < ?2 ORDER BY place DESC LIMIT 1")?;
        let after = beside("words > 0 AND place > ?2 ORDER BY place LIMIT 1")?;
        Ok(before.map_or(0, |span| span.end)..after.map_or(self.duration_ms, |span| span.start))
    }

    /// Makes `passage` the one at its place, and gives it its key.
    pub fn put(&mut self, passage: &mut Passage) -> Result<()> {
        self.remove(&passage.place)?;
        passage.key = add_passage(self.db, self.base, self.version()?, passage)?;
        Ok(())
    }

    pub fn remove(&mut self, place: &str) -> Result<()> {
        let version = self.version()?;
        let mut retire = self.db.prepare_cached(
            "UPDATE passages INDEXED BY passages_now SET until = ?
             WHERE transcript = ? AND place = ? AND until IS NULL",
        )?;
        retire.execute(params![version, self.base, place])?;
        self.changed += 1;
        Ok(())
    }

    /// A free place straight after another. Several come in order of their `number`.
    pub fn place_after(&mut self, place: &str, number: usize) -> Result<String> {
        Ok(place_after(place, self.version()?, number))
    }

    pub(in crate::archive) fn version(&mut self) -> Result<i64> {
        if let Some(version) = self.version {
            return Ok(version);
        }
        let mut insert = self.db.prepare_cached(
            "INSERT INTO transcripts (recording, base, kind, recognizer, system, recipe, models, language, action, about, author)
             SELECT recording, ?, ?, recognizer, system, recipe, models, language, ?, ?, ? FROM transcripts WHERE key = ?",
        )?;
        let ((like, kind), action) = (self.like, self.action);
        let row = params![self.base, kind.name(), action.name(), action.about(), self.author, like];
        Ok(*self.version.insert(insert.insert(row)?))
    }
}

/// Later versions sort first, so each new place comes before all that were put after `place` earlier.
fn place_after(place: &str, version: i64, number: usize) -> String {
    format!("{place}.{:010x}{number:03x}", 0xff_ffff_ffff - version)
}
