//! Staff edits to records.

use anyhow::{Result, bail, ensure};
use rusqlite::Connection;

use super::meanings::meanings;
use super::records::{read, store};
use crate::archive::access::holds;
use crate::archive::{Archive, Recording, Refusal};
use crate::date::DateRange;
use crate::files::fingerprint;
use crate::formats::catalogue::{Column, Description, Field, speaker_count};

const MAX_CELL: usize = 100_000;

/// A column and what to put in it.
pub type Edit = (Column, String);

impl Archive {
    /// Saves edits to the record as the editor had `seen` it. If someone else has changed any of
    /// those fields meanwhile, nothing is saved and they are returned.
    pub fn save_record(
        &self,
        recording: &Recording,
        seen: &Description,
        edits: &[Edit],
    ) -> Result<Vec<Column>> {
        self.write(|db| {
            let (now, mut sources) = read(db, recording.key)?;
            let overtaken = edits.iter().filter(|(column, value)| {
                now.get(column) != seen.get(column) && now.get(column) != value
            });
            let overtaken: Vec<Column> = overtaken.map(|(column, _)| column.clone()).collect();
            if overtaken.is_empty() {
                // The editor has had the catalogue's values in view, and has chosen.
                sources.disputed.clear();
                store(db, recording.key, &now, &sources)?;
                self.edit(db, recording, edits)?;
            }
            Ok(overtaken)
        })
    }

    /// Changes with whatever says who may hear the recording that has this ID.
    pub fn access_mark(&self, id: &str) -> Result<String> {
        let sql =
            "SELECT json_array(access, once_published, holds, seals) FROM recordings WHERE id = ?";
        Ok(fingerprint(&self.texts_of(sql, [id])?))
    }

    /// Makes the same edits to each recording, and returns how many that changed.
    pub fn edit_records(&self, recordings: &[Recording], edits: &[Edit]) -> Result<usize> {
        self.write(|db| recordings.iter().map(|r| self.edit(db, r, edits).map(usize::from)).sum())
    }

    /// Makes recordings the parts of one interview, in this order.
    pub fn join_as_parts(&self, parts: &[Recording]) -> Result<usize> {
        let [first, _, ..] = parts else {
            bail!(Refusal::new("an interview in parts needs at least two recordings"));
        };
        ensure!(
            parts.iter().all(|part| part.description.collection == first.description.collection),
            Refusal::new("the parts of an interview must be in one collection")
        );
        let join = |db: &Connection, number: usize, part: &Recording| {
            let edits = [(Field::PartOf, first.id.clone()), (Field::Part, number.to_string())];
            self.edit(db, part, &edits.map(|(field, value)| (Column::Known(field), value)))
        };
        self.write(|db| (1..).zip(parts).map(|(n, part)| join(db, n, part).map(usize::from)).sum())
    }

    /// Makes each recording an interview of its own, even if it shares its identifier.
    pub fn separate(&self, recordings: &[Recording]) -> Result<usize> {
        let separate = |db: &Connection, recording: &Recording| {
            let alone = format!("{} alone", recording.id);
            let edits = [(Field::PartOf, alone), (Field::Part, String::new())];
            self.edit(db, recording, &edits.map(|(field, value)| (Column::Known(field), value)))
        };
        self.write(|db| recordings.iter().map(|r| separate(db, r).map(usize::from)).sum())
    }

    fn edit(&self, db: &Connection, recording: &Recording, edits: &[Edit]) -> Result<bool> {
        let (mut about, mut sources) = read(db, recording.key)?;
        let mut changed = Vec::new();
        for (column, value) in edits {
            let value = value.trim();
            check(column, value)?;
            if about.get(column) != value {
                about.set(column, value);
                changed.push(column.label());
                sources.disputed.retain(|label| label != column.label());
            }
        }
        if !changed.is_empty() {
            store(db, recording.key, &about, &sources)?;
            // Whoever edits a public record can see that it is public, unless they record a refusal.
            let mut doubts = about.doubts(&meanings(db)?);
            doubts.retain(|doubt| {
                changed.contains(&&*doubt.heading)
                    && (doubt.is_refusal || !recording.terms().is_released)
            });
            holds::place_for(db, self.actor(), recording.key, doubts)?;
            self.log(db, "edit record", Some(recording.key), &changed.join(", "))?;
        }
        Ok(!changed.is_empty())
    }
}

fn check(column: &Column, value: &str) -> Result<(), Refusal> {
    let label = column.label();
    let fault = match column {
        _ if label.trim().is_empty() => "a column needs a heading".into(),
        _ if value.chars().count().max(label.len()) > MAX_CELL => {
            format!("a field may hold at most {MAX_CELL} characters")
        }
        Column::Known(Field::Date) if let Err(error) = DateRange::parse(value) => {
            format!("the date \"{value}\" {error}")
        }
        Column::Known(Field::SpeakerCount)
            if !value.is_empty() && speaker_count(value).is_none() =>
        {
            format!("the number of speakers \"{value}\" is not a whole number above 0")
        }
        _ => return Ok(()),
    };
    Err(Refusal::new(fault))
}
