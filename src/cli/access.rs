//! `hearken publish` and `hearken restrict`

use anyhow::Result;
use clap::Args;

use super::console::printable;
use super::{Common, Outcome};
use crate::archive::{Access, Selection};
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
    pub(super) fn set(self, access: Access, common: &Common) -> Result<Outcome> {
        let selections: Vec<_> = (self.names.into_iter().map(Selection::Named))
            .chain(self.collection.into_iter().map(Selection::Collection))
            .chain(self.all.then_some(Selection::All))
            .collect();
        let change = common.open_archive()?.set_access(&selections, access)?;
        common.print(&change, || {
            let mut text =
                format!("Made {} {}", counted(change.changed.len(), "recording"), access.name());
            if change.unchanged > 0 {
                text += &format!("; already so: {}", change.unchanged);
            }
            text += ".\n";
            for recording in &change.kept_private {
                text += &format!(
                    "Kept private: {}. To publish it, name it: {}\n",
                    printable(recording.title()),
                    recording.id
                );
            }
            text
        })?;
        Ok(Outcome::Clean)
    }
}
