//! The stages that take one file into the archive.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::catalogue::tags;
use super::documents::Companions;
use super::import::SidecarFiles;
use super::refresh::{follow_recognition, is_stale, languages};
use super::spec_builder::SpecBuilder;
use super::{Request, documents, upgrade};
use crate::archive::{
    Access, Archive, Change, Entry, Intake, Original, Recording, Viewer, WasRemoved,
};
use crate::fault::{BadFile, blame};
use crate::files::{Semaphore, Stamp, sha256};
use crate::formats::catalogue::Description;
use crate::pipeline::fusion::RecordingInfo;
use crate::pipeline::{
    self, Engine, Event, FileTracker, JobSpec, Recognised, Report, Sound, Tracker, describe_damage,
    each_at_once,
};
use crate::search::Index;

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
    specs: SpecBuilder,
    request: &'a Request,
    report: &'a Report<'a>,
    beside: SidecarFiles<'a>,
    companions: Companions,
    /// For the steps that keep a core busy. With workers, far more files than that are under way.
    cores: Semaphore,
    /// Files whose recordings were already there. They may have gained a transcript since.
    skipped: Mutex<Vec<(usize, String)>>,
    /// For each recording, the file whose row describes it: the first, where there are copies.
    described_by: Mutex<HashMap<i64, usize>>,
    summary: Mutex<Summary>,
}

/// What a run is to take in.
pub struct Batch {
    pub files: Vec<(PathBuf, Entry)>,
    pub companions: Companions,
}

pub fn run_all(
    archive: &Archive,
    index: &Index,
    Batch { mut files, companions }: Batch,
    specs: SpecBuilder,
    request: &Request,
    engine: &Engine,
    report: &Report,
) -> Result<Summary> {
    let closings = request.closings.map_or_else(|| archive.closings(), Ok)?;
    files.iter_mut().for_each(|(_, entry)| entry.closings = closings);
    let publishes = files.iter().any(|(_, entry)| entry.asks_to_publish());
    let cores = rayon::current_num_threads() + 1;
    let run = Run {
        folder: archive.folder().into(),
        specs,
        request,
        index,
        files: &files,
        engine,
        report,
        beside: SidecarFiles::new(report, &request.bounds),
        companions,
        cores: Semaphore::new(cores),
        skipped: Mutex::default(),
        described_by: Mutex::default(),
        summary: Mutex::default(),
    };
    // Catalogue changes to what is already there, closings above all, wait for no transcription.
    let mut waiting = Vec::new();
    for (number, (path, entry)) in files.iter().enumerate() {
        // A closed file must be known before a copy of it can be published under another name.
        let examined =
            || (publishes && entry.restricts()).then(|| examine(archive, path).ok()).flatten();
        let original = known(archive, path)?.or_else(examined);
        let intake = match original.as_ref().map(|original| run.register(archive, number, original))
        {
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
            None => waiting.push((wave(archive, entry, original.as_ref())?, number)),
        }
    }
    upgrade::compare_sounds(archive, upgrade::Sounds::Restricted, report)?;
    waiting.sort_unstable();
    let tracker =
        Tracker::new(waiting.iter().map(|&(_, number)| files[number].0.as_path()), report);
    let at_once = engine.dispatcher().map_or(cores, |dispatcher| dispatcher.limits.recordings);
    for wave in waiting.chunk_by(|one, next| one.0 == next.0) {
        each_at_once(at_once, wave, |&(_, number)| {
            let path = &files[number].0;
            if let Err(BadFile(cause)) = run.take_in(number, tracker.begin(path))? {
                report.problem(path, cause);
            }
            Ok(())
        })?;
    }
    for (number, id) in run.skipped.into_inner().expect("no job panicked") {
        if let Some(recording) = archive.recording(Viewer::Staff, &id)? {
            run.beside.import(archive, &recording, &files[number].0)?;
            documents::settle(archive, &recording, &files[number].0, report)?;
        }
    }
    Ok(run.summary.into_inner().expect("no job panicked"))
}

/// Files are taken in waves, the most restricted first, so that no copy gets ahead of what restricts it.
fn wave(archive: &Archive, entry: &Entry, known: Option<&Original>) -> Result<u8> {
    let known = known.map(|file| archive.restriction_of(&file.sound_hash)).transpose()?.flatten();
    Ok(match entry.catalogue_access {
        Some(Access::Private) => 0,
        _ if entry.is_held() || known.is_some_and(|(_, is_restricted)| is_restricted) => 0,
        Some(Access::Closed(_)) => 1,
        Some(Access::Readers) => 2,
        _ => 3,
    })
}

fn locate(path: &Path) -> Result<(PathBuf, Stamp)> {
    Ok((path.canonicalize()?, Stamp::of(path)?))
}

pub fn known(archive: &Archive, path: &Path) -> Result<Option<Original>> {
    locate(path).map_or(Ok(None), |(path, stamp)| archive.known_original(&path, stamp))
}

/// Reads a file through to identify it.
pub fn examine(archive: &Archive, path: &Path) -> Result<Original> {
    let (path, stamp) = locate(path).context("cannot read it")?;
    let sound_hash = archive.sound_hash(&path)?;
    let sha256 = File::open(&path).and_then(sha256).context("cannot read it")?;
    Ok(Original { path, stamp, sha256, sound_hash })
}

