//! Archives of text without sound, for measuring search.

use std::path::Path;

use anyhow::{Context, Result};

use crate::archive::{Archive, Entry, Original};
use crate::date::DateRange;
use crate::files::{Stamp, random_hex};
use crate::formats::catalogue::Description;
use crate::transcript::{Origin, Transcript, Word, span_ms};

impl Archive {
    /// A connection that does not wait for the disk, to an archive that nobody would miss.
    pub fn scratch(folder: &Path) -> Result<Self> {
        let archive = Self::open_or_create(folder)?;
        archive.db.pragma_update(None, "synchronous", "OFF")?;
        Ok(archive)
    }

    /// Stores and publishes a transcript that has no file, and returns its recording's ID.
    pub fn add_soundless(&self, description: &Description, words: Vec<Word>) -> Result<String> {
        let hash = random_hex::<16>()?;
        let (path, stamp) = (Path::new(&hash).join("-"), Stamp { size: 0, modified_ns: 0 });
        let original = Original { path, stamp, sha256: hash.clone(), sound_hash: hash };
        let intake = self.register(&original, &Entry { publish: true, ..Entry::default() })?;
        intake.describe(description, DateRange::parse(&description.date)?)?;
        let transcript =
            Transcript { origin: Origin::plain("none"), duration_ms: span_ms(&words).end, words };
        intake.finish(&transcript, None)?;
        Ok(intake.finished()?.context("the recording has been removed")?.id)
    }
}
