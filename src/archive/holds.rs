//! Holds: reasons to doubt that a recording may be published. Nothing done in bulk gets past one.

use anyhow::Result;
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use super::{access, log};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    /// Tells it from other holds, so that one which staff have lifted is not placed again.
    pub cause: String,
    /// For staff, as the end of a sentence that begins "It is held because".
    pub reason: String,
    #[serde(default)]
    pub lifted: bool,
}

impl Hold {
    pub fn new(cause: impl Into<String>, reason: impl Into<String>) -> Self {
        Self { cause: cause.into(), reason: reason.into(), lifted: false }
    }
}

fn change<T>(db: &Connection, key: i64, change: impl FnOnce(&mut Vec<Hold>) -> T) -> Result<T> {
    let mut select = db.prepare_cached("SELECT holds FROM recordings WHERE key = ?")?;
    let stored: String = select.query_row([key], |row| row.get(0))?;
    let mut holds = serde_json::from_str(&stored)?;
    let result = change(&mut holds);
    db.prepare_cached("UPDATE recordings SET holds = ?1 WHERE key = ?2 AND holds != ?1")?
        .execute(params![serde_json::to_string(&holds)?, key])?;
    Ok(result)
}

/// Takes the recording from everyone but staff, unless it has had this hold before. Says whether it is new.
pub(super) fn place(db: &Connection, actor: &str, key: i64, hold: &Hold) -> Result<bool> {
    let is_new = change(db, key, |holds| {
        let is_new = holds.iter().all(|known| known.cause != hold.cause);
        holds.extend(is_new.then(|| hold.clone()));
        is_new
    })?;
    if is_new {
        access::withdraw(db, key)?;
        log::record(db, actor, "held", Some(key), &hold.reason)?;
    }
    Ok(is_new)
}
