//! A recording's first windows, read and drafted ahead to tell its language. No work is done twice.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::rules::Opinion;
use crate::asr::{Draft, Listen, Workers};
use crate::audio::{Window, Windows};
use crate::transcript::Word;

/// Enough to get past an announcement in another language.
const WINDOWS: usize = 6;
/// Music or noise may come first, so reading goes on for this many words, but no further than this.
const WORDS: usize = 30;
const MOST_WINDOWS: usize = 24;

pub struct Opening {
    read: VecDeque<(Arc<Window>, Option<Draft>)>,
    /// What the drafts heard, window by window.
    words: Vec<Vec<Word>>,
    pub rest: Windows,
    pub listen: Listen,
}

impl Opening {
    pub(super) fn of(path: &Path, listen: Listen) -> Result<Self> {
        Ok(Self { read: VecDeque::new(), words: Vec::new(), rest: Windows::open(path)?, listen })
    }

    /// Each window of the recording in turn, with its draft if it has one.
    pub fn next_window(&mut self) -> Result<Option<(Arc<Window>, Option<Draft>)>> {
        match self.read.pop_front() {
            None => Ok(self.rest.next_window()?.map(|window| (Arc::new(window), None))),
            read => Ok(read),
        }
    }

    pub(super) fn read(&mut self, drafter: Option<&Workers>) -> Result<()> {
        loop {
            let mut batch = Vec::new();
            while batch.len() < WINDOWS
                && let Some(window) = self.rest.next_window()?.map(Arc::new)
            {
                let (heard, listen) = (window.clone(), self.listen);
                let draft = drafter.map(|one| one.submit(move |model| listen(model, &heard)));
                batch.push((window, draft));
            }
            let is_last = batch.len() < WINDOWS;
            for (window, reply) in batch {
                let draft = reply.map(|reply| reply.recv()).transpose();
                let draft = draft.context("the recogniser failed")?;
                self.words
                    .push(draft.as_ref().map(|draft| draft.plain().words).unwrap_or_default());
                self.read.push_back((window, draft));
            }
            let has_enough = match drafter {
                Some(_) => self.words.iter().flatten().count() >= WORDS,
                None => self.wordiest().next().is_some(),
            };
            if is_last || has_enough || self.read.len() >= MOST_WINDOWS {
                return Ok(());
            }
        }
    }

    pub(super) fn opinion(&self) -> Opinion {
        Opinion::of(&self.words, self.wordiest().next().is_some())
    }

    /// The windows that are not silent: first those with most words, and then the later ones.
    pub(super) fn wordiest(&self) -> impl Iterator<Item = Arc<Window>> {
        let mut windows: Vec<_> = self.read.iter().zip(&self.words).rev().collect();
        windows.retain(|((window, _), _)| !window.voices.is_empty());
        windows.sort_by_key(|(_, words)| Reverse(words.len()));
        windows.into_iter().map(|((window, _), _)| window.clone())
    }

    pub(super) fn forget_drafts(&mut self) {
        self.read.iter_mut().for_each(|(_, draft)| *draft = None);
    }
}
