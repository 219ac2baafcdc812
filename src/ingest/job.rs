//! The stages that take one file into the archive.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::choice::Chosen;
use super::guidance::Guidance;
use super::import::Beside;
use super::progress::{FileTracker, Tracker};
use super::recognise::{describe_damage, each_recording, recognise};
use super::refresh::{is_stale, languages};
use super::{Engine, Event, Report, Request, tags};
use crate::archive::{
    Access, Archive, Change, Entry, Intake, Original, Recording, Viewer, WasRemoved,
};
use crate::audio;
use crate::files::{Stamp, sha256};
use crate::focus::{Plan, Subject};
use crate::formats::catalogue::Description;
use crate::search::Index;
use crate::transcript::clock;

#[derive(Debug, Default, Serialize)]
pub struct Summary {
    pub added: Vec<Recording>,
    /// Recordings that were transcribed again.
    pub refreshed: Vec<Recording>,
    /// Files whose recording the archive already had.
    pub skipped: usize,
    /// Of those, the ones that this run would have published had they been new.
    pub left_unpublished: usize,
    /// Files that were passed over, because their recordings had been removed.
    pub removed: usize,
}

struct Run<'a> {
    folder: PathBuf,
    index: &'a Index,
    files: &'a [(PathBuf, Entry)],
    engine: &'a Engine,
    guidance: Guidance,
    request: &'a Request,
    report: &'a Report<'a>,
    beside: Beside<'a>,
    /// Files whose recordings were already there. They may have gained a transcript since.
    skipped: Mutex<Vec<(usize, String)>>,
    /// For each recording, the file whose row describes it: the first, where there are copies.
    described_by: Mutex<HashMap<i64, usize>>,
    summary: Mutex<Summary>,
}

/// A file's own fault, which stops nothing else.
struct BadFile(anyhow::Error);

