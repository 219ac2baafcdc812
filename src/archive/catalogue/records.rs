//! A record follows its catalogue, with gaps filled from its file's released tags, except where staff edited it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::meanings::meanings;
use super::recordings::whole_description;
use crate::archive::{Archive, Intake, Recording};
use crate::date::DateRange;
use crate::files::fingerprint;
use crate::formats::catalogue::{Column, Description, Meaning};
use crate::text::folded;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sources {
    catalogued: Description,
    /// The headings of the other columns in which its row had nothing, which may mean "no".
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) blank: BTreeSet<String>,
    tags: Description,
    /// The row with which each of its files was last ingested, both by their fingerprints.
    rows: BTreeMap<String, String>,
    /// Of those rows, the one that was taken in last.
    last_row: String,
    /// The labels of fields that the catalogue changed after staff had edited them.
    pub(super) disputed: Vec<String>,
}

/// What new information does to one field.
#[derive(Debug, Clone, Serialize)]
pub struct Change {
    pub field: String,
    pub from: String,
    pub to: String,
    /// Staff have edited it too.
    pub disputed: bool,
    /// Otherwise the edit stands, and the new value is shown beside it.
    pub applied: bool,
}

impl Sources {
    /// The record as it would be had nobody edited it.
    pub fn description(&self) -> Description {
        let mut description = self.catalogued.clone();
        description.fill_from_tags(&self.tags);
        description
    }

    pub fn is_disputed(&self, column: &Column) -> bool {
        self.disputed.iter().any(|label| label == column.label())
    }

    pub(in crate::archive) fn is_from_tags(&self, column: &Column, value: &str) -> bool {
        !value.is_empty()
            && self.catalogued.get(column).is_empty()
            && self.tags.get(column) == value
    }

    pub(in crate::archive) fn move_tags(&mut self, moved: fn(Description) -> Description) {
        self.tags = moved(std::mem::take(&mut self.tags));
    }

    /// Whatever a field had before is kept for staff, under the field's label.
    pub(super) fn move_cell(&mut self, from: &Column, to: Option<&Column>) {
        let cell = self.catalogued.get(from).to_owned();
        self.catalogued.set(from, "");
        if let Some(to) = to.filter(|_| !cell.is_empty() || self.blank.remove(from.label())) {
            let displaced = self.catalogued.get(to).to_owned();
            self.catalogued.set(&Column::Other(to.label().into()), &displaced);
            self.catalogued.set(to, &cell);
        }
    }

    pub(in crate::archive) fn catalogue(&mut self, said: &Description, columns: &[Column]) {
        for column in columns {
            self.catalogued.set(column, said.get(column));
            if let Column::Other(heading) = column {
                self.blank.remove(heading);
                self.blank.extend(said.get(column).is_empty().then(|| heading.clone()));
            }
        }
    }
}

pub(in crate::archive) fn read(db: &Connection, key: i64) -> Result<(Description, Sources)> {
    let mut select = db.prepare_cached(
        "SELECT description, coalesce(sources, '{}') FROM recordings LEFT JOIN records ON recording = key WHERE key = ?",
    )?;
    let mut rows = select.query_and_then([key], |row| {
        anyhow::Ok((whole_description(row)?, serde_json::from_str(row.get_ref(1)?.as_str()?)?))
    })?;
    rows.next().context("the recording has been removed")?
}

pub(in crate::archive) fn store(
    db: &Connection,
    key: i64,
    about: &Description,
    sources: &Sources,
) -> Result<()> {
    store_dated(db, key, about, DateRange::parse(&about.date).ok().flatten(), sources)
}

fn store_dated(
    db: &Connection,
    key: i64,
    about: &Description,
    dates: Option<DateRange>,
    sources: &Sources,
) -> Result<()> {
    let mut update = db.prepare_cached(
        "UPDATE recordings SET (description, date_earliest, date_latest, date_approximate, public_columns)
         = (?1, ?2, ?3, ?4, ?6) WHERE key = ?5 AND (description, public_columns) != (?1, ?6)",
    )?;
    let meanings = meanings(db)?;
    let headings = about.other.iter().map(|(heading, _)| heading);
    let public: Vec<_> =
        headings.filter(|heading| meanings.of(heading) == Some(&Meaning::Public)).collect();
    update.execute(params![
        serde_json::to_string(about)?,
        dates.and_then(|dates| dates.earliest).map(|day| day.to_string()),
        dates.map(|dates| dates.latest.to_string()),
        dates.is_some_and(|dates| dates.approximate),
        key,
        serde_json::to_string(&public)?
    ])?;
    let cells: Vec<&str> = about.columns().map(|column| about.get(&column)).collect();
    let mut replace = db.prepare_cached("REPLACE INTO records VALUES (?, ?, ?)")?;
    replace.execute(params![key, serde_json::to_string(sources)?, folded(&cells.join(" "))])?;
    Ok(())
}

