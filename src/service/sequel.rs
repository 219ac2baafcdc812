//! What follows any change to a recording: the index, the models and the files are brought into line.
//!
//! Viewers are kept from what they may not have without it, so it is safe to kill and to repeat.

use anyhow::Result;

use crate::archive::Archive;
use crate::files::lock;
use crate::focus::Models;
use crate::search::Index;

pub const UNERASED: &str = "nobody can reach what was removed, but its traces are not yet erased; \
    `hearken serve`, or the next change of access, will finish that";

pub fn run(archive: &Archive, index: &Index) -> Result<()> {
    update_derived(archive, index)?;
    // An earlier removal's trouble is no failure of the change that has just been made.
    erase(archive, index).unwrap_or_else(|cause| tracing::warn!("{UNERASED}: {cause:#}"));
    Ok(())
}

/// Indexes what has changed, and deletes what was learned from words that are now restricted.
pub fn update_derived(archive: &Archive, index: &Index) -> Result<()> {
    index.catch_up(archive)?;
    Models::retire_outdated(archive)?;
    index.retire_expansions(archive)
}

/// Erases the traces of removed recordings.
pub fn erase(archive: &Archive, index: &Index) -> Result<()> {
    if !archive.unscrubbed()?.is_empty() {
        let _alone = lock(&archive.folder().join("removal.lock"))?;
        let removed = archive.unscrubbed()?;
        if !removed.is_empty() {
            index.purge(&removed)?;
            index.sweep(archive)?;
            archive.scrub(&removed)?;
        }
    }
    Ok(())
}
