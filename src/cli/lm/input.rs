//! The texts that the `lm` commands read.

use std::path::{Path, PathBuf};

use anyhow::{Error, Result, ensure};
use clap::Args;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::name;
use crate::cli::console::Console;
use crate::cli::{Common, Outcome};
use crate::files::walk;
use crate::formats::document;
use crate::lm::Corpus;
use crate::pipeline::{Event, Remark};

#[derive(Args)]
pub struct Reading {
    /// The text has a sentence on each line, and is only to be split at spaces
    #[arg(long)]
    tokenized: bool,
}

/// Reads text, and reports the files that it cannot.
pub struct Reader {
    tokenized: bool,
    pub problems: Vec<Remark>,
}

impl Reader {
    pub fn new(Reading { tokenized }: Reading) -> Self {
        Self { tokenized, problems: Vec::new() }
    }

    /// All the text in some files and folders, of which there must be a word.
    pub fn read(&mut self, paths: &[PathBuf]) -> Result<Corpus> {
        let mut files = Vec::new();
        for entry in paths.iter().flat_map(|path| walk(path, |_| true)) {
            match entry {
                Ok(entry) if entry.depth > 0 && !document::is_document(&entry.path) => {}
                Ok(entry) => files.push(entry.path),
                Err(error) => self.report(&error.path, error.to_string()),
            }
        }
        let mut all = Corpus::default();
        // Some at a time, since each file's corpus has a word list of its own until it is added.
        for files in files.chunks(64) {
            let read: Vec<_> =
                files.par_iter().with_max_len(1).map(|file| self.read_file(file)).collect();
            for (file, (corpus, errors)) in files.iter().zip(read) {
                if all.words() == 0 {
                    all = corpus;
                } else {
                    all.append(&corpus);
                }
                errors.into_iter().for_each(|error| self.report(file, format!("{error:#}")));
            }
        }
        let names: Vec<String> = paths.iter().map(|path| name(path)).collect();
        ensure!(all.words() > 0, "no words were read from {}", names.join(", "));
        Ok(all)
    }

    pub fn read_if_any(&mut self, paths: &[PathBuf]) -> Result<Option<Corpus>> {
        (!paths.is_empty()).then(|| self.read(paths)).transpose()
    }

    /// Prints a command's result, with the problems met on the way.
    pub fn finish(self, common: &Common, mut json: Value, text: String) -> Result<Outcome> {
        json["problems"] = json!(self.problems);
        common.print(&json, || text)?;
        Ok(Outcome::of(&self.problems))
    }

    fn read_file(&self, path: &Path) -> (Corpus, Vec<Error>) {
        let (mut corpus, mut errors) = (Corpus::default(), Vec::new());
        let read = if self.tokenized {
            Corpus::read_tokenized(path).map(|read| corpus = read)
        } else {
            document::read(path).map(|documents| {
                for document in documents {
                    errors.extend(document.map(|document| corpus.add_text(&document.text)).err());
                }
            })
        };
        errors.extend(read.err());
        (corpus, errors)
    }

    fn report(&mut self, file: &Path, message: String) {
        let problem = Remark { file: name(file), message };
        Console::new().show(Event::Problem(&problem));
        self.problems.push(problem);
    }
}

/// Refuses, before any long work, an output that has no folder or would replace an input.
pub fn check_output<'a>(out: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let has_folder = std::path::absolute(out)?.parent().is_some_and(Path::is_dir);
    ensure!(has_folder, "cannot write {}: its folder does not exist", out.display());
    if let Ok(real) = out.canonicalize() {
        let is_input =
            inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|path| path == real));
        ensure!(!is_input, "{} is one of the inputs, and would be overwritten", out.display());
    }
    Ok(())
}
