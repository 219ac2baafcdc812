//! Which recordings a command or a form means.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use rusqlite::Params;
use serde_json::json;

use super::directory::UnknownName;
use super::interviews::are_parts;
use crate::archive::db::paths::restored;
use crate::archive::intake::KnownFile;
use crate::archive::{Archive, Recording, Refusal, Viewer};
use crate::files::walk;
use crate::text::name_key;

pub enum Selection {
    All,
    Collection(String),
    /// One recording by its ID, identifier, file name or path; or the parts of an interview; or all
    /// that came from a folder.
    Named(String),
    /// Recordings by their IDs, chosen in bulk from a list.
    Ticked(HashSet<String>),
}

/// Recordings by their keys, each with whether it is meant only in bulk.
type Meant = BTreeMap<i64, (Recording, bool)>;

fn meant(recordings: Vec<Recording>, in_bulk: bool) -> Meant {
    recordings.into_iter().map(|recording| (recording.key, (recording, in_bulk))).collect()
}

impl Archive {
    /// What the selections mean, each with whether it is meant only in bulk. For `closing`, a name
    /// reaches all that it may cover, and recordings that an ingest has not finished.
    pub fn chosen(
        &self,
        selections: &[Selection],
        closing: bool,
    ) -> Result<Vec<(Recording, bool)>> {
        let (chooser, mut chosen) = (Chooser { archive: self, closing }, Meant::new());
        for selection in selections {
            for (key, (recording, in_bulk)) in chooser.select(selection)? {
                chosen.entry(key).or_insert((recording, true)).1 &= in_bulk;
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
        let found = match selection {
            Selection::Named(name) => return self.named(name),
            Selection::All => self.having("TRUE", [])?,
            Selection::Ticked(ids) => self.among("id", json!(ids))?,
            Selection::Collection(name) => {
                let (mut found, wanted) = (self.having("TRUE", [])?, name.to_lowercase());
                found.retain(|recording| recording.description.collection.to_lowercase() == wanted);
                ensure!(
                    !found.is_empty() && !name.is_empty(),
                    Refusal::new(format!("no recording is in a collection called \"{name}\""))
                );
                found
            }
        };
        Ok(meant(found, true))
    }

    fn named(&self, name: &str) -> Result<Meant> {
        let by_id = self.having("id = ?", [name])?;
        if !by_id.is_empty() {
            return Ok(meant(by_id, false));
        }
        let mut by_file = self.by_path(name)?;
        if by_file.is_empty() {
            by_file = meant(self.having("file_name = ?", [name])?, false);
        }
        if by_file.is_empty() {
            by_file = self.by_like_name(name)?;
        }
        let mut parts =
            if self.closing { Vec::new() } else { self.with_identifiers(json!([name]))? };
        if self.closing || parts.is_empty() && by_file.is_empty() {
            parts = self.with_identifiers(json!(self.identifiers_like(name)?))?;
        }
        let by_identifier = self.interview(name, parts);
        let all = BTreeMap::from_iter(by_file.iter().chain(&by_identifier));
        let agree =
            [&by_file, &by_identifier].iter().all(|one| [0, all.len()].contains(&one.len()));
        let is_a_group = all.values().filter(|(_, in_bulk)| !in_bulk).count() <= 1;
        if !agree || !is_a_group {
            let ids = Vec::from_iter(all.values().map(|(one, _)| &*one.id));
            bail!(Refusal::new(format!(
                "\"{name}\" fits several recordings; name one by its ID or path: {}",
                ids.join(", ")
            )));
        }
        ensure!(!all.is_empty(), UnknownName(name.into()));
        Ok(if by_identifier.is_empty() { by_file } else { by_identifier })
    }

    fn interview(&self, name: &str, mut parts: Vec<Recording>) -> Meant {
        let is_own = |part: &Recording| name_key(&part.description.identifier) == name_key(name);
        // Closing an interview closes all its parts.
        if !self.closing && parts.iter().filter(|part| is_own(part)).count() == 1 {
            parts.retain(is_own);
        }
        let in_bulk = are_parts(name, &parts);
        meant(parts, in_bulk)
    }

    fn with_identifiers(&self, names: serde_json::Value) -> Result<Vec<Recording>> {
        let listed = "IN (SELECT value FROM json_each(?1) WHERE value != '')";
        let either = format!(
            "(description ->> 'identifier' {listed} OR description ->> 'part_of' {listed})"
        );
        self.having(&either, [names.to_string()])
    }

    /// Those that differ from `name` at most in case or Unicode form, which SQLite cannot fold.
    fn identifiers_like(&self, name: &str) -> Result<Vec<String>> {
        let sql = "SELECT * FROM (SELECT description ->> 'identifier' AS name FROM recordings
                   UNION SELECT description ->> 'part_of' FROM recordings) WHERE name IS NOT NULL";
        let (mut alike, wanted) = (self.archive.texts_of(sql, [])?, name_key(name));
        alike.retain(|own| name_key(own) == wanted);
        Ok(alike)
    }

    /// Closing reaches all that a path has held, and whatever a folder links to.
    fn by_path(&self, path: &str) -> Result<Meant> {
        let mut files = self.archive.files_under(Path::new(path))?;
        if self.closing {
            for below in walk(Path::new(path), |_| true).flatten().filter(|file| file.depth > 0) {
                let linked = self.archive.files_under(&below.path)?.into_iter();
                files.extend(linked.map(|file| KnownFile { is_below: true, ..file }));
            }
        }
        self.of_files(files)
    }

    /// By a path, or else a file's name, that differs at most in case or Unicode form.
    fn by_like_name(&self, name: &str) -> Result<Meant> {
        let Ok(path) = std::path::absolute(name) else { return Ok(Meant::new()) };
        let real =
            |above: &Path| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?));
        let wanted = name_key(path.ancestors().find_map(real).unwrap_or_default());
        let (mut files, mut namesakes, key) = (Vec::new(), Vec::new(), name_key(name));
        let mut select = self.archive.db.prepare_cached(
            "SELECT path, recording, superseded, file_name
             FROM recordings JOIN files ON recordings.key = recording",
        )?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let (recording, superseded) = (row.get(1)?, row.get(2)?);
            if let Ok(rest) = Path::new(&name_key(restored(row.get(0)?))).strip_prefix(&wanted) {
                files.push(KnownFile { recording, is_below: rest != Path::new(""), superseded });
            }
            if name_key(row.get::<_, String>(3)?) == key {
                namesakes.push(recording);
            }
        }
        if files.is_empty() {
            return Ok(meant(self.among("key", json!(namesakes))?, false));
        }
        self.of_files(files)
    }

    fn of_files(&self, mut files: Vec<KnownFile>) -> Result<Meant> {
        files.retain(|file| self.closing || !file.superseded);
        let named = files.iter().find(|file| !file.is_below && !file.superseded);
        let found = self.among("key", files.iter().map(|file| file.recording).collect())?;
        let mut found = meant(found, true);
        if let Some((_, in_bulk)) = named.and_then(|file| found.get_mut(&file.recording)) {
            *in_bulk = false;
        }
        Ok(found)
    }

    fn among(&self, column: &str, values: serde_json::Value) -> Result<Vec<Recording>> {
        self.having(&format!("{column} IN (SELECT value FROM json_each(?))"), [values.to_string()])
    }

    fn having(&self, condition: &str, params: impl Params) -> Result<Vec<Recording>> {
        let reach = if self.closing { "TRUE".into() } else { Viewer::Staff.may_see() };
        self.archive.read_recordings(Viewer::Staff, &format!("{reach} AND {condition}"), params)
    }
}
