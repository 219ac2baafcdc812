//! Knowing a file that was exported from the archive: one that has not been edited since, or that lacks sealed words.

use std::path::Path;

use anyhow::Result;

use crate::archive::{Archive, Recording};
use crate::formats::segments::{Script, read_existing};
use crate::formats::transcript::{Format, Provenance};
use crate::transcript::{CUT_MARK, Origin, Transcript};

/// JSON and CTM say so apart from their words.
pub fn is_cut(content: &[u8], script: &Script) -> bool {
    let text = String::from_utf8_lossy(content).to_lowercase();
    text.contains(CUT_MARK)
        || text.contains("\"sealed\":")
        || script.words().0.iter().any(|word| word.text.to_lowercase().contains(CUT_MARK))
}

/// Whether `script`, which was read from `file`, says just what an export of one of the recording's
/// transcripts would. Taking it could only lose: word times, doubts, later work and sealed words.
pub fn is_export(
    file: &Path,
    script: &Script,
    archive: &Archive,
    recording: &Recording,
) -> Result<bool> {
    let extension = file.extension().unwrap_or_default().to_string_lossy();
    let Some(format) = Format::with_extension(&extension) else { return Ok(false) };
    let said = |script: &Script| -> Vec<_> {
        script.words().0.into_iter().map(|word| (word.text, word.speaker, word.start_ms)).collect()
    };
    let (offered, duration_ms) = (said(script), recording.duration_ms);
    for version in archive.exportable_versions(recording)? {
        let (name, cuts_ms) = (recording.id.clone(), version.cuts_ms());
        let provenance = Provenance { name, cuts_ms, ..Provenance::default() };
        let words = archive.words(&version)?;
        let transcript = Transcript { origin: Origin::default(), duration_ms, words };
        let scripts = read_existing(file, &format.write(&provenance, &transcript));
        if !offered.is_empty() && scripts.is_ok_and(|scripts| said(&scripts[0]) == offered) {
            return Ok(true);
        }
    }
    Ok(false)
}
