//! Putting uploads and folders in the queue, and looking at them before they start.

pub mod leftovers;
pub(super) mod upload;
pub(super) mod worker;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{DryRun, Request, Updated, Updating, Upload, dry_run, update_records, walk};
use crate::archive::{Archive, Job, JobProgress, Leftover, Refusal, State, Task, Work};
use crate::files::{Bounds, own_entries};
use crate::formats::catalogue::Catalogue;
use crate::pipeline::Report;
use crate::text::counted;

#[derive(Default, Clone, Copy)]
pub struct QueueOptions {
    pub publish: bool,
    /// Wait to be started, even if the check finds nothing wrong.
    pub hold: bool,
}

/// Returns the job's number.
pub fn add_upload(archive: &Archive, upload: Upload, options: QueueOptions) -> Result<i64> {
    let (label, closings) = (upload.label()?, archive.closings()?);
    let (path, publish) = (upload.keep(archive)?, options.publish);
    let (work, catalogues) = (Work::Upload, catalogues_of(archive, &path)?.len());
    let bounds = Bounds::default();
    let mut task =
        Task { work, label, path, catalogue: None, publish, closings, catalogues, bounds };
    if found(archive, &task).files.is_empty() {
        task.work = Work::Catalogue;
    }
    add(archive, &task, options.hold)
}

/// Adds files to an upload that is not under way, which then waits to be started. The catalogues
/// whose names are `outdated` give way to those among the files.
pub fn add_to_upload(
    archive: &Archive,
    number: i64,
    mut upload: Upload,
    outdated: &[String],
) -> Result<()> {
    upload.label()?;
    let has_catalogue = upload.has_catalogue();
    ensure!(
        has_catalogue || outdated.is_empty(),
        Refusal::new("a catalogue was to be replaced, but none was sent")
    );
    let job = archive.job(number)?.filter(|job| job.task.work == Work::Upload);
    let task = job.context(Refusal::new("that job is not an upload of recordings"))?.task;
    let folder = archive.folder().join(&task.path);
    let mut taken_out = catalogues_of(archive, &task.path)?;
    taken_out.retain(|path| outdated.iter().any(|name| *path == folder.join(name)));
    upload.compare_with(&folder, &found(archive, &task).files, &taken_out, &archive.meanings()?)?;
    archive.with_idle_job(number, "added files to a job", |mut job| {
        archive.report_job(number, State::Held, &JobProgress::default())?;
        discard(archive, taken_out)?;
        upload.add_to(archive, &folder)?;
        if has_catalogue {
            job.task.catalogues = catalogues_of(archive, &task.path)?.len();
        }
        archive.revise_job(number, &job.task)
    })
}

/// Those in `folder` that are known to have been uploaded.
fn files_of(archive: &Archive, folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for file in own_entries(&archive.folder().join(folder), |_| true)? {
        files.extend(archive.was_uploaded(&file)?.then_some(file));
    }
    files.sort();
    Ok(files)
}

pub fn catalogues_of(archive: &Archive, folder: &Path) -> Result<Vec<PathBuf>> {
    Ok(files_of(archive, folder)?.into_iter().filter(|file| walk::is_table(file)).collect())
}

/// One that was deleted, or left out of a backup, may have been all that kept a recording private.
pub(super) fn ensure_catalogues(archive: &Archive, task: &Task) -> Result<()> {
    ensure!(
        task.catalogues == 0 || catalogues_of(archive, &task.path)?.len() >= task.catalogues,
        Refusal::new("a catalogue of this upload is no longer there; add it to the upload again")
    );
    Ok(())
}

/// Deletes uploaded files, here and from each backup that is brought up to date.
fn discard(archive: &Archive, files: Vec<PathBuf>) -> Result<()> {
    let files: Vec<_> = files.into_iter().map(|path| Leftover { path, is_own: true }).collect();
    archive.give_up(&files)?;
    leftovers::delete(archive, &files).map(drop)
}

fn discard_upload(archive: &Archive, task: &Task) -> Result<()> {
    discard(archive, files_of(archive, &task.path)?)?;
    let folder = archive.folder().join(&task.path);
    if folder.exists() {
        tracing::warn!("note: {folder:?} stays, with files that no record says were uploaded");
    }
    Ok(())
}

pub fn add_folder(
    archive: &Archive,
    work: Work,
    folder: &Path,
    catalogue: Option<&Path>,
    bounds: Bounds,
    options: QueueOptions,
) -> Result<i64> {
    let real = |path: &Path| {
        path.canonicalize().with_context(|| format!("cannot read {}", path.display()))
    };
    let (path, catalogue) = (real(folder)?, catalogue.map(real).transpose()?);
    let (label, closings) = (path.display().to_string(), archive.closings()?);
    let publish = options.publish;
    let task = Task { work, label, path, catalogue, publish, closings, catalogues: 0, bounds };
    add(archive, &task, options.hold)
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
    real.find(|path| Bounds::of(allowed).admit(path)).ok_or_else(|| {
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
        bounds: task.bounds.clone(),
        ..Request::default()
    }
}

pub fn check(archive: &Archive, task: &Task) -> Result<DryRun> {
    ensure_catalogues(archive, task)?;
    dry_run(archive.folder(), &request(archive, task))
}

fn found(archive: &Archive, task: &Task) -> walk::Inventory {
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
        let mut catalogue = Catalogue::read_with(path, &archive.meanings()?)
            .map_err(|why| Refusal::new(format!("{why:#}")))?;
        for row in catalogue.rows.iter_mut().filter(|_| paths.len() > 1) {
            row.place =
                format!("{}, {}", path.file_name().unwrap_or_default().display(), row.place);
        }
        all.rows.append(&mut catalogue.rows);
        all.asides.append(&mut catalogue.asides);
        all.other_columns.append(&mut catalogue.other_columns);
    }
    let source = if paths.len() > 1 { first.with_file_name("upload") } else { first.into() };
    let updated = update_records(archive, &source, &all, updating)?;
    if !updating.dry_run {
        let summary = format!("Updated {}", counted(updated.changed(), "record"));
        archive.report_job(
            job.number,
            State::Done,
            &JobProgress { summary, ..JobProgress::default() },
        )?;
        discard_upload(archive, &job.task)?;
    }
    Ok(updated)
}

/// Takes a job off the list. An upload that was never started goes with it; any other keeps its files.
pub fn remove(archive: &Archive, number: i64) -> Result<()> {
    let job = archive.remove_job(number)?;
    if job.is_only_an_upload() {
        discard_upload(archive, &job.task)?;
    }
    Ok(())
}

/// A message about a job, without the folder that all its files are in.
pub fn shortened(archive: &Archive, task: &Task, message: &str) -> String {
    message.replace(&archive.folder().join(&task.path).join("").display().to_string(), "")
}
