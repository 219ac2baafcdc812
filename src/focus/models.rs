//! The models that an archive's library and name list make.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::checked::CheckedModels;
use super::training::{Wanted, borrow_models, rebuild, retire, wanted};
use crate::archive::{Archive, DecadeCount};
use crate::files::{fingerprint, open_lock};
use crate::lm::Model;
use crate::pipeline::fusion::{
    CorpusModels, MixturePrior, ModelLabel, ModelSet, NamedModel, RecordingInfo, Settings,
};
use crate::text::passage_index::PassageIndex;
use crate::text::sound::Pronunciation;

/// A decade with less text than this is said to lack it.
const ENOUGH_WORDS: usize = 50_000;
/// Locked by the processes that keep the models current.
const KEEPER: &str = "models-kept.lock";

#[derive(Default, Clone)]
pub struct Models {
    pub(super) corpus: CorpusModels,
    pub(super) pronunciations: Vec<Pronunciation>,
    pub(super) names: Option<Arc<NamedModel>>,
    pub(super) name_list: Arc<[String]>,
    pub(super) checked_texts: Option<Arc<CheckedModels>>,
    /// The restricted words that were kept out of them.
    restricted: String,
}

impl Models {
    /// The archive's models, after training any that are missing or damaged. `on_training` is told
    /// the name of each of those.
    pub fn current(archive: &Archive, on_training: &mut dyn FnMut(&str)) -> Result<Self> {
        loop {
            if let Some(models) = Self::ready(archive)? {
                return Ok(models);
            }
            rebuild(archive, on_training)?;
        }
    }

    /// The archive's models, unless the library has changed since they were trained.
    pub fn ready(archive: &Archive) -> Result<Option<Self>> {
        let restricted = archive.restricted_fingerprint()?;
        let (wanted, names) = (wanted(archive)?, archive.names()?);
        let mut corpus =
            CorpusModels { version: version(&wanted, &names), ..CorpusModels::default() };
        for wanted in wanted {
            let Ok(model) = Model::open(&wanted.path) else { return Ok(None) };
            if let Some(folder) = wanted.passages() {
                let Ok(passages) = PassageIndex::open(&folder, wanted.language) else {
                    return Ok(None);
                };
                corpus.passages.insert(wanted.language, passages.into());
            }
            let Wanted { name, version, language, decade, .. } = wanted;
            corpus.add(
                NamedModel {
                    label: ModelLabel { name, version, language: Some(language), decade },
                    model,
                }
                .into(),
            );
        }
        Ok(Some(Self {
            corpus,
            pronunciations: archive.pronunciations()?,
            names: NamedModel::of_phrases("names", &names, None)?,
            name_list: names.into(),
            checked_texts: None,
            restricted,
        }))
    }

    /// All that may guide one recording.
    pub fn model_set(&self, info: RecordingInfo) -> Result<ModelSet> {
        let (boosted, pronunciations) = (self.taught(&info)?, self.pronunciations.clone());
        let (corpus, names) = (self.corpus.clone(), self.name_list.clone());
        Ok(ModelSet { corpus, boosted, names, pronunciations, info: info.into() })
    }

    pub fn prior(&self, info: &RecordingInfo, settings: Settings) -> Result<MixturePrior> {
        self.model_set(info.clone())?.prior(info.language, settings)
    }

    /// Spares a copy of an archive the training of the models that its `original` has.
    pub fn borrow(copy: &Archive, original: &Path) -> Result<()> {
        borrow_models(copy, original)
    }

    /// Whether they may have learned words that have been restricted since.
    pub fn predate_a_restriction(&self, archive: &Archive) -> Result<bool> {
        Ok(self.restricted != archive.restricted_fingerprint()?)
    }

    /// Deletes the models that learned what they no longer may, without waiting for new ones.
    pub fn retire_outdated(archive: &Archive) -> Result<()> {
        retire(archive)
    }

    pub fn are_current(&self, archive: &Archive) -> Result<bool> {
        Ok(self.corpus.version == version(&wanted(archive)?, &archive.names()?)
            && self.pronunciations == archive.pronunciations()?)
    }

    /// Rebuilds after a change to the library, unless a server will do that in the background.
    pub fn catch_up(archive: &Archive, on_training: &mut dyn FnMut(&str)) -> Result<()> {
        let is_kept = open_lock(&archive.folder().join(KEEPER))?.try_lock().is_err();
        if is_kept { Ok(()) } else { rebuild(archive, on_training) }
    }
}

/// While one lives, other processes leave the training to it.
pub struct ModelKeeper {
    _lock: Option<File>,
    trained: String,
}

impl ModelKeeper {
    pub fn new(archive: &Archive) -> Self {
        let lock = open_lock(&archive.folder().join(KEEPER)).inspect(|f| drop(f.lock_shared()));
        Self { _lock: lock.ok(), trained: String::new() }
    }

    /// Rebuilds the models if the library has changed since the last time.
    pub fn update(&mut self, archive: &Archive, on_training: &mut dyn FnMut(&str)) -> Result<()> {
        let now = version(&wanted(archive)?, &[]);
        if now != self.trained {
            rebuild(archive, on_training)?;
            self.trained = now;
        }
        Ok(())
    }
}

fn version(wanted: &[Wanted], names: &[String]) -> String {
    let inputs: Vec<&String> = wanted.iter().map(|model| &model.version).chain(names).collect();
    if inputs.is_empty() { String::new() } else { fingerprint(&inputs) }
}

/// The decades that have recordings but too little text to focus on, each with the words that it has.
pub fn decades_lacking_text(
    archive: &Archive,
    recorded: &BTreeMap<i16, DecadeCount>,
) -> Result<BTreeMap<i16, usize>> {
    let shelves = archive.shelves()?;
    let words = |decade| shelves.iter().filter(|s| s.decade == Some(decade)).map(|s| s.words).sum();
    let decades = recorded.keys().map(|&decade| (decade, words(decade)));
    Ok(decades.filter(|&(_, words)| words < ENOUGH_WORDS).collect())
}
