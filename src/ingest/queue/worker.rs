//! Working through the queue.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::{ensure_catalogues, leftovers, request, shortened};
use crate::archive::{Access, Archive, Job, JobProgress, State, Work};
use crate::fault::{BadFile, blame, catch_panic};
use crate::files::lock;
use crate::ingest::{ingest, relink};
use crate::pipeline::{Engine, Event, Remark, Report};
use crate::text::counted;

const REPORT_EVERY: Duration = Duration::from_millis(500);
/// Of failures, and of notes, for one job.
const MAX_REMARKS: usize = 1000;

/// Does the jobs that wait, and any that a kill cut off, until there are none. If the machine
/// fails, the job in hand waits again, since the next would fare no better.
pub fn work_through(archive: &Archive, engine: &Engine) -> Result<()> {
    let _alone = lock(&archive.folder().join("queue.lock"))?;
    while let Some(job) = archive.take_job()? {
        let watcher = Mutex::new(Watcher {
            archive: Archive::open(archive.folder())?,
            job: &job,
            standing: JobProgress { summary: "Starting".into(), ..JobProgress::default() },
            reported: None,
        });
        let watch = |event: Event| watcher.lock().expect("watching does not panic").see(event);
        let work = || run(archive, &job, engine, &Report::new(&watch));
        // Or the job would be taken up again at each start, and hold up those behind it.
        let result = blame(catch_panic(work));
        let mut standing = watcher.into_inner().expect("watching does not panic").standing;
        let result = result.or_else(|cause| {
            let summary = shortened(archive, &job.task, &format!("Will be tried again: {cause:#}"));
            let standing = JobProgress { summary, ..JobProgress::default() };
            archive.report_job(job.number, State::Waiting, &standing).and(Err(cause))
        })?;
        standing.percent = 100;
        standing.summary = result.unwrap_or_else(|BadFile(cause)| {
            standing.failures.push(shortened(archive, &job.task, &format!("{cause:#}")));
            "Stopped".into()
        });
        let state = if standing.failures.is_empty() { State::Done } else { State::Failed };
        archive.report_job(job.number, state, &standing)?;
    }
    Ok(())
}

/// Says what came of it.
fn run(archive: &Archive, job: &Job, engine: &Engine, report: &Report) -> Result<String> {
    let request = request(archive, &job.task);
    if job.task.work == Work::Relink {
        return Ok(relink(archive, &request.paths, report)?.to_string());
    }
    ensure_catalogues(archive, &job.task)?;
    let summary = ingest(archive.folder(), &request, engine, report)?;
    if summary.removed > 0 && job.task.work == Work::Upload {
        archive
            .give_up(&leftovers::of_refused(archive, &archive.folder().join(&job.task.path))?)?;
    }
    let public = summary.added.iter().filter(|added| added.access == Access::Public).count();
    let mut text = format!("Added {}, {public} public", counted(summary.added.len(), "recording"));
    let held = summary.added.iter().filter(|added| !added.holds.is_empty()).count();
    if held > 0 {
        text += &format!(", {held} held");
    }
    if summary.skipped > 0 {
        text += &format!("; {} already in the archive", summary.skipped);
    }
    if summary.removed > 0 {
        text += &format!("; {} removed earlier and left out", summary.removed);
    }
    Ok(text)
}

struct Watcher<'a> {
    archive: Archive,
    job: &'a Job,
    standing: JobProgress,
    reported: Option<Instant>,
}

impl Watcher<'_> {
    fn see(&mut self, event: Event) {
        let add = |list: &mut Vec<String>, remark: &Remark| match list.len() {
            ..MAX_REMARKS => {
                list.push(shortened(&self.archive, &self.job.task, &remark.to_string()))
            }
            MAX_REMARKS => list.push("and more".into()),
            _ => {}
        };
        let standing = &mut self.standing;
        let earlier = standing.summary.clone();
        match event {
            Event::Model(_) => standing.summary = "Getting the speech model ready".into(),
            Event::Training(_) => standing.summary = "Training language models".into(),
            Event::Progress(progress) => {
                (standing.summary, standing.percent) = (progress.to_string(), progress.percent());
            }
            Event::Note(note) => add(&mut standing.notes, note),
            Event::Problem(problem) => add(&mut standing.failures, problem),
            Event::Finished { .. } | Event::Adapting { .. } => {}
        }
        let is_new_stage = !matches!(event, Event::Progress(_)) && standing.summary != earlier;
        if is_new_stage || self.reported.is_none_or(|then| then.elapsed() > REPORT_EVERY) {
            self.reported = Some(Instant::now());
            // Progress that cannot be shown is no reason to stop.
            let _ = self.archive.report_job(self.job.number, State::Running, standing);
        }
    }
}
