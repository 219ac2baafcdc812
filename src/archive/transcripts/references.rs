//! Reference transcripts, and the versions of a transcript that can be measured against them.
//! Both are for staff alone, whoever may hear the recording.

use anyhow::Result;
use rusqlite::{OptionalExtension, params};

use super::checked::HAS_CHECKS;
use crate::archive::{Archive, Recording, Viewer};
use crate::files::fingerprint;
use crate::formats::segments::Script;
use crate::transcript::{Origin, Word};

const REMOVE: &str = "DELETE FROM reference_transcripts WHERE recording = ?";

pub struct Reference {
    pub file_name: String,
    pub script: Script,
    pub snr_db: Option<f64>,
}

/// One of the transcripts that the machine has made of a recording.
#[derive(Debug, Clone, PartialEq)]
pub enum Version {
    /// The latest, whatever has been imported or corrected since.
    Current,
    /// The one before that.
    Previous,
    /// The latest that this system made.
    By(String),
}

impl Version {
    pub fn name(&self) -> &str {
        match self {
            Self::Current => "current",
            Self::Previous => "previous",
            Self::By(system) => system,
        }
    }
}

impl Archive {
    /// A recording has one reference. The result is whether this replaced another.
    pub fn set_reference(&self, recording: &Recording, reference: &Reference) -> Result<bool> {
        let script = serde_json::to_string(&reference.script)?;
        self.write(|db| {
            let replaced = db.execute(REMOVE, [recording.key])? > 0;
            db.execute(
                "INSERT INTO reference_transcripts (recording, file_name, version, script, snr_db) VALUES (?, ?, ?, ?, ?)",
                params![recording.key, reference.file_name, fingerprint(&[&script]), script, reference.snr_db],
            )?;
            self.log(db, "added a reference", Some(recording.key), "")?;
            Ok(replaced)
        })
    }

    /// Whether there was one.
    pub fn remove_reference(&self, recording: &Recording) -> Result<bool> {
        self.write(|db| {
            let was_there = db.execute(REMOVE, [recording.key])? > 0;
            if was_there {
                self.log(db, "removed a reference", Some(recording.key), "")?;
            }
            Ok(was_there)
        })
    }

    pub fn reference(&self, recording: &Recording) -> Result<Option<Reference>> {
        let mut select = self.db.prepare_cached(
            "SELECT file_name, script, snr_db FROM reference_transcripts WHERE recording = ?",
        )?;
        let found = select.query_row([recording.key], |row| row.try_into()).optional()?;
        let reference = |(file_name, script, snr_db): (_, String, _)| {
            Ok(Reference { file_name, script: serde_json::from_str(&script)?, snr_db })
        };
        found.map(reference).transpose()
    }

    /// Changes whenever the references do. None if there are none.
    pub fn references_fingerprint(&self) -> Result<Option<String>> {
        let mut select = self
            .db
            .prepare_cached("SELECT version FROM reference_transcripts ORDER BY recording")?;
        let versions: Vec<String> =
            select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        Ok((!versions.is_empty()).then(|| fingerprint(&versions)))
    }

    pub fn recordings_with_references(&self) -> Result<Vec<Recording>> {
        let having = "AND key IN (SELECT recording FROM reference_transcripts) ORDER BY file_name";
        self.find_recordings(Viewer::Staff, having, [])
    }

    /// Those with a reference or with checked passages.
    pub fn recordings_to_measure(&self) -> Result<Vec<Recording>> {
        let having = "key IN (SELECT recording FROM reference_transcripts)";
        let rest = format!("AND ({having} OR {HAS_CHECKS}) ORDER BY file_name");
        self.find_recordings(Viewer::Staff, &rest, [])
    }

    /// Every version that there is to choose, with the latest system first.
    pub fn versions(&self) -> Result<Vec<Version>> {
        let mut select = self.db.prepare_cached(
            "SELECT system FROM machine_passes GROUP BY system ORDER BY max(key) DESC",
        )?;
        let systems = select.query_map([], |row| row.get(0).map(Version::By))?;
        Ok([Ok(Version::Current), Ok(Version::Previous)]
            .into_iter()
            .chain(systems)
            .collect::<Result<_, _>>()?)
    }

    /// None if the recording never had such a version.
    pub fn words_of(&self, recording: &Recording, version: &Version) -> Result<Option<Vec<Word>>> {
        let words = |transcript| self.words(&recording.at_version(transcript));
        self.transcript_of(recording, version)?.map(words).transpose()
    }

    /// What the recogniser last heard, whatever has been imported or corrected since.
    pub fn machine_words(&self, recording: &Recording) -> Result<Vec<Word>> {
        Ok(self.words_of(recording, &Version::Current)?.unwrap_or_default())
    }

    pub fn origin_of(&self, recording: &Recording, version: &Version) -> Result<Option<Origin>> {
        let origin = |transcript| self.origin(&recording.at_version(transcript));
        self.transcript_of(recording, version)?.map(origin).transpose()
    }

    fn transcript_of(&self, recording: &Recording, version: &Version) -> Result<Option<i64>> {
        let (system, later) = match version {
            Version::Current => (None, 0),
            Version::Previous => (None, 1),
            Version::By(system) => (Some(system), 0),
        };
        let mut select = self.db.prepare_cached(
            "SELECT key FROM machine_passes WHERE recording = ? AND system = coalesce(?, system)
             ORDER BY key DESC LIMIT 1 OFFSET ? + 0",
        )?;
        Ok(select.query_row(params![recording.key, system, later], |row| row.get(0)).optional()?)
    }
}
