//! The stages that take one file into the archive.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::progress::{FileTracker, Tracker};
use super::recognise::{describe_damage, each_recording, recognise};
use super::{Engine, Event, Report};
use crate::archive::{Access, Archive, Entry, Intake, Original, Recording};
use crate::asr::Workers;
use crate::audio;
use crate::files::{Stamp, sha256};
use crate::search::Index;
use crate::transcript::clock;

#[derive(Debug, Default, Serialize)]
pub struct Summary {
    pub added: Vec<Recording>,
    /// Files whose recording the archive already had.
    pub skipped: usize,
    /// Of those, the ones that this run would have published had they been new.
    pub left_unpublished: usize,
}

struct Run<'a> {
    folder: PathBuf,
    index: &'a Index,
    files: &'a [(PathBuf, Entry)],
    engine: &'a Engine,
    report: &'a Report<'a>,
    /// For each recording, the file whose row describes it: the first, where there are copies.
    described_by: Mutex<HashMap<i64, usize>>,
    summary: Mutex<Summary>,
}

/// A file's own fault, which stops nothing else.
struct BadFile(anyhow::Error);

pub fn run_all(
    archive: Archive,
    index: &Index,
    files: Vec<(PathBuf, Entry)>,
    engine: &Engine,
    report: &Report,
) -> Result<Summary> {
    let folder = archive.folder().into();
    let run = Run {
        folder,
        index,
        files: &files,
        engine,
        report,
        described_by: Mutex::default(),
        summary: Mutex::default(),
    };
    // Catalogue changes to what is already there, closings above all, wait for no transcription.
    let mut waiting = Vec::new();
    for (number, (path, _)) in files.iter().enumerate() {
        let original = locate(path)
            .ok()
            .map(|(path, stamp)| archive.known_original(&path, stamp))
            .transpose()?;
        let intake = original
            .flatten()
            .map(|original| run.register(&archive, number, &original))
            .transpose()?;
        match intake
            .filter(|intake| intake.media().exist())
            .map(|intake| intake.finished())
            .transpose()?
            .flatten()
        {
            Some(recording) => run.skip(number, &recording),
            None => waiting.push(number),
        }
    }
    let tracker = Tracker::new(waiting.iter().map(|&number| files[number].0.as_path()), report);
    each_recording(&waiting, |&number| {
        let path = &files[number].0;
        if let Err(BadFile(cause)) = run.take_in(number, tracker.begin(path))? {
            report.problem(path, cause);
        }
        Ok(())
    })?;
    Ok(run.summary.into_inner().expect("no job panicked"))
}

fn locate(path: &Path) -> Result<(PathBuf, Stamp)> {
    Ok((path.canonicalize()?, Stamp::of(path)?))
}

/// Reads a file through to identify it.
fn examine(path: &Path) -> Result<Original> {
    let (path, stamp) = locate(path).context("cannot read it")?;
    let sound_hash = audio::sound_hash(&path)?;
    let sha256 = File::open(&path).and_then(sha256).context("cannot read it")?;
    Ok(Original { path, stamp, sha256, sound_hash })
}

impl Run<'_> {
    fn take_in(&self, number: usize, mut tracker: FileTracker) -> Result<Result<(), BadFile>> {
        let path = self.files[number].0.as_path();
        let original = match examine(path) {
            Ok(original) => original,
            Err(cause) => return Ok(Err(BadFile(cause))),
        };
        let archive = Archive::open(&self.folder)?;
        let intake = self.register(&archive, number, &original)?;
        let claim = intake.claim()?;
        if let Some(recording) = intake.finished()? {
            if recording.file_name != path.file_name().unwrap_or_default().to_string_lossy() {
                self.report
                    .note(path, format!("skipped: the same recording as {}", recording.file_name));
            }
            self.skip(number, &recording);
            return Ok(intake.media().complete(&original.path).map_err(BadFile));
        }

        let workers = self.engine.workers(self.report)?;
        let words = match self.transcribe(&intake, path, &original, workers, &mut tracker) {
            Ok(words) => words,
            Err(error) if error.is::<rusqlite::Error>() => {
                return Err(error.context("cannot write to the archive"));
            }
            Err(cause) => return Ok(Err(BadFile(cause))),
        };
        drop((claim, tracker));
        self.index.catch_up(&archive)?;
        if let Some(recording) = intake.finished()? {
            self.report.send(Event::Finished {
                file: path,
                duration_ms: recording.duration_ms,
                words,
            });
            let damage = recording.damage.as_deref().map(describe_damage);
            damage.into_iter().for_each(|damage| self.report.problem(path, damage));
            self.summary.lock().expect("no job panicked").added.push(recording);
        }
        Ok(Ok(()))
    }

    fn register<'a>(
        &self,
        archive: &'a Archive,
        number: usize,
        original: &Original,
    ) -> Result<Intake<'a>> {
        let entry = &self.files[number].1;
        let intake = archive.register(original, entry)?;
        if let Some(description) = &entry.description {
            let mut described_by = self.described_by.lock().expect("no job panicked");
            let first = described_by.entry(intake.key()).or_insert(number);
            if number <= *first {
                *first = number;
                intake.describe(description, entry.dates)?;
            }
        }
        Ok(intake)
    }

    fn skip(&self, number: usize, recording: &Recording) {
        let (path, entry) = &self.files[number];
        if let Some(damage) = &recording.damage {
            self.report.note(path, describe_damage(damage));
        }
        let asked_to_publish =
            entry.catalogue_access.map_or(entry.publish, |access| access == Access::Public);
        let mut summary = self.summary.lock().expect("no job panicked");
        summary.skipped += 1;
        summary.left_unpublished +=
            usize::from(asked_to_publish && recording.access != Access::Public);
    }

    /// Makes the transcript and the access copy side by side, and returns the number of words.
    fn transcribe(
        &self,
        intake: &Intake,
        path: &Path,
        original: &Original,
        workers: &Workers,
        tracker: &mut FileTracker,
    ) -> Result<usize> {
        let (recognizer, media) = (workers.recognizer_name(), intake.media());
        let earlier = intake.windows(recognizer)?;
        if let Some(last) = earlier.last() {
            self.report.note(path, format!("resuming at {}", clock(last.span_ms.end)));
        }
        let recognised = std::thread::scope(|scope| {
            let copying = scope.spawn(|| media.complete(&original.path));
            let save = |heard: &_| intake.save_window(recognizer, heard);
            let recognised = recognise(&original.path, workers, earlier, tracker, save)?;
            copying.join().expect("making an access copy does not panic").map(|()| recognised)
        })?;
        if Stamp::of(&original.path)? != original.stamp {
            intake.discard_work()?;
            bail!("it changed while it was being read; ingest it again when it is complete");
        }
        intake.finish(&recognised.transcript, recognised.damage.as_deref())?;
        Ok(recognised.transcript.words.len())
    }
}
