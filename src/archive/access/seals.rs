//! Stretches of a recording that only staff may hear.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use jiff::civil::Date;
use rusqlite::{Connection, params};
use serde::{Serialize, Serializer};
use serde_json::json;

use super::level::check_to_come;
use crate::archive::{Archive, Recording, Refusal};
use crate::files::random_hex;
use crate::transcript::{clock, exact_clock, moment_ms, seconds};

const MOST_SEALS: usize = 1_000;
const LONGEST_NOTE: usize = 2_000;

#[derive(Debug, Clone, PartialEq)]
pub struct Seal {
    pub id: String,
    pub span_ms: Range<u32>,
    /// The day on which it lifts itself.
    pub until: Option<Date>,
    /// Why. It is empty for all but staff.
    pub note: String,
}

impl Seal {
    pub fn times(&self) -> String {
        format!("{}–{}", exact_clock(self.span_ms.start), exact_clock(self.span_ms.end))
    }

    pub fn term(&self) -> String {
        self.until.map_or("for good".into(), |day| format!("until {day}"))
    }

    pub(in crate::archive) fn summary(&self) -> String {
        format!("{}, {}", self.times(), self.term())
    }
}

impl Serialize for Seal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (start, end) = (seconds(self.span_ms.start), seconds(self.span_ms.end));
        let mut fields = json!({"seal": self.id, "start": start, "end": end, "until": self.until});
        if !self.note.is_empty() {
            fields["note"] = json!(self.note);
        }
        fields.serialize(serializer)
    }
}

pub(in crate::archive) fn from_column(stored: &str) -> Result<Vec<Seal>> {
    let stored: Vec<_> = serde_json::from_str(stored)?;
    let seal = |(id, span_ms, until, note)| Seal { id, span_ms, until, note };
    Ok(stored.into_iter().map(seal).collect())
}

pub(in crate::archive) fn change_seals<T>(
    db: &Connection,
    recording: i64,
    change: impl FnOnce(&mut Vec<Seal>) -> Result<T>,
) -> Result<T> {
    let sql = "SELECT seals FROM recordings WHERE key = ?";
    let stored = db.query_row(sql, [recording], |row| row.get::<_, String>(0));
    let mut seals = from_column(&stored.context("the recording has been removed")?)?;
    let result = change(&mut seals)?;
    seals.sort_by_key(|seal| seal.span_ms.start);
    let stored: Vec<_> = seals.iter().map(|s| (&s.id, &s.span_ms, s.until, &s.note)).collect();
    let first_lapse = seals.iter().filter_map(|seal| seal.until).min().map(|day| day.to_string());
    db.execute(
        "UPDATE recordings SET (seals, seal_lapses) = (?, ?) WHERE key = ?",
        params![serde_json::to_string(&stored)?, first_lapse, recording],
    )?;
    Ok(result)
}

/// A span of the recording from times as people type them. It may run to the "end".
pub fn typed_span(from: &str, to: &str, recording: &Recording) -> Result<Range<u32>> {
    let moment = |typed: &str| match typed.trim() {
        "end" => Ok(recording.duration_ms),
        time => moment_ms(time).ok_or_else(|| {
            Refusal::new(format!("\"{time}\" is not a time; give it in seconds, or like 1:23.5"))
        }),
    };
    let span_ms = moment(from)?..moment(to)?;
    recording.check_span(&span_ms).map(|()| span_ms)
}

impl Recording {
    /// Refuses a span that is empty or starts after the recording has ended.
    pub fn check_span(&self, span_ms: &Range<u32>) -> Result<()> {
        let length = clock(self.duration_ms);
        ensure!(
            span_ms.start < span_ms.end.min(self.duration_ms),
            Refusal::new(format!("a passage must start before it ends, and before {length}"))
        );
        Ok(())
    }
}

impl Archive {
    /// From now on, only staff get the words and the sound of this span.
    pub fn seal(
        &self,
        recording: &Recording,
        span_ms: Range<u32>,
        until: Option<Date>,
        note: &str,
    ) -> Result<Seal> {
        recording.check_span(&span_ms)?;
        check_to_come(until)?;
        ensure!(
            note.chars().count() <= LONGEST_NOTE,
            Refusal::new(format!("a note has at most {LONGEST_NOTE} characters"))
        );
        let seal = Seal { id: random_hex::<4>()?, span_ms, until, note: note.trim().into() };
        self.write(|db| {
            change_seals(db, recording.key, |seals| {
                let too_many = Refusal::new(format!("a recording has at most {MOST_SEALS} seals"));
                ensure!(seals.len() < MOST_SEALS, too_many);
                seals.push(seal.clone());
                Ok(())
            })?;
            self.log(db, "sealed a passage", Some(recording.key), &seal.summary())
        })?;
        Ok(seal)
    }

    pub fn lift_seal(&self, recording: &Recording, id: &str) -> Result<Seal> {
        self.write(|db| {
            let lifted = change_seals(db, recording.key, |seals| {
                let missing = || Refusal::new(format!("the recording has no seal \"{id}\""));
                Ok(seals.remove(seals.iter().position(|seal| seal.id == id).ok_or_else(missing)?))
            })?;
            self.log(db, "lifted a seal", Some(recording.key), &lifted.summary())?;
            Ok(lifted)
        })
    }
}
