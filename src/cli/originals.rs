//! `hearken originals`

use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;
use serde_json::json;

use super::console::{Console, printable};
use super::{Common, Outcome};
use crate::archive::{Archive, Leftover, Missing};
use crate::ingest::queue::leftovers;
use crate::ingest::relink;
use crate::pipeline::{Event, Report};
use crate::text::counted;

#[derive(Subcommand)]
pub enum Originals {
    /// List the recordings whose original files are not where they were
    Missing,
    /// Find moved originals by their sound. Nothing is added or transcribed
    Relink {
        /// Files, or folders to search
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// List the uploaded files of removed recordings that are still in the archive's folder
    Removed {
        /// Delete them
        #[arg(long)]
        delete: bool,
    },
}

pub(super) fn staying(left: &[Leftover]) -> Vec<String> {
    left.iter().filter(|one| one.is_there()).map(|one| one.path.display().to_string()).collect()
}

pub(super) fn warn_of_shared(archive: &Archive, left: &[Leftover]) -> Result<()> {
    for warning in leftovers::shared(archive, left)? {
        tracing::warn!("note: {}", printable(&warning));
    }
    Ok(())
}

pub(super) fn describe_leftovers(left: &[Leftover], deleted: &[String]) -> String {
    let mut text: String =
        deleted.iter().map(|path| format!("Deleted {}\n", printable(path))).collect();
    for (is_own, advice) in [
        (true, "`hearken originals removed --delete` deletes them"),
        (false, "No record says that they were uploaded, so they are yours to delete"),
    ] {
        let paths =
            staying(&Vec::from_iter(left.iter().filter(|one| one.is_own == is_own).cloned()));
        if !paths.is_empty() {
            text += &format!("These files stay, and go into no new backup. {advice}:\n");
            text.extend(paths.iter().map(|path| format!("  {}\n", printable(path))));
        }
    }
    text
}

impl Originals {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let archive = common.open_archive()?;
        if let Self::Removed { delete } = self {
            let left = leftovers::all(&archive)?;
            warn_of_shared(&archive, &left)?;
            let deleted = leftovers::delete(&archive, if delete { &left } else { &[] })?;
            common.print(&json!({"uploads": staying(&left), "deleted": deleted}), || {
                let none = "No removed recording has left a file.\n";
                if left.is_empty() { none.into() } else { describe_leftovers(&left, &deleted) }
            })?;
            return Ok(Outcome::Clean);
        }
        let Self::Relink { paths } = self else {
            let missing = archive.missing_originals()?;
            let fields = |Missing { recording, path, .. }: &Missing| json!({"recording": recording.id, "title": recording.title(), "path": path.display().to_string()});
            common.print(
                &json!({"missing": missing.iter().map(fields).collect::<Vec<_>>()}),
                || {
                    let line = |m: &Missing| {
                        printable(&format!("{}  {}", m.recording.id, m.path.display())) + "\n"
                    };
                    let lines: String = missing.iter().map(line).collect();
                    format!("{lines}{} missing.\n", counted(missing.len(), "original"))
                },
            )?;
            return Ok(Outcome::Clean);
        };
        let (relinked, problems) = {
            let console = Console::new();
            let show = |event: Event| console.show(event);
            let report = Report::new(&show);
            (relink(&archive, &paths, &report)?, report.into_problems())
        };
        common.print(&relinked, || format!("{relinked}.\n"))?;
        Ok(Outcome::of(&problems))
    }
}
