//! How does a folder become part of the archive? Each recording's stages, as a job that can be
//! repeated until it has finished once.

mod catalogues;
mod engine;
mod job;
mod progress;
mod recognise;
mod report;
mod transcribe;
mod walk;

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::archive::Archive;
use crate::audio::require_ffmpeg;
use crate::search::Index;
pub use engine::Engine;
pub use job::Summary;
pub use progress::Progress;
pub use report::{Event, Remark, Report};
pub use transcribe::{Transcribed, transcribe};

#[derive(Clone, Default)]
pub struct Request {
    /// Files, and folders to search for them.
    pub paths: Vec<PathBuf>,
    /// Used instead of each folder's `catalogue.csv`.
    pub catalogue: Option<PathBuf>,
    /// Publish the new recordings about which the catalogue says nothing.
    pub publish: bool,
}

/// Adds recordings. A bad file is reported and passed over; an error means that the run stopped.
pub fn ingest(
    archive: &Path,
    request: &Request,
    engine: &Engine,
    report: &Report,
) -> Result<Summary> {
    require_ffmpeg()?;
    let found = walk::find(&request.paths, Some(archive), request.catalogue.as_deref(), report);
    let entries =
        catalogues::entries(&found, request.catalogue.as_deref(), request.publish, report)?;
    let archive = Archive::open_or_create(archive)?;
    let index = Index::open(&archive)?;
    job::run_all(archive, &index, found.files.into_iter().zip(entries).collect(), engine, report)
}
