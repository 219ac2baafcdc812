//! All that guides the hearing of one recording, in a form that can travel to another machine.

use std::collections::BTreeMap;
use std::fs::File;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Models;
use super::models::{Label, Shelves, Source};
use crate::archive::{Recording, TopicSettings};
use crate::date::DateRange;
use crate::formats::catalogue::{Description, speaker_count};
use crate::formats::document::Paged;
use crate::lm::Model;
use crate::search::Library;
use crate::text::Language;
use crate::text::sound::Saying;

/// What is known of a recording before it is heard.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Subject {
    pub dates: Option<DateRange>,
    pub description: Description,
    /// If the archive may hold it already, so that it learns nothing from its own corrections.
    pub sound_hash: Option<String>,
    pub language: Language,
    /// Its own first, and then its collection's.
    pub documents: Vec<Paged>,
    /// What a wiki gave for each of its [`Self::queries`].
    pub answers: BTreeMap<String, Vec<String>>,
    /// The text of the archive's list of web pages.
    pub pages: Vec<String>,
    pub topics: TopicSettings,
}

impl Subject {
    pub fn of(recording: &Recording) -> Self {
        Self {
            dates: recording.dates,
            description: recording.description.clone(),
            sound_hash: Some(recording.sound_hash().into()),
            language: recording.language(),
            ..Self::default()
        }
    }

    /// How many people are heard, if that is known.
    pub fn speakers(&self) -> Option<NonZeroUsize> {
        speaker_count(&self.description.speaker_count)
    }
}

/// It serves whichever language the recording turns out to be in.
#[derive(Clone)]
pub struct Brief {
    pub(super) shelves: Shelves,
    /// The models of names and of checked text.
    pub(super) boosted: Vec<Arc<Source>>,
    pub(super) sayings: Vec<Saying>,
    pub(super) subject: Arc<Subject>,
}

/// A brief without its models, which are files of their own that many briefs share.
#[derive(Serialize, Deserialize)]
pub struct Packed {
    version: String,
    library: Vec<Label>,
    boosted: Vec<Label>,
    passages: Vec<(Language, String)>,
    sayings: Vec<Saying>,
    subject: Subject,
}

/// Writes one of a brief's files to a path.
pub type Baggage<'a> = Box<dyn Fn(&Path) -> Result<()> + 'a>;

impl Models {
    pub fn brief(&self, subject: Subject) -> Result<Brief> {
        let (boosted, sayings) = (self.taught(&subject)?, self.sayings.clone());
        Ok(Brief { shelves: self.shelves.clone(), boosted, sayings, subject: subject.into() })
    }
}

fn file_of(label: &Label) -> String {
    format!("{}.lm", label.version)
}

impl Brief {
    /// For measuring on passages that may have been checked.
    pub fn without_lessons(mut self) -> Self {
        self.boosted.retain(|source| source.label.language.is_none());
        self
    }

    /// With each file by its name, which changes whenever its content does.
    pub fn pack(&self) -> (Packed, BTreeMap<String, Baggage<'_>>) {
        let (mut files, mut passages) = (BTreeMap::<_, Baggage>::new(), Vec::new());
        let library = || self.shelves.general.values().chain(self.shelves.decades.values());
        for source in library().chain(&self.boosted) {
            files.insert(file_of(&source.label), Box::new(|path| source.model.save(path)));
        }
        for (&language, index) in &self.shelves.passages {
            let name = format!("{}.tar", self.shelves.general[&language].label.version);
            let write = |path: &Path| {
                let mut archive = tar::Builder::new(File::create(path)?);
                archive.append_dir_all("", &index.folder)?;
                Ok(archive.finish()?)
            };
            files.insert(name.clone(), Box::new(write));
            passages.push((language, name));
        }
        let packed = Packed {
            version: self.shelves.version.clone(),
            library: library().map(|source| source.label.clone()).collect(),
            boosted: self.boosted.iter().map(|source| source.label.clone()).collect(),
            passages,
            sayings: self.sayings.clone(),
            subject: Subject::clone(&self.subject),
        };
        (packed, files)
    }
}

impl Packed {
    pub fn files(&self) -> Vec<String> {
        let models = self.library.iter().chain(&self.boosted).map(file_of);
        models.chain(self.passages.iter().map(|(_, name)| name.clone())).collect()
    }

    /// `folder` has all its [`Self::files`], and nobody else is unpacking there.
    pub fn unpack(self, folder: &Path) -> Result<Brief> {
        let open = |label: Label| {
            anyhow::Ok(Arc::new(Source {
                model: Model::open(&folder.join(file_of(&label)))?,
                label,
            }))
        };
        let mut shelves = Shelves { version: self.version, ..Shelves::default() };
        for label in self.library {
            shelves.add(open(label)?);
        }
        for (language, name) in self.passages {
            let unpacked = folder.join(&name).with_extension("");
            if !unpacked.exists() {
                let partial = tempfile::tempdir_in(folder)?;
                tar::Archive::new(File::open(folder.join(name))?).unpack(&partial)?;
                std::fs::rename(partial.keep(), &unpacked)?;
            }
            shelves.passages.insert(language, Library::open(&unpacked, language)?.into());
        }
        let boosted = self.boosted.into_iter().map(open).collect::<Result<_>>()?;
        Ok(Brief { shelves, boosted, sayings: self.sayings, subject: self.subject.into() })
    }
}
