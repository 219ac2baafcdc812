//! Which recordings a command or a form means.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use rusqlite::Params;
use serde_json::json;

use super::{Archive, Recording, Refusal, Viewer};

pub enum Selection {
    All,
    Collection(String),
    /// One recording by its ID, identifier, file name or path; or the parts of an interview; or all
    /// that came from a folder.
    Named(String),
    /// Recordings by their IDs, chosen in bulk from a list.
    Ticked(HashSet<String>),
}

/// The recordings that a selection means, and whether it means them in bulk.
type Meant = (Vec<Recording>, bool);

impl Archive {
    /// What the selections mean, each with whether it is meant only in bulk. For `closing`, that
    /// includes recordings that an ingest has not finished.
    pub fn chosen(
        &self,
        selections: &[Selection],
        closing: bool,
    ) -> Result<Vec<(Recording, bool)>> {
        let (chooser, mut chosen) = (Chooser { archive: self, closing }, BTreeMap::new());
        for selection in selections {
            let (recordings, in_bulk) = chooser.select(selection)?;
            for recording in recordings {
                chosen.entry(recording.key).or_insert((recording, true)).1 &= in_bulk;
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
}

struct Chooser<'a> {
    archive: &'a Archive,
    closing: bool,
}

impl Chooser<'_> {
    fn select(&self, selection: &Selection) -> Result<Meant> {
        match selection {
            Selection::All => Ok((self.all()?, true)),
            Selection::Ticked(ids) => Ok((self.among("id", json!(ids))?, true)),
            Selection::Collection(name) => {
                let (mut found, wanted) = (self.all()?, name.to_lowercase());
                found.retain(|recording| recording.description.collection.to_lowercase() == wanted);
                ensure!(
                    !found.is_empty(),
                    Refusal::new(format!("no recording is in a collection called \"{name}\""))
                );
                Ok((found, true))
            }
            Selection::Named(name) => self.named(name),
        }
    }

    fn named(&self, name: &str) -> Result<Meant> {
        let ways = [
            Self::by_id,
            Self::by_identifier,
            Self::by_path,
            Self::by_file_name,
            Self::by_identifier_in_any_case,
        ];
        for way in ways {
            let (found, in_bulk) = way(self, name)?;
            if !found.is_empty() {
                return Ok((found, in_bulk));
            }
        }
        bail!("no recording has the ID, identifier or file \"{name}\"; `hearken status` lists them")
    }

    fn by_id(&self, id: &str) -> Result<Meant> {
        Ok((self.having("id = ?", [id])?, false))
    }

    fn by_identifier(&self, name: &str) -> Result<Meant> {
        let either = "description ->> 'identifier' = ?1 OR description ->> 'part_of' = ?1";
        let mut parts = self.having(&format!("?1 != '' AND ({either})"), [name])?;
        let is_own = |part: &Recording| part.description.identifier == name;
        // Closing an interview closes all its parts.
        if !self.closing && parts.iter().filter(|part| is_own(part)).count() == 1 {
            parts.retain(is_own);
        }
        let collections =
            HashSet::<_>::from_iter(parts.iter().map(|part| &part.description.collection));
        if parts.len() > 1 && collections.len() == 1 {
            Ok((parts, true))
        } else {
            at_most_one(name, parts)
        }
    }

    fn by_path(&self, path: &str) -> Result<Meant> {
        let mut files = self.archive.files_under(Path::new(path))?;
        // Closing a file closes all that its path has held.
        files.retain(|file| self.closing || !file.superseded);
        let found = self.among("key", files.iter().map(|file| file.recording).collect())?;
        Ok((found, files.iter().any(|file| file.is_below)))
    }

    fn by_file_name(&self, name: &str) -> Result<Meant> {
        at_most_one(name, self.having("file_name = ?", [name])?)
    }

    /// SQLite folds the case of ASCII alone.
    fn by_identifier_in_any_case(&self, name: &str) -> Result<Meant> {
        let sql = "SELECT * FROM (SELECT description ->> 'identifier' AS name FROM recordings
                   UNION SELECT description ->> 'part_of' FROM recordings) WHERE name != ''";
        let (mut alike, wanted) = (self.archive.texts_of(sql, [])?, name.to_lowercase());
        alike.retain(|own| own.to_lowercase() == wanted);
        match alike.as_slice() {
            [own] => self.by_identifier(own),
            _ => Ok(Meant::default()),
        }
    }

    fn all(&self) -> Result<Vec<Recording>> {
        self.having("TRUE", [])
    }

    fn among(&self, column: &str, values: serde_json::Value) -> Result<Vec<Recording>> {
        self.having(&format!("{column} IN (SELECT value FROM json_each(?))"), [values.to_string()])
    }

    fn having(&self, condition: &str, params: impl Params) -> Result<Vec<Recording>> {
        let reach = if self.closing { "TRUE".into() } else { Viewer::Staff.may_see() };
        self.archive.read_recordings(Viewer::Staff, &format!("{reach} AND {condition}"), params)
    }
}

fn at_most_one(name: &str, found: Vec<Recording>) -> Result<Meant> {
    let ids = Vec::from_iter(found.iter().map(|recording| recording.id.as_str()));
    ensure!(
        ids.len() <= 1,
        "\"{name}\" fits several recordings; name one by its ID: {}",
        ids.join(", ")
    );
    Ok((found, false))
}
