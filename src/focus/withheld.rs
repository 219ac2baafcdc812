//! Keeping references and restricted words out of the models. A model that had read a reference would
//! flatter its recording's error rate, and libraries of speeches and interviews do hold both.

use std::hash::BuildHasher;

use anyhow::Result;
use foldhash::HashSet;
use foldhash::fast::FixedState;

use super::training::each_paragraph;
use crate::archive::{Archive, Recording};
use crate::files::fingerprint;
use crate::text::for_each_token;
use crate::text::sentences::sentences;
use crate::transcript::text_of;

/// A sentence quotes a reference if they share this many words in a row. So does a shorter one,
/// such as a caption, if all of it is there and it is more than a stock phrase.
const RUN: usize = 8;
const SHORTEST: usize = 4;

#[derive(Default)]
pub struct Withheld {
    /// The hashes of the runs of words in the archive's references and restricted transcripts.
    runs: HashSet<u64>,
    /// The fingerprints of the sentences that quote removed recordings.
    sentences: HashSet<String>,
}

/// Notes which of the library's sentences quote recordings that are about to be removed, since
/// nothing will be left to compare them with.
pub fn withhold_quotations(archive: &Archive, recordings: &[Recording]) -> Result<()> {
    let (shelves, mut quotations) = (archive.shelves()?, Vec::new());
    if shelves.is_empty() {
        return Ok(());
    }
    let mut said = Withheld::default();
    for recording in recordings {
        said.add(&archive.sealed_text(recording)?, SHORTEST);
        said.add(&text_of(&archive.words(recording)?), RUN);
    }
    for shelf in shelves {
        each_paragraph(archive, &shelf, |paragraph| {
            said.sift(paragraph, |sentence, is_quoted| {
                quotations.extend(is_quoted.then(|| fingerprint(&[sentence])));
            });
        })?;
    }
    archive.withhold_quotations(&quotations)
}

impl Withheld {
    pub fn of(archive: &Archive) -> Result<Self> {
        let sentences = archive.removed_quotations()?.into_iter().collect();
        let mut withheld = Self { sentences, ..Self::default() };
        for recording in archive.recordings_with_references()? {
            let text = archive.reference(&recording)?.map(|reference| reference.script.text());
            withheld.add(&text.unwrap_or_default(), SHORTEST);
        }
        // There may be very many whole transcripts, so only their long runs are kept.
        archive.each_restricted_text(|text, is_sealed| {
            withheld.add(text, if is_sealed { SHORTEST } else { RUN })
        })?;
        Ok(withheld)
    }

    fn add(&mut self, text: &str, shortest: usize) {
        let words = hashes(text);
        self.runs.extend((shortest..=RUN).flat_map(|length| words.windows(length)).map(joined));
    }

    /// Changes whenever what is withheld does. None if nothing is.
    pub fn fingerprint(archive: &Archive) -> Result<Option<String>> {
        let references = archive.references_fingerprint()?.unwrap_or_default();
        Ok(Some(references + &archive.restricted_fingerprint()?).filter(|both| !both.is_empty()))
    }

    /// `text` without the sentences that are withheld.
    pub fn allowed(&self, text: &str) -> String {
        let mut allowed = String::new();
        self.sift(text, |part, is_withheld| {
            allowed.extend([part, " "].into_iter().filter(|_| !is_withheld))
        });
        allowed
    }

    /// Hands over a text in parts, each with whether it is withheld.
    pub fn sift(&self, text: &str, mut take: impl FnMut(&str, bool)) {
        if self.runs.is_empty() && self.sentences.is_empty() {
            return take(text, false);
        }
        for sentence in sentences(text) {
            let words = hashes(sentence);
            let mut runs = words.windows(words.len().clamp(SHORTEST, RUN)).map(joined);
            let was_removed =
                !self.sentences.is_empty() && self.sentences.contains(&fingerprint(&[sentence]));
            take(sentence, was_removed || runs.any(|run| self.runs.contains(&run)));
        }
    }
}

fn hashes(text: &str) -> Vec<u64> {
    let mut words = Vec::new();
    for_each_token(text, |token| words.push(FixedState::default().hash_one(token)));
    words
}

fn joined(words: &[u64]) -> u64 {
    words.iter().fold(0, |run: u64, word| run.rotate_left(7) ^ word)
}
