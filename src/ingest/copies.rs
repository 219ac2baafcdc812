//! Keeping a copy from getting ahead of the restricted recording that it is a copy of.

use std::path::Path;

use anyhow::Result;

use super::Report;
use super::recognise::each_recording;
use crate::archive::copies::OlderCopy;
use crate::archive::{Access, Archive, Entry, Original, Viewer};

/// Which of the recordings from a format 1 archive to compare by their sound.
#[derive(Clone, Copy, PartialEq)]
pub enum Older {
    Restricted,
    /// Enough for a small archive, and not so many that an ingest into a large one waits for days.
    Some,
    All,
}

const SOME: usize = 100;

/// Fingerprints recordings that came in before there were fingerprints, and reports the copies
/// among them that visitors get. It is safe to kill and to repeat.
pub fn catch_up(archive: &Archive, which: Older, report: &Report) -> Result<()> {
    let tell = |found: Vec<OlderCopy>| {
        for OlderCopy { recording, reason } in found {
            let access = recording.access.name();
            report
                .note(Path::new(&recording.file_name), format!("it is {access}, though {reason}"));
        }
    };
    tell(archive.find_older_copies()?);
    let mut due = archive.older_sounds(which == Older::Restricted)?;
    if which == Older::Some && due.len() > SOME {
        let left = due.split_off(SOME).len();
        let advice = "`hearken check` and `hearken serve` do that";
        report.note(
            archive.folder(),
            format!("{left} older recordings are yet to be compared by sound; {advice}"),
        );
    }
    let folder = archive.folder();
    each_recording(&due, |sound_hash| {
        let archive = Archive::open(folder)?;
        match archive.compare_older_sound(sound_hash) {
            Ok(found) => tell(found),
            Err(error) if error.is::<rusqlite::Error>() => return Err(error),
            Err(cause) => {
                if let Some(one) = archive.recording_with_sound(Viewer::Staff, sound_hash)? {
                    let advice = "`hearken check` makes it again";
                    let note = format!(
                        "its access copy cannot be compared with others: {cause:#}; {advice}"
                    );
                    report.note(Path::new(&one.file_name), note);
                }
            }
        }
        Ok(())
    })
}

/// Files are taken in waves, the most restricted first, and each wave is finished before the next.
pub(super) fn wave(archive: &Archive, entry: &Entry, known: Option<&Original>) -> Result<u8> {
    let known = known.map(|file| archive.restriction_of(&file.sound_hash)).transpose()?.flatten();
    Ok(match entry.catalogue_access {
        Some(Access::Private) => 0,
        Some(Access::Closed(_)) => 1,
        Some(Access::Readers) => 2,
        _ if known.is_some_and(|(_, is_restricted)| is_restricted) => 0,
        _ => 3,
    })
}
