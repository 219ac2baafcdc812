//! Updating records from a changed catalogue. No original is read, or need be there.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::matching::{Names, Reach, located};
use super::pairing::Pairing;
use crate::archive::{Archive, ColumnsInUse, Update};
use crate::formats::catalogue::Catalogue;
use crate::ingest::Findings;

#[derive(Clone, Copy)]
pub struct Updating {
    /// Where the catalogue and staff have both changed a field, take the catalogue's value.
    pub overwrite: bool,
    pub dry_run: bool,
}

#[derive(Serialize)]
pub struct Updated {
    /// The recordings that change, or whose edits the catalogue disputes.
    pub updates: Vec<Update>,
    pub unchanged: usize,
    pub recordings_without_rows: usize,
    /// Recordings that the catalogue calls public, and that stay as they are.
    pub left_closed: usize,
    #[serde(flatten)]
    pub findings: Findings,
}

impl Updated {
    pub fn changed(&self) -> usize {
        let changes = |update: &&Update| update.changes.iter().any(|change| change.applied);
        self.updates.iter().filter(|update| update.narrows() || changes(update)).count()
    }

    pub fn has_disputes(&self) -> bool {
        self.updates.iter().any(is_disputed)
    }
}

fn is_disputed(update: &Update) -> bool {
    update.changes.iter().any(|change| change.disputed)
}

/// `path` is where the catalogue's own paths start from.
pub fn update_records(
    archive: &Archive,
    path: &Path,
    catalogue: &Catalogue,
    Updating { overwrite, dry_run }: Updating,
) -> Result<Updated> {
    let ingested = archive.ingested()?;
    let names = Names::of_archive(&ingested, Archive::uploads_in(archive.folder()));
    let mut pairing = Pairing::new(names, false);
    let reach = Reach { folder: located(path).with_file_name(""), everywhere: true };
    let listed = pairing.add(path, catalogue, &reach, true);
    pairing.hold_for_unmatched(&listed, &catalogue.asides, &reach);
    let mut rows: Vec<_> = ingested.iter().zip(pairing.entries).rev().collect();
    rows.retain(|(_, entry)| entry.description.is_some() || entry.restricts());
    let mut columns = ColumnsInUse::default();
    for (file, entry) in &rows {
        columns.count(&Archive::holds_for(Some(archive), &file.path, entry)?);
    }
    pairing.findings.holding_columns = columns.listed(&archive.meanings()?);
    let closes_others = !pairing.closed_elsewhere.is_empty();
    let mut updates = archive.update_records(&rows, closes_others, overwrite, dry_run)?;

    let all: HashSet<i64> = ingested.iter().map(|file| file.key).collect();
    let with_rows: HashSet<i64> = rows.iter().map(|(file, _)| file.key).collect();
    let left_closed = updates.iter().filter(|update| update.left_closed).count();
    updates.retain(|update| !update.changes.is_empty() || update.narrows());
    updates.sort_by_key(|update| (!is_disputed(update), !update.narrows()));
    Ok(Updated {
        unchanged: with_rows.len().saturating_sub(updates.len()),
        recordings_without_rows: all.len() - with_rows.len(),
        left_closed,
        updates,
        findings: pairing.findings,
    })
}
