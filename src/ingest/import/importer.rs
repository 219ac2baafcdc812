//! Importing the files that staff name or upload.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::{Fit, Offer, Options, last_import, names};
use crate::archive::{Archive, Directory, Matching, Recording};
use crate::files::walk;
use crate::formats::bag;
use crate::formats::segments::{Script, may_be_transcript};
use crate::pipeline::remark;
use crate::pipeline::report::Remark;
use crate::transcript::Kind;

#[derive(Serialize)]
pub struct Imported {
    pub file: String,
    pub recording: String,
    pub title: String,
    #[serde(flatten)]
    pub fit: Fit,
}

/// An OHMS index that was kept.
#[derive(Serialize)]
pub struct Indexed {
    pub file: String,
    pub recording: String,
    pub title: String,
    pub points: usize,
}

#[derive(Default, Serialize)]
pub struct Imports {
    pub imported: Vec<Imported>,
    pub indexed: Vec<Indexed>,
    pub skipped: Vec<Remark>,
    pub problems: Vec<Remark>,
}

/// Gives files to the recordings that they are named after, or all to one.
pub struct Importer<'a> {
    archive: &'a Archive,
    directory: Directory,
    recording: Option<Recording>,
    options: Options,
    done: Imports,
    /// The IDs of the recordings that have their transcript from this run.
    served: foldhash::HashSet<String>,
}

impl<'a> Importer<'a> {
    /// `recording` is an ID, an identifier or a file name.
    pub fn new(archive: &'a Archive, recording: Option<&str>, options: Options) -> Result<Self> {
        let directory = Directory::of(archive, Matching::Strict)?;
        let recording = recording.map(|name| directory.find(name).cloned()).transpose()?;
        let (done, served) = Default::default();
        Ok(Self { archive, directory, recording, options, done, served })
    }

    /// Files, and the transcripts in folders.
    pub fn paths(mut self, paths: &[PathBuf]) -> Imports {
        let is_other = |file: &Path| !may_be_transcript(file) || bag::is_tag_file(file);
        let mut files = Vec::new();
        for found in paths.iter().flat_map(|root| walk(root, |folder| !Archive::exists(folder))) {
            match found {
                Ok(file) if file.depth > 0 && is_other(&file.path) => {}
                Ok(file) => files.push((file.path, ())),
                Err(error) => self.done.problems.push(remark(&error.path, &error)),
            }
        }
        self.run(files, |path, ()| Offer::open(path))
    }

    /// Each with the name that it had on the sender's computer.
    pub fn uploads(self, files: &[(String, impl AsRef<[u8]>)]) -> Imports {
        let files = files.iter().map(|(name, content)| (name.into(), content.as_ref())).collect();
        self.run(files, |path, content| Offer::new(path, content.into()))
    }

    fn run<T>(
        mut self,
        mut files: Vec<(PathBuf, T)>,
        open: impl Fn(&Path, T) -> Result<Offer>,
    ) -> Imports {
        files.sort_by_key(|(path, _)| names::rank(path));
        for (path, content) in files {
            let causes = match open(&path, content).and_then(|offer| self.offer(&offer)) {
                Ok(causes) => causes,
                Err(cause) => vec![cause],
            };
            self.done.problems.extend(causes.iter().map(|cause| remark(&path, cause)));
        }
        self.done
    }

    /// A file may hold several recordings, so it may fail several times.
    fn offer(&mut self, offer: &Offer) -> Result<Vec<anyhow::Error>> {
        let scripts = match &self.recording {
            Some(recording) => vec![offer.script_for(&names::in_files(
                Path::new(&recording.file_name),
                &recording.description,
            ))?],
            None => offer.scripts()?,
        };
        let of_file = if scripts.len() == 1 { names::of_transcript(&offer.path) } else { vec![] };
        let give = |script: &Script| {
            let names: Vec<String> = of_file.iter().chain(&script.name).cloned().collect();
            let recording =
                self.recording.as_ref().map_or_else(|| self.directory.find_first(&names), Ok)?;
            self.give(offer, script, &recording.clone())
        };
        Ok(scripts.iter().map(give).filter_map(Result::err).collect())
    }

    fn give(&mut self, offer: &Offer, script: &Script, recording: &Recording) -> Result<()> {
        let Recording { id, file_name, .. } = recording;
        let (file, title) = (offer.path.display().to_string(), recording.title().to_owned());
        if let Some(points) = offer.keep_index(script, self.archive, recording, self.options)? {
            let (file, title) = (file.clone(), title.clone());
            self.done.indexed.push(Indexed { file, recording: id.clone(), title, points });
        } else if script.is_only_index() {
            self.done.skipped.push(remark(&offer.path, format!("{file_name} has it already")));
        }
        if script.is_only_index() {
            return Ok(());
        }
        let is_current = last_import(self.archive, recording)?
            .is_some_and(|(import, _)| import.sha256 == offer.sha256)
            && self.archive.origin(recording)?.kind == Kind::Imported;
        if self.served.contains(id) {
            let reason = format!("{file_name} has just taken another file");
            self.done.skipped.push(remark(&offer.path, reason));
        } else if is_current {
            self.done.skipped.push(remark(&offer.path, format!("{file_name} has it already")));
        } else {
            let fit = offer.import(script, self.archive, recording, self.options)?;
            self.done.imported.push(Imported { file, recording: id.clone(), title, fit });
        }
        self.served.insert(id.clone());
        Ok(())
    }
}
