//! The slides and papers that go with recordings, and who may read them.
//!
//! A document may quote anything that was said, so it is only for those who may hear all of its
//! recording, or all of every recording in its collection.

use std::path::Path;

use anyhow::Result;
use rusqlite::{OptionalExtension, Params, params};
use serde::Serialize;

use crate::archive::{Archive, Recording, Viewer};
use crate::files::random_hex;
use crate::formats::document::{Companion, Paged};
use crate::text::slides::Deck;
use crate::text::topics::{Topic, topics};
use crate::transcript::{Word, clock};

const COLLECTION: &str = "lower(recordings.description ->> 'collection')";
const OF_RECORDING: &str = "(documents.recording = ?1 OR collection = lower(trim(?2)))";

#[derive(Debug, Clone, Serialize)]
pub struct Document {
    #[serde(skip)]
    pub key: i64,
    #[serde(rename = "document")]
    pub id: String,
    pub name: String,
    /// Such as "12 slides".
    pub size: String,
    /// The ID of the recording that it is for, or else the name of the collection.
    pub recording: Option<String>,
    pub collection: Option<String>,
    #[serde(skip)]
    pub state: Visibility,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Visibility {
    /// An ingest found it, and has yet to see whether it is a transcript.
    Waiting,
    Shown,
    /// It guides recognition, and only staff may read it.
    Staff,
    /// Only its name and hash are kept, so that no ingest brings it back.
    Removed,
}

impl Visibility {
    const ALL: [Self; 4] = [Self::Waiting, Self::Shown, Self::Staff, Self::Removed];

    fn name(self) -> &'static str {
        ["waiting", "shown", "staff", "removed"][self as usize]
    }
}

#[derive(Clone, Copy)]
pub enum Owner<'a> {
    /// By its key.
    Recording(i64),
    Collection(&'a str),
}

impl<'a> Owner<'a> {
    pub fn of(recording: &Recording) -> Self {
        Self::Recording(recording.key)
    }

    fn columns(self) -> (Option<i64>, Option<&'a str>) {
        match self {
            Self::Recording(key) => (Some(key), None),
            Self::Collection(name) => (None, Some(name)),
        }
    }
}

impl Viewer {
    fn may_read(self) -> String {
        let is_open = format!("{} AND seals = '[]'", self.is_let_in());
        let members = |test: &str| {
            format!("EXISTS (SELECT 1 FROM recordings WHERE {COLLECTION} = collection AND {test})")
        };
        match self {
            Self::Staff => "state != 'removed'".into(),
            _ => format!(
                "state = 'shown' AND (EXISTS (SELECT 1 FROM recordings WHERE key = documents.recording AND {} AND {is_open})
                 OR {} AND NOT {})",
                self.may_see(),
                members(&self.may_see()),
                members(&format!("NOT ({is_open})"))
            ),
        }
    }
}

/// A document that is named after a file would tell visitors the file's `unreleased` name.
fn name_for(viewer: Viewer, name: String, unreleased: Option<String>) -> String {
    let companion = Companion::of(Path::new(&name));
    let tells = unreleased.is_some_and(|file| companion.is_named_after(Path::new(&file)));
    if tells && viewer != Viewer::Staff { companion.own_name } else { name }
}

impl Archive {
    /// Whether an ingest has met this file before, even if it has been removed since.
    pub fn has_met_document(&self, owner: Owner, name: &str, sha256: &str) -> Result<bool> {
        let mut select = self.db.prepare_cached(
            "SELECT 1 FROM documents WHERE (recording = ? OR collection = lower(trim(?)))
             AND (sha256 = ? OR name = ? AND state = 'removed')",
        )?;
        let (recording, collection) = owner.columns();
        Ok(select.exists(params![recording, collection, sha256, name])?)
    }

    /// It takes the place of any that has its name or its hash. Returns its ID.
    pub fn add_document(
        &self,
        owner: Owner,
        name: &str,
        sha256: &str,
        content: &Paged,
        state: Visibility,
    ) -> Result<String> {
        let (recording, collection) = owner.columns();
        let mut length = self.db.prepare_cached(
            "SELECT duration_ms FROM recordings WHERE key = ? AND duration_ms > 0",
        )?;
        let length: Option<u32> = length.query_row([recording], |row| row.get(0)).optional()?;
        if let Some((last, length)) = content.times.last().zip(length) {
            let (at, end) = (clock(last.start_ms), clock(length));
            anyhow::ensure!(
                last.start_ms <= length,
                "a slide comes up at {at}, but the recording ends at {end}"
            );
        }
        self.write(|db| {
            // A new copy of what staff keep to themselves stays theirs.
            let hidden = format!("SELECT 1 FROM documents WHERE {OF_RECORDING} AND (name = ?3 OR sha256 = ?4) AND state = 'staff'");
            let stays_hidden = db.prepare_cached(&hidden)?.exists(params![recording, collection, name, sha256])?;
            let state = if stays_hidden { Visibility::Staff } else { state };
            let mut delete = db.prepare_cached(&format!(
                "DELETE FROM documents WHERE {OF_RECORDING} AND (name = ?3 OR sha256 = ?4) RETURNING id"
            ))?;
            let earlier = delete.query_map(params![recording, collection, name, sha256], |row| row.get(0))?;
            let id = earlier.last().transpose()?.map_or_else(random_hex::<8>, Ok)?;
            db.execute(
                "INSERT INTO documents (id, recording, collection, name, sha256, state, size, content)
                 VALUES (?, ?, lower(trim(?)), ?, ?, ?, ?, ?)",
                params![id, recording, collection, name, sha256, state.name(), content.size(), serde_json::to_string(content)?],
            )?;
            self.log(db, "attached a document", recording, name)?;
            Ok(id)
        })
    }

