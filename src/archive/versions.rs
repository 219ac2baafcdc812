//! Adding versions of a transcript. None is ever overwritten.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};

use super::{Archive, Passage, Recording, words};
use crate::transcript::{Kind, Origin, Transcript, passages, span_ms};

impl Archive {
    /// Makes an imported transcript the current one. The machine's stays, to be measured.
    pub fn add_transcript(&self, recording: &Recording, transcript: &Transcript) -> Result<()> {
        self.write(|db| {
            let version = add_import(db, recording.key, self.actor(), transcript)?;
            make_current(db, recording.key, version)
        })
    }
}

pub(super) fn add_import(
    db: &Connection,
    recording: i64,
    author: &str,
    transcript: &Transcript,
) -> Result<i64> {
    let corrected = transcript.origin.kind == Kind::Corrected;
    let kind = if corrected { Kind::Corrected } else { Kind::Imported };
    add_whole(db, recording, ("import", kind), author, transcript)
}

/// Gives the version that is to be current: this one, unless people have worked on another.
pub(super) fn add_machine_pass(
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
    let version = add_whole(db, recording, ("transcribe", Kind::Machine), "", transcript)?;
    Ok(by_hand.filter(|(_, kind)| *kind != Kind::Machine).map_or(version, |(kept, _)| kept))
}

fn add_whole(
    db: &Connection,
    recording: i64,
    (action, kind): (&str, Kind),
    author: &str,
    transcript: &Transcript,
) -> Result<i64> {
    let Origin { recognizer, system, recipe, models, .. } = &transcript.origin;
    let models = serde_json::to_string(models)?;
    db.execute(
        "INSERT INTO transcripts (recording, kind, recognizer, system, recipe, models, action, author)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        params![recording, kind.name(), recognizer, system, recipe, models, action, author],
    )?;
    let version = db.last_insert_rowid();
    for (number, words) in passages(&transcript.words).enumerate() {
        let passage =
            Passage { key: 0, words: words.to_vec(), span_ms: span_ms(words), checked: false };
        add_passage(db, (version, version), &format!("{number:06x}"), &passage)?;
    }
    Ok(version)
}

/// Gives its key.
pub(super) fn add_passage(
    db: &Connection,
    (base, version): (i64, i64),
    place: &str,
    passage: &Passage,
) -> Result<i64> {
    let (text, timings) = words::to_columns(&passage.words);
    let mut insert = db.prepare_cached(
        "INSERT INTO passages (transcript, place, since, start_ms, end_ms, speaker, checked, words, text, timings)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )?;
    Ok(insert.insert(params![
        base,
        place,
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

pub(super) fn make_current(db: &Connection, recording: i64, version: i64) -> Result<()> {
    db.execute("UPDATE recordings SET transcript = ? WHERE key = ?", [version, recording])?;
    db.execute("INSERT INTO to_index (recording) VALUES (?)", [recording])?;
    Ok(())
}
