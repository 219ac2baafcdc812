//! `hearken publish`, `restrict`, `remove` and `admit`

use anyhow::{Result, ensure};
use clap::Args;
use jiff::civil::Date;
use serde_json::json;

use super::console::printable;
use super::originals::{describe_leftovers, staying, warn_of_shared};
use super::{Common, Outcome};
use crate::archive::{Access, AccessChange, Archive, Recording, Removed, Selection, opening_day};
use crate::ingest::queue::leftovers;
use crate::search::Index;
use crate::service::remove;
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

pub(super) fn selections(names: &[String], collections: &[String]) -> Vec<Selection> {
    let named = names.iter().cloned().map(Selection::Named);
    named.chain(collections.iter().cloned().map(Selection::Collection)).collect()
}

/// Points out those of the `relatives` of what has just been closed that are still public.
pub(super) fn warn_of_public(relatives: &[Recording]) {
    for Recording { id, file_name, .. } in relatives.iter().filter(|r| r.access == Access::Public) {
        let file = printable(file_name);
        eprintln!("note: {file} ({id}) may be of the same interview, and is still public");
    }
}

impl Chosen {
    pub(super) fn selections(self) -> Vec<Selection> {
        let mut selections = selections(&self.names, &self.collection);
        selections.extend(self.all.then_some(Selection::All));
        selections
    }
}

#[derive(Args)]
pub struct Publish {
    #[command(flatten)]
    chosen: Chosen,
    /// Only to those who have an account
    #[arg(long, conflicts_with = "until")]
    readers: bool,
    /// List them as closed, and make them public on this day
    #[arg(long, value_name = "DATE", value_parser = opening_day)]
    until: Option<Date>,
}

impl Publish {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let undated = if self.readers { Access::Readers } else { Access::Public };
        let (archive, access) =
            (common.open_archive()?, self.until.map_or(undated, Access::Closed));
        let change = archive.set_access(&self.chosen.selections(), access)?;
        conclude(&archive, &change, access, "To change it, name it:", common)
    }
}

#[derive(Args)]
pub struct Restrict {
    #[command(flatten)]
    chosen: Chosen,
    /// At most for those who have an account
    #[arg(long, conflicts_with = "until")]
    readers: bool,
    /// At most listed as closed, until this day
    #[arg(long, value_name = "DATE", value_parser = opening_day)]
    until: Option<Date>,
}

impl Restrict {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let undated = if self.readers { Access::Readers } else { Access::Private };
        let (archive, limit) = (common.open_archive()?, self.until.map_or(undated, Access::Closed));
        let change = archive.restrict(&self.chosen.selections(), limit)?;
        conclude(
            &archive,
            &change,
            limit,
            "Restricting opens nothing; `hearken publish` does:",
            common,
        )
    }
}

/// `advice` is for each recording that has ended up narrower than was `asked`.
fn conclude(
    archive: &Archive,
    change: &AccessChange,
    asked: Access,
    advice: &str,
    common: &Common,
) -> Result<Outcome> {
    common.print(change, || {
        let (made, narrower): (Vec<_>, Vec<_>) =
            change.changed.iter().partition(|one| one.access == asked);
        let mut text = format!("Made {} {}", counted(made.len(), "recording"), asked.name());
        if change.unchanged > 0 {
            text += &format!("; already so: {}", change.unchanged);
        }
        text += ".\n";
        for (file, reason) in &change.lifted {
            text +=
                &(printable(&format!("Lifted a hold on {file}, placed because {reason}.")) + "\n");
        }
        let kept = change.kept_private.iter().map(|one| ("Kept", one));
        for (verb, recording) in narrower.into_iter().map(|one| ("Now", one)).chain(kept) {
            let (access, title) = (recording.access_in_words(), recording.title());
            let reasons: String = recording
                .holds
                .iter()
                .map(|hold| format!(" It is held because {}.", hold.reason))
                .collect();
            text += &(printable(&format!(
                "{verb} {access}: {title}.{reasons} {advice} {}",
                recording.id
            )) + "\n");
        }
        text
    })?;
    if asked != Access::Public {
        warn_of_public(&archive.relatives(&change.changed)?);
    }
    Ok(Outcome::Clean)
}

#[derive(Args)]
pub struct Remove {
    #[command(flatten)]
    chosen: Chosen,
    /// Confirm the removal of a folder, a collection or everything
    #[arg(long)]
    yes: bool,
    /// Also delete what was uploaded with them: the originals, transcripts, documents and catalogues
    #[arg(long)]
    delete_uploads: bool,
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
        let relatives = archive.relatives(&recordings)?;
        let left = remove(&archive, &Index::open(&archive)?, &recordings)?;
        warn_of_public(&relatives);
        warn_of_shared(&archive, &left)?;
        let deleted = leftovers::delete(&archive, if self.delete_uploads { &left } else { &[] })?;
        let uploads = staying(&left);
        common.print(
            &json!({"removed": recordings, "uploads": uploads, "deleted": deleted}),
            || {
                let lines = recordings
                    .iter()
                    .map(|one| format!("{}  {}\n", one.id, printable(one.title())));
                let untouched =
                    if deleted.is_empty() { " No original file was touched." } else { "" };
                let total = format!("Removed {count}.{untouched}\n");
                lines.chain([total, describe_leftovers(&left, &deleted)]).collect()
            },
        )?;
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
