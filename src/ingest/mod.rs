//! How does a folder become part of the archive? Each recording's stages, as a job that can be
//! repeated until it has finished once.

pub(crate) mod catalogue;
pub mod combine;
mod documents;
mod dry_run;
pub mod import;
mod job;
mod outputs;
pub mod queue;
pub(crate) mod refresh;
mod relink;
pub(crate) mod spec_builder;
mod sweep;
mod transcribe;
pub mod upgrade;
pub(crate) mod walk;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::archive::{Archive, Entry};
use crate::audio::require_ffmpeg;
use crate::files::Bounds;
use crate::pipeline::{Engine, Report};
use crate::search::Index;
pub use catalogue::pairing::Findings;
pub use catalogue::update::{Updated, Updating, update_records};
pub use documents::Attachment;
use documents::Companions;
pub use dry_run::{DryRun, dry_run};
pub use job::Summary;
pub use queue::upload::{
    MAX_UPLOAD_FILES, UPLOAD_LIMIT_GB, Upload, sweep_partial_uploads, unwritable,
};
pub use queue::worker::work_through;
pub use relink::{Relinked, relink};
pub use spec_builder::SpecBuilder;
pub use sweep::Sweep;
pub use transcribe::{Transcribed, Transcription, transcribe};

#[derive(Clone, Default)]
pub struct Request {
    /// Files, and folders to search for them.
    pub paths: Vec<PathBuf>,
    /// Used instead of each folder's `catalogue.csv`.
    pub catalogue: Option<PathBuf>,
    /// Publish the new recordings about which the catalogue says nothing.
    pub publish: bool,
    /// Greedy search, with no language model.
    pub plain: bool,
    /// The number of speakers, for the records that give none.
    pub speakers: Option<NonZeroUsize>,
    /// Also transcribe again the recordings whose models have changed: all of them, if there are no paths.
    pub refresh: bool,
    /// [`Archive::closings`] when the run was asked for, if it has waited since.
    pub closings: Option<i64>,
    pub bounds: Bounds,
}

/// Adds recordings. A bad file is reported and passed over; an error means that the run stopped.
pub fn ingest(
    archive: &Path,
    request: &Request,
    engine: &Engine,
    report: &Report,
) -> Result<Summary> {
    require_ffmpeg()?;
    let specs = SpecBuilder::new(archive, request.plain);
    let (archive, files, companions) = if request.paths.is_empty() && request.refresh {
        let archive = Archive::open(archive)?;
        let stale = refresh::stale_originals(&archive, &specs, engine, report)?;
        let files = stale.into_iter().map(|file| (file, Entry::default())).collect();
        (archive, files, Companions::new(&walk::Inventory::default(), None))
    } else {
        let catalogue = request.catalogue.as_deref();
        let found =
            walk::find_within(&request.bounds, &request.paths, Some(archive), catalogue, report);
        let existing = Archive::open_if_exists(archive)?;
        let catalogued =
            catalogue::read(&found, catalogue, request.publish, existing.as_ref(), report)?;
        let companions = Companions::new(&found, catalogue);
        found.note_strays(&catalogued.entries, &companions, report);
        let archive = existing.map_or_else(|| Archive::open_or_create(archive), Ok)?;
        archive.close_files(&catalogued.closed_elsewhere)?;
        (archive, found.files.into_iter().zip(catalogued.entries).collect(), companions)
    };
    upgrade::check_transcripts(&archive)?;
    let index = Index::open(&archive)?;
    let batch = job::Batch { files, companions };
    let run = || job::run_all(&archive, &index, batch, specs, request, engine, report);
    let summary = match engine.dispatcher() {
        Some(dispatcher) => dispatcher.during(run)?,
        None => run()?,
    };
    upgrade::compare_sounds(&archive, upgrade::Sounds::Some, report)?;
    // Catalogue entries may have changed for recordings that were not heard again.
    index.catch_up(&archive)?;
    Ok(summary)
}
