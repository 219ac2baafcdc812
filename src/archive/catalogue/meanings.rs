//! Reading what staff have said that catalogues' columns mean.

use anyhow::Result;
use rusqlite::Connection;

use crate::archive::Archive;
use crate::formats::catalogue::{Meaning, Meanings};

pub(super) fn said(db: &Connection) -> Result<Vec<(String, Meaning)>> {
    let mut select = db.prepare_cached("SELECT heading, meaning FROM columns")?;
    let read =
        |row: &rusqlite::Row| Ok((row.get(0)?, serde_json::from_str(row.get_ref(1)?.as_str()?)?));
    select.query_and_then([], read)?.collect()
}

pub(in crate::archive) fn meanings(db: &Connection) -> Result<Meanings> {
    Ok(said(db)?.into_iter().collect())
}

impl Archive {
    pub fn meanings(&self) -> Result<Meanings> {
        meanings(&self.db)
    }
}
