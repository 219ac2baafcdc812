//! Putting uploads and folders in the queue, and looking at them before they start.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{DryRun, Report, Request, Updated, Updating, Upload, dry_run, update_records, walk};
use crate::archive::{Archive, Job, Refusal, Standing, State, Task, Work};
use crate::formats::catalogue::Catalogue;
use crate::text::counted;

#[derive(Default, Clone, Copy)]
pub struct Wishes {
    pub publish: bool,
    /// Wait to be started, even if the check finds nothing wrong.
    pub hold: bool,
}

/// Returns the job's number.
pub fn add_upload(archive: &Archive, upload: Upload, wishes: Wishes) -> Result<i64> {
    let (label, closings) = (upload.label()?, archive.closings()?);
    let (path, publish) = (upload.keep(archive)?, wishes.publish);
    let mut task = Task { work: Work::Upload, label, path, catalogue: None, publish, closings };
    if found(archive, &task).files.is_empty() {
        task.work = Work::Catalogue;
    }
    add(archive, &task, wishes.hold)
}

/// Adds files to an upload that is not under way, which then waits to be started.
pub fn add_to_upload(archive: &Archive, number: i64, upload: Upload) -> Result<()> {
    upload.label()?;
    archive.with_idle_job(number, "added files to a job", |job| {
        ensure!(
            job.task.work == Work::Upload,
            Refusal::new("that job is not an upload of recordings")
        );
        archive.report_job(number, State::Held, &Standing::default())?;
        upload.add_to(&archive.folder().join(job.task.path))
    })
}

pub fn add_folder(
    archive: &Archive,
    work: Work,
    folder: &Path,
    catalogue: Option<&Path>,
    wishes: Wishes,
) -> Result<i64> {
    let real = |path: &Path| {
        path.canonicalize().with_context(|| format!("cannot read {}", path.display()))
    };
    let (path, catalogue) = (real(folder)?, catalogue.map(real).transpose()?);
    let (label, closings) = (path.display().to_string(), archive.closings()?);
    add(
        archive,
        &Task { work, label, path, catalogue, publish: wishes.publish, closings },
        wishes.hold,
    )
}

/// Hours of transcribing wait for someone to look at whatever the check finds.
fn add(archive: &Archive, task: &Task, hold: bool) -> Result<i64> {
    let starts = match task.work {
        Work::Relink => true,
        Work::Catalogue => false,
        Work::Upload | Work::Folder => {
            !hold && check(archive, task).is_ok_and(|run| run.is_clean())
        }
    };
    archive.add_job(task, if starts { State::Waiting } else { State::Held })
}

/// The real path of `asked`, if it is in one of the `allowed` folders, whose own paths are real.
/// The refusal does not tell whether something elsewhere exists.
pub fn within(allowed: &[PathBuf], asked: &Path) -> Result<PathBuf, Refusal> {
    let mut real = allowed.iter().filter_map(|folder| folder.join(asked).canonicalize().ok());
    real.find(|path| allowed.iter().any(|folder| path.starts_with(folder))).ok_or_else(|| {
        Refusal::new(format!(
            "there is no \"{}\" in the folders that this server may read",
            asked.display()
        ))
    })
}

pub(super) fn request(archive: &Archive, task: &Task) -> Request {
    Request {
        paths: vec![archive.folder().join(&task.path)],
        catalogue: task.catalogue.clone(),
        publish: task.publish,
        closings: Some(task.closings),
        ..Request::default()
    }
}

pub fn check(archive: &Archive, task: &Task) -> Result<DryRun> {
    dry_run(archive.folder(), &request(archive, task))
}

fn found(archive: &Archive, task: &Task) -> walk::Found {
    walk::find(&request(archive, task).paths, Some(archive.folder()), None, &Report::new(&|_| ()))
}

/// Previews or applies the catalogues of an upload that has no recordings.
pub fn update_from(archive: &Archive, job: &Job, updating: Updating) -> Result<Updated> {
    ensure!(
        job.task.work == Work::Catalogue && job.state == State::Held,
        Refusal::new("that job is not a catalogue that waits to be applied")
    );
    let (found, mut all) = (found(archive, &job.task), Catalogue::default());
    let paths: Vec<&PathBuf> = found.catalogues.iter().chain(&found.records).collect();
    let first = paths.first().context(Refusal::new(
        "it has no recording and no catalogue. Transcripts on their own go to the Transcripts page",
    ))?;
    for path in &paths {
        let mut catalogue =
            Catalogue::read(path).map_err(|why| Refusal::new(format!("{why:#}")))?;
        for row in catalogue.rows.iter_mut().filter(|_| paths.len() > 1) {
            row.place =
                format!("{}, {}", path.file_name().unwrap_or_default().display(), row.place);
        }
        all.rows.append(&mut catalogue.rows);
        all.other_columns.append(&mut catalogue.other_columns);
    }
    let source = if paths.len() > 1 { first.with_file_name("upload") } else { first.into() };
    let updated = update_records(archive, &source, &all, updating)?;
    if !updating.dry_run {
        let summary = format!("Updated {}", counted(updated.changed(), "record"));
        archive.report_job(
            job.number,
            State::Done,
            &Standing { summary, ..Standing::default() },
        )?;
        fs::remove_dir_all(archive.folder().join(&job.task.path))?;
    }
    Ok(updated)
}

/// Takes a job off the list. An upload that was never started goes with it; any other keeps its files.
pub fn remove(archive: &Archive, number: i64) -> Result<()> {
    let job = archive.remove_job(number)?;
    if job.is_only_an_upload() {
        fs::remove_dir_all(archive.folder().join(job.task.path))?;
    }
    Ok(())
}

/// A message about a job, without the folder that all its files are in.
pub fn shortened(archive: &Archive, task: &Task, message: &str) -> String {
    message.replace(&archive.folder().join(&task.path).join("").display().to_string(), "")
}
