//! Who may see what, and every way in which that changes.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, bail};
use rusqlite::types::{FromSql, FromSqlResult, ToSql, ToSqlOutput, ValueRef};
use rusqlite::{Connection, params};
use serde::Serialize;

use super::{Archive, Recording};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Viewer {
    Public,
    Reader,
    Staff,
}

impl Viewer {
    /// The SQL condition on `recordings` that every read includes.
    pub(super) fn may_see(self) -> &'static str {
        match self {
            Self::Public | Self::Reader => {
                "recordings.transcript IS NOT NULL AND recordings.access = 'public'"
            }
            Self::Staff => "recordings.transcript IS NOT NULL",
        }
    }
}

/// In order from the narrowest to the widest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    /// Staff only, because someone said so. Publishing in bulk passes it over.
    Private,
    /// Staff only, because nobody has said otherwise.
    Unpublished,
    Public,
}

impl Access {
    /// The meaning of a catalogue's `access` cell, or `None` if it is not understood.
    pub fn from_catalogue(cell: &str) -> Option<Self> {
        match cell.to_lowercase().as_str() {
            "public" | "published" | "open" | "open access" | "unrestricted" => Some(Self::Public),
            "private" | "restricted" | "closed" | "staff" | "staff only" | "confidential" => {
                Some(Self::Private)
            }
            "unpublished" => Some(Self::Unpublished),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Private => "private",
            Self::Unpublished => "unpublished",
            Self::Public => "public",
        }
    }
}

impl ToSql for Access {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(self.name().into())
    }
}

impl FromSql for Access {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        Ok(Self::from_catalogue(value.as_str()?).unwrap_or(Self::Private))
    }
}

/// Applies what an ingest asks for. Only a recording that is not yet in the archive can be published
/// this way, and not if any copy of it is catalogued as closed; after that, ingests only narrow.
pub(super) fn settle(
    db: &Connection,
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
    let closed_copy: bool = db.query_row(
        "SELECT EXISTS (SELECT 1 FROM files WHERE recording = ? AND catalogue_access != 'public')",
        [recording],
        |row| row.get(0),
    )?;
    let settled = match (access, catalogue_changed_to) {
        (Access::Private, _) | (_, Some(Access::Private)) => Access::Private,
        (_, Some(Access::Unpublished)) => Access::Unpublished,
        // What replaces a damaged file may be any sound, so it is public only if that is asked again.
        _ if is_waiting && was_heard => access.min(asked),
        _ if is_waiting && !closed_copy => asked,
        _ => access,
    };
    if settled != access {
        set(db, recording, settled)?;
    }
    Ok(())
}

fn set(db: &Connection, recording: i64, access: Access) -> Result<()> {
    db.prepare_cached("UPDATE recordings SET access = ? WHERE key = ?")?
        .execute(params![access, recording])?;
    Ok(())
}

const NEW_CLOSING: &str = "INSERT INTO closings DEFAULT VALUES";

pub enum Selection {
    All,
    Collection(String),
    /// One recording by its ID, identifier, file name or path; or all that came from a folder.
    Named(String),
}

#[derive(Default, Serialize)]
pub struct AccessChange {
    pub changed: Vec<Recording>,
    pub unchanged: usize,
    /// Private recordings that were only selected in bulk, and so were not published.
    pub kept_private: Vec<Recording>,
}

impl Archive {
    /// Changes all that is selected or, if a selection matches nothing, nothing.
    pub fn set_access(&self, selections: &[Selection], access: Access) -> Result<AccessChange> {
        let closing = access != Access::Public;
        // Also when a name fits nothing: it may be a file that an ingest has yet to reach.
        let mut may_reach_ahead = closing;
        let change = self.write(|db| {
            let mut all = self.recordings(Viewer::Staff, 0..u32::MAX)?;
            if closing {
                let mut unfinished =
                    db.prepare("SELECT * FROM recordings WHERE transcript IS NULL")?;
                for recording in unfinished.query_and_then([], Recording::from_row)? {
                    all.push(recording?);
                }
            }
            let mut chosen = std::collections::BTreeMap::new();
            for selection in selections {
                let (recordings, in_bulk) = self.select(selection, &all, closing)?;
                for recording in recordings {
                    chosen.entry(recording.key).or_insert((recording, true)).1 &= in_bulk;
                }
            }
            let in_bulk = chosen.is_empty() || chosen.values().any(|(_, in_bulk)| *in_bulk);
            if std::mem::take(&mut may_reach_ahead) && in_bulk {
                db.execute(NEW_CLOSING, [])?;
            }
            let mut change = AccessChange::default();
            for (recording, in_bulk) in chosen.into_values() {
                if recording.access == access {
                    change.unchanged += 1;
                } else if recording.access == Access::Private && in_bulk {
                    change.kept_private.push(recording.clone());
                } else {
                    set(db, recording.key, access)?;
                    self.log(db, "changed access", Some(recording.key), access.name())?;
                    change.changed.push(Recording { access, ..recording.clone() });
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

    /// The recordings that a selection means, and whether it means them in bulk.
    fn select<'a>(
        &self,
        selection: &Selection,
        all: &'a [Recording],
        closing: bool,
    ) -> Result<(Vec<&'a Recording>, bool)> {
        let matching =
            |test: &dyn Fn(&Recording) -> bool| all.iter().filter(|r| test(r)).collect::<Vec<_>>();
        match selection {
            Selection::All => Ok((matching(&|_| true), true)),
            Selection::Collection(name) => {
                let wanted = name.to_lowercase();
                match matching(&|recording| {
                    recording.description.collection.to_lowercase() == wanted
                }) {
                    found if found.is_empty() => {
                        bail!("no recording is in a collection called \"{name}\"")
                    }
                    found => Ok((found, true)),
                }
            }
            Selection::Named(name) => {
                let mut found = matching(&|r| {
                    !name.is_empty() && [&r.id, &r.description.identifier].contains(&name)
                });
                if found.is_empty() {
                    // Closing a file closes all that its path has held.
                    let mut files = self.files_under(Path::new(name))?;
                    files.retain(|file| closing || !file.superseded);
                    let keys: HashSet<i64> = files.iter().map(|file| file.recording).collect();
                    found = matching(&|recording| keys.contains(&recording.key));
                    if !found.is_empty() {
                        return Ok((found, files.iter().any(|file| file.is_below)));
                    }
                }
                if found.is_empty() {
                    found = matching(&|recording| recording.file_name == *name);
                }
                match found.as_slice() {
                    [] => bail!(
                        "no recording has the ID, identifier or file \"{name}\"; `hearken status` lists them"
                    ),
                    [_] => Ok((found, false)),
                    several => {
                        let ids: Vec<&str> =
                            several.iter().map(|recording| recording.id.as_str()).collect();
                        bail!(
                            "\"{name}\" fits several recordings; name one by its ID: {}",
                            ids.join(", ")
                        )
                    }
                }
            }
        }
    }
}
