//! Bringing recordings that came in under format 1 under today's rules.
//!
//! What only staff have is treated as if it came in today. What visitors have stays, and staff are told.

use std::path::Path;

use anyhow::Result;
use rusqlite::Connection;
use serde::Serialize;

use crate::archive::access::holds;
use crate::archive::access::terms::Terms;
use crate::archive::accounts::log;
use crate::archive::catalogue::documents::Visibility;
use crate::archive::catalogue::{meanings::meanings, records};
use crate::archive::{Archive, Hold, Recording, Viewer};
use crate::formats::catalogue::{Column, Description, Field};
use crate::formats::document::Companion;

const ACTOR: &str = "the upgrade";

/// Something that visitors have, and that today's rules would have kept for staff.
#[derive(Debug, Serialize)]
pub struct Notice {
    pub recording: String,
    pub file: String,
    pub text: String,
}

impl Archive {
    pub(in crate::archive) fn finish_upgrade(&self) -> Result<()> {
        if !self.db.prepare("SELECT 1 FROM to_upgrade")?.exists([])? {
            return Ok(());
        }
        self.write(|db| {
            let due = "key IN (SELECT recording FROM to_upgrade)";
            for recording in self.read_recordings(Viewer::Staff, due, [])? {
                match Terms::read(db, recording.key)?.is_released {
                    true => self.tell_of(db, &recording)?,
                    false => self.keep_for_staff(db, &recording)?,
                }
            }
            Ok(db.execute("DELETE FROM to_upgrade", []).map(drop)?)
        })
    }

    fn keep_for_staff(&self, db: &Connection, recording: &Recording) -> Result<()> {
        let key = recording.key;
        records::rearrange(db, key, |sources| sources.move_tags(Description::into_staff_tags))?;
        holds::place_for(db, ACTOR, key, records::read(db, key)?.0.doubts(&meanings(db)?))?;
        for (document, _) in self.papers_beside(recording)? {
            db.execute("UPDATE documents SET state = 'staff' WHERE key = ?", [document])?;
        }
        Ok(())
    }

    fn tell_of(&self, db: &Connection, recording: &Recording) -> Result<()> {
        let (about, sources) = records::read(db, recording.key)?;
        let would_hold = Vec::from_iter(about.doubts(&meanings(db)?).into_iter().map(Hold::from));
        // Or the next ingest of an unchanged catalogue would undo what staff decide now.
        holds::change(db, recording.key, |_, lifted| {
            lifted.extend(would_hold.iter().map(|hold| hold.cause.clone()))
        })?;
        let mut texts: Vec<String> = would_hold.into_iter().map(|hold| hold.reason).collect();
        let is_tag = |field: &&Field| {
            let column = Column::Known(**field);
            **field != Field::SpeakerCount && sources.is_from_tags(&column, about.get(&column))
        };
        let tagged: Vec<&str> =
            Field::ALL.iter().filter(is_tag).map(|field| field.label()).collect();
        if !tagged.is_empty() {
            texts.push(format!(
                "its record shows these from its file's tags: {}",
                tagged.join(", ")
            ));
        }
        if about.title.is_empty() {
            texts.push("its file's name stands as its title".into());
        }
        let papers = self.papers_beside(recording)?.into_iter();
        texts.extend(
            papers.map(|(_, name)| format!("its document {name} only lay beside the sound")),
        );
        texts.iter().try_for_each(|text| notify(db, recording.key, text))
    }

    /// The keys and names of its shown documents that are no more than named after it.
    fn papers_beside(&self, recording: &Recording) -> Result<Vec<(i64, String)>> {
        let mut papers = Vec::new();
        let is_catalogued =
            |name: &str| recording.description.other.iter().any(|(_, cell)| cell.contains(name));
        for document in self.documents_for(Viewer::Staff, Some(recording.key), "")? {
            let companion = Companion::of(Path::new(&document.name));
            if document.state != Visibility::Staff
                && companion.is_named_after(Path::new(&recording.file_name))
                && !companion.is_for_the_audience
                && !is_catalogued(&document.name)
                && !self.content(&document)?.is_slides
            {
                papers.push((document.key, document.name));
            }
        }
        Ok(papers)
    }

    /// Those that nobody has dismissed, about recordings that visitors still get.
    pub fn notices(&self) -> Result<Vec<Notice>> {
        self.find_notices("TRUE")
    }

    /// The same, but each only once.
    pub fn take_unprinted_notices(&self) -> Result<Vec<Notice>> {
        let notices = self.find_notices("NOT printed")?;
        if !notices.is_empty() {
            self.db.execute("UPDATE notices SET printed = 1", [])?;
        }
        Ok(notices)
    }

    fn find_notices(&self, condition: &str) -> Result<Vec<Notice>> {
        let mut select = self.db.prepare_cached(&format!(
            "SELECT id, file_name, text FROM notices JOIN recordings ON key = recording
             WHERE {condition} AND access NOT IN ('private', 'unpublished') ORDER BY notices.rowid"
        ))?;
        let notices = select.query_map([], |row| {
            Ok(Notice { recording: row.get(0)?, file: row.get(1)?, text: row.get(2)? })
        })?;
        Ok(notices.collect::<Result<_, _>>()?)
    }

    pub fn notify(&self, recording: &Recording, text: &str) -> Result<()> {
        self.write(|db| notify(db, recording.key, text))
    }

    pub fn dismiss_notices(&self) -> Result<()> {
        self.write(|db| {
            db.execute("DELETE FROM notices", [])?;
            self.log(db, "dismissed the upgrade's notices", None, "")
        })
    }
}

pub(in crate::archive) fn notify(db: &Connection, key: i64, text: &str) -> Result<()> {
    db.prepare_cached("INSERT OR IGNORE INTO notices (recording, text) VALUES (?, ?)")?
        .execute((key, text))?;
    log::record(db, ACTOR, "would have kept for staff", Some(key), text)
}
