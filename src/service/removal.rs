//! Removing recordings for good.

use anyhow::{Context, Result};

use super::sequel::{UNERASED, erase, update_derived};
use crate::archive::{Archive, Leftover, Recording};
use crate::focus::withhold_quotations;
use crate::ingest::queue::leftovers;
use crate::search::Index;

/// Deletes recordings and all that was made from them. Their original files are left alone, and
/// those that were uploaded are returned.
pub fn remove(archive: &Archive, index: &Index, recordings: &[Recording]) -> Result<Vec<Leftover>> {
    withhold_quotations(archive, recordings)?;
    let uploads = leftovers::of(archive, recordings)?;
    archive.atomically(|| archive.give_up(&uploads).and_then(|()| archive.remove(recordings)))?;
    update_derived(archive, index).and_then(|()| erase(archive, index)).context(UNERASED)?;
    Ok(uploads)
}
