//! Searching each window with the tuned language models, and again where the result is doubtful.
//! Without language models, the greedy pass stands.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::Result;
use crossbeam_channel::Receiver;

use super::FileTracker;
use super::fusion::TunedLm;
use super::language::Choice;
use super::segment::{Segment, Segments};
use crate::asr::{AsrThreads, RedecodePolicy, WindowHypothesis, receive};
use crate::transcript::clock;

/// Where each window's words are kept as they come, so that a run which is killed can go on.
pub trait Checkpoint {
    /// In order, from the start of the recording.
    fn load(&self, recipe: &str) -> Result<Vec<WindowHypothesis>>;
    fn save(&self, recipe: &str, hypothesis: &WindowHypothesis) -> Result<()>;
}

pub struct NoCheckpoint;

impl Checkpoint for NoCheckpoint {
    fn load(&self, _: &str) -> Result<Vec<WindowHypothesis>> {
        Ok(Vec::new())
    }

    fn save(&self, _: &str, _: &WindowHypothesis) -> Result<()> {
        Ok(())
    }
}

pub struct Search<'a> {
    choice: &'a Choice,
    lm: Option<Arc<TunedLm>>,
    checkpoint: &'a dyn Checkpoint,
    recipe: &'a str,
    earlier: VecDeque<WindowHypothesis>,
    pending: VecDeque<Receiver<WindowHypothesis>>,
    done: Vec<WindowHypothesis>,
}

impl<'a> Search<'a> {
    pub fn resume(
        choice: &'a Choice,
        lm: Option<Arc<TunedLm>>,
        checkpoint: &'a dyn Checkpoint,
        recipe: &'a str,
    ) -> Result<Self> {
        let (earlier, pending) = (checkpoint.load(recipe)?.into(), VecDeque::new());
        Ok(Self { choice, lm, checkpoint, recipe, earlier, pending, done: Vec::new() })
    }

    pub fn announce(&self, segments: &Segments, progress: &mut FileTracker) {
        let from_ms = self.earlier.back().map(|last| last.span_ms.end);
        if let Some(from_ms) = from_ms {
            progress.report().note(segments.name, format!("resuming at {}", clock(from_ms)));
        }
        progress.opened(from_ms.unwrap_or(0), segments.declared_duration_ms);
    }

    /// Segments must come in order. It waits while every thread is busy.
    pub fn offer(&mut self, segment: Segment, progress: &mut FileTracker) -> Result<()> {
        let is_known = |known: &mut WindowHypothesis| {
            self.pending.is_empty() && known.span_ms == segment.window.span_ms
        };
        match self.earlier.pop_front_if(is_known) {
            Some(known) => self.done.push(known),
            None => self.pending.push_back(self.submit(segment)),
        }
        while let Some(reply) = self.pending.pop_front_if(|reply| !reply.is_empty()) {
            self.keep(receive(reply)?, progress)?;
        }
        Ok(())
    }

    pub fn finish(mut self, progress: &mut FileTracker) -> Result<Vec<WindowHypothesis>> {
        while let Some(reply) = self.pending.pop_front() {
            self.keep(receive(reply)?, progress)?;
        }
        Ok(self.done)
    }

    fn submit(&self, segment: Segment) -> Receiver<WindowHypothesis> {
        let (lm, second) =
            (self.lm.clone(), self.choice.second.as_ref().map(AsrThreads::recognizer));
        self.choice.threads.submit(move |recognizer| {
            let greedy = segment.into_greedy(recognizer);
            let policy =
                second.as_deref().map_or(RedecodePolicy::WhereDoubtful, RedecodePolicy::Thorough);
            match lm {
                Some(lm) => greedy.searched(recognizer, &lm.at(&greedy), &policy),
                None => greedy.plain(),
            }
        })
    }

    fn keep(&mut self, hypothesis: WindowHypothesis, progress: &mut FileTracker) -> Result<()> {
        self.checkpoint.save(self.recipe, &hypothesis)?;
        progress.reached(hypothesis.span_ms.end);
        self.done.push(hypothesis);
        Ok(())
    }
}
