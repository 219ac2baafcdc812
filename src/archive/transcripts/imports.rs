//! The transcript files that recordings were offered, and what became of them. For staff alone.

use anyhow::Result;
use rusqlite::{Connection, params};

use super::versions;
use crate::archive::{Action, Archive, Correction, Intake, Recording, Viewer};
use crate::transcript::{Kind, Transcript};

#[derive(Debug, Clone, Default)]
pub struct Import {
    pub file_name: String,
    pub sha256: String,
    /// Why it was not taken.
    pub refusal: Option<String>,
    /// JSON, which may quote sealed words.
    pub report: String,
    /// Staff should look it over.
    pub flagged: bool,
    /// In UTC. The archive sets it.
    pub made_at: String,
}

impl Archive {
    /// Makes `transcript` the current one. If that has corrections which are not to be replaced,
    /// nothing changes and the result is false.
    pub fn import_transcript(
        &self,
        recording: &Recording,
        transcript: &Transcript,
        import: &Import,
        replace_corrections: bool,
    ) -> Result<bool> {
        self.write(|db| {
            let current: Kind = db.query_row(
                "SELECT kind FROM transcripts WHERE key = (SELECT transcript FROM recordings WHERE key = ?)",
                [recording.key],
                |row| row.get(0),
            )?;
            if current == Kind::Corrected && !replace_corrections {
                return Ok(false);
            }
            let version = versions::add_import(db, recording.key, self.actor(), transcript)?;
            versions::make_current(db, recording.key, version)?;
            self.insert_import(db, recording, import).map(|()| true)
        })
    }

    /// Makes a new version as [`Self::correct`] does, but of the kind that the current one is. `change`
    /// also gets that kind, and may change the report and the flag of the last import that was taken.
    pub fn revise_import<T>(
        &self,
        recording: &Recording,
        change: impl FnOnce(&mut Correction, Kind, Option<&mut Import>) -> Result<T>,
    ) -> Result<T> {
        self.correct(recording, Action::Edit, |correction| {
            let kind = self.origin(&recording.at_version(correction.parent))?.kind;
            correction.like.1 = kind;
            let mut last = self.imports(recording)?.into_iter().find(|one| one.refusal.is_none());
            let result = change(correction, kind, last.as_mut())?;
            if let Some(Import { report, flagged, .. }) = last {
                correction.db.execute(
                    "UPDATE imports SET (report, flagged) = (?, ?)
                     WHERE key = (SELECT max(key) FROM imports WHERE recording = ? AND refusal IS NULL)",
                    params![report, flagged, recording.key],
                )?;
            }
            Ok(result)
        })
    }

    /// Records a refusal, or the file that a recording came in with.
    pub fn note_import(&self, recording: &Recording, import: &Import) -> Result<()> {
        self.write(|db| self.insert_import(db, recording, import))
    }

    fn insert_import(&self, db: &Connection, recording: &Recording, import: &Import) -> Result<()> {
        let Import { file_name, sha256, refusal, report, flagged, .. } = import;
        if refusal.is_none() {
            db.execute(UNFLAG, [recording.key])?;
            self.log(db, "import transcript", Some(recording.key), file_name)?;
        }
        db.execute(
            "INSERT INTO imports (recording, file_name, sha256, refusal, report, flagged) VALUES (?, ?, ?, ?, ?, ?)",
            params![recording.key, file_name, sha256, refusal, report, flagged],
        )?;
        Ok(())
    }

    /// Newest first.
    pub fn imports(&self, recording: &Recording) -> Result<Vec<Import>> {
        let mut select = self.db.prepare_cached(
            "SELECT file_name, sha256, refusal, report, flagged, made_at FROM imports
             WHERE recording = ? ORDER BY key DESC",
        )?;
        let imports = select.query_map([recording.key], |row| {
            let (file_name, sha256, refusal, report, flagged, made_at) = row.try_into()?;
            Ok(Import { file_name, sha256, refusal, report, flagged, made_at })
        })?;
        Ok(imports.collect::<Result<_, _>>()?)
    }

    /// The recording at its current transcript and at each that was recognised or imported, both
    /// whole and without what is sealed.
    pub fn exportable_versions(&self, recording: &Recording) -> Result<Vec<Recording>> {
        let mut select = self.db.prepare_cached(
            "SELECT key FROM transcripts WHERE recording = ? AND (base IS NULL OR key = ?) ORDER BY key DESC",
        )?;
        let mut versions = Vec::new();
        for key in select.query_map([recording.key, recording.transcript], |row| row.get(0))? {
            let whole = recording.at_version(key?);
            let cut = Recording { hidden_ms: whole.sealed_ms(), ..whole.clone() };
            versions.push(whole);
            versions.extend((!cut.hidden_ms.is_empty()).then_some(cut));
        }
        Ok(versions)
    }

    pub fn flagged_recordings(&self) -> Result<Vec<Recording>> {
        let flagged = "AND key IN (SELECT recording FROM imports WHERE flagged) ORDER BY file_name";
        self.find_recordings(Viewer::Staff, flagged, [])
    }

    pub fn mark_reviewed(&self, recording: &Recording) -> Result<()> {
        self.write(|db| match db.execute(UNFLAG, [recording.key])? {
            0 => Ok(()),
            _ => self.log(db, "review transcript", Some(recording.key), ""),
        })
    }

    /// False also while the sound of a recording that had a transcript is being replaced.
    pub fn never_had_transcript(&self, intake: &Intake) -> Result<bool> {
        let none = "SELECT NOT EXISTS (SELECT 1 FROM transcripts WHERE recording = ?)";
        Ok(self.db.query_row(none, [intake.key()], |row| row.get(0))?)
    }
}

const UNFLAG: &str = "UPDATE imports SET flagged = 0 WHERE recording = ? AND flagged";
