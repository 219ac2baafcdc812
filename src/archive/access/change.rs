//! Changing the access of recordings, as staff or an ingest ask.

use anyhow::Result;
use rusqlite::Connection;
use serde::Serialize;

use super::holds;
use super::level::check_to_come;
use super::terms::{self, Terms};
use crate::archive::accounts::log;
use crate::archive::{Access, Archive, Recording, Selection, Viewer};

/// Applies what an ingest asks for. Only a recording that is not yet in the archive can be published
/// this way, and not if any copy of it is catalogued as closed; after that, ingests only narrow.
pub(in crate::archive) fn settle(
    db: &Connection,
    actor: &str,
    recording: i64,
    catalogue_changed_to: Option<Access>,
    asked: Access,
) -> Result<()> {
    let (is_waiting, was_heard): (bool, bool) = db.query_row(
        "SELECT transcript IS NULL, EXISTS (SELECT 1 FROM transcripts WHERE recording = ?1)
         FROM recordings WHERE key = ?1",
        [recording],
        |row| row.try_into(),
    )?;
    let mut select = db.prepare_cached(
        "SELECT catalogue_access FROM files WHERE recording = ? AND catalogue_access != 'public'",
    )?;
    let (own, asked) = (Terms::read(db, recording)?, Terms::from(asked));
    let limits: Vec<Terms> = match (is_waiting, was_heard) {
        (false, _) => vec![own],
        // What replaces a damaged file may be any sound, so it is public only if that is asked again.
        (true, true) => vec![own, asked],
        (true, false) => {
            let copies =
                select.query_map([recording], |row| row.get::<_, Access>(0).map(Terms::from))?;
            let chosen = [own, asked].into_iter().filter(|terms| terms.limit != Access::Public);
            copies.chain(chosen.map(Ok)).collect::<Result<_, _>>()?
        }
    };
    let changed_to =
        catalogue_changed_to.filter(|access| *access != Access::Public).map(Terms::from);
    let settled = limits.into_iter().chain(changed_to).reduce(Terms::narrowest).unwrap_or(asked);
    if terms::set(db, recording, settled)? && was_heard {
        log::record(db, actor, "restrict by catalogue", Some(recording), &settled.access().name())?;
    }
    Ok(())
}

pub(in crate::archive) const NEW_CLOSING: &str = "INSERT INTO closings DEFAULT VALUES";

#[derive(Default, Serialize)]
pub struct AccessChange {
    /// As they are now.
    pub changed: Vec<Recording>,
    /// They had the access that was asked for.
    pub unchanged: usize,
    /// They stay narrower than was asked for, being restricted or held.
    pub kept_private: Vec<Recording>,
    /// The file name of each that was named, with the reason of a hold that this lifted.
    pub lifted: Vec<(String, String)>,
}

impl Archive {
    /// Gives what is named this very access, and lifts its holds if that lets anyone in. What is
    /// selected in bulk is released only within its restrictions, and not if it is held.
    pub fn set_access(&self, selections: &[Selection], access: Access) -> Result<AccessChange> {
        let asked = Terms::from(access);
        self.change_access(selections, access, !asked.is_released, |db, recording, in_bulk| {
            let own = recording.terms();
            if !in_bulk {
                if asked.is_released {
                    holds::lift_all(db, self.actor(), recording.key)?;
                }
                return Ok(asked);
            }
            let released = Terms::from(own.limit).narrowest(asked);
            Ok(match asked.is_released {
                true if released.is_released => released,
                true => own,
                false => own.narrowest(asked),
            })
        })
    }

    /// Narrows all that is selected to `limit`, and gives nobody anything that they did not have.
    pub fn restrict(&self, selections: &[Selection], limit: Access) -> Result<AccessChange> {
        self.change_access(selections, limit, true, |_, recording, _| {
            Ok(recording.terms().narrowest(limit))
        })
    }

    /// Changes all that is selected or, if a selection matches nothing, nothing.
    fn change_access(
        &self,
        selections: &[Selection],
        asked: Access,
        closing: bool,
        decide: impl Fn(&Connection, &Recording, bool) -> Result<Terms>,
    ) -> Result<AccessChange> {
        check_to_come(asked.opens())?;
        // Also when a name fits nothing: it may be a file that an ingest has yet to reach.
        let mut may_reach_ahead = closing;
        let change = self.write(|db| {
            let chosen = self.chosen(selections, closing)?;
            let in_bulk = chosen.is_empty() || chosen.iter().any(|(_, in_bulk)| *in_bulk);
            if std::mem::take(&mut may_reach_ahead) && in_bulk {
                db.execute(NEW_CLOSING, [])?;
            }
            let mut change = AccessChange::default();
            let now = |key: i64| {
                Ok::<_, anyhow::Error>(
                    self.read_recordings(Viewer::Staff, "key = ?", [key])?.remove(0),
                )
            };
            for (recording, in_bulk) in chosen {
                // A change to one recording may have reached its copies.
                let recording = now(recording.key)?;
                let is_changed = terms::set(db, recording.key, decide(db, &recording, in_bulk)?)?;
                let (holds, recording) = (recording.holds, now(recording.key)?);
                let lifted = holds.into_iter().filter(|hold| !recording.holds.contains(hold));
                change.lifted.extend(lifted.map(|hold| (recording.file_name.clone(), hold.reason)));
                if is_changed {
                    self.log(
                        db,
                        "changed access",
                        Some(recording.key),
                        &recording.access_in_words(),
                    )?;
                    change.changed.push(recording);
                } else if recording.access == asked {
                    change.unchanged += 1;
                } else {
                    change.kept_private.push(recording);
                }
            }
            Ok(change)
        });
        if may_reach_ahead {
            self.db.execute(NEW_CLOSING, [])?;
        }
        change
    }

    /// Counts the times that recordings were made private which an ingest might not have reached.
    pub fn closings(&self) -> Result<i64> {
        let mut select =
            self.db.prepare_cached("SELECT coalesce(max(sequence), 0) FROM closings")?;
        Ok(select.query_row([], |row| row.get(0))?)
    }
}
