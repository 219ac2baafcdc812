//! Finding moved originals again by their sound.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::{job, walk};
use crate::archive::Archive;
use crate::audio::require_ffmpeg;
use crate::files::Stamp;
use crate::pipeline::{Event, Report, Tracker};
use crate::text::counted;

#[derive(Debug, Default, Serialize)]
pub struct Relinked {
    /// Each recording's ID, and where its original is now.
    pub found: Vec<(String, String)>,
    pub still_missing: usize,
}

impl std::fmt::Display for Relinked {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            f,
            "Found {}; {} still missing",
            counted(self.found.len(), "original"),
            self.still_missing
        )
    }
}

/// Looks under `paths` for the missing originals. Nothing is added or transcribed.
pub fn relink(archive: &Archive, paths: &[PathBuf], report: &Report) -> Result<Relinked> {
    require_ffmpeg()?;
    let mut missing = archive.missing_originals()?;
    // An archive that has moved has taken its uploads along.
    let uploads = Some(Archive::uploads_in(archive.folder())).filter(|folder| folder.is_dir());
    let paths = [paths, uploads.as_slice()].concat();
    let problems_only = |event: Event| {
        if let Event::Problem(problem) = event {
            report.problem(problem.file.as_ref(), &problem.message);
        }
    };
    let mut files =
        walk::find(&paths, Some(archive.folder()), None, &Report::new(&problems_only)).files;
    // A file that was only moved has its old size, so these usually end the search.
    let sizes: HashSet<i64> = missing.iter().map(|original| original.size).collect();
    files.sort_by_cached_key(|file| !Stamp::of(file).is_ok_and(|now| sizes.contains(&now.size)));
    let tracker = Tracker::new(files.iter().map(PathBuf::as_path), report);
    let mut found = Vec::new();
    for file in &files {
        let _done = tracker.begin(file);
        if missing.is_empty() || job::known(archive, file)?.is_some() {
            continue;
        }
        // What is not audio is not an original either.
        let Ok(original) = job::examine(archive, file) else { continue };
        if let Some(at) = missing.iter().position(|m| m.recording.has_sound(&original.sound_hash)) {
            archive.relink(&original)?;
            found.push((missing.swap_remove(at).recording.id, original.path.display().to_string()));
        }
    }
    Ok(Relinked { found, still_missing: missing.len() })
}
