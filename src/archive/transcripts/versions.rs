//! Adding versions of a transcript. None is ever overwritten.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};

use super::words;
use crate::archive::{Archive, Passage, Recording};
use crate::text::Language;
use crate::transcript::{Kind, Origin, Transcript, passages, span_ms, text_of};

/// What made a version.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Action {
    Transcribe,
    Import,
    Edit,
    Rename,
    Replace,
    Accept,
    Undo(i64),
    GoBack(i64),
}

impl Action {
    /// As it is stored, and as the history and the log put it.
    fn wording(self) -> (&'static str, &'static str) {
        match self {
            Self::Transcribe => ("transcribe", "transcribed by machine"),
            Self::Import => ("import", "imported a transcript"),
            Self::Edit => ("edit", "corrected the transcript"),
            Self::Rename => ("rename", "renamed a speaker"),
            Self::Replace => ("replace", "replaced a name"),
            Self::Accept => ("accept", "accepted a suggestion"),
            Self::Undo(_) => ("undo", "undid a version"),
            Self::GoBack(_) => ("restore", "went back to a version"),
        }
    }

    pub fn name(self) -> &'static str {
        self.wording().0
    }

    pub fn description(self) -> String {
        let wording = self.wording().1;
        self.about()
            .map_or(wording.into(), |n| wording.replace("a version", &format!("version {n}")))
    }

    pub fn about(self) -> Option<i64> {
        match self {
            Self::Undo(version) | Self::GoBack(version) => Some(version),
            _ => None,
        }
    }

    pub(in crate::archive) fn named(name: &str, about: Option<i64>) -> Self {
        let about = about.unwrap_or_default();
        let (undo, back) = (Self::Undo(about), Self::GoBack(about));
        let others =
            [Self::Transcribe, Self::Import, Self::Rename, Self::Replace, Self::Accept, undo, back];
        others.into_iter().find(|action| action.name() == name).unwrap_or(Self::Edit)
    }
}

impl Archive {
    /// Makes an imported transcript the current one. The machine's stays, to be measured.
    pub fn add_transcript(&self, recording: &Recording, transcript: &Transcript) -> Result<()> {
        self.write(|db| {
            let version = add_import(db, recording.key, self.actor(), transcript)?;
            make_current(db, recording.key, version)?;
            let detail = format!("version {version}");
            self.log(db, &Action::Import.description(), Some(recording.key), &detail)
        })
    }
}

pub(in crate::archive) fn add_import(
    db: &Connection,
    recording: i64,
    author: &str,
    transcript: &Transcript,
) -> Result<i64> {
    let corrected = transcript.origin.kind == Kind::Corrected;
    let kind = if corrected { Kind::Corrected } else { Kind::Imported };
    add_whole(db, recording, Action::Import, kind, author, transcript)
}

/// Gives the version that is to be current: this one, unless people have worked on another.
pub(in crate::archive) fn add_machine_pass(
    db: &Connection,
    recording: i64,
    transcript: &Transcript,
) -> Result<i64> {
    let by_hand: Option<(i64, Kind)> = db
        .prepare_cached(
            "SELECT key, kind FROM transcripts WHERE recording = ? AND action != 'transcribe'
             ORDER BY key DESC LIMIT 1",
        )?
        .query_row([recording], |row| row.try_into())
        .optional()?;
    let version = add_whole(db, recording, Action::Transcribe, Kind::Machine, "", transcript)?;
    Ok(by_hand.filter(|(_, kind)| *kind != Kind::Machine).map_or(version, |(kept, _)| kept))
}

fn add_whole(
    db: &Connection,
    recording: i64,
    action: Action,
    kind: Kind,
    author: &str,
    transcript: &Transcript,
) -> Result<i64> {
    let Origin { recognizer, system, recipe, models, language, .. } = &transcript.origin;
    let models = serde_json::to_string(models)?;
    let mut language = language.or_else(|| Language::of_text(&text_of(&transcript.words)));
    if language.is_none() && action == Action::Import {
        language =
            db.query_row("SELECT language FROM recordings WHERE key = ?", [recording], |row| {
                row.get(0)
            })?;
    }
    db.execute(
        "INSERT INTO transcripts (recording, kind, recognizer, system, recipe, models, language, action, author)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![recording, kind.name(), recognizer, system, recipe, models, language, action.name(), author],
    )?;
    let version = db.last_insert_rowid();
    for (number, words) in passages(&transcript.words).enumerate() {
        let (place, span_ms) = (format!("{number:06x}"), span_ms(words));
        let passage = Passage { place, words: words.to_vec(), span_ms, ..Passage::default() };
        add_passage(db, version, version, &passage)?;
    }
    Ok(version)
}

/// Gives its key.
pub(super) fn add_passage(
    db: &Connection,
    base: i64,
    version: i64,
    passage: &Passage,
) -> Result<i64> {
    let (text, timings) = words::to_columns(&passage.words);
    let mut insert = db.prepare_cached(
        "INSERT INTO passages (transcript, place, since, start_ms, end_ms, speaker, checked, words, text, timings)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?;
    Ok(insert.insert(params![
        base,
        passage.place,
        version,
        passage.span_ms.start,
        passage.span_ms.end,
        passage.speaker(),
        passage.checked,
        passage.words.len() as u32,
        text,
        timings
    ])?)
}

pub(in crate::archive) fn make_current(
    db: &Connection,
    recording: i64,
    version: i64,
) -> Result<()> {
    crate::archive::access::drift::seal_strays(db, recording, version)?;
    db.execute(
        "UPDATE recordings SET transcript = ?1, language = (SELECT language FROM transcripts WHERE key = ?1)
         WHERE key = ?2",
        [version, recording],
    )?;
    db.execute("INSERT INTO to_index (recording) VALUES (?)", [recording])?;
    Ok(())
}
