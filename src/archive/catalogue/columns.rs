//! Explaining a catalogue's column, and what follows for the records.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Result, ensure};
use rusqlite::{Connection, params};
use serde::Serialize;

use super::meanings::{meanings, said};
use super::records;
use crate::archive::access::holds;
use crate::archive::access::terms::Terms;
use crate::archive::{Access, Archive, Hold, Refusal, access};
use crate::formats::catalogue::{Column, Doubt, Field, Meaning, Meanings, heading_key};

const LONGEST_HEADING: usize = 1_000;
/// Of a column's values, enough to see what it is.
const SAMPLES: usize = 12;

/// A column that staff have explained, or that holds rows.
#[derive(Debug, Default, Serialize)]
pub struct ColumnInUse {
    pub heading: String,
    pub meaning: Option<Meaning>,
    /// How many it holds.
    pub held: usize,
    /// Some of the cells that hold them.
    pub values: Vec<String>,
}

impl ColumnInUse {
    /// The values that staff have said allow publishing.
    pub fn allowed(&self) -> &[String] {
        if let Some(Meaning::Allow(values)) = &self.meaning { values } else { &[] }
    }
}

#[derive(Debug, Default)]
pub struct ColumnsInUse(BTreeMap<String, ColumnInUse>);

impl ColumnsInUse {
    fn entry(&mut self, heading: &str) -> &mut ColumnInUse {
        let new = || ColumnInUse { heading: heading.into(), ..ColumnInUse::default() };
        self.0.entry(heading_key(heading)).or_insert_with(new)
    }

    pub fn count<'a>(&mut self, holds: impl IntoIterator<Item = &'a Hold>) {
        for Doubt { heading, cell, .. } in holds.into_iter().filter_map(|hold| hold.doubt.as_ref())
        {
            let column = self.entry(heading);
            column.held += 1;
            if column.values.len() < SAMPLES && !column.values.contains(cell) {
                column.values.push(cell.clone());
            }
        }
    }

    pub fn listed(self, meanings: &Meanings) -> Vec<ColumnInUse> {
        let explained =
            |one: ColumnInUse| ColumnInUse { meaning: meanings.of(&one.heading).cloned(), ..one };
        self.0.into_values().map(explained).collect()
    }
}

/// Counts of recordings.
#[derive(Debug, Default, Serialize)]
pub struct Explained {
    pub no_longer_held: usize,
    pub newly_held: usize,
    pub records_changed: usize,
}

impl fmt::Display for Explained {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { no_longer_held, newly_held, records_changed } = self;
        write!(
            f,
            "No longer held: {no_longer_held}. Newly held: {newly_held}. Records changed: {records_changed}. Nothing was published."
        )
    }
}

impl Archive {
    pub fn columns_in_use(&self) -> Result<Vec<ColumnInUse>> {
        let mut columns = ColumnsInUse::default();
        for (heading, _) in said(&self.db)? {
            columns.entry(&heading);
        }
        for holds in self.texts_of("SELECT holds FROM recordings WHERE holds != '[]'", [])? {
            columns.count(&serde_json::from_str::<Vec<Hold>>(&holds)?);
        }
        Ok(columns.listed(&self.meanings()?))
    }

