//! The binary file of a model, which is mapped and not read.
//!
//! After the signature come little-endian 64-bit numbers: the format's version, the order, each
//! section's length and checksum, and a checksum of all that. The sections are the arrays as they
//! are in memory, each starting on a cache line.

use std::fs::File;
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use bytemuck::{Pod, cast_slice};
use flate2::Compression;
use flate2::write::GzEncoder;

use super::array::Array;
use super::level::Level;
use super::{MAX_ORDER, Model, Vocabulary, arpa};
use crate::files::{self, Mapped};

const SIGNATURE: &[u8; 16] = b"Hearken n-grams\n";
const VERSION: u64 = 1;
const ALIGNMENT: usize = 64;
const VOCABULARY_SECTIONS: usize = 2;
const LEVEL_SECTIONS: usize = 6;
/// [`Model::open`] checks the sections up to this size, which take about a millisecond each.
const QUICKLY_CHECKED: usize = 1 << 21;

impl Model {
    /// Maps a model. Its layout and its smaller arrays are checked. Damage inside a large array
    /// gives wrong probabilities but no crash: [`Model::import`] finds that too.
    pub fn open(path: &Path) -> Result<Self> {
        map(path, QUICKLY_CHECKED).with_context(|| format!("cannot read {}", path.display()))
    }

    /// Reads a user's model, binary or ARPA, and checks every byte.
    pub fn import(path: &Path) -> Result<Self> {
        let read = || if is_binary(path)? { map(path, usize::MAX) } else { arpa::read(path) };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    /// Whether a file starts as a binary model does, or is named as an ARPA file.
    pub fn is_in(path: &Path) -> bool {
        arpa::is_name(path) || is_binary(path).unwrap_or(false)
    }

    /// Writes ARPA text if the name ends in `.arpa` or `.arpa.gz`, and otherwise the binary file.
    /// It replaces only a binary model, which no other program writes. Any other file is kept aside.
    pub fn export(&self, path: &Path) -> Result<()> {
        if path.is_file() && !is_binary(path).unwrap_or(false) {
            files::keep_aside(path).with_context(|| format!("cannot write {}", path.display()))?;
        }
        if !arpa::is_name(path) {
            return self.save(path);
        }
        write_whole(path, |file| {
            if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
                return arpa::write(self, file);
            }
            let mut zipped = GzEncoder::new(file, Compression::fast());
            arpa::write(self, &mut zipped)?;
            zipped.try_finish()
        })
    }

    /// Writes the binary file, which appears whole or not at all.
    pub fn save(&self, path: &Path) -> Result<()> {
        let (text, starts) = self.vocabulary.parts();
        let mut sections = vec![text.as_bytes(), cast_slice(starts)];
        for Level { words, shares, signposts, totals, contexts, exact } in &self.levels {
            let arrays: [&[u8]; LEVEL_SECTIONS] = [
                cast_slice(words),
                cast_slice(shares),
                cast_slice(signposts),
                cast_slice(totals),
                cast_slice(contexts),
                cast_slice(exact),
            ];
            sections.extend(arrays);
        }
        let mut numbers = vec![VERSION, self.order() as u64];
        numbers.extend(sections.iter().flat_map(|bytes| [bytes.len() as u64, checksum(bytes)]));
        let mut header = SIGNATURE.to_vec();
        header.extend(numbers.into_iter().flat_map(u64::to_le_bytes));
        header.extend(checksum(&header).to_le_bytes());
        write_whole(path, |file| {
            [&header[..]].iter().chain(&sections).try_for_each(|bytes| {
                let padding = bytes.len().next_multiple_of(ALIGNMENT) - bytes.len();
                file.write_all(bytes)?;
                file.write_all(&[0; ALIGNMENT][..padding])
            })
        })
    }
}

/// Nobody may map half a model, or one that then changes.
fn write_whole(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let written = files::write_atomically(path, files::IfExists::Replace, |file| Ok(write(file)?));
    written.with_context(|| format!("cannot write {}", path.display()))
}

fn is_binary(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(SIGNATURE.len() as u64).read_to_end(&mut start)?;
    Ok(start == SIGNATURE)
}

fn checksum(bytes: &[u8]) -> u64 {
    crc32fast::hash(bytes).into()
}

fn map(path: &Path, largest_checked: usize) -> Result<Model> {
    let file = Arc::new(Mapped::open(path)?);
    ensure!(file.bytes().starts_with(SIGNATURE), "this is not a Hearken language model");
    let version = number(file.bytes(), 0).unwrap_or(VERSION);
    ensure!(
        version <= VERSION,
        "the model is in format {version}, from a newer Hearken; this one reads format {VERSION}"
    );
    let model = sections(file.bytes(), largest_checked).and_then(|places| model_in(&file, &places));
    model.context("the model is damaged or cut short")
}

fn number(file: &[u8], index: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*file.get(SIGNATURE.len() + 8 * index..)?.first_chunk()?))
}

fn sections(file: &[u8], largest_checked: usize) -> Option<Vec<Range<usize>>> {
    let order = number(file, 1).filter(|order| (1..=MAX_ORDER as u64).contains(order))?;
    let numbers = 2 + 2 * (VOCABULARY_SECTIONS + LEVEL_SECTIONS * order as usize);
    let header = file.get(..SIGNATURE.len() + 8 * numbers)?;
    number(file, numbers).filter(|&stored| stored == checksum(header))?;
    let (mut places, mut start) = (Vec::new(), (header.len() + 8).next_multiple_of(ALIGNMENT));
    for index in (2..numbers).step_by(2) {
        let bytes = file.get(start..)?.get(..usize::try_from(number(file, index)?).ok()?)?;
        if bytes.len() <= largest_checked && number(file, index + 1)? != checksum(bytes) {
            return None;
        }
        places.push(start..start + bytes.len());
        start += bytes.len().next_multiple_of(ALIGNMENT);
    }
    (start == file.len()).then_some(places)
}

fn model_in(file: &Arc<Mapped>, places: &[Range<usize>]) -> Option<Model> {
    fn array<T: Pod + Send + Sync>(file: &Arc<Mapped>, place: &Range<usize>) -> Option<Array<T>> {
        Array::mapped(file, place.clone())
    }
    let ([text, starts], places) = places.split_first_chunk::<VOCABULARY_SECTIONS>()?;
    let text = String::from_utf8(array(file, text)?.to_vec()).ok()?;
    let vocabulary = Vocabulary::from_parts(text, array(file, starts)?.to_vec())?;
    let (places, mut levels) = (places.as_chunks::<LEVEL_SECTIONS>().0, Vec::new());
    for [words, shares, signposts, totals, contexts, exact] in places {
        let level = Level {
            words: array(file, words)?,
            shares: array(file, shares)?,
            signposts: array(file, signposts)?,
            totals: array(file, totals)?,
            contexts: array(file, contexts)?,
            exact: array(file, exact)?,
        };
        levels.push(level.is_whole(levels.len() + 1 == places.len()).then_some(level)?);
    }
    (levels[0].len() == vocabulary.size()).then_some(Model { vocabulary, levels })
}
