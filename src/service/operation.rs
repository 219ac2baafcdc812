//! One command or request, which notices its own changes and ends with their sequel.

use std::path::Path;

use anyhow::Result;

use super::sequel;
use crate::archive::db::changes::Revised;
use crate::archive::{Archive, today};
use crate::export::{Restored, restore_backup};
use crate::focus::Models;
use crate::ingest::{Request, Summary, ingest};
use crate::pipeline::{Engine, Report};
use crate::search::Index;

#[derive(Clone, Default)]
pub struct Operation {
    revised: Revised,
}

impl Operation {
    /// Begins one on a connection that has been idle, and so may have missed an opening day.
    pub fn resume(archive: &mut Archive, index: &Index) -> Result<Self> {
        if archive.open_what_is_due(today())? {
            index.catch_up(archive)?;
        }
        let operation = Self::default();
        archive.report_revisions_to(operation.revised.clone());
        Ok(operation)
    }

    /// Makes all that is changed through this connection part of the operation.
    pub fn watching(&self, mut archive: Archive) -> Archive {
        archive.report_revisions_to(self.revised.clone());
        archive
    }

    /// An ingest has connections of its own, and its catalogue may restrict what is already there.
    pub fn ingest(
        &self,
        folder: &Path,
        request: &Request,
        engine: &Engine,
        report: &Report,
    ) -> Result<Summary> {
        self.revised.set();
        ingest(folder, request, engine, report)
    }

    pub fn restore(&self, backup: &Path, folder: &Path) -> Result<Restored> {
        restore_backup(backup, folder).inspect(|_| self.revised.set())
    }

    /// Runs the sequel, if one is owed. That may be so even though the operation has failed.
    pub fn finish(self, archive: &Archive, index: &Index) -> Result<()> {
        if self.revised.is_set() { sequel::run(archive, index) } else { Ok(()) }
    }

    /// As [`Self::finish`], opening the archive and its index only if need be.
    pub fn finish_in(self, folder: &Path) -> Result<()> {
        if !self.revised.is_set() {
            return Ok(());
        }
        let archive = Archive::open(folder)?;
        sequel::run(&archive, &Index::open(&archive)?)
    }
}

/// Changes the text library, and then trains its models unless a server will.
pub fn change_library<T>(
    archive: &Archive,
    change: impl FnOnce() -> Result<T>,
    on_training: &mut dyn FnMut(&str),
) -> Result<T> {
    let changed = change()?;
    Models::catch_up(archive, on_training).map(|()| changed)
}
