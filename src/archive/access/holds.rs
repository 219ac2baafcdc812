//! Holds: reasons to doubt that a recording may be published. Nothing done in bulk gets past one.

use std::path::Path;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::terms::Terms;
use crate::archive::accounts::log;
use crate::archive::db::paths::stored;
use crate::archive::{Archive, Entry, Intake, access};
use crate::files::fingerprint;
use crate::formats::catalogue::{Doubt, Field, heading_key};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    /// Tells it from other holds, so that one which staff have lifted is not placed again.
    pub cause: String,
    /// For staff, as the end of a sentence that begins "It is held because".
    pub reason: String,
    /// The cell that is the cause, if one is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub doubt: Option<Doubt>,
}

impl Hold {
    pub fn new(cause: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { cause: cause.into(), reason: reason.into(), doubt: None }
    }
}

impl From<Doubt> for Hold {
    fn from(doubt: Doubt) -> Self {
        let column = Field::headed(&doubt.heading)
            .map_or(heading_key(&doubt.heading), |field| field.name().into());
        let kind = if doubt.is_refusal { "refusal" } else { "doubt" };
        let cause = format!("{kind} {}", fingerprint(&[&column, &doubt.cell]));
        Self { cause, reason: doubt.to_string(), doubt: Some(doubt) }
    }
}

/// How the causes begin of the holds for slips in a catalogue's rows for one file.
fn slips_of(path: &Path) -> String {
    format!("slip {} ", fingerprint(&[path.to_string_lossy()]))
}

impl Entry {
    fn holds(&self, path: &Path) -> impl Iterator<Item = Hold> {
        let slip = |why: &String| Hold::new(slips_of(path) + &fingerprint(&[why]), why);
        self.doubts.iter().cloned().map(Hold::from).chain(self.slips.iter().map(slip))
    }
}

/// Those that stand, and the causes of those that were lifted.
pub(in crate::archive) fn change<T>(
    db: &Connection,
    key: i64,
    change: impl FnOnce(&mut Vec<Hold>, &mut Vec<String>) -> T,
) -> Result<T> {
    let mut select =
        db.prepare_cached("SELECT holds, lifted_holds FROM recordings WHERE key = ?")?;
    let before: (String, String) = select.query_row([key], |row| row.try_into())?;
    let (mut holds, mut lifted) =
        (serde_json::from_str(&before.0)?, serde_json::from_str(&before.1)?);
    let result = change(&mut holds, &mut lifted);
    let after = (serde_json::to_string(&holds)?, serde_json::to_string(&lifted)?);
    if after != before {
        db.prepare_cached("UPDATE recordings SET (holds, lifted_holds) = (?, ?) WHERE key = ?")?
            .execute(params![after.0, after.1, key])?;
    }
    Ok(result)
}

/// Takes the recording from everyone but staff, unless it has had this hold before. Says whether it is new.
pub(in crate::archive) fn place(
    db: &Connection,
    actor: &str,
    key: i64,
    hold: &Hold,
) -> Result<bool> {
    let is_new = change(db, key, |holds, lifted| {
        let is_new =
            !lifted.contains(&hold.cause) && holds.iter().all(|own| own.cause != hold.cause);
        holds.extend(is_new.then(|| hold.clone()));
        is_new
    })?;
    if is_new {
        access::terms::set(db, key, Terms::read(db, key)?)?;
        log::record(db, actor, "held", Some(key), &hold.reason)?;
    }
    Ok(is_new)
}

/// For a recording that staff have named. It opens nothing by itself.
pub(super) fn lift_all(db: &Connection, actor: &str, key: i64) -> Result<()> {
    let reasons = change(db, key, |holds, lifted| {
        lifted.extend(holds.iter().map(|hold| hold.cause.clone()));
        Vec::from_iter(holds.drain(..).map(|hold| hold.reason))
    })?;
    reasons.iter().try_for_each(|reason| log::record(db, actor, "lifted a hold", Some(key), reason))
}

/// Places the holds of the rows for a file, and gives the reasons of those that are new. A row that
/// has been mended ends the holds for its slips.
pub(in crate::archive) fn follow_rows(
    db: &Connection,
    actor: &str,
    key: i64,
    path: &Path,
    entry: &Entry,
) -> Result<Vec<String>> {
    let (wanted, mut reasons) = (Vec::from_iter(entry.holds(path)), Vec::new());
    if entry.description.is_some() {
        let slips = slips_of(path);
        let is_mended = |hold: &Hold| hold.cause.starts_with(&slips) && !wanted.contains(hold);
        change(db, key, |holds, _| holds.retain(|hold| !is_mended(hold)))?;
    }
    for hold in wanted {
        reasons.extend(place(db, actor, key, &hold)?.then_some(hold.reason));
    }
    Ok(reasons)
}

/// For what the cells of its record say now.
pub(in crate::archive) fn place_for(
    db: &Connection,
    actor: &str,
    key: i64,
    doubts: Vec<Doubt>,
) -> Result<()> {
    doubts.into_iter().try_for_each(|doubt| place(db, actor, key, &doubt.into()).map(drop))
}

impl Archive {
    /// The holds that an entry would put on the file at `path`, whose links are resolved.
    pub fn holds_for(archive: Option<&Self>, path: &Path, entry: &Entry) -> Result<Vec<Hold>> {
        let mut holds: Vec<Hold> = entry.holds(path).collect();
        if let Some(archive) = archive.filter(|_| !holds.is_empty()) {
            let mut select = archive.db.prepare_cached(
                "SELECT lifted_holds FROM files JOIN recordings ON recordings.key = recording
                 WHERE path = ? AND NOT superseded",
            )?;
            let lifted: Option<String> =
                select.query_row([stored(path)], |row| row.get(0)).optional()?;
            let lifted: Vec<String> = serde_json::from_str(lifted.as_deref().unwrap_or("[]"))?;
            holds.retain(|hold| !lifted.contains(&hold.cause));
        }
        Ok(holds)
    }
}

impl Intake<'_> {
    pub fn hold_for(&self, doubts: Vec<Doubt>) -> Result<()> {
        self.archive.write(|db| place_for(db, self.archive.actor(), self.key(), doubts))
    }
}
