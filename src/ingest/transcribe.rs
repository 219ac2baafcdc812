//! Transcribing files as ingest would, and storing nothing.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::documents::{Attachment, Companions};
use super::spec_builder::SpecBuilder;
use super::{catalogue, outputs, walk};
use crate::archive::{Access, Entry};
use crate::audio::require_ffmpeg;
use crate::date::DateRange;
use crate::files::write_keeping;
use crate::formats::transcript::{Format, Provenance};
use crate::pipeline::fusion::RecordingInfo;
use crate::pipeline::{
    self, Engine, Event, NoCheckpoint, Report, Sound, Tracker, describe_damage, each_recording,
};
use crate::transcript::seconds;

pub struct Transcription<'a> {
    pub paths: &'a [PathBuf],
    /// Used instead of each folder's `catalogue.csv`.
    pub catalogue: Option<&'a Path>,
    /// Used instead of the catalogue's dates.
    pub dates: Option<DateRange>,
    /// Its models are used, if it exists.
    pub archive: &'a Path,
    pub plain: bool,
    /// Slides and papers, besides those that lie beside each file.
    pub attachments: &'a [Attachment],
    /// Used instead of the catalogue's number of speakers.
    pub speakers: Option<NonZeroUsize>,
    pub out: Option<&'a Path>,
    pub format: Format,
}

#[derive(Serialize)]
pub struct Transcribed {
    pub file: String,
    pub duration: f64,
    pub words: usize,
    /// Where the transcript was written, if there was a folder for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// The transcript itself, if there was not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transcript: Option<String>,
}

/// Returns what was transcribed, in the order given. Bad files are reported and left out.
pub fn transcribe(
    request: &Transcription,
    engine: &Engine,
    report: &Report,
) -> Result<Vec<Transcribed>> {
    require_ffmpeg()?;
    let &Transcription {
        paths,
        catalogue,
        dates,
        archive,
        plain,
        attachments,
        speakers,
        out,
        format,
    } = request;
    ensure!(
        out.is_some() || format != Format::Docx,
        "a Word document needs a folder; name one with --out"
    );
    ensure!(
        !plain || format != Format::Rttm,
        "--plain does not tell speakers apart, so it cannot give RTTM"
    );
    let found = walk::find(paths, Some(archive), catalogue, report);
    let specs = SpecBuilder::from_anywhere(archive, plain)?;
    let entries = if plain {
        vec![Entry::default(); found.files.len()]
    } else {
        catalogue::read(&found, catalogue, false, specs.archive()?.as_ref(), report)?.entries
    };
    let companions = Companions::new(&found, catalogue);
    found.note_strays(&entries, &companions, report);
    let read = |one: &Attachment| one.read().with_context(|| one.path.display().to_string());
    let attached = attachments.iter().map(read).collect::<Result<Vec<_>>>()?;
    let files = &found.files;
    if let Some(out) = out {
        std::fs::create_dir_all(out)
            .with_context(|| format!("cannot make the folder {}", out.display()))?;
    }
    let tracker = Tracker::new(files.iter().map(PathBuf::as_path), report);
    let jobs: Vec<_> = files.iter().zip(outputs::places(&found, out)).enumerate().collect();
    let done = Mutex::new(Vec::new());
    each_recording(&jobs, |(number, (file, place))| {
        let name = place.file_name().unwrap_or_default();
        let entry = &entries[*number];
        let mut description = entry.description.clone().unwrap_or_default();
        if let Some(count) = speakers {
            description.speaker_count = count.to_string();
        }
        let known_to = if plain { None } else { specs.archive()? };
        let sound_hash = known_to.and_then(|archive| archive.sound_hash(file).ok());
        engine.start(report)?;
        let mut documents = attached.clone();
        documents.extend(
            (!plain)
                .then(|| companions.read(file, entry.description.as_ref(), report))
                .into_iter()
                .flatten(),
        );
        let info = RecordingInfo {
            dates: dates.or(entry.dates),
            description,
            sound_hash,
            documents,
            ..RecordingInfo::default()
        };
        let is_restricted =
            entry.is_held() || entry.catalogue_access.is_some_and(Access::is_restriction);
        let spec = specs.spec(info, is_restricted, engine, report)?;
        let transcribe_one = || {
            let recognised = pipeline::run(
                Sound::file(file),
                &spec,
                &NoCheckpoint,
                engine,
                &mut tracker.begin(file),
            )?;
            let provenance = Provenance {
                name: name.to_string_lossy().into(),
                originating_file: file.file_name().unwrap_or_default().to_string_lossy().into(),
                ..Provenance::default()
            };
            let text = format.write(&provenance, &recognised.transcript);
            let target = out.map(|_| place.with_added_extension(format.extension()));
            if let Some(target) = &target {
                ensure!(
                    target.canonicalize().ok() != file.canonicalize().ok(),
                    "its transcript would overwrite it"
                );
                write_keeping(target, &text)?;
            }
            Ok((recognised, target, text))
        };
        match transcribe_one() {
            Ok((recognised, target, text)) => {
                let (duration_ms, words) =
                    (recognised.transcript.duration_ms, recognised.transcript.words.len());
                report.send(Event::Finished { file, duration_ms, words });
                recognised
                    .damage
                    .iter()
                    .for_each(|damage| report.problem(file, describe_damage(damage)));
                recognised.notes.iter().for_each(|note| report.note(file, note));
                if let Some(target) = target.as_ref().filter(|_| file.file_stem() != Some(name)) {
                    report.note(
                        file,
                        format!("written to {}, as another file has its name", target.display()),
                    );
                }
                let transcript = target.is_none().then(|| String::from_utf8_lossy(&text).into());
                let (file, output) =
                    (file.display().to_string(), target.map(|target| target.display().to_string()));
                let result =
                    Transcribed { file, duration: seconds(duration_ms), words, output, transcript };
                done.lock().expect("no job panicked").push((*number, result));
            }
            Err::<_, anyhow::Error>(cause) => report.problem(file, cause),
        }
        Ok(())
    })?;
    let mut done = done.into_inner().expect("no job panicked");
    done.sort_by_key(|(number, _)| *number);
    Ok(done.into_iter().map(|(_, result)| result).collect())
}
