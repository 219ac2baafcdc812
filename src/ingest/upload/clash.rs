//! What becomes of a file that is added to an upload which already has one of its name.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::super::matching::{Names, Reach, located};
use super::super::walk::{is_companion, is_table};
use crate::audio::{Decoder, SAMPLE_RATE, require_ffmpeg};
use crate::files::sha256;
use crate::formats::catalogue::Catalogue;

#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    Old,
    New,
    Both,
}

/// A file gives way only to a better one of the same thing. `recordings` are the upload's so far.
pub fn settle(old: &Path, new: &Path, recordings: &[PathBuf]) -> Result<Keep> {
    let is_mended = if !old.symlink_metadata()?.is_file() {
        false
    } else if begins_with(old, new)? && (!is_companion(old) || begins_with(new, old)?) {
        return Ok(Keep::Old);
    } else if is_table(old) {
        // Two boxes may each have a `catalogue.csv`.
        described(old, recordings).is_subset(&described(new, recordings))
    } else if is_companion(old) || begins_with(new, old)? {
        true
    } else {
        require_ffmpeg()?;
        match Condition::of(old) {
            Condition::Unreadable => true,
            Condition::Damaged => Condition::of(new) == Condition::Whole,
            Condition::Whole => false,
        }
    };
    Ok(if is_mended { Keep::New } else { Keep::Both })
}

fn begins_with(file: &Path, start: &Path) -> Result<bool> {
    let length = start.metadata()?.len();
    let hash = |path| sha256(File::open(path)?.take(length));
    Ok(file.metadata()?.len() >= length && hash(file)? == hash(start)?)
}

/// Which of an upload's `recordings` a catalogue has rows for.
pub fn described(catalogue: &Path, recordings: &[PathBuf]) -> HashSet<usize> {
    let files: Vec<_> = recordings.iter().map(|file| located(file)).collect();
    let folder = files.first().map(|file| file.with_file_name("")).unwrap_or_default();
    let names = Names::new(files, Some(folder.clone()));
    let rows = Catalogue::read(catalogue).map(|read| read.rows).unwrap_or_default();
    let reach = Reach { folder, everywhere: true };
    rows.iter().flat_map(|row| names.files_for(row, &reach)).collect()
}

#[derive(PartialEq)]
enum Condition {
    Unreadable,
    Damaged,
    Whole,
}

impl Condition {
    fn of(file: &Path) -> Self {
        let read = || {
            let mut decoder = Decoder::open(file, SAMPLE_RATE)?;
            while decoder.read(SAMPLE_RATE, &mut vec![Vec::new(); decoder.channels()])? > 0 {}
            decoder.finish()
        };
        match read() {
            Err(_) => Self::Unreadable,
            Ok(decoded) if decoded.damage.is_some() => Self::Damaged,
            Ok(_) => Self::Whole,
        }
    }
}