    /// Remembers what a column means, or forgets it, and judges every record anew. It publishes nothing.
    pub fn explain_column(&self, heading: &str, meaning: Option<&Meaning>) -> Result<Explained> {
        let (heading, column_key) = (heading.trim(), heading_key(heading));
        check(heading, meaning)?;
        self.write(|db| {
            match meaning {
                Some(meaning) => db.execute(
                    "REPLACE INTO columns VALUES (?, ?, ?)",
                    params![column_key, heading, serde_json::to_string(meaning)?],
                )?,
                None => db.execute("DELETE FROM columns WHERE key = ?", [&column_key])?,
            };
            let detail = meaning.map_or("forgotten".into(), Meaning::to_string);
            self.log(db, "explained a column", None, &format!("{heading}: {detail}"))?;
            let (meanings, mut explained) = (meanings(db)?, Explained::default());
            let mut select = db.prepare("SELECT key FROM recordings")?;
            let keys: Vec<i64> =
                select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
            for key in keys {
                let was_held = holds::change(db, key, |holds, _| !holds.is_empty())?;
                explained.records_changed += usize::from(self.refile(db, key, heading, meaning)?);
                let (about, sources) = records::read(db, key)?;
                let blank = sources
                    .blank
                    .iter()
                    .filter(|&own| about.get(&Column::Other(own.clone())).is_empty());
                let mut doubts = about.doubts(&meanings);
                doubts.extend(blank.filter_map(|own| Doubt::of_blank(own, &meanings)));
                doubts.retain(|doubt| doubt.is_about(heading));
                holds::change(db, key, |holds, _| {
                    let is_about = |hold: &mut Hold| {
                        hold.doubt.as_ref().is_some_and(|one| one.is_about(heading))
                    };
                    let earlier = holds.extract_if(.., is_about).filter_map(|hold| hold.doubt);
                    doubts.extend(earlier.filter_map(|doubt| doubt.again(&meanings)));
                })?;
                holds::place_for(db, self.actor(), key, doubts)?;
                let is_held = holds::change(db, key, |holds, _| !holds.is_empty())?;
                explained.no_longer_held += usize::from(was_held && !is_held);
                explained.newly_held += usize::from(is_held && !was_held);
            }
            Ok(explained)
        })
    }

    /// Puts the column's cell where its meaning says, and tells whether that changed the record.
    fn refile(
        &self,
        db: &Connection,
        key: i64,
        heading: &str,
        meaning: Option<&Meaning>,
    ) -> Result<bool> {
        let (about, sources) = records::read(db, key)?;
        let filled = about.other.iter().map(|(own, cell)| (own, cell.as_str()));
        let mut cells = filled.chain(sources.blank.iter().map(|own| (own, "")));
        let own = cells.find(|(own, _)| heading_key(own) == heading_key(heading));
        let moved = match (own, meaning) {
            (Some((_, "")), Some(meaning)) if meaning.is_field("access") => None,
            (Some((own, cell)), Some(meaning)) if meaning.is_field("access") => {
                let (before, limit) =
                    (Terms::read(db, key)?, Access::in_force(cell).unwrap_or(Access::Private));
                if before.narrowest(limit) != before {
                    access::terms::set(db, key, before.narrowest(limit))?;
                    self.log(db, "restrict by catalogue", Some(key), &limit.name())?;
                }
                Some((Column::Other(own.clone()), None))
            }
            (Some((own, _)), Some(Meaning::Field(name))) => Field::headed(name)
                .map(|field| (Column::Other(own.clone()), Some(Column::Known(field)))),
            (None, Some(Meaning::Staff)) => Field::headed(heading)
                .map(|field| (Column::Known(field), Some(Column::Other(heading.into())))),
            _ => None,
        };
        records::rearrange(db, key, |sources| {
            if let Some((from, to)) = &moved {
                sources.move_cell(from, to.as_ref());
            }
        })
    }
}

fn check(heading: &str, meaning: Option<&Meaning>) -> Result<()> {
    ensure!(
        !heading.is_empty() && heading.len() <= LONGEST_HEADING,
        Refusal::new(format!("a column needs a heading of at most {LONGEST_HEADING} bytes"))
    );
    let is_restriction =
        |meaning: &Meaning| matches!(meaning, Meaning::Allow(_)) || meaning.is_field("access");
    ensure!(
        heading_key(heading) != "access" || meaning.is_none_or(is_restriction),
        Refusal::new(
            "a column headed \"access\" always restricts; say which of its values allow publishing"
        )
    );
    ensure!(
        meaning != Some(&Meaning::Allow(Vec::new())),
        Refusal::new("say which of the column's values allow publishing")
    );
    Ok(())
}
