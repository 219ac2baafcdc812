//! Bringing the index, the models and the files into line after something is sealed, closed or removed.

use std::time::Duration;

use anyhow::{Context, Result};

use crate::archive::{Archive, Recording, today};
use crate::files::lock;
use crate::focus::{Models, withhold_quotations};
use crate::search::Index;

/// Deletes recordings and all that was made from them. Their original files are left alone.
pub fn remove(archive: &Archive, index: &Index, recordings: &[Recording]) -> Result<()> {
    withhold_quotations(archive, recordings)?;
    archive.remove(recordings)?;
    follow_access(archive, index).context(
        "nobody can reach what was removed, but its traces are not yet erased; `hearken serve`, or the next change of access, will finish that",
    )
}

/// Viewers are kept from what they may not have without this, so it is safe to kill and to repeat.
pub fn follow_access(archive: &Archive, index: &Index) -> Result<()> {
    index.catch_up(archive)?;
    Models::retire_outdated(archive)?;
    index.retire_expansions(archive)?;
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
        if is_behind { follow_access(archive, index) } else { Ok(()) }
    };
    loop {
        let pause = if follow().map_err(&on_failure).is_ok() { 1 } else { 60 };
        std::thread::sleep(Duration::from_secs(pause));
    }
}
