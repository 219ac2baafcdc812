//! Bringing the index, the models and the files into line after something is sealed, closed or removed.

use std::time::Duration;

use anyhow::{Context, Result};

use super::queue::leftovers;
use crate::archive::{Archive, Leftover, Recording, today};
use crate::files::lock;
use crate::focus::{Models, withhold_quotations};
use crate::search::Index;

const UNERASED: &str = "nobody can reach what was removed, but its traces are not yet erased; \
    `hearken serve`, or the next change of access, will finish that";

/// Deletes recordings and all that was made from them. Their original files are left alone, and
/// those that were uploaded are returned.
pub fn remove(archive: &Archive, index: &Index, recordings: &[Recording]) -> Result<Vec<Leftover>> {
    withhold_quotations(archive, recordings)?;
    let uploads = leftovers::of(archive, recordings)?;
    archive.atomically(|| archive.give_up(&uploads).and_then(|()| archive.remove(recordings)))?;
    follow_restrictions(archive, index).and_then(|()| erase(archive, index)).context(UNERASED)?;
    Ok(uploads)
}

/// Viewers are kept from what they may not have without this, so it is safe to kill and to repeat.
pub fn follow_access(archive: &Archive, index: &Index) -> Result<()> {
    follow_restrictions(archive, index)?;
    // An earlier removal's trouble is no failure of the change that has just been made.
    erase(archive, index).unwrap_or_else(|cause| tracing::warn!("{UNERASED}: {cause:#}"));
    Ok(())
}

fn follow_restrictions(archive: &Archive, index: &Index) -> Result<()> {
    index.catch_up(archive)?;
    Models::retire_outdated(archive)?;
    index.retire_expansions(archive)
}

fn erase(archive: &Archive, index: &Index) -> Result<()> {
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

/// Finishes whatever a date, or a process that was killed, has left to do, for as long as this one lives.
pub fn keep_following_access(
    archive: &Archive,
    index: &Index,
    on_failure: impl Fn(anyhow::Error),
) -> ! {
    let follow = || {
        archive.open_what_is_due(today())?;
        let is_behind = archive.last_unindexed()?.is_some() || !archive.unscrubbed()?.is_empty();
        if is_behind {
            follow_restrictions(archive, index)?;
            erase(archive, index)?;
        }
        anyhow::Ok(())
    };
    loop {
        let pause = if follow().map_err(&on_failure).is_ok() { 1 } else { 60 };
        std::thread::sleep(Duration::from_secs(pause));
    }
}
