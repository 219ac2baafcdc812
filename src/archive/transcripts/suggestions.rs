//! Corrections that visitors suggest. Anyone may add one while the box is open; staff alone read them.

use std::ops::Range;

use anyhow::{Result, ensure};
use rusqlite::{Connection, Params, params};

use super::OF_VERSION;
use crate::archive::{Archive, Correction, Passage, Recording, Refusal, Viewer};
use crate::transcript::{Word, text_of};

pub const LONGEST_SUGGESTION: usize = 2_000;
pub const LONGEST_NOTE: usize = 500;
const HOURLY_FOR_A_SENDER: u32 = 30;
const WAITING_FOR_A_SENDER: u32 = 300;
const HOURLY_FOR_A_RECORDING: u32 = 120;
const HOURLY: u32 = 300;
const MOST_WAITING: u32 = 5_000;

#[derive(Debug, thiserror::Error)]
#[error("too many suggestions have come in; please try again later")]
pub struct BoxFull;

pub struct Suggestion {
    pub key: i64,
    pub recording: Recording,
    pub passage: i64,
    /// The passage's words then. Sealed ones beside those that its author saw are in `text` too.
    pub shown: String,
    pub text: String,
    pub note: String,
    pub author: String,
    /// In UTC.
    pub time: String,
}

impl Archive {
    pub fn takes_suggestions(&self) -> Result<bool> {
        let mut select = self.db.prepare_cached("SELECT open FROM suggestion_box")?;
        Ok(select.query_row([], |row| row.get(0))?)
    }

    pub fn take_suggestions(&self, open: bool) -> Result<()> {
        self.write(|db| {
            db.execute("UPDATE suggestion_box SET open = ?", [open])?;
            self.log(
                db,
                if open { "turned suggestions on" } else { "turned suggestions off" },
                None,
                "",
            )
        })
    }

    /// `passage` is one of the recording's as its author was shown it. Sending one twice stores it once.
    pub fn suggest(
        &self,
        recording: &Recording,
        passage: &Passage,
        text: &str,
        note: &str,
        sender: &str,
    ) -> Result<()> {
        let (shown, note) = (passage.text(), note.trim());
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        for (what, text, limit) in
            [("suggestion", &*text, LONGEST_SUGGESTION), ("note", note, LONGEST_NOTE)]
        {
            let too_long = || Refusal::new(format!("a {what} may have at most {limit} characters"));
            ensure!(text.chars().count() <= limit, too_long());
        }
        ensure!(text != shown, Refusal::new("those are the words that the transcript has"));
        self.write(|db| {
            ensure!(self.takes_suggestions()?, Refusal::new("this archive takes no suggestions"));
            let lately = "made_at > datetime('now', '-1 hour')";
            let has_room = count(db, "waiting", [])? < MOST_WAITING
                && count(db, "waiting AND sender = ?", [sender])? < WAITING_FOR_A_SENDER
                && count(db, &format!("{lately} AND sender = ?"), [sender])? < HOURLY_FOR_A_SENDER
                && count(db, lately, [])? < HOURLY
                && count(db, &format!("{lately} AND recording = ?"), [recording.key])?
                    < HOURLY_FOR_A_RECORDING;
            ensure!(has_room, BoxFull);
            // What a seal leaves of a passage has no key of its own, and its words may come twice in it.
            let stored = format!("SELECT * {OF_VERSION} AND place = ?2");
            let at = params![recording.transcript, passage.place];
            let Passage { key, words, .. } = db.query_row(&stored, at, Passage::from_row)?;
            let [shown, text] = [&shown, &text].map(|text| in_place_of(passage, text, &words));
            db.execute(
                "INSERT INTO suggestions (recording, passage, shown, text, note, author, sender)
                 SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7 WHERE NOT EXISTS (SELECT 1 FROM suggestions
                     WHERE recording = ?1 AND waiting AND (passage, text, note) = (?2, ?4, ?5))",
                params![recording.key, key, shown, text, note, self.actor(), sender],
            )?;
            Ok(())
        })
    }

    /// How many are waiting, and a slice of them, oldest first.
    pub fn suggestions(&self, slice: Range<u32>) -> Result<(usize, Vec<Suggestion>)> {
        let slice = [slice.end - slice.start, slice.start];
        let found = self.find_suggestions("ORDER BY key LIMIT ? OFFSET ?", slice)?;
        Ok((count(&self.db, "waiting", [])? as usize, found))
    }

    pub fn suggestion(&self, key: i64) -> Result<Suggestion> {
        Ok(self.find_suggestions("AND key = ?", [key])?.pop().ok_or_else(|| not_waiting(key))?)
    }

    fn find_suggestions(&self, rest: &str, params: impl Params) -> Result<Vec<Suggestion>> {
        let mut select = self.db.prepare(&format!(
            "SELECT key, recording, passage, shown, text, note, author, made_at
             FROM suggestions WHERE waiting {rest}"
        ))?;
        let mut found = Vec::new();
        for row in select.query_map(params, |row| row.try_into())? {
            let (key, recording, passage, shown, text, note, author, time): (
                _,
                i64,
                _,
                _,
                _,
                _,
                _,
                _,
            ) = row?;
            let recording = self.find_recordings(Viewer::Staff, "AND key = ?", [recording])?;
            found.extend(recording.into_iter().next().map(|recording| Suggestion {
                key,
                recording,
                passage,
                shown,
                text,
                note,
                author,
                time,
            }));
        }
        Ok(found)
    }

    pub fn reject_suggestion(&self, suggestion: &Suggestion) -> Result<()> {
        self.write(|db| {
            settle(db, suggestion.key)?;
            let about = Some(suggestion.recording.key);
            self.log(db, "rejected a suggestion", about, &format!("number {}", suggestion.key))
        })
    }
}

impl Correction<'_> {
    /// Takes a suggestion off the list, together with the correction that accepts it.
    pub fn settle(&self, suggestion: &Suggestion) -> Result<()> {
        settle(self.db, suggestion.key)
    }
}

/// The text of `whole`, with `text` for the words of `piece`.
fn in_place_of(piece: &Passage, text: &str, whole: &[Word]) -> String {
    let is_seen = |word: &Word| {
        piece.words.iter().any(|seen| (seen.start_ms, &seen.text) == (word.start_ms, &word.text))
    };
    let before = &whole[..whole.iter().position(is_seen).unwrap_or(0)];
    let after = &whole[whole.iter().rposition(is_seen).map_or(whole.len(), |last| last + 1)..];
    let parts = [text_of(before), text.into(), text_of(after)];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

fn settle(db: &Connection, key: i64) -> Result<()> {
    let settled = db.execute(
        "UPDATE suggestions SET (waiting, shown, text, note) = (0, '', '', '') WHERE key = ? AND waiting",
        [key],
    )?;
    ensure!(settled == 1, not_waiting(key));
    Ok(())
}

fn not_waiting(key: i64) -> Refusal {
    Refusal::new(format!("suggestion {key} is not waiting; someone may have dealt with it"))
}

fn count(db: &Connection, condition: &str, params: impl Params) -> Result<u32> {
    let sql = format!("SELECT count(*) FROM suggestions WHERE {condition}");
    Ok(db.prepare_cached(&sql)?.query_row(params, |row| row.get(0))?)
}
