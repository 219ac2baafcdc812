//! What do the language models learn from? Adding dated texts and names to the archive.

mod choosing;
mod dating;
pub mod names;
pub mod starter;
pub mod web;
mod writer;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use crate::archive::Archive;
use crate::files::{Walked, walk};
use crate::formats::document;
use crate::text::Language;
pub use choosing::{remove, texts};
pub use dating::{Dating, Decade};
use writer::CorpusWriter;

/// What a run tells whoever is watching, about a file or a collection.
pub enum Event<'a> {
    Note(&'a str, String),
    Problem(&'a str, String),
}

pub type Listener<'a> = &'a mut dyn FnMut(Event);

#[derive(Debug, Default, Clone, PartialEq, Serialize)]
pub struct Summary {
    pub added: usize,
    /// In the added texts.
    pub words: usize,
    /// Added texts that belong to no decade.
    pub undated: usize,
    pub redated: usize,
    /// Texts that were already there.
    pub skipped: usize,
}

/// Adds the documents in files and folders. `date` and `language` override any that they have. A bad
/// file is reported and passed over; an error means that the run stopped.
pub fn add(
    archive: &Archive,
    paths: &[PathBuf],
    date: Option<&Dating>,
    language: Option<Language>,
    listener: Listener,
) -> Result<Summary> {
    let mut shelver = CorpusWriter::new(archive, language, listener);
    for root in paths {
        for entry in walk(root, |folder| !Archive::exists(folder)) {
            match entry {
                Ok(entry) if entry.depth > 0 && !is_document(&entry.path) => {
                    shelver.note(&shown(&entry.path), "skipped: not a kind of text that is read");
                }
                Ok(entry) => add_file(&mut shelver, &entry, date)?,
                Err(error) => shelver.problem(&shown(&error.path), error.into()),
            }
        }
    }
    shelver.finish()
}

fn add_file(shelver: &mut CorpusWriter, entry: &Walked, date: Option<&Dating>) -> Result<()> {
    let (path, name) = (&entry.path, shown(&entry.path));
    let opened = document::read(path).and_then(|read| Ok((read, source_of(path)?)));
    match opened {
        Ok((documents, source)) => {
            let named = Dating::from_path(path, entry.depth);
            shelver.take(&name, &source, documents, date, named.as_ref())
        }
        Err(error) => {
            shelver.problem(&name, error);
            Ok(())
        }
    }
}

fn is_document(path: &Path) -> bool {
    path.is_file() && document::is_document(path)
}

fn source_of(path: &Path) -> Result<String> {
    Ok(shown(&path.canonicalize().or_else(|_| std::path::absolute(path))?))
}

fn shown(path: &Path) -> String {
    path.display().to_string()
}