    pub fn set_visibility(&self, document: &Document, state: Visibility) -> Result<()> {
        self.write(|db| {
            let recording = db.query_row(
                "UPDATE documents SET state = ?1, content = iif(?1 = 'removed', '', content)
                 WHERE key = ?2 AND state != 'removed' RETURNING recording",
                params![state.name(), document.key],
                |row| row.get(0),
            );
            let action = match state {
                Visibility::Removed => "removed a document",
                Visibility::Shown => "showed a document",
                _ => "kept a document for staff",
            };
            recording.optional()?.map_or(Ok(()), |key| self.log(db, action, key, &document.name))
        })
    }

    fn find_documents(
        &self,
        viewer: Viewer,
        rest: &str,
        params: impl Params,
    ) -> Result<Vec<Document>> {
        let mut select = self.db.prepare_cached(&format!(
            "SELECT key, id, name, size, (SELECT id FROM recordings WHERE key = documents.recording),
                coalesce((SELECT description ->> 'collection' FROM recordings WHERE {COLLECTION} = collection), collection), state,
                (SELECT file_name FROM recordings WHERE key = documents.recording AND NOT file_name_released)
             FROM documents WHERE {} {rest} ORDER BY collection NOTNULL, name, key",
            viewer.may_read()
        ))?;
        let documents = select.query_map(params, |row| {
            let (key, id, name, size, recording, collection, state, unreleased) = row.try_into()?;
            let (state, name): (String, _) = (state, name_for(viewer, name, unreleased));
            let state = Visibility::ALL
                .into_iter()
                .find(|one| one.name() == state)
                .unwrap_or(Visibility::Staff);
            Ok(Document { key, id, name, size, recording, collection, state })
        })?;
        Ok(documents.collect::<Result<_, _>>()?)
    }

    pub fn all_documents(&self, viewer: Viewer) -> Result<Vec<Document>> {
        self.find_documents(viewer, "", [])
    }

    pub fn document(&self, viewer: Viewer, id: &str) -> Result<Option<Document>> {
        Ok(self.find_documents(viewer, "AND id = ?", [id])?.pop())
    }

    /// Its own, and then its collection's.
    pub fn documents(&self, viewer: Viewer, recording: &Recording) -> Result<Vec<Document>> {
        self.documents_for(viewer, Some(recording.key), &recording.description.collection)
    }

    pub fn documents_for(
        &self,
        viewer: Viewer,
        recording: Option<i64>,
        collection: &str,
    ) -> Result<Vec<Document>> {
        self.find_documents(viewer, &format!("AND {OF_RECORDING}"), params![recording, collection])
    }

    /// Empty if it has just been removed.
    pub fn content(&self, document: &Document) -> Result<Paged> {
        let sql = "SELECT content FROM documents WHERE key = ? AND state != 'removed'";
        let content = self.texts_of(sql, [document.key])?.pop();
        Ok(content.map_or_else(|| Ok(Paged::default()), |json| serde_json::from_str(&json))?)
    }

    /// Gives each document of a recording or, for none, those of all collections, by its key.
    pub(in crate::archive) fn contents(&self, recording: Option<i64>) -> Result<Vec<(i64, Paged)>> {
        let mut select = self.db.prepare_cached(
            "SELECT key, content FROM documents WHERE recording IS ? AND state != 'removed'",
        )?;
        let read = |row: &rusqlite::Row| {
            Ok((row.get(0)?, serde_json::from_str(row.get_ref(1)?.as_str()?)?))
        };
        select.query_and_then([recording], read)?.collect()
    }

    /// Its slides, if the speech follows them, or else its topics. Both come from the `passages`
    /// that its viewer gets, as they are now.
    pub fn chapters(
        &self,
        viewer: Viewer,
        recording: &Recording,
        passages: &[&[Word]],
    ) -> Result<Vec<Topic>> {
        for document in
            self.documents(viewer, recording)?.iter().filter(|one| one.recording.is_some())
        {
            let content = self.content(document)?;
            let deck = Deck::new(&content.pages, recording.language());
            let chapters = deck.chapters(&content.slide_times(&deck, passages), passages);
            if chapters.len() > 1 {
                return Ok(chapters);
            }
        }
        Ok(topics(passages, recording.language()))
    }
}
