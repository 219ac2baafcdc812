//! Verifying an archive, and making again whatever can be made from the rest.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};
use serde::Serialize;

use super::sequel;
use crate::archive::{Archive, Recording, Viewer};
use crate::audio::require_ffmpeg;
use crate::files::sha256;
use crate::focus::{Models, discard_damaged_models};
use crate::ingest::upgrade;
use crate::pipeline::{Event, Report, Tracker, each_recording};
use crate::search::Index;

#[derive(Debug, Default, Serialize)]
pub struct Checked {
    pub recordings: usize,
    /// Files whose hashes were compared.
    pub originals: usize,
    pub repaired: Vec<String>,
}

/// What cannot be repaired is reported as a problem. A `quick` check does not read the originals.
pub fn check(folder: &Path, quick: bool, report: &Report) -> Result<Checked> {
    require_ffmpeg()?;
    let (archive, database) = (Archive::open(folder)?, Archive::database_in(folder));
    let faults = archive.faults();
    for fault in &faults {
        report.problem(&database, format!("damaged: {fault}; restore a backup"));
    }
    if !faults.is_empty() {
        // Whatever was rebuilt from it would be wrong too.
        return Ok(Checked::default());
    }
    let recordings = archive.recordings(Viewer::Staff, 0..u32::MAX)?;
    let checked = Mutex::new(Checked { recordings: recordings.len(), ..Checked::default() });
    let tracker = Tracker::new(recordings.iter().map(|one| Path::new(&one.file_name)), report);
    let batches: Vec<_> = recordings.chunks(16).collect();
    each_recording(&batches, |batch| {
        let archive = Archive::open(folder)?;
        batch.iter().try_for_each(|recording| {
            let _done = tracker.begin(recording.file_name.as_ref());
            check_files(&archive, recording, quick, &checked, report)
        })
    })?;

    upgrade::check_transcripts(&archive)?;
    upgrade::compare_sounds(&archive, upgrade::Sounds::All, report)?;

    let mut checked = checked.into_inner().expect("no job panicked");
    if Index::discard_damaged_vectors(&archive) {
        checked.repaired.push("the vectors for search by meaning".into());
    }
    let index = match Index::verify(&archive) {
        Ok(()) => Index::open(&archive)?,
        Err(cause) => {
            report.note(folder, format!("rebuilding the search index: {cause:#}"));
            checked.repaired.push("the search index".into());
            Index::rebuild(&archive, &mut |_| ())?
        }
    };
    sequel::run(&archive, &index)?;
    if !archive.unscrubbed()?.is_empty() {
        report.problem(folder, "the traces of a removed recording cannot be erased");
    }
    checked.repaired.extend(discard_damaged_models(&archive)?);
    Models::catch_up(&archive, &mut |name| report.send(Event::Training(name)))?;
    Ok(checked)
}

fn check_files(
    archive: &Archive,
    recording: &Recording,
    quick: bool,
    checked: &Mutex<Checked>,
    report: &Report,
) -> Result<()> {
    let tally = || checked.lock().expect("no job panicked");
    let (mut intact, mut missing) = (None::<PathBuf>, Vec::new());
    let has_its_sound =
        |path: &Path| archive.sound_hash(path).is_ok_and(|hash| recording.has_sound(&hash));
    for original in archive.fixities(recording)? {
        let path = original.path;
        if !path.exists() {
            missing.push(path);
            continue;
        }
        match (!quick).then(|| File::open(&path).and_then(sha256)).transpose() {
            Ok(hash) if hash.as_ref().is_none_or(|hash| *hash == original.sha256) => {
                intact = Some(path)
            }
            Ok(_) if has_its_sound(&path) => {
                report.note(
                    &path,
                    "its tags have changed, but not its sound; ingest it again to accept that",
                );
                intact = Some(path);
            }
            Ok(_) => {
                report.problem(&path, "it has changed since it was ingested; put back a good copy")
            }
            Err(cause) => report.problem(&path, format!("cannot read it: {cause}")),
        }
        tally().originals += usize::from(!quick);
    }
    for path in missing.iter().filter(|_| intact.is_none()) {
        report.problem(
            path,
            "this original is missing; `hearken originals relink` finds one that has moved",
        );
    }
    let media = archive.media_of(recording);
    if !(media.are_whole(recording.duration_ms) && (quick || media.are_sound())) {
        let original = intact
            .filter(|path| has_its_sound(path))
            .context("its access copy is missing or damaged, and so is its original");
        match original.and_then(|original| media.make_again(&original)) {
            Ok(()) => tally().repaired.push(format!("the access copy of {}", recording.file_name)),
            Err(cause) => report.problem(recording.file_name.as_ref(), cause),
        }
    }
    Ok(())
}
