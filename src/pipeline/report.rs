//! What a run tells whoever is watching.

use std::fmt::Display;
use std::path::Path;
use std::sync::Mutex;

use serde::Serialize;

use super::Progress;
use crate::nn::Preparation;

pub enum Event<'a> {
    Model(Preparation),
    /// The language model of this name is being made.
    Training(&'a str),
    Progress(Progress),
    Adapting {
        done: usize,
        steps: usize,
    },
    Finished {
        file: &'a Path,
        duration_ms: u32,
        words: usize,
    },
    /// Something that the user should know, though nothing went wrong.
    Note(&'a Remark),
    Problem(&'a Remark),
}

#[derive(Debug, Clone, Serialize)]
pub struct Remark {
    pub file: String,
    pub message: String,
}

impl Display for Remark {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}: {}", self.file, self.message)
    }
}

pub struct Report<'a> {
    listener: &'a (dyn Fn(Event) + Sync),
    problems: Mutex<Vec<Remark>>,
}

impl<'a> Report<'a> {
    pub fn new(listener: &'a (dyn Fn(Event) + Sync)) -> Self {
        Self { listener, problems: Mutex::default() }
    }

    pub fn into_problems(self) -> Vec<Remark> {
        self.problems.into_inner().expect("no job panicked")
    }

    pub fn has_problems(&self) -> bool {
        !self.problems.lock().expect("no job panicked").is_empty()
    }

    pub fn send(&self, event: Event) {
        (self.listener)(event);
    }

    pub fn note(&self, file: &Path, message: impl Display) {
        self.send(Event::Note(&remark(file, message)));
    }

    pub fn problem(&self, file: &Path, cause: impl Display) {
        let problem = remark(file, cause);
        self.send(Event::Problem(&problem));
        self.problems.lock().expect("no job panicked").push(problem);
    }
}

pub fn remark(file: &Path, message: impl Display) -> Remark {
    Remark { file: file.display().to_string(), message: format!("{message:#}") }
}
