//! Who may see what, and every way in which that changes.

use anyhow::Result;
use rusqlite::{Connection, params};
use serde::Serialize;

use super::seals::check_to_come;
use super::{Access, Archive, Recording, Selection, log};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Viewer {
    Public,
    Reader,
    Staff,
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
    pub(super) fn is_let_in(self) -> &'static str {
        match self {
            Self::Public => "recordings.access = 'public'",
            Self::Reader => "recordings.access IN ('public', 'readers only')",
            Self::Staff => "TRUE",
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
    let (access, is_waiting, was_heard): (Access, bool, bool) = db.query_row(
        "SELECT access, transcript IS NULL, EXISTS (SELECT 1 FROM transcripts WHERE recording = ?1)
         FROM recordings WHERE key = ?1",
        [recording],
        |row| row.try_into(),
    )?;
    let mut select = db.prepare_cached(
        "SELECT catalogue_access FROM files WHERE recording = ? AND catalogue_access != 'public'",
    )?;
    let limits: Vec<Access> = match (is_waiting, was_heard) {
        (false, _) => vec![access],
        // What replaces a damaged file may be any sound, so it is public only if that is asked again.
        (true, true) => vec![access, asked],
        (true, false) => {
            let copies = select.query_map([recording], |row| row.get(0))?;
            let chosen = [access, asked].into_iter().filter(|access| access.is_restriction());
            copies.chain(chosen.map(Ok)).collect::<Result<_, _>>()?
        }
    };
    let changed_to = catalogue_changed_to.filter(|access| *access != Access::Public);
    let settled = limits.into_iter().chain(changed_to).reduce(Access::narrowest).unwrap_or(asked);
    if settled != access {
        set(db, recording, settled)?;
        if was_heard {
            log::record(db, actor, "restrict by catalogue", Some(recording), &settled.name())?;
        }
    }
    Ok(())
}

pub(super) fn set(db: &Connection, recording: i64, access: Access) -> Result<()> {
    db.prepare_cached("UPDATE recordings SET access = ? WHERE key = ?")?
        .execute(params![access, recording])?;
    Ok(())
}

pub(super) const NEW_CLOSING: &str = "INSERT INTO closings DEFAULT VALUES";

#[derive(Default, Serialize)]
pub struct AccessChange {
    pub changed: Vec<Recording>,
    pub unchanged: usize,
    /// Restricted recordings that were only selected in bulk, and so were not widened.
    pub kept_private: Vec<Recording>,
}

impl Archive {
    /// Changes all that is selected or, if a selection matches nothing, nothing.
    pub fn set_access(&self, selections: &[Selection], access: Access) -> Result<AccessChange> {
        check_to_come(access.opens())?;
        let closing = access != Access::Public;
        // Also when a name fits nothing: it may be a file that an ingest has yet to reach.
        let mut may_reach_ahead = closing;
        let change = self.write(|db| {
            let chosen = self.chosen(selections, closing)?;
            let in_bulk = chosen.is_empty() || chosen.iter().any(|(_, in_bulk)| *in_bulk);
            if std::mem::take(&mut may_reach_ahead) && in_bulk {
                db.execute(NEW_CLOSING, [])?;
            }
            let mut change = AccessChange::default();
            for (recording, in_bulk) in chosen {
                if recording.access == access {
                    change.unchanged += 1;
                } else if in_bulk
                    && recording.access.is_restriction()
                    && recording.access.narrowest(access) != access
                {
                    change.kept_private.push(recording);
                } else {
                    set(db, recording.key, access)?;
                    self.log(db, "changed access", Some(recording.key), &access.name())?;
                    change.changed.push(Recording { access, ..recording });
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

/// Keeps it for staff, under whatever restriction it has.
pub(super) fn withdraw(db: &Connection, recording: i64) -> Result<()> {
    let sql = "SELECT access FROM recordings WHERE key = ?";
    let access: Access = db.query_row(sql, [recording], |row| row.get(0))?;
    set(db, recording, access.narrowest(Access::Unpublished))
}
