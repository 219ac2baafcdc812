//! What can be heard in each recording, and how well.

use anyhow::Result;
use rusqlite::{OptionalExtension, params};

use crate::archive::{Archive, Intake, Recording, Viewer};
use crate::audio::{Findings, Label, Quality, Stretch};
use crate::text::topics::Topic;

impl Intake<'_> {
    pub fn save_findings(&self, findings: &Findings) -> Result<()> {
        let Findings { stretches, quality, words, .. } = findings;
        let Quality { snr_db, bandwidth_hz, clipped, estimated_wer } = quality;
        let labels: Vec<_> = stretches.iter().map(|s| (s.label, s.start_ms, s.end_ms)).collect();
        let labels = serde_json::to_string(&labels)?;
        self.archive.db.execute(
            "REPLACE INTO sounds VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![self.key(), snr_db, bandwidth_hz, clipped, estimated_wer, words, labels],
        )?;
        Ok(())
    }
}

impl Archive {
    /// In order, with gaps wherever something is hidden from the viewer.
    pub fn stretches(&self, recording: &Recording) -> Result<Vec<Stretch>> {
        let mut select = self.db.prepare_cached("SELECT labels FROM sounds WHERE recording = ?")?;
        let labels: Option<String> =
            select.query_row([recording.key], |row| row.get(0)).optional()?;
        let labels: Vec<(Label, u32, u32)> =
            serde_json::from_str(labels.as_deref().unwrap_or("[]"))?;
        let mut shown = Vec::new();
        for (label, mut start_ms, end_ms) in labels {
            for hidden in recording.hidden_ms().iter().filter(|hidden| hidden.start < end_ms) {
                shown.push(Stretch { label, start_ms, end_ms: hidden.start });
                start_ms = start_ms.max(hidden.end);
            }
            shown.push(Stretch { label, start_ms, end_ms });
        }
        shown.retain(|stretch| stretch.start_ms < stretch.end_ms);
        Ok(shown)
    }

    /// From the words that its viewer gets, as they are now.
    pub fn topics(&self, viewer: Viewer, recording: &Recording) -> Result<Vec<Topic>> {
        let passages = self.passage_words(recording, 0..u32::MAX)?;
        self.chapters(viewer, recording, &passages.iter().map(Vec::as_slice).collect::<Vec<_>>())
    }

    pub fn qualities(&self, recordings: &[Recording]) -> Result<Vec<Quality>> {
        recordings.iter().map(|recording| self.quality(recording)).collect()
    }

    /// For staff. It covers the whole recording, sealed or not.
    pub fn quality(&self, recording: &Recording) -> Result<Quality> {
        let mut select = self.db.prepare_cached(
            "SELECT snr_db, bandwidth_hz, clipped, round(estimated_wer, 1) FROM qualities WHERE recording = ?",
        )?;
        let found = select.query_row([recording.key], |row| row.try_into()).optional()?;
        let (snr_db, bandwidth_hz, clipped, estimated_wer) = found.unwrap_or_default();
        Ok(Quality { snr_db, bandwidth_hz, clipped, estimated_wer })
    }
}
