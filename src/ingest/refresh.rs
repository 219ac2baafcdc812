//! Finding the recordings whose transcripts other models, or a fuller reading of their sound, would make now.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::import::refit;
use super::spec_builder::SpecBuilder;
use crate::archive::transcripts::references::Version;
use crate::archive::{Archive, Intake, Recording, Viewer};
use crate::audio::{Decoder, SAMPLE_RATE, SoundHashes, sound_hash};
use crate::files::Stamp;
use crate::pipeline::{self, Engine, Report};
use crate::text::Language;

/// Two decodings of one file differ by no more than this in length.
const SAME_LENGTH_MS: u32 = 250;

/// A recording from format 1 first gets any sound of its original that it lacks.
pub fn is_stale(
    archive: &Archive,
    recording: &Recording,
    specs: &SpecBuilder,
    engine: &Engine,
    report: &Report,
) -> Result<bool> {
    if archive.may_lack_sound(recording)?
        && let Some(original) = intact_original(archive, recording)?
        && let Err(cause) = read_again(archive, recording, &original, report)
    {
        report.problem(&original, cause);
    }
    let before = archive.origin_of(recording, &Version::Current)?;
    let has_unheard_sound = archive.has_unheard_sound(recording)?;
    let Some(before) = before.filter(|_| !has_unheard_sound) else { return Ok(true) };
    let spec = specs.spec(recording.info(), false, engine, report)?;
    Ok(!pipeline::is_current(&before, &spec, engine, report)?)
}

fn read_again(
    archive: &Archive,
    recording: &Recording,
    original: &Path,
    report: &Report,
) -> Result<()> {
    let SoundHashes { whole, partial } = SoundHashes::of(original)?;
    let length_ms = || Decoder::open(original, SAMPLE_RATE)?.length_ms();
    if partial.is_none() && length_ms()?.abs_diff(recording.duration_ms) <= SAME_LENGTH_MS {
        return archive.confirm_reading(recording);
    }
    let files = archive.fixities(recording)?;
    let is_other = |path: &&Path| *path != original && sound_hash(path).is_ok_and(|h| h != whole);
    let others: Vec<&Path> = files.iter().map(|file| &*file.path).filter(is_other).collect();
    archive.extend_reading(recording, original, &whole, &others)?;
    report.note(original, "it has more sound, or other times, than were read before");
    for other in others {
        let name = &recording.file_name;
        report.note(other, format!("it is not the same recording as {name}; ingesting it adds it"));
    }
    Ok(())
}

/// What follows a new machine transcript: the one in use, if that is another, gains from it.
pub fn follow_recognition(archive: &Archive, intake: &Intake) -> Result<()> {
    let Some(recording) = intake.finished()? else { return Ok(()) };
    refit(archive, &recording)?;
    archive.note_heard(&recording)
}

/// Those in its record or, failing that, the one that it was last transcribed in.
pub fn languages(archive: &Archive, intake: &Intake) -> Result<Vec<Language>> {
    let mut languages = Language::all_named(&intake.described()?.0.language);
    if let Some(recording) = intake.finished()?.filter(|_| languages.is_empty()) {
        let before = archive.origin_of(&recording, &Version::Current)?;
        languages.extend(before.and_then(|before| before.language));
    }
    Ok(languages)
}

/// An original for each stale recording. One that has none left is reported.
pub fn stale_originals(
    archive: &Archive,
    specs: &SpecBuilder,
    engine: &Engine,
    report: &Report,
) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for recording in archive.recordings(Viewer::Staff, 0..u32::MAX)? {
        if !is_stale(archive, &recording, specs, engine, report)? {
            continue;
        }
        match intact_original(archive, &recording)? {
            Some(path) => found.push(path),
            None => report.problem(
                archive
                    .originals(&recording)?
                    .first()
                    .map_or(recording.file_name.as_ref(), |(path, _)| path),
                "its transcript is out of date, but this original is missing or has changed",
            ),
        }
    }
    Ok(found)
}

/// One that still holds the recording's sound.
pub fn intact_original(archive: &Archive, recording: &Recording) -> Result<Option<PathBuf>> {
    let still_holds_it = |(path, stamp): &(PathBuf, Stamp)| {
        Stamp::of(path).is_ok_and(|now| now == *stamp)
            || archive.sound_hash(path).is_ok_and(|hash| recording.has_sound(&hash))
    };
    Ok(archive.originals(recording)?.into_iter().find(still_holds_it).map(|(path, _)| path))
}