pub fn run_all(
    archive: &Archive,
    index: &Index,
    mut files: Vec<(PathBuf, Entry)>,
    guidance: Guidance,
    request: &Request,
    engine: &Engine,
    report: &Report,
) -> Result<Summary> {
    let closings = request.closings.map_or_else(|| archive.closings(), Ok)?;
    files.iter_mut().for_each(|(_, entry)| entry.closings = closings);
    let publishes = files.iter().any(|(_, entry)| entry.asks_to_publish());
    let run = Run {
        folder: archive.folder().into(),
        guidance,
        request,
        index,
        files: &files,
        engine,
        report,
        beside: Beside::new(report),
        skipped: Mutex::default(),
        described_by: Mutex::default(),
        summary: Mutex::default(),
    };
    // Catalogue changes to what is already there, closings above all, wait for no transcription.
    let mut waiting = Vec::new();
    for (number, (path, entry)) in files.iter().enumerate() {
        // A closed file must be known before a copy of it can be published under another name.
        let is_closed = entry.catalogue_access.is_some_and(|access| access != Access::Public);
        let examined = || (publishes && is_closed).then(|| examine(path).ok()).flatten();
        let original = known(archive, path)?.or_else(examined);
        let intake = match original.map(|original| run.register(archive, number, &original)) {
            Some(Ok(None)) => continue,
            other => other.transpose()?.flatten(),
        };
        match intake
            .filter(|intake| intake.media().exist())
            .map(|intake| run.done_already(archive, &intake))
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
    for (number, id) in run.skipped.into_inner().expect("no job panicked") {
        if let Some(recording) = archive.recording(Viewer::Staff, &id)? {
            run.beside.import(archive, &recording, &files[number].0)?;
        }
    }
    Ok(run.summary.into_inner().expect("no job panicked"))
}

fn locate(path: &Path) -> Result<(PathBuf, Stamp)> {
    Ok((path.canonicalize()?, Stamp::of(path)?))
}

pub fn known(archive: &Archive, path: &Path) -> Result<Option<Original>> {
    locate(path).map_or(Ok(None), |(path, stamp)| archive.known_original(&path, stamp))
}

/// Reads a file through to identify it.
pub fn examine(path: &Path) -> Result<Original> {
    let (path, stamp) = locate(path).context("cannot read it")?;
    let sound_hash = audio::sound_hash(&path)?;
    let sha256 = File::open(&path).and_then(sha256).context("cannot read it")?;
    Ok(Original { path, stamp, sha256, sound_hash })
}

impl Run<'_> {
    fn take_in(&self, number: usize, mut tracker: FileTracker) -> Result<Result<(), BadFile>> {
        let path = self.files[number].0.as_path();
        let archive = Archive::open(&self.folder)?;
        let original = match known(&archive, path)?.map_or_else(|| examine(path), Ok) {
            Ok(original) => original,
            Err(cause) => return Ok(Err(BadFile(cause))),
        };
        let Some(intake) = self.register(&archive, number, &original)? else { return Ok(Ok(())) };
        let claim = intake.claim()?;
        if let Some(recording) = self.done_already(&archive, &intake)? {
            if recording.file_name != path.file_name().unwrap_or_default().to_string_lossy() {
                self.report
                    .note(path, format!("skipped: the same recording as {}", recording.file_name));
            }
            self.skip(number, &recording);
            return Ok(intake.media().complete(&original.path).map_err(BadFile));
        }

        let is_new = intake.finished()?.is_none();
        if is_new {
            tags::fill_gaps(&intake, path, self.report)?;
        }
        let adopted = self.beside.adopt(&archive, &intake, path).transpose();
        let is_heard = adopted.is_none();
        let words = match adopted {
            Some(words) => words,
            None => {
                self.engine.start(self.report)?;
                let languages = languages(&archive, &intake)?;
                let chosen = match self.engine.choose(
                    [&original.path, path],
                    &languages,
                    &self.guidance,
                    self.report,
                ) {
                    Ok(chosen) => chosen,
                    Err(cause) => return Ok(Err(BadFile(cause))),
                };
                let plan = self.plan(&intake, &chosen)?;
                self.transcribe(&intake, path, &original, (chosen, plan.as_ref()), &mut tracker)
            }
        };
        let words = match words {
            Ok(words) => words,
            Err(error) if error.is::<rusqlite::Error>() => {
                return Err(error.context("cannot write to the archive"));
            }
            Err(cause) => return Ok(Err(BadFile(cause))),
        };
        if let Some(recording) = intake.finished()?.filter(|_| is_heard) {
            self.beside.import(&archive, &recording, path)?;
        }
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
            let summary = &mut *self.summary.lock().expect("no job panicked");
            if is_new { &mut summary.added } else { &mut summary.refreshed }.push(recording);
        }
        Ok(Ok(()))
    }

    fn plan(&self, intake: &Intake, chosen: &Chosen) -> Result<Option<Plan>> {
        let (description, dates) = intake.described()?;
        let sound_hash = intake.finished()?.map(|recording| recording.sound_hash().into());
        let subject = Subject { dates, description, sound_hash, ..Subject::default() };
        self.guidance.plan_for(subject, (chosen.make, chosen.language), self.report)
    }

    /// The recording, if it has a transcript that this run is to leave alone.
    fn done_already(&self, archive: &Archive, intake: &Intake) -> Result<Option<Recording>> {
        let Some(recording) = intake.finished()? else { return Ok(None) };
        let redo = self.request.refresh
            && is_stale(archive, &recording, &self.guidance, self.engine, self.report)?;
        Ok(Some(recording).filter(|_| !redo))
    }

    /// None if its recording was removed.
    fn register<'a>(
        &self,
        archive: &'a Archive,
        number: usize,
        original: &Original,
    ) -> Result<Option<Intake<'a>>> {
        let (path, entry) = &self.files[number];
        let intake = match archive.register(original, entry) {
            Err(error) if error.is::<WasRemoved>() => {
                self.report.note(path, format!("skipped: {error}"));
                self.summary.lock().expect("no job panicked").removed += 1;
                return Ok(None);
            }
            other => other?,
        };
        if intake.replaces_another {
            self.report.note(path, "it holds other sound than before; the earlier recording stays");
        }
        if let Some(description) = &entry.description {
            let mut described_by = self.described_by.lock().expect("no job panicked");
            let first = described_by.entry(intake.key()).or_insert(number);
            if number <= *first {
                *first = number;
                for change in intake.catalogue(&original.path, description, &entry.columns)? {
                    if !change.applied {
                        let Change { field, from, to, .. } = change;
                        let kept = format!(
                            "{field} stays as edited, \"{from}\"; the catalogue says \"{to}\""
                        );
                        self.report.note(path, kept);
                    }
                }
            }
        }
        if let Some(count) = self.request.speakers {
            intake.fill_gaps(&Description {
                speaker_count: count.to_string(),
                ..Description::default()
            })?;
        }
        Ok(Some(intake))
    }

    fn skip(&self, number: usize, recording: &Recording) {
        let (path, entry) = &self.files[number];
        if let Some(damage) = &recording.damage {
            self.report.note(path, describe_damage(damage));
        }
        self.skipped.lock().expect("no job panicked").push((number, recording.id.clone()));
        let mut summary = self.summary.lock().expect("no job panicked");
        summary.skipped += 1;
        summary.left_unpublished +=
            usize::from(entry.asks_to_publish() && recording.access != Access::Public);
    }

    /// Makes the transcript and the access copy side by side, and returns the number of words.
    fn transcribe(
        &self,
        intake: &Intake,
        path: &Path,
        original: &Original,
        (chosen, plan): (Chosen, Option<&Plan>),
        tracker: &mut FileTracker,
    ) -> Result<usize> {
        let (recipe, media) = (chosen.origin(plan).recipe, intake.media());
        let earlier = intake.windows(&recipe)?;
        if let Some(last) = earlier.last() {
            self.report.note(path, format!("resuming at {}", clock(last.span_ms.end)));
        }
        let recognised = std::thread::scope(|scope| {
            let copying = scope.spawn(|| media.complete(&original.path));
            let save = |heard: &_| intake.save_window(&recipe, heard);
            let recognised = recognise(chosen, plan, earlier, tracker, save)?;
            copying.join().expect("making an access copy does not panic").map(|()| recognised)
        })?;
        recognised.notes.iter().for_each(|note| self.report.note(path, note));
        if Stamp::of(&original.path)? != original.stamp {
            intake.discard_work()?;
            bail!("it changed while it was being read; ingest it again when it is complete");
        }
        intake.save_findings(&recognised.survey.findings(&recognised.transcript.words))?;
        intake.finish(&recognised.transcript, recognised.damage.as_deref())?;
        Ok(recognised.transcript.words.len())
    }
}
