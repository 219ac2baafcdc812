//! `hearken publish`, `restrict`, `remove` and `admit`

use anyhow::{Result, ensure};
use clap::Args;
use jiff::civil::Date;
use serde_json::json;

use super::console::printable;
use super::{Common, Outcome};
use crate::archive::{Access, Removed, Selection, opening_day};
use crate::ingest::{follow_access, remove};
use crate::search::Index;
use crate::text::counted;

#[derive(Args)]
#[group(required = true, multiple = true)]
pub struct Chosen {
    /// A recording's ID, identifier or file, or a folder that was ingested
    #[arg(value_name = "RECORDING")]
    names: Vec<String>,
    /// Every recording of this collection
    #[arg(long, value_name = "NAME")]
    collection: Vec<String>,
    /// Every recording
    #[arg(long)]
    all: bool,
}

impl Chosen {
    pub(super) fn selections(self) -> Vec<Selection> {
        (self.names.into_iter().map(Selection::Named))
            .chain(self.collection.into_iter().map(Selection::Collection))
            .chain(self.all.then_some(Selection::All))
            .collect()
    }

    pub(super) fn set(self, access: Access, common: &Common) -> Result<Outcome> {
        let archive = common.open_archive()?;
        let change = archive.set_access(&self.selections(), access)?;
        common.print(&change, || {
            let mut text =
                format!("Made {} {}", counted(change.changed.len(), "recording"), access.name());
            if change.unchanged > 0 {
                text += &format!("; already so: {}", change.unchanged);
            }
            text += ".\n";
            for recording in &change.kept_private {
                text += &format!(
                    "Kept {}: {}. To change it, name it: {}\n",
                    recording.access.name(),
                    printable(recording.title()),
                    recording.id
                );
            }
            text
        })?;
        follow_access(&archive, &Index::open(&archive)?)?;
        Ok(Outcome::Clean)
    }
}

#[derive(Args)]
pub struct Restrict {
    #[command(flatten)]
    chosen: Chosen,
    /// Let everyone who has an account hear them
    #[arg(long, conflicts_with = "until")]
    readers: bool,
    /// List them as closed, and make them public on this day
    #[arg(long, value_name = "DATE", value_parser = opening_day)]
    until: Option<Date>,
}

impl Restrict {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let undated = if self.readers { Access::Readers } else { Access::Private };
        self.chosen.set(self.until.map_or(undated, Access::Closed), common)
    }
}

#[derive(Args)]
pub struct Remove {
    #[command(flatten)]
    chosen: Chosen,
    /// Confirm the removal of a folder, a collection or everything
    #[arg(long)]
    yes: bool,
}

impl Remove {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let archive = common.open_archive()?;
        let (recordings, in_bulk): (Vec<_>, Vec<_>) =
            archive.chosen(&self.chosen.selections(), true)?.into_iter().unzip();
        let count = counted(recordings.len(), "recording");
        ensure!(
            self.yes || !in_bulk.contains(&true),
            "that would remove {count} for good, with all corrections; add --yes if you mean it"
        );
        remove(&archive, &Index::open(&archive)?, &recordings)?;
        common.print(&json!({"removed": recordings}), || {
            let lines =
                recordings.iter().map(|one| format!("{}  {}\n", one.id, printable(one.title())));
            lines.collect::<String>() + &format!("Removed {count}. No original file was touched.\n")
        })?;
        Ok(Outcome::Clean)
    }
}

#[derive(Args)]
pub struct Admit {
    /// The IDs that they had. With none, list what has been removed
    #[arg(value_name = "ID")]
    ids: Vec<String>,
}

impl Admit {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let archive = common.open_archive()?;
        self.ids.iter().try_for_each(|id| archive.admit(id))?;
        let mut removed = archive.removed()?;
        removed.retain(|one| self.ids.is_empty() || self.ids.contains(&one.id));
        let line = |Removed { id, removed, admitted }: &Removed| {
            let state =
                if *admitted { "its next ingest brings it back, private" } else { "kept out" };
            format!("{id}  removed {removed} UTC; {state}\n")
        };
        common.print(&json!({"removed": removed}), || removed.iter().map(line).collect())?;
        Ok(Outcome::Clean)
    }
}