/// Lets `change` move cells about in a record's sources, and the record with them, except for what
/// staff have edited. Says whether the record changed.
pub(in crate::archive) fn rearrange(
    db: &Connection,
    key: i64,
    change: impl FnOnce(&mut Sources),
) -> Result<bool> {
    let (earlier, mut sources) = read(db, key)?;
    let (mut about, before) = (earlier.clone(), sources.description());
    change(&mut sources);
    let after = sources.description();
    for column in before.columns().chain(after.columns()) {
        if earlier.get(&column) == before.get(&column) {
            about.set(&column, after.get(&column));
        }
    }
    store(db, key, &about, &sources)?;
    Ok(about != earlier)
}

pub(in crate::archive) fn labels<'a>(changes: impl IntoIterator<Item = &'a Change>) -> String {
    let applied = changes.into_iter().filter(|change| change.applied);
    applied.map(|change| change.field.as_str()).collect::<Vec<_>>().join(", ")
}

impl Archive {
    pub fn sources(&self, recording: &Recording) -> Result<Sources> {
        Ok(read(&self.db, recording.key)?.1)
    }

    /// Lets `learn` change a record's sources, and carries that into the record. A field that staff
    /// have edited meanwhile stays as they left it, unless `overwrite` is set.
    pub(in crate::archive) fn revise(
        &self,
        db: &Connection,
        key: i64,
        overwrite: bool,
        learn: impl FnOnce(&mut Sources),
    ) -> Result<Vec<Change>> {
        let (mut about, earlier) = read(db, key)?;
        let mut sources = Sources { disputed: Vec::new(), ..earlier.clone() };
        learn(&mut sources);
        let (before, after) = (earlier.description(), sources.description());
        let dropped =
            before.columns().filter(|c| matches!(c, Column::Other(_)) && after.get(c).is_empty());
        let mut changes = Vec::new();
        for column in after.columns().chain(dropped) {
            let (was, now, from) = (before.get(&column), after.get(&column), about.get(&column));
            if now == from || now == was && !earlier.is_disputed(&column) {
                continue;
            }
            let disputed = from != was;
            let (field, applied) = (column.label().to_owned(), overwrite || !disputed);
            changes.push(Change { field, from: from.into(), to: now.into(), disputed, applied });
            match applied {
                true => about.set(&column, now),
                false => sources.disputed.push(column.label().into()),
            }
        }
        let changed = labels(&changes);
        if sources != earlier || !changed.is_empty() {
            store(db, key, &about, &sources)?;
        }
        let finished = "SELECT 1 FROM recordings WHERE key = ? AND transcript IS NOT NULL";
        if !changed.is_empty() && db.query_row(finished, [key], |_| Ok(())).optional()?.is_some() {
            self.log(db, "update record from catalogue", Some(key), &changed)?;
        }
        Ok(changes)
    }
}

impl Intake<'_> {
    /// Replaces the whole record, as if a catalogue had said all of it.
    pub fn describe(&self, description: &Description, dates: Option<DateRange>) -> Result<()> {
        let sources = Sources { catalogued: description.clone(), ..Sources::default() };
        self.archive.write(|db| store_dated(db, self.key(), description, dates, &sources))
    }

    /// Takes in a catalogue's row for `file`, which speaks only of its `columns`. A row that is as it
    /// was the last time, here or where the file was before, says nothing, and so does not undo
    /// a catalogue that was imported since.
    pub fn catalogue(
        &self,
        file: &Path,
        said: &Description,
        columns: &[Column],
    ) -> Result<Vec<Change>> {
        let cells: Vec<&str> = columns.iter().flat_map(|c| [c.label(), said.get(c)]).collect();
        let (file, row) = (fingerprint(&[file.to_string_lossy()]), fingerprint(&cells));
        let learn = |sources: &mut Sources| {
            let is_news = sources.rows.insert(file, row.clone()).as_ref() != Some(&row);
            if is_news && sources.last_row != row {
                sources.last_row = row;
                sources.catalogue(said, columns);
            }
        };
        self.archive.write(|db| self.archive.revise(db, self.key(), false, learn))
    }

    pub fn fill_gaps(&self, tags: &Description) -> Result<()> {
        let learn = |sources: &mut Sources| sources.tags.fill_from(tags);
        self.archive.write(|db| self.archive.revise(db, self.key(), false, learn).map(drop))
    }
}
