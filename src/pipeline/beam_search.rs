//! Searching each window with the tuned language models, and again where the result is doubtful.
//! Without language models, the greedy pass stands.

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::Result;
use crossbeam_channel::Receiver;

use super::FileTracker;
use super::language::{Choice, Strays};
use super::segment::{Segment, Segments};
use super::tune::Mixtures;
use crate::asr::{AsrThreads, RedecodePolicy, WindowHypothesis, receive};
use crate::audio::Window;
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

struct Searched {
    greedy: WindowHypothesis,
    best: WindowHypothesis,
}

pub struct Search<'a> {
    choice: &'a Choice,
    lm: Option<Arc<Mixtures>>,
    strays: Strays<'a>,
    checkpoint: &'a dyn Checkpoint,
    recipe: &'a str,
    earlier: VecDeque<WindowHypothesis>,
    pending: VecDeque<(Arc<Window>, Receiver<Searched>)>,
    done: Vec<WindowHypothesis>,
}

impl<'a> Search<'a> {
    pub fn resume(
        choice: &'a Choice,
        lm: Option<Arc<Mixtures>>,
        strays: Strays<'a>,
        checkpoint: &'a dyn Checkpoint,
        recipe: &'a str,
    ) -> Result<Self> {
        let (earlier, pending) = (checkpoint.load(recipe)?.into(), VecDeque::new());
        Ok(Self { choice, lm, strays, checkpoint, recipe, earlier, pending, done: Vec::new() })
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
            None => self.pending.push_back((segment.window.clone(), self.submit(segment))),
        }
        while let Some((window, reply)) = self.pending.pop_front_if(|(_, reply)| !reply.is_empty())
        {
            self.keep(window, receive(reply)?, progress)?;
        }
        Ok(())
    }

    /// With notes on the windows that were in another language.
    pub fn finish(
        mut self,
        progress: &mut FileTracker,
    ) -> Result<(Vec<WindowHypothesis>, Vec<String>)> {
        while let Some((window, reply)) = self.pending.pop_front() {
            self.keep(window, receive(reply)?, progress)?;
        }
        Ok((self.done, self.strays.notes()))
    }

    fn submit(&self, segment: Segment) -> Receiver<Searched> {
        let (lm, second) =
            (self.lm.clone(), self.choice.second.as_ref().map(AsrThreads::recognizer));
        self.choice.threads.submit(move |recognizer| {
            let greedy = segment.into_greedy(recognizer);
            let policy =
                second.as_deref().map_or(RedecodePolicy::WhereDoubtful, RedecodePolicy::Thorough);
            let best = match lm {
                Some(lm) => greedy.searched(recognizer, &lm.at(&greedy), &policy),
                None => greedy.plain(),
            };
            Searched { greedy: greedy.plain(), best }
        })
    }

    fn keep(
        &mut self,
        window: Arc<Window>,
        Searched { greedy, best }: Searched,
        progress: &mut FileTracker,
    ) -> Result<()> {
        let hypothesis = self.strays.check(window, &greedy.words, best);
        self.checkpoint.save(self.recipe, &hypothesis)?;
        progress.reached(hypothesis.span_ms.end);
        self.done.push(hypothesis);
        Ok(())
    }
}
