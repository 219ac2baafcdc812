//! Recognising another format, transfer or excerpt of a recording, so that what restricts one restricts both.
//!
//! A recording's fingerprint is stored before it is looked up, so of two that come in at once, at
//! least one finds the other. Both steps are done before it is finished, and so before anyone gets it.

mod align;
mod index;
mod marks;
mod older;
mod overlap;
mod piece;
mod spread;

use std::path::Path;

use anyhow::Result;
use rusqlite::Connection;

use super::holds;
use crate::archive::{Archive, Hold, Intake, Recording, Viewer};
use crate::audio::fingerprint::peaks_of;
use crate::fault::blame;
use crate::text::counted;
use crate::transcript::Word;
use marks::{Kind, Mark};
use spread::Target;
pub(in crate::archive) use spread::spread;

impl Intake<'_> {
    /// Makes its access copy from `original` unless it has one, and takes its fingerprint from that.
    pub fn copy_and_compare(&self, original: &Path) -> Result<()> {
        self.media().complete(original)?;
        self.archive.take_fingerprint(&self.sound_hash)
    }

    /// For a recording that has a fingerprint, as every one from a file has.
    pub(in crate::archive) fn compare_words(&self, words: &[Word]) -> Result<()> {
        if index::key_of(&self.archive.db, &self.sound_hash)?.is_some() {
            self.archive.compare(&self.sound_hash, Kind::Words, &marks::of_words(words))?;
        }
        Ok(())
    }

    pub(in crate::archive) fn discard_fingerprint(&self) -> Result<()> {
        match index::key_of(&self.archive.db, &self.sound_hash)? {
            Some(key) if self.finished()?.is_none() => {
                self.archive.write(|db| index::discard(db, key))
            }
            _ => Ok(()),
        }
    }
}

impl Archive {
    /// Compares an unfinished recording's access copy with the other recordings. Its words are
    /// compared when it is finished.
    pub fn take_fingerprint(&self, sound_hash: &str) -> Result<()> {
        if self.recording_with_sound(Viewer::Staff, sound_hash)?.is_none() {
            let peaks = peaks_of(&self.media(sound_hash, "mp3"))?;
            self.compare(sound_hash, Kind::Sound, &marks::of_peaks(&peaks))?;
        }
        Ok(())
    }

    /// So that what is about to be removed can be recognised afterwards. Where its access copy cannot
    /// be read, it is known by its words.
    pub(super) fn complete_fingerprints(&self, recordings: &[Recording]) -> Result<()> {
        recordings
            .iter()
            .try_for_each(|one| blame(self.compare_older_sound(&one.sound_hash)).map(drop))
    }

    /// The look-up, which is the long step, keeps no other writer waiting.
    fn compare(&self, sound_hash: &str, kind: Kind, marks: &[Mark]) -> Result<()> {
        let key = self.write(|db| {
            let key = index::key_for(db, sound_hash)?;
            index::store(db, key, kind, marks).map(|()| key)
        })?;
        let matches = self.unchanging(|| index::look_up(&self.db, key, kind, marks))?;
        self.write(|db| {
            index::link(db, key, matches)?;
            older::compared(db, key, kind)
        })
    }

    /// For staff: the others that share something with it, each with its fingerprint.
    fn sharing_with(&self, key: i64) -> Result<Vec<(i64, Recording)>> {
        let condition = "AND sound_hash = (SELECT sound_hash FROM fingerprints WHERE key = ?)";
        let mut sharing = Vec::new();
        for other in index::overlapping(&self.db, key)? {
            let found = self.find_recordings(Viewer::Staff, condition, [other])?.pop();
            sharing.extend(found.map(|recording| (other, recording)));
        }
        Ok(sharing)
    }

    /// For staff: its other formats and transfers, its excerpts, and what it is an excerpt of.
    pub fn copies(&self, recording: &Recording) -> Result<Vec<Recording>> {
        let mut copies = Vec::new();
        let Some(key) = index::key_of(&self.db, &recording.sound_hash)? else { return Ok(copies) };
        for (other, copy) in self.sharing_with(key)? {
            let shared = index::overlap(&self.db, [key, other])?;
            copies.extend(shared.filter(|shared| shared.is_copy).map(|_| copy));
        }
        Ok(copies)
    }

    /// For staff: a note of the holds and seals that it has from others, and the holds that others have from it.
    pub fn copy_notes(&self, recording: &Recording) -> Result<Vec<String>> {
        let reasons = |fingerprint: i64, cause: &str| -> Result<Vec<String>> {
            let holds = Target::load(&self.db, fingerprint)?.into_iter().flat_map(|one| one.holds);
            let holds = holds.filter(|hold| hold.cause.starts_with(cause));
            Ok(holds.map(|hold| format!("held because {}", hold.reason)).collect())
        };
        let Some(key) = index::key_of(&self.db, &recording.sound_hash)? else {
            return Ok(Vec::new());
        };
        let mut notes = reasons(key, spread::CAUSE)?;
        let carried = recording.seals.iter().filter(|seal| spread::is_carried(seal)).count();
        notes.extend((carried > 0).then(|| format!("{} carried over", counted(carried, "seal"))));
        for (other, copy) in self.sharing_with(key)? {
            let theirs = reasons(other, &spread::cause_of(&recording.id))?;
            notes.extend(theirs.iter().map(|reason| format!("{} is {reason}", copy.file_name)));
        }
        Ok(notes)
    }
}

/// Holds a recording that only its file's name or place connects with a restricted one.
pub(super) fn suspect(db: &Connection, key: i64, reason: &str) -> Result<()> {
    let hold = Hold::new(spread::cause_of("by name"), reason);
    holds::place(db, spread::ACTOR, key, &hold).map(drop)
}

/// Gives `to` the fingerprints that it lacks of its removed recordings, where `from` has them.
pub(in crate::archive) fn carry(from: &Connection, to: &Connection) -> Result<()> {
    let mut select = to.prepare("SELECT sound_hash FROM removed")?;
    let removed: Vec<String> = select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    for sound_hash in removed {
        let Some(theirs) = index::key_of(from, &sound_hash)? else { continue };
        let key = index::key_for(to, &sound_hash)?;
        for kind in [Kind::Words, Kind::Sound] {
            if let (None, Some(marks)) =
                (index::load(to, key, kind)?, index::load(from, theirs, kind)?)
            {
                index::store(to, key, kind, &marks)?;
                index::link(to, key, index::look_up(to, key, kind, &marks)?)?;
            }
        }
    }
    Ok(())
}
