//! What do the language models learn from? Adding dated texts and names to the archive.

mod choosing;
mod dating;
pub mod names;
mod shelver;
pub mod starter;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use serde::Serialize;
use walkdir::{DirEntry, WalkDir};

use crate::archive::Archive;
use crate::formats::document;
pub use choosing::{remove, texts};
pub use dating::{Dating, Decade};
use shelver::Shelver;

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

/// Adds the documents in files and folders. `date` overrides any that they have. A bad file is
/// reported and passed over; an error means that the run stopped.
pub fn add(
    archive: &Archive,
    paths: &[PathBuf],
    date: Option<&Dating>,
    listener: Listener,
) -> Result<Summary> {
    let mut shelver = Shelver::new(archive, listener);
    for root in paths {
        let is_archive =
            |entry: &DirEntry| entry.file_type().is_dir() && Archive::exists(entry.path());
        let visible =
            |entry: &DirEntry| entry.depth() == 0 || !is_hidden(entry) && !is_archive(entry);
        let walk = WalkDir::new(root).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().filter_entry(visible) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.depth() > 0 && !is_document(&entry) => {
                    shelver.note(&shown(entry.path()), "skipped: not a kind of text that is read");
                }
                Ok(entry) => add_file(&mut shelver, &entry, date)?,
                Err(error) => {
                    let file = shown(error.path().unwrap_or(root));
                    let cause = error.into_io_error().map(anyhow::Error::from);
                    shelver.problem(&file, cause.unwrap_or(anyhow!("it links to its own folder")));
                }
            }
        }
    }
    shelver.finish()
}

fn add_file(shelver: &mut Shelver, entry: &DirEntry, date: Option<&Dating>) -> Result<()> {
    let (path, name) = (entry.path(), shown(entry.path()));
    let opened = document::read(path).and_then(|read| Ok((read, source_of(path)?)));
    match opened {
        Ok((documents, source)) => {
            let named = Dating::from_path(path, entry.depth());
            shelver.take(&name, &source, documents, date, named.as_ref())
        }
        Err(error) => {
            shelver.problem(&name, error);
            Ok(())
        }
    }
}

fn is_document(entry: &DirEntry) -> bool {
    entry.file_type().is_file() && document::is_document(entry.path())
}

/// Dot files, and the lock files that Word leaves beside open documents.
fn is_hidden(entry: &DirEntry) -> bool {
    let name = entry.file_name().as_encoded_bytes();
    name.starts_with(b".") || name.starts_with(b"~$")
}

fn source_of(path: &Path) -> Result<String> {
    Ok(shown(&path.canonicalize().or_else(|_| std::path::absolute(path))?))
}

fn shown(path: &Path) -> String {
    path.display().to_string()
}
