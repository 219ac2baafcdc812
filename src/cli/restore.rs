//! `hearken restore`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::console::{printable, warn};
use super::{Common, Outcome};
use crate::archive::db::restoring::Unconfirmed;
use crate::archive::{Archive, Viewer};
use crate::export::Restored;
use crate::text::counted;

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Restore {
    /// A folder that `hearken backup` made
    #[arg(value_name = "BACKUP")]
    backup: Option<PathBuf>,
    /// Open a restored archive to visitors, once it has every later restriction again
    #[arg(long)]
    confirm: bool,
}

impl Restore {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let Some(backup) = self.backup else {
            common.open_archive()?.confirm()?;
            common
                .print(&json!({"confirmed": true}), || "The site is open to visitors.\n".into())?;
            return Ok(Outcome::Clean);
        };
        let restored = common.operation.restore(&backup, &common.archive)?;
        let archive = common.open_archive()?;
        let recordings = archive.totals(Viewer::Staff)?.recordings;
        let mut result = json!(restored);
        result["recordings"] = json!(recordings);
        result["unconfirmed"] = json!(archive.unconfirmed()?);
        common.print(&result, || describe(&restored, recordings))?;
        warn_if_unconfirmed(&archive)?;
        Ok(Outcome::Clean)
    }
}

fn describe(Restored { kept, doubt, replaced }: &Restored, recordings: usize) -> String {
    let mut lines = vec![format!("Restored {}.", counted(recordings, "recording"))];
    if let Some(kept) = kept {
        lines.push(format!(
            "Kept from the old archive: its accounts, {}, {}, {} and {}.",
            counted(kept.restricted, "later restriction"),
            counted(kept.seals, "seal"),
            counted(kept.removed, "removal"),
            counted(kept.documents, "hidden document")
        ));
        if kept.later_recordings > 0 {
            let later = counted(kept.later_recordings, "recording");
            lines.push(format!("The backup lacks {later} that came later, to be ingested again."));
        }
    }
    lines.extend(doubt.iter().map(|why| format!("Later restrictions cannot all be known: {why}.")));
    lines.extend(replaced.iter().map(|folder| {
        format!("What was replaced is in {}. Delete that when you are sure.", folder.display())
    }));
    lines.iter().map(|line| printable(line) + "\n").collect()
}

pub(super) fn warn_if_unconfirmed(archive: &Archive) -> Result<Option<Unconfirmed>> {
    Ok(archive.unconfirmed()?.inspect(|copy| {
        warn(&format!(
            "{copy}. Its site and feeds are only for staff until they have made those changes again, and run `hearken restore --confirm`"
        ))
    }))
}
