//! Keeping references out of the models. A model that had read one would flatter its recording's
//! error rate, and libraries of speeches do hold them.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use anyhow::Result;
use foldhash::HashSet;
use foldhash::fast::FixedState;

use crate::archive::Archive;
use crate::text::for_each_token;

/// A paragraph that shares this many words in a row with a reference quotes it.
const RUN: usize = 8;

/// The hashes of every run of words in the archive's references.
pub struct Withheld(HashSet<u64>);

impl Withheld {
    pub fn of(archive: &Archive) -> Result<Self> {
        let mut runs = HashSet::default();
        for recording in archive.recordings_with_references()? {
            let text = archive.reference(&recording)?.map(|reference| reference.script.text());
            each_run(&text.unwrap_or_default(), |run| {
                runs.insert(run);
            });
        }
        Ok(Self(runs))
    }

    pub fn is_quoted_in(&self, paragraph: &str) -> bool {
        let mut quoted = false;
        if !self.0.is_empty() {
            each_run(paragraph, |run| quoted |= self.0.contains(&run));
        }
        quoted
    }
}

fn each_run(text: &str, mut take: impl FnMut(u64)) {
    let mut last = VecDeque::with_capacity(RUN);
    for_each_token(text, |token| {
        last.push_back(FixedState::default().hash_one(token));
        if last.len() == RUN {
            take(last.iter().fold(0, |run: u64, word| run.rotate_left(7) ^ word));
            last.pop_front();
        }
    });
}
