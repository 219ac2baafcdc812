//! `hearken ingest`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::console::{printable, watching};
use super::daemon::Dispatching;
use super::{AsrArgs, Common, Outcome, columns};
use crate::archive::Access;
use crate::ingest::{self, DryRun, Findings, Request, Summary};
use crate::text::counted;
use crate::transcript::clock;

#[derive(Args)]
pub struct Ingest {
    /// Recordings, or folders of them
    #[arg(required_unless_present = "refresh", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// List rows without files, files without rows and unreadable dates, and change nothing
    #[arg(long, requires = "paths")]
    dry_run: bool,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    dispatching: Dispatching,
}

#[derive(Args)]
pub struct Options {
    /// A catalogue (CSV, TSV, xlsx, PBCore or OHMS) to use instead of each folder's own
    #[arg(long, value_name = "FILE", requires = "paths")]
    catalogue: Option<PathBuf>,
    /// Publish the new recordings, except those that the catalogue closes
    #[arg(long, requires = "paths")]
    publish: bool,
    /// Transcribe again the recordings whose models have changed, keeping the old transcripts.
    /// With no PATH, that is done for the whole archive
    #[arg(long)]
    refresh: bool,
    /// One greedy pass, with no language model
    #[arg(long, conflicts_with = "thorough")]
    plain: bool,
    /// How many people are heard in each recording whose record does not say
    #[arg(long, value_name = "N", requires = "paths")]
    speakers: Option<NonZeroUsize>,
    #[command(flatten)]
    pub(super) asr: AsrArgs,
}

impl Options {
    pub fn request(self, paths: Vec<PathBuf>) -> Request {
        let Self { catalogue, publish, refresh, speakers, plain, .. } = self;
        Request { paths, catalogue, publish, refresh, speakers, plain, ..Request::default() }
    }
}

impl Ingest {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        if self.dry_run {
            let run = ingest::dry_run(&common.archive, &self.options.request(self.paths))?;
            common.print(&run, || describe_dry_run(&run))?;
            return Ok(Outcome::of(&run.findings.problems()));
        }
        let engine = common
            .engine(&self.options.asr)?
            .dispatching(self.dispatching.dispatcher(&common.archive)?);
        let request = self.options.request(self.paths);
        let (summary, problems) =
            watching(|report| common.operation.ingest(&common.archive, &request, &engine, report))?;
        common.embed(&common.open_archive()?)?;
        let json = json!({"added": summary.added, "refreshed": summary.refreshed, "skipped": summary.skipped, "removed": summary.removed, "problems": problems});
        common.print(&json, || describe(&summary, problems.len()))?;
        Ok(Outcome::of(&problems))
    }
}

fn listed(heading: &str, items: &[impl ToString]) -> String {
    let lines: String =
        items.iter().map(|item| format!("  {}\n", printable(&item.to_string()))).collect();
    if items.is_empty() { lines } else { format!("{heading} ({}):\n{lines}", items.len()) }
}

pub fn describe_findings(findings: &Findings) -> String {
    let others = printable(&findings.other_columns.join(", "));
    let mut text = if others.is_empty() {
        others
    } else {
        format!("Other columns, kept for staff: {others}\n")
    };
    text.extend(findings.lists().into_iter().map(|(heading, list)| listed(heading, list)));
    text += &listed("Held for staff", &findings.held);
    if !findings.holding_columns.is_empty() {
        text += "Columns that may bear on access:\n";
        text += &columns::describe(&findings.holding_columns);
    }
    text
}

fn describe_dry_run(run: &DryRun) -> String {
    format!(
        "{}{}{}{}{}, {} ingested before; {} would become public.{}{} Nothing was changed.\n",
        describe_findings(&run.findings),
        listed("Files without rows", run.unlisted()),
        listed("Documents that would be attached, unless they are transcripts", &run.documents),
        listed("Documents that would be passed over", &run.passed_over),
        counted(run.files, "file"),
        run.ingested_before,
        run.to_publish,
        match run.transcripts {
            0 => String::new(),
            found => format!(" Found {}.", counted(found, "transcript")),
        },
        if run.catalogues.is_empty() { " No catalogue was found." } else { "" }
    )
}

pub fn describe(summary: &Summary, problems: usize) -> String {
    let length: u64 = summary.added.iter().map(|recording| u64::from(recording.duration_ms)).sum();
    let mut text =
        format!("Added {} ({})", counted(summary.added.len(), "recording"), clock(length));
    if !summary.refreshed.is_empty() {
        text += &format!(", transcribed {} again", summary.refreshed.len());
    }
    if summary.skipped > 0 {
        text += &format!(", skipped {} already in the archive", summary.skipped);
    }
    if summary.removed > 0 {
        text += &format!(", kept out {} removed earlier", summary.removed);
    }
    if problems > 0 {
        text += &format!(", with {} (see above)", counted(problems, "problem"));
    }
    text += ".\n";
    let (held, rest): (Vec<_>, Vec<_>) =
        summary.added.iter().partition(|one| !one.holds.is_empty());
    if !held.is_empty() {
        text += &format!(
            "Held for staff: {}. `hearken catalogue list --needs held` says why.\n",
            held.len()
        );
    }
    let unpublished =
        rest.iter().filter(|recording| recording.access == Access::Unpublished).count();
    if unpublished > 0 {
        text +=
            &format!("Not yet public: {unpublished}. `hearken publish --all` publishes them.\n");
    }
    if summary.left_unpublished > 0 {
        let count = summary.left_unpublished;
        text += &format!(
            "Still not public: {count}. Ingesting again never publishes; `hearken publish` does.\n"
        );
    }
    text
}
