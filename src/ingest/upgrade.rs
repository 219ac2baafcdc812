//! The slow part of an upgrade from format 1, which had no fingerprints and kept no cover page back.
//! Each step is safe to kill and to repeat, and costs nothing once it is done.

use std::path::Path;

use anyhow::Result;

use super::import::{refit, unjudged_text};
use crate::archive::{Access, Archive, Viewer};
use crate::fault::{BadFile, blame};
use crate::pipeline::{Report, each_recording};

/// Which of the older recordings to compare by their sound.
#[derive(Clone, Copy, PartialEq)]
pub enum Sounds {
    Restricted,
    /// Enough for a small archive, and not so many that an ingest into a large one waits for days.
    Some,
    All,
}

const SOME: usize = 100;
const QUOTED_WORDS: usize = 12;

/// Finds cover pages, and copies by their words. It must come before anything is published.
pub fn check_transcripts(archive: &Archive) -> Result<()> {
    for recording in archive.older_transcripts()? {
        if let Some(text) = unjudged_text(archive, &recording)? {
            let start = Vec::from_iter(text.split(' ').take(QUOTED_WORDS)).join(" ");
            match recording.access {
                Access::Private | Access::Unpublished => refit(archive, &recording)?,
                _ => archive.notify(
                    &recording,
                    &format!("its transcript has text that was not said, such as \"{start}\""),
                )?,
            }
        }
        archive.compare_older_words(&recording)?;
    }
    Ok(())
}

/// Finds copies by their sound, for which it reads each access copy through.
pub fn compare_sounds(archive: &Archive, which: Sounds, report: &Report) -> Result<()> {
    let mut due = archive.older_sounds(which == Sounds::Restricted)?;
    let folder = archive.folder();
    if which == Sounds::Some && due.len() > SOME {
        let left = due.split_off(SOME).len();
        let advice = "`hearken check` and `hearken serve` do that";
        report.note(folder, format!("{left} older recordings are yet to be compared; {advice}"));
    }
    each_recording(&due, |sound_hash| {
        let archive = Archive::open(folder)?;
        if let Err(BadFile(cause)) = blame(archive.compare_older_sound(sound_hash))?
            && let Some(one) = archive.recording_with_sound(Viewer::Staff, sound_hash)?
        {
            let note = format!("its access copy cannot be compared with others: {cause:#}");
            report.note(Path::new(&one.file_name), note);
        }
        Ok(())
    })
}
