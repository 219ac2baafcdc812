//! Keeping references and restricted words out of the models. A model that had read a reference would
//! flatter its recording's error rate, and libraries of speeches and interviews do hold both.

use std::hash::BuildHasher;

use anyhow::Result;
use foldhash::HashSet;
use foldhash::fast::FixedState;

use crate::archive::Archive;
use crate::text::for_each_token;
use crate::text::sentences::sentences;

/// A sentence quotes a reference if they share this many words in a row. So does a shorter one,
/// such as a caption, if all of it is there and it is more than a stock phrase.
const RUN: usize = 8;
const SHORTEST: usize = 4;

/// The hashes of the runs of words in the archive's references and restricted transcripts.
pub struct Withheld(HashSet<u64>);

impl Withheld {
    pub fn of(archive: &Archive) -> Result<Self> {
        let (mut runs, mut long_runs) = (HashSet::default(), HashSet::default());
        let mut add = |text: &str| {
            let words = hashes(text);
            runs.extend((SHORTEST..=RUN).flat_map(|length| words.windows(length)).map(joined));
        };
        for recording in archive.recordings_with_references()? {
            let text = archive.reference(&recording)?.map(|reference| reference.script.text());
            add(&text.unwrap_or_default());
        }
        archive.each_restricted_text(|text, is_sealed| match is_sealed {
            true => add(text),
            // There may be very many of these, so only long runs are kept.
            false => long_runs.extend(hashes(text).windows(RUN).map(joined)),
        })?;
        long_runs.extend(runs);
        Ok(Self(long_runs))
    }

    /// Changes whenever what is withheld does. None if nothing is.
    pub fn fingerprint(archive: &Archive) -> Result<Option<String>> {
        let references = archive.references_fingerprint()?.unwrap_or_default();
        Ok(Some(references + &archive.restricted_fingerprint()?).filter(|both| !both.is_empty()))
    }

    /// Hands over a text in parts, each with whether it is withheld.
    pub fn sift(&self, text: &str, mut take: impl FnMut(&str, bool)) {
        if self.0.is_empty() {
            return take(text, false);
        }
        for sentence in sentences(text) {
            let words = hashes(sentence);
            let mut runs = words.windows(words.len().clamp(SHORTEST, RUN)).map(joined);
            take(sentence, runs.any(|run| self.0.contains(&run)));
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