impl Run<'_> {
    fn take_in(&self, number: usize, mut tracker: FileTracker) -> Result<Result<(), BadFile>> {
        let path = self.files[number].0.as_path();
        let archive = Archive::open(&self.folder)?;
        let examined = || self.cores.take(|| examine(&archive, path));
        let original = match blame(known(&archive, path)?.map_or_else(examined, Ok))? {
            Ok(original) => original,
            Err(bad) => return Ok(Err(bad)),
        };
        let Some(intake) = self.register(&archive, number, &original)? else { return Ok(Ok(())) };
        let claim = intake.claim()?;
        if let Some(recording) = self.done_already(&archive, &intake)? {
            if recording.file_name != path.file_name().unwrap_or_default().to_string_lossy() {
                self.report
                    .note(path, format!("skipped: the same recording as {}", recording.file_name));
            }
            self.skip(number, &recording);
            return blame(intake.media().complete(&original.path));
        }

        let is_new = intake.finished()?.is_none();
        if is_new {
            self.cores.take(|| tags::fill_gaps(&intake, path, self.report))?;
        }
        let adopted = self.cores.take(|| self.beside.adopt(&archive, &intake, path)).transpose();
        let words = match adopted {
            Some(words) => words,
            None => {
                let spec = self.spec(&archive, &intake, &original)?;
                self.transcribe(&intake, path, &original, &spec, &mut tracker)
            }
        };
        let words = match blame(words).context("cannot write to the archive")? {
            Ok(words) => words,
            Err(bad) => return intake.set_aside(&format!("{:#}", bad.0)).map(|()| Err(bad)),
        };
        follow_recognition(&archive, &intake)?;
        if let Some(recording) = intake.finished()? {
            self.beside.import(&archive, &recording, path)?;
            let imported = intake.finished()?.unwrap_or(recording);
            documents::settle(&archive, &imported, path, self.report)?;
        }
        drop((claim, tracker));
        self.index.catch_up(&archive)?;
        if let Some(recording) = intake.finished()? {
            self.report.send(Event::Finished {
                file: path,
                duration_ms: recording.duration_ms,
                words,
            });
            archive.copy_notes(&recording)?.iter().for_each(|note| self.report.note(path, note));
            let damage = recording.damage.as_deref().map(describe_damage);
            damage.into_iter().for_each(|damage| self.report.problem(path, damage));
            let summary = &mut *self.summary.lock().expect("no job panicked");
            if is_new { &mut summary.added } else { &mut summary.refreshed }.push(recording);
        }
        Ok(Ok(()))
    }

    fn spec(&self, archive: &Archive, intake: &Intake, original: &Original) -> Result<JobSpec> {
        if self.engine.dispatcher().is_none() {
            self.engine.start(self.report)?;
        }
        let ((description, dates), sound_hash) =
            (intake.described()?, Some(original.sound_hash.clone()));
        let info = RecordingInfo { dates, description, sound_hash, ..RecordingInfo::default() };
        let spec = self.specs.spec(info, false, self.engine, self.report)?;
        Ok(JobSpec { languages: languages(archive, intake)?, ..spec })
    }

    /// The recording, if it has a transcript that this run is to leave alone.
    fn done_already(&self, archive: &Archive, intake: &Intake) -> Result<Option<Recording>> {
        let Some(recording) = intake.finished()? else { return Ok(None) };
        let redo = self.request.refresh
            && is_stale(archive, &recording, &self.specs, self.engine, self.report)?;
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
        for reason in &intake.newly_held {
            self.report.note(path, format!("held for staff, because {reason}"));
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
        self.companions.attach(
            archive,
            intake.key(),
            path,
            entry.description.as_ref(),
            self.report,
        )?;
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
    /// `name` is the original as the user named it.
    fn transcribe(
        &self,
        intake: &Intake,
        name: &Path,
        original: &Original,
        spec: &JobSpec,
        tracker: &mut FileTracker,
    ) -> Result<usize> {
        let (path, media) = (original.path.as_path(), intake.media());
        std::thread::scope(|scope| {
            let copying = scope.spawn(|| {
                self.cores.take(|| {
                    media.complete(path)?;
                    Archive::open(&self.folder)?.take_fingerprint(&original.sound_hash)
                })
            });
            let store = |recognised: Result<Recognised>| {
                let Recognised { transcript, damage, notes, findings } = recognised?;
                copying.join().expect("making an access copy does not panic")?;
                notes.iter().for_each(|note| self.report.note(name, note));
                if Stamp::of(path)? != original.stamp {
                    intake.discard_work()?;
                    bail!(
                        "it changed while it was being read; ingest it again when it is complete"
                    );
                }
                intake.save_findings(&findings)?;
                intake.finish(&transcript, damage.as_deref())?;
                Ok((transcript.words.len(), transcript.duration_ms))
            };
            let Some(dispatcher) = self.engine.dispatcher() else {
                let sound = Sound::File { path, name };
                let recognised = pipeline::run(sound, spec, intake, self.engine, tracker);
                return store(recognised).map(|(words, _)| words);
            };
            let (words, duration_ms) =
                dispatcher.transcribe(spec, path, &original.sound_hash, store)??;
            tracker.opened(0, duration_ms);
            tracker.reached(duration_ms);
            Ok(words)
        })
    }
}
