//! What becomes of a file that is added to an upload which already has one of its name.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::archive::Access;
use crate::audio::{Decoder, SAMPLE_RATE, require_ffmpeg};
use crate::files::sha256;
use crate::formats::catalogue::{Catalogue, Meanings, Row};
use crate::ingest::catalogue::matching::{Names, Reach, located};
use crate::ingest::catalogue::row_access::restriction;
use crate::ingest::walk::{is_companion, is_table};
use crate::text::name_key;

#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    Old,
    /// It has all that the old one has.
    New,
    /// It takes the place of the old one, which is set aside: that it is the better is only a guess.
    NewInUse,
    Both,
}

/// Added to the name of a file that is set aside. No ingest takes such a file.
const ASIDE: &str = "bak";

pub fn aside(name: &Path) -> PathBuf {
    name.with_added_extension(ASIDE)
}

/// Where a file was before it was set aside, as `a.wav.bak` or `a.wav (2).bak`.
pub fn former_place(path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?.strip_suffix(ASIDE)?.strip_suffix('.')?;
    let numbered = name.strip_suffix(')').and_then(|name| name.rsplit_once(" ("));
    Some(path.with_file_name(numbered.map_or(name, |(name, _)| name)))
}

/// A file gives way only to a better one of the same thing. `recordings` are the upload's so far.
pub fn settle(old: &Path, new: &Path, recordings: &[PathBuf], meanings: &Meanings) -> Result<Keep> {
    let is_mended = if !old.symlink_metadata()?.is_file() {
        false
    } else if begins_with(old, new)? && (!is_companion(old) || begins_with(new, old)?) {
        return Ok(Keep::Old);
    } else if is_table(old) && !supersedes(new, old, recordings, meanings) {
        false
    } else if begins_with(new, old)? {
        return Ok(Keep::New);
    } else if is_companion(old) {
        true
    } else {
        require_ffmpeg()?;
        match Condition::of(old) {
            Condition::Unreadable => true,
            Condition::Damaged => Condition::of(new) == Condition::Whole,
            Condition::Whole => false,
        }
    };
    Ok(if is_mended { Keep::NewInUse } else { Keep::Both })
}

/// Two boxes may each have a `catalogue.csv`, and their tapes may come later. So a catalogue is a
/// mended one only if it has most of the old rows, all whose files are here, and every restriction.
fn supersedes(new: &Path, old: &Path, recordings: &[PathBuf], meanings: &Meanings) -> bool {
    let [new_rows, old_rows] = [new, old].map(|path| {
        let read = Catalogue::read_with(path, meanings).unwrap_or_default();
        [read.rows, read.asides].concat()
    });
    let key = |row: &Row| (name_key(row.name()), row.recording.clone());
    let mut by_name = HashMap::<_, Vec<_>>::new();
    new_rows.iter().for_each(|row| by_name.entry(key(row)).or_default().push(row));
    let is_still_restricted = |row: &Row| {
        let Some(before) = restriction(row) else { return true };
        let namesakes = by_name.get(&key(row)).into_iter().flatten();
        namesakes.filter_map(|row| restriction(row)).any(|now| {
            let both = [before.catalogue_access, now.catalogue_access].into_iter().flatten();
            both.reduce(Access::narrowest) == now.catalogue_access
        })
    };
    // A misspelt file name may be what was mended.
    let titles: HashSet<_> = new_rows.iter().map(|row| &row.description.title).collect();
    let is_kept = |row: &&Row| {
        let title = &row.description.title;
        by_name.contains_key(&key(row)) || !title.is_empty() && titles.contains(title)
    };
    old_rows.iter().all(is_still_restricted)
        && old_rows.iter().filter(is_kept).count() * 2 >= old_rows.len()
        && described(old, recordings).is_subset(&described(new, recordings))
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
