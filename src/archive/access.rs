//! Who may see what, and every way in which that changes.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, bail};
use rusqlite::{Connection, params};
use serde::Serialize;

use super::seals::check_to_come;
use super::{Access, Archive, Recording, Refusal};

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
    }
    Ok(())
}

pub(super) fn set(db: &Connection, recording: i64, access: Access) -> Result<()> {
    db.prepare_cached("UPDATE recordings SET access = ? WHERE key = ?")?
        .execute(params![access, recording])?;
    Ok(())
}

pub(super) const NEW_CLOSING: &str = "INSERT INTO closings DEFAULT VALUES";

pub enum Selection {
    All,
    Collection(String),
    /// One recording by its ID, identifier, file name or path; or the parts of an interview; or all
    /// that came from a folder.
    Named(String),
    /// Recordings by their IDs, chosen in bulk from a list.
    Ticked(HashSet<String>),
}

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

    /// What the selections mean, each with whether it is meant only in bulk. For `closing`, that
    /// includes recordings that an ingest has not finished.
    pub fn chosen(
        &self,
        selections: &[Selection],
        closing: bool,
    ) -> Result<Vec<(Recording, bool)>> {
        if let [Selection::Named(id)] = selections
            && let Some(recording) = self.recording(Viewer::Staff, id)?
        {
            return Ok(vec![(recording, false)]);
        }
        let mut all = self.recordings(Viewer::Staff, 0..u32::MAX)?;
        if closing {
            let mut unfinished =
                self.db.prepare("SELECT * FROM recordings WHERE transcript IS NULL")?;
            for recording in unfinished.query_and_then([], Recording::from_row)? {
                all.push(recording?);
            }
        }
        let mut chosen = std::collections::BTreeMap::new();
        for selection in selections {
            let (recordings, in_bulk) = self.select(selection, &all, closing)?;
            for recording in recordings {
                chosen.entry(recording.key).or_insert((recording.clone(), true)).1 &= in_bulk;
            }
        }
        Ok(chosen.into_values().collect())
    }

    /// The one recording that has this ID, identifier or file.
    pub fn named(&self, name: &str) -> Result<Recording> {
        match self.chosen(&[Selection::Named(name.into())], false)?.as_slice() {
            [(recording, false)] => Ok(recording.clone()),
            _ => bail!(Refusal::new(format!(
                "\"{name}\" is a folder or an interview in parts; name one recording by its ID or file"
            ))),
        }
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
            Selection::Ticked(ids) => {
                Ok((matching(&|recording| ids.contains(&recording.id)), true))
            }
            Selection::Collection(name) => {
                let wanted = name.to_lowercase();
                match matching(&|recording| {
                    recording.description.collection.to_lowercase() == wanted
                }) {
                    found if found.is_empty() => {
                        bail!(Refusal::new(format!(
                            "no recording is in a collection called \"{name}\""
                        )))
                    }
                    found => Ok((found, true)),
                }
            }
            Selection::Named(name) => {
                let mut found = matching(&|r| {
                    !name.is_empty() && [&r.id, &r.description.identifier].contains(&name)
                });
                // Closing an interview closes all its parts.
                if !name.is_empty()
                    && found.iter().all(|recording| recording.id != *name)
                    && (closing || found.len() != 1)
                {
                    let parts = matching(&|Recording { description: about, .. }| {
                        [&about.identifier, &about.part_of].contains(&name)
                    });
                    let collection = |part: &&'a Recording| &part.description.collection;
                    let mut collections = parts.iter().map(collection);
                    if parts.len() > 1 && collections.all(|name| name == collection(&parts[0])) {
                        return Ok((parts, true));
                    }
                    found = parts;
                }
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
                if found.is_empty() && !name.is_empty() {
                    let identifiers = all
                        .iter()
                        .flat_map(|r| [&r.description.identifier, &r.description.part_of]);
                    let alike: HashSet<_> = identifiers
                        .filter(|own| own.to_lowercase() == name.to_lowercase())
                        .collect();
                    if let [own] = Vec::from_iter(alike)[..] {
                        return self.select(&Selection::Named(own.clone()), all, closing);
                    }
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
