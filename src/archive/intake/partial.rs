//! Recordings that came in under format 1, which may have read only part of their sound. Each keeps the
//! hash that it has, so all that is known by that hash stays true.

use std::path::Path;

use anyhow::Result;
use rusqlite::{OptionalExtension, params};

use crate::archive::access::holds;
use crate::archive::db::paths::stored;
use crate::archive::{Archive, Hold, Recording};
use crate::audio::SoundHashes;
use crate::files::Stamp;

impl Archive {
    /// The hash by which this archive knows the sound of a file, or will once it has it.
    pub fn sound_hash(&self, path: &Path) -> Result<String> {
        let SoundHashes { whole, partial } = SoundHashes::of(path)?;
        // Where a first track gave no words it may be a tone or silence, which many tapes share.
        // Then it must be the same file, unless a wrong guess would escape a restriction.
        let mut select = self.db.prepare_cached(
            "SELECT sound_hash FROM partial_sounds
             WHERE (whole_hash = ?1 OR sound_hash = ?2 AND whole_hash IS NULL)
             AND (sound_hash IN (SELECT sound_hash FROM removed)
                OR EXISTS (SELECT 1 FROM recordings WHERE sound_hash = partial_sounds.sound_hash AND (
                    whole_hash IS NOT NULL
                    OR EXISTS (SELECT 1 FROM passages WHERE transcript IN
                        (SELECT key FROM machine_passes WHERE recording = recordings.key))
                    OR access NOT IN ('public', 'unpublished') OR seals != '[]' OR holds != '[]'
                    OR EXISTS (SELECT 1 FROM files WHERE recording = recordings.key
                        AND (path = ?3 OR size = ?4 AND modified_ns = ?5)))))
             ORDER BY whole_hash IS NULL",
        )?;
        let (path, stamp) = (path.canonicalize()?, Stamp::of(path)?);
        let file = params![whole, partial, stored(&path), stamp.size, stamp.modified_ns];
        Ok(select.query_row(file, |row| row.get(0)).optional()?.unwrap_or(whole))
    }

    /// Whether its original has yet to be read for what format 1 may have missed.
    pub fn may_lack_sound(&self, recording: &Recording) -> Result<bool> {
        let sql = "SELECT 1 FROM partial_sounds WHERE sound_hash = ? AND whole_hash IS NULL";
        Ok(self.db.prepare_cached(sql)?.exists([&recording.sound_hash])?)
    }

    /// Whether it has gained sound, or other times, since it was last transcribed.
    pub fn has_unheard_sound(&self, recording: &Recording) -> Result<bool> {
        let sql = "SELECT 1 FROM partial_sounds
                   WHERE sound_hash = ? AND whole_hash IS NOT NULL AND NOT is_heard";
        Ok(self.db.prepare_cached(sql)?.exists([&recording.sound_hash])?)
    }

    /// Call this once it has a transcript of all its sound.
    pub fn note_heard(&self, recording: &Recording) -> Result<()> {
        let sql = "UPDATE partial_sounds SET is_heard = 1 WHERE sound_hash = ? AND whole_hash IS NOT NULL";
        self.db.execute(sql, [&recording.sound_hash])?;
        Ok(())
    }

    /// Notes that format 1 missed nothing of it.
    pub fn confirm_reading(&self, recording: &Recording) -> Result<()> {
        self.db
            .execute("DELETE FROM partial_sounds WHERE sound_hash = ?", [&recording.sound_hash])?;
        Ok(())
    }

    /// Gives it all the sound of `original`, which is then to be transcribed. The `others` are
    /// files that were taken for copies and are not. The next ingest of them reads them afresh.
    pub fn extend_reading(
        &self,
        recording: &Recording,
        original: &Path,
        whole_hash: &str,
        others: &[&Path],
    ) -> Result<()> {
        let key = recording.key;
        let reason = "its original has more sound, or other times, than its seals were made for";
        self.write(|db| {
            let sql = "SELECT seals != '[]' FROM recordings WHERE key = ?";
            if db.query_row(sql, [key], |row| row.get(0))? {
                holds::place(db, self.actor(), key, &Hold::new("whole sound", reason))?;
            }
            Ok(())
        })?;
        self.media_of(recording).make_again(original)?;
        self.write(|db| {
            for path in others {
                let sql = "UPDATE files SET modified_ns = 0 WHERE recording = ? AND path = ?";
                db.execute(sql, params![key, stored(path)])?;
            }
            // Otherwise one of those would be taken for a good copy of it.
            db.execute("UPDATE recordings SET damage = NULL WHERE key = ?", [key])?;
            let sql = "UPDATE partial_sounds SET whole_hash = ? WHERE sound_hash = ?";
            db.execute(sql, [whole_hash, &recording.sound_hash])?;
            self.log(db, "read all of its sound", Some(key), "")
        })
    }
}
