//! Fingerprints for the recordings of a format 1 archive, which had none.
//!
//! A copy that visitors could get before the upgrade may have been published on purpose. For what
//! was restricted by then it is only reported; whatever is restricted later passes to it as usual.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};

use super::index::{overlap, overlapping};
use super::marks::{self, Kind};
use super::spread::{ACTOR, Imposed, Source, Target};
use crate::archive::withheld::RESTRICTED;
use crate::archive::{Access, Archive, Recording, Viewer, log};
use crate::audio::fingerprint::peaks_of;

/// Values of `fingerprints.due`.
const WORDS_DUE: u8 = 2;
const SOUND_DUE: u8 = 1;

/// A recording that visitors get, and that would have been held had it come in now.
pub struct OlderCopy {
    pub recording: Recording,
    /// As the end of a sentence that begins "It would have been held because".
    pub reason: String,
}

impl Archive {
    /// Compares by their words the recordings that have no fingerprint yet. It gives each copy once.
    pub fn find_older_copies(&self) -> Result<Vec<OlderCopy>> {
        let mut found = Vec::new();
        for sound_hash in self.due(WORDS_DUE, "TRUE")? {
            found.extend(self.compare_older_words(&sound_hash)?);
        }
        Ok(found)
    }

    /// The sound hashes of those that are yet to be compared by their sound, or of the restricted ones among them.
    pub fn older_sounds(&self, only_restricted: bool) -> Result<Vec<String>> {
        self.due(SOUND_DUE, if only_restricted { RESTRICTED } else { "TRUE" })
    }

    fn due(&self, due: u8, condition: &str) -> Result<Vec<String>> {
        let sql = format!(
            "SELECT sound_hash FROM fingerprints CROSS JOIN recordings USING (sound_hash)
             WHERE due > 0 AND due = ? AND {condition}"
        );
        self.texts_of(&sql, [due])
    }

    fn if_due(&self, sound_hash: &str, due: u8) -> Result<Option<Recording>> {
        let condition = "AND sound_hash = (SELECT sound_hash FROM fingerprints WHERE sound_hash = ? AND due = ?)";
        Ok(self.find_recordings(Viewer::Staff, condition, (sound_hash, due))?.pop())
    }

    fn compare_older_words(&self, sound_hash: &str) -> Result<Vec<OlderCopy>> {
        let Some(recording) = self.if_due(sound_hash, WORDS_DUE)? else { return Ok(Vec::new()) };
        let marks = marks::of_words(&self.words(&recording)?);
        self.compare(sound_hash, Kind::Words, &marks)
    }

    /// It reads the access copy through. If that fails, the recording stays among [`Self::older_sounds`].
    pub fn compare_older_sound(&self, sound_hash: &str) -> Result<Vec<OlderCopy>> {
        let mut found = self.compare_older_words(sound_hash)?;
        if self.if_due(sound_hash, SOUND_DUE)?.is_some() {
            let marks = marks::of_peaks(&peaks_of(&self.media(sound_hash, "mp3"))?);
            found.extend(self.compare(sound_hash, Kind::Sound, &marks)?);
        }
        Ok(found)
    }
}

/// Notes that a fingerprint has been compared. Gives the recordings that are only to be reported,
/// by their keys, and keeps what was restricted before the upgrade from passing to them.
pub fn compared(db: &Connection, key: i64, kind: Kind) -> Result<Vec<(i64, String)>> {
    let due = if kind == Kind::Words { WORDS_DUE } else { SOUND_DUE };
    db.execute("UPDATE fingerprints SET due = due - 1 WHERE key = ? AND due = ?", (key, due))?;
    let mut reported = Vec::new();
    for other in overlapping(db, key)? {
        reported.extend(excuse(db, [key, other])?);
        reported.extend(excuse(db, [other, key])?);
    }
    Ok(reported)
}

fn excuse(db: &Connection, pair @ [from, to]: [i64; 2]) -> Result<Option<(i64, String)>> {
    let mut select = db.prepare_cached(
        "SELECT source.older_access, source.older_seals FROM fingerprints AS source, fingerprints AS target
         WHERE source.key = ? AND target.key = ? AND source.older_access IS NOT NULL
         AND target.older_access NOT IN ('private', 'unpublished')",
    )?;
    let former: Option<(Access, String)> =
        select.query_row(pair, |row| row.try_into()).optional()?;
    let Some((access, seals)) = former else { return Ok(None) };
    let (Some(source), Some(target)) = (Source::load(db, from)?, Target::load(db, to)?) else {
        return Ok(None);
    };
    let (source, shared) =
        (source.formerly(access, &seals)?, overlap(db, pair)?.unwrap_or_default());
    let mut imposed = Imposed::load(db, pair)?;
    let reason = imposed.excuse(&source, &shared, &target)?;
    imposed.save(db, pair)?;
    if let Some(reason) = &reason {
        log::record(db, ACTOR, "found a copy that is open", Some(target.key), reason)?;
    }
    Ok(reason.map(|reason| (target.key, reason)))
}
