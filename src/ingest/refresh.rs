//! Finding the recordings whose transcripts other models would make now.

use std::path::PathBuf;

use anyhow::Result;

use super::guidance::Guidance;
use super::recognise::origin;
use super::{Engine, Report};
use crate::archive::references::Version;
use crate::archive::{Archive, Recording, Viewer};
use crate::audio::sound_hash;
use crate::files::Stamp;
use crate::focus::Subject;

pub fn is_stale(
    archive: &Archive,
    recording: &Recording,
    guidance: &Guidance,
    engine: &Engine,
    report: &Report,
) -> Result<bool> {
    let subject = Subject::of(recording);
    let plan = guidance.plan(&subject, report)?;
    let now = origin(engine.workers(report)?.recognizer_name(), plan.as_ref());
    let before = archive.origin_of(recording, &Version::Current)?;
    Ok(before.is_none_or(|before| before.recipe != now.recipe))
}

/// An original for each stale recording. One that has none left is reported.
pub fn stale_originals(
    archive: &Archive,
    guidance: &Guidance,
    engine: &Engine,
    report: &Report,
) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for recording in archive.recordings(Viewer::Staff, 0..u32::MAX)? {
        if !is_stale(archive, &recording, guidance, engine, report)? {
            continue;
        }
        let originals = archive.originals(&recording)?;
        let still_holds_it = |(path, stamp): &&(PathBuf, Stamp)| {
            Stamp::of(path).is_ok_and(|now| now == *stamp)
                || sound_hash(path).is_ok_and(|hash| recording.has_sound(&hash))
        };
        match originals.iter().find(still_holds_it) {
            Some((path, _)) => found.push(path.clone()),
            None => report.problem(
                originals.first().map_or(recording.file_name.as_ref(), |(path, _)| path),
                "its transcript is out of date, but this original is missing or has changed",
            ),
        }
    }
    Ok(found)
}
