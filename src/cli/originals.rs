//! `hearken originals`

use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;
use serde_json::json;

use super::console::{Console, printable};
use super::{Common, Outcome};
use crate::archive::Missing;
use crate::ingest::{Event, Report, relink};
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
}

impl Originals {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let archive = common.open_archive()?;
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
