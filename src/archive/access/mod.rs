//! Who may see what, and every way in which that changes.

pub(super) mod copies;
pub(super) mod drift;
pub mod hiding;
pub(super) mod holds;
pub(super) mod level;
pub(super) mod relatives;
pub(super) mod release;
pub(super) mod removal;
pub(super) mod seals;
pub(super) mod terms;

use anyhow::Result;
use rusqlite::{Connection, params};
use serde::Serialize;

use super::accounts::log;
use super::{Access, Archive, Recording, Selection};
use seals::check_to_come;
use terms::Terms;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Viewer {
    Public,
    Reader,
    Staff,
    /// The public, as if the recording with this key were published. It is how staff preview that.
    Previewing(i64),
}

impl Viewer {
    /// The SQL condition for the recordings whose catalogue entries this viewer gets.
    pub(super) fn may_know_of(self) -> String {
        let is_closed =
            "recordings.transcript IS NOT NULL AND recordings.access GLOB 'closed until *'";
        format!("({} OR {is_closed})", self.may_see())
    }

    /// The SQL condition on `recordings` that every read includes.
    pub(super) fn may_see(self) -> String {
        format!("recordings.transcript IS NOT NULL AND {}", self.is_let_in())
    }

    /// The same, whether or not its ingest has finished.
    pub(super) fn is_let_in(self) -> String {
        match self {
            Self::Public => "recordings.access = 'public'".into(),
            Self::Reader => "recordings.access IN ('public', 'readers only')".into(),
            Self::Staff => "TRUE".into(),
            Self::Previewing(key) => {
                format!("(recordings.access = 'public' OR recordings.key = {key})")
            }
        }
    }
}

/// Applies what an ingest asks for. Only a recording that is not yet in the archive can be published
/// this way, and not if any copy of it is catalogued as closed; after that, ingests only narrow.
pub(super) fn settle(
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
    if set(db, recording, settled)? && was_heard {
        log::record(db, actor, "restrict by catalogue", Some(recording), &settled.access().name())?;
    }
    Ok(())
}

/// Every change of access comes through here, so none releases what is held. Says whether it was one.
pub(super) fn set(db: &Connection, recording: i64, terms: impl Into<Terms>) -> Result<bool> {
    let is_held = db
        .prepare_cached("SELECT 1 FROM recordings WHERE key = ? AND holds != '[]'")?
        .exists([recording])?;
    let terms = terms.into().narrowest(if is_held { Access::Unpublished } else { Access::Public });
    let mut update = db.prepare_cached(
        "UPDATE recordings SET (access, once_published) = (?1, ?2)
         WHERE key = ?3 AND (access, once_published) IS NOT (?1, ?2)",
    )?;
    Ok(update.execute(params![terms.access(), terms.once_published(), recording])? > 0)
}

pub(super) const NEW_CLOSING: &str = "INSERT INTO closings DEFAULT VALUES";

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
                let is_changed = set(db, recording.key, decide(db, &recording, in_bulk)?)?;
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

impl Recording {
    pub(super) fn terms(&self) -> Terms {
        Terms::of(self.access, self.once_published)
    }

    /// Someone has limited it, or it is held.
    pub fn is_restricted(&self) -> bool {
        self.access.is_restriction() || !self.holds.is_empty()
    }

    /// For staff.
    pub fn access_in_words(&self) -> String {
        let held = if self.holds.is_empty() { "" } else { ", held" };
        match self.once_published {
            Some(later) => format!("private{held} ({} once published)", later.name()),
            None => self.access.name() + held,
        }
    }
}
