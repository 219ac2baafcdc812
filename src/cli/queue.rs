//! `hearken queue`

use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;
use serde_json::json;

use super::console::printable;
use super::{Common, Outcome};
use crate::archive::{Job, State, Work};
use crate::files::Bounds;
use crate::ingest::queue::{self, QueueOptions};

#[derive(Subcommand)]
pub enum Queue {
    /// List the jobs, with their progress and failures
    List,
    /// Queue a folder for `serve` to ingest. It is held if a dry run finds anything wrong
    Add {
        folder: PathBuf,
        /// A catalogue to use instead of the folder's own
        #[arg(long, value_name = "FILE")]
        catalogue: Option<PathBuf>,
        /// Publish the new recordings, except those that the catalogue closes
        #[arg(long)]
        publish: bool,
    },
    /// Start a held job, or try a failed one again
    #[command(visible_alias = "retry")]
    Start { job: i64 },
    /// Take a job off the list. An upload that was never started is deleted
    Remove { job: i64 },
}

impl Queue {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let archive = match self {
            Self::Add { .. } => common.open_or_create_archive()?,
            _ => common.open_archive()?,
        };
        match self {
            Self::List => {}
            Self::Add { folder, catalogue, publish } => {
                let options = QueueOptions { publish, hold: false };
                let (catalogue, anywhere) = (catalogue.as_deref(), Bounds::default());
                queue::add_folder(&archive, Work::Folder, &folder, catalogue, anywhere, options)?;
            }
            Self::Start { job } => archive.start_job(job)?,
            Self::Remove { job } => queue::remove(&archive, job)?,
        }
        let (_, jobs) = archive.jobs(0..u32::MAX)?;
        common.print(&json!({"jobs": jobs}), || match jobs.is_empty() {
            true => "The queue is empty.\n".into(),
            false => jobs.iter().map(describe).collect(),
        })?;
        Ok(Outcome::Clean)
    }
}

pub fn describe(job: &Job) -> String {
    let Job { number, state, task, standing, .. } = job;
    let summary = match state {
        State::Held if task.work == Work::Folder => {
            "see `hearken ingest --dry-run`, then `hearken queue start`"
        }
        State::Held => "see its check on the queue's page",
        State::Waiting => "for `hearken serve`",
        _ => &standing.summary,
    };
    let head = format!("Job {number}  {:<7}  {}: {summary}", state.name(), task.label);
    let failures = standing.failures.iter().map(|failure| format!("  {failure}"));
    [head].into_iter().chain(failures).map(|line| printable(&line) + "\n").collect()
}
