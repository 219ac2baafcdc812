//! Fingerprints for the recordings of a format 1 archive, which had none.
//!
//! A copy that visitors could get before the upgrade may have been published on purpose. For what
//! was restricted by then it is only reported; whatever is restricted later passes to it as usual.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};

use super::index::{overlap, overlapping};
use super::marks;
use super::marks::Kind;
use super::spread::{Imposed, Source, Target};
use crate::archive::access::terms::RESTRICTED;
use crate::archive::db::upgrade;
use crate::archive::{Access, Archive, Recording, Viewer};
use crate::audio::fingerprint::peaks_of;

/// Values of `fingerprints.due`.
const WORDS_DUE: u8 = 2;
const SOUND_DUE: u8 = 1;

impl Archive {
    /// For staff: those that are yet to be compared by their words.
    pub fn older_transcripts(&self) -> Result<Vec<Recording>> {
        let due =
            "AND sound_hash IN (SELECT sound_hash FROM fingerprints WHERE due > 0 AND due = ?)";
        self.find_recordings(Viewer::Staff, due, [WORDS_DUE])
    }

    /// The sound hashes of those that are yet to be compared by their sound, or of the restricted ones among them.
    pub fn older_sounds(&self, only_restricted: bool) -> Result<Vec<String>> {
        let condition = if only_restricted { RESTRICTED } else { "TRUE" };
        let sql = format!(
            "SELECT sound_hash FROM fingerprints CROSS JOIN recordings USING (sound_hash)
             WHERE due > 0 AND {condition}"
        );
        self.texts_of(&sql, [])
    }

    fn if_due(&self, sound_hash: &str, due: u8) -> Result<Option<Recording>> {
        let condition = "AND sound_hash = (SELECT sound_hash FROM fingerprints WHERE sound_hash = ? AND due = ?)";
        Ok(self.find_recordings(Viewer::Staff, condition, (sound_hash, due))?.pop())
    }

    pub fn compare_older_words(&self, recording: &Recording) -> Result<()> {
        let Some(now) = self.if_due(&recording.sound_hash, WORDS_DUE)? else { return Ok(()) };
        self.compare(&now.sound_hash, Kind::Words, &marks::of_words(&self.words(&now)?))
    }

    /// If its access copy cannot be read, the recording stays among [`Self::older_sounds`].
    pub fn compare_older_sound(&self, sound_hash: &str) -> Result<()> {
        if let Some(recording) = self.if_due(sound_hash, WORDS_DUE)? {
            self.compare_older_words(&recording)?;
        }
        if self.if_due(sound_hash, SOUND_DUE)?.is_some() {
            let marks = marks::of_peaks(&peaks_of(&self.media(sound_hash, "mp3"))?);
            self.compare(sound_hash, Kind::Sound, &marks)?;
        }
        Ok(())
    }
}

/// Notes that a fingerprint has been compared. What was restricted before the upgrade is kept from
/// passing to a copy that visitors had by then, and staff are told instead.
pub fn compared(db: &Connection, key: i64, kind: Kind) -> Result<()> {
    let due = if kind == Kind::Words { WORDS_DUE } else { SOUND_DUE };
    db.execute("UPDATE fingerprints SET due = due - 1 WHERE key = ? AND due = ?", (key, due))?;
    for other in overlapping(db, key)? {
        excuse(db, [key, other])?;
        excuse(db, [other, key])?;
    }
    Ok(())
}

fn excuse(db: &Connection, pair @ [from, to]: [i64; 2]) -> Result<()> {
    let mut select = db.prepare_cached(
        "SELECT source.older_access, source.older_seals FROM fingerprints AS source, fingerprints AS target
         WHERE source.key = ? AND target.key = ? AND source.older_access IS NOT NULL
         AND target.older_access NOT IN ('private', 'unpublished')",
    )?;
    let former: Option<(Access, String)> =
        select.query_row(pair, |row| row.try_into()).optional()?;
    let Some((access, seals)) = former else { return Ok(()) };
    let (Some(source), Some(target)) = (Source::load(db, from)?, Target::load(db, to)?) else {
        return Ok(());
    };
    let (source, shared) =
        (source.formerly(access, &seals)?, overlap(db, pair)?.unwrap_or_default());
    let mut imposed = Imposed::load(db, pair)?;
    let reason = imposed.excuse(&source, &shared, &target)?;
    imposed.save(db, pair)?;
    reason.map_or(Ok(()), |reason| upgrade::notify(db, target.key, &reason))
}
