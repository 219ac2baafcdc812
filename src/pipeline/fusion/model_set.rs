//! All that guides the hearing of one recording, in a form that can travel to another machine.

use std::collections::BTreeMap;
use std::fs::File;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{CorpusModels, ModelLabel, NamedModel, TopicSettings};
use crate::date::DateRange;
use crate::formats::catalogue::{Description, speaker_count};
use crate::formats::document::Paged;
use crate::lm::Model;
use crate::text::Language;
use crate::text::passage_index::PassageIndex;
use crate::text::sound::Pronunciation;

/// What is known of a recording before it is heard.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RecordingInfo {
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

impl RecordingInfo {
    /// How many people are heard, if that is known.
    pub fn speakers(&self) -> Option<NonZeroUsize> {
        speaker_count(&self.description.speaker_count)
    }
}

/// It serves whichever language the recording turns out to be in.
#[derive(Clone)]
pub struct ModelSet {
    pub corpus: CorpusModels,
    /// The models of names and of checked text.
    pub boosted: Vec<Arc<NamedModel>>,
    /// The name list, as it is written.
    pub names: Arc<[String]>,
    pub pronunciations: Vec<Pronunciation>,
    pub info: Arc<RecordingInfo>,
}

/// A [`ModelSet`] without its models, which are files of their own that many sets share.
#[derive(Serialize, Deserialize)]
pub struct PackedModels {
    version: String,
    library: Vec<ModelLabel>,
    boosted: Vec<ModelLabel>,
    passages: Vec<(Language, String)>,
    names: Arc<[String]>,
    pronunciations: Vec<Pronunciation>,
    info: RecordingInfo,
}

/// Writes one of a set's files to a path.
pub type FileWriter<'a> = Box<dyn Fn(&Path) -> Result<()> + 'a>;

fn file_of(label: &ModelLabel) -> String {
    format!("{}.lm", label.version)
}

impl ModelSet {
    /// For measuring on passages that may have been checked.
    pub fn without_checked_text(mut self) -> Self {
        self.boosted.retain(|source| source.label.language.is_none());
        self
    }

    /// With each file by its name, which changes whenever its content does.
    pub fn pack(&self) -> (PackedModels, BTreeMap<String, FileWriter<'_>>) {
        let (mut files, mut passages) = (BTreeMap::<_, FileWriter>::new(), Vec::new());
        let library = || self.corpus.general.values().chain(self.corpus.decades.values());
        for source in library().chain(&self.boosted) {
            files.insert(file_of(&source.label), Box::new(|path| source.model.save(path)));
        }
        for (&language, index) in &self.corpus.passages {
            let name = format!("{}.tar", self.corpus.general[&language].label.version);
            let write = |path: &Path| {
                let mut archive = tar::Builder::new(File::create(path)?);
                archive.append_dir_all("", &index.folder)?;
                Ok(archive.finish()?)
            };
            files.insert(name.clone(), Box::new(write));
            passages.push((language, name));
        }
        let packed = PackedModels {
            version: self.corpus.version.clone(),
            library: library().map(|source| source.label.clone()).collect(),
            boosted: self.boosted.iter().map(|source| source.label.clone()).collect(),
            passages,
            names: self.names.clone(),
            pronunciations: self.pronunciations.clone(),
            info: RecordingInfo::clone(&self.info),
        };
        (packed, files)
    }
}

impl PackedModels {
    pub fn files(&self) -> Vec<String> {
        let models = self.library.iter().chain(&self.boosted).map(file_of);
        models.chain(self.passages.iter().map(|(_, name)| name.clone())).collect()
    }

    /// `folder` has all its [`Self::files`], and nobody else is unpacking there.
    pub fn unpack(self, folder: &Path) -> Result<ModelSet> {
        let open = |label: ModelLabel| {
            anyhow::Ok(Arc::new(NamedModel {
                model: Model::open(&folder.join(file_of(&label)))?,
                label,
            }))
        };
        let mut corpus = CorpusModels { version: self.version, ..CorpusModels::default() };
        for label in self.library {
            corpus.add(open(label)?);
        }
        for (language, name) in self.passages {
            let unpacked = folder.join(&name).with_extension("");
            if !unpacked.exists() {
                let partial = tempfile::tempdir_in(folder)?;
                tar::Archive::new(File::open(folder.join(name))?).unpack(&partial)?;
                std::fs::rename(partial.keep(), &unpacked)?;
            }
            corpus.passages.insert(language, PassageIndex::open(&unpacked, language)?.into());
        }
        let boosted = self.boosted.into_iter().map(open).collect::<Result<_>>()?;
        Ok(ModelSet {
            corpus,
            boosted,
            names: self.names,
            pronunciations: self.pronunciations,
            info: self.info.into(),
        })
    }
}
