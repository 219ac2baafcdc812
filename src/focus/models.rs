//! The models that an archive's library and name list make.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::lessons::Lessons;
use super::training::{Wanted, borrow_models, rebuild, retire, wanted};
use crate::archive::{Archive, DecadeCount};
use crate::files::{fingerprint, open_lock};
use crate::lm::{Corpus, Model, Training, train};
use crate::search::Library;
use crate::text::Language;
use crate::text::sound::Saying;

/// A decade with less text than this is said to lack it.
const ENOUGH_WORDS: usize = 50_000;
/// Locked by the processes that keep the models current.
const KEEPER: &str = "models-kept.lock";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Label {
    pub name: String,
    pub version: String,
    /// It guides only recordings in this one. Names have none.
    pub language: Option<Language>,
    pub decade: Option<i16>,
}

pub struct Source {
    pub label: Label,
    pub model: Model,
}

impl Source {
    /// A model of a few phrases, made on the spot. None if they hold no words.
    pub(super) fn of_phrases(
        name: &str,
        phrases: &[impl AsRef<str>],
        language: Option<Language>,
    ) -> Result<Option<Arc<Self>>> {
        let mut corpus = Corpus::default();
        phrases.iter().for_each(|phrase| corpus.add_text(phrase.as_ref()));
        if corpus.words() == 0 {
            return Ok(None);
        }
        let model = train(&corpus, &Training { order: 3, ..Training::default() })?;
        let label =
            Label { name: name.into(), version: fingerprint(phrases), language, decade: None };
        Ok(Some(Arc::new(Self { label, model })))
    }
}

/// What the text library makes.
#[derive(Default, Clone)]
pub(super) struct Shelves {
    pub general: BTreeMap<Language, Arc<Source>>,
    pub decades: BTreeMap<(Language, i16), Arc<Source>>,
    pub passages: BTreeMap<Language, Arc<Library>>,
    /// Changes whenever the library or the name list does.
    pub version: String,
}

impl Shelves {
    pub fn add(&mut self, source: Arc<Source>) {
        let language = source.label.language.unwrap_or_default();
        match source.label.decade {
            Some(decade) => self.decades.insert((language, decade), source),
            None => self.general.insert(language, source),
        };
    }
}

#[derive(Default, Clone)]
pub struct Models {
    pub(super) shelves: Shelves,
    pub(super) sayings: Vec<Saying>,
    pub(super) names: Option<Arc<Source>>,
    pub(super) name_list: Vec<String>,
    pub(super) lessons: Option<Arc<Lessons>>,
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
        let mut shelves = Shelves { version: version(&wanted, &names), ..Shelves::default() };
        for wanted in wanted {
            let Ok(model) = Model::open(&wanted.path) else { return Ok(None) };
            if let Some(folder) = wanted.passages() {
                let Ok(passages) = Library::open(&folder, wanted.language) else { return Ok(None) };
                shelves.passages.insert(wanted.language, passages.into());
            }
            let Wanted { name, version, language, decade, .. } = wanted;
            shelves.add(
                Source { label: Label { name, version, language: Some(language), decade }, model }
                    .into(),
            );
        }
        Ok(Some(Self {
            shelves,
            sayings: archive.sayings()?,
            names: Source::of_phrases("names", &names, None)?,
            name_list: names,
            lessons: None,
            restricted,
        }))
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
        Ok(self.shelves.version == version(&wanted(archive)?, &archive.names()?)
            && self.sayings == archive.sayings()?)
    }

    /// Rebuilds whenever the library changes, for as long as the process lives. A failure is tried
    /// again at the next change.
    pub fn keep_current(
        archive: &Archive,
        on_training: &mut dyn FnMut(&str),
        on_failure: impl Fn(anyhow::Error),
    ) -> ! {
        let _keeping = open_lock(&archive.folder().join(KEEPER)).inspect(|f| drop(f.lock_shared()));
        let mut seen = String::new();
        loop {
            let now = wanted(archive).map_or(seen.clone(), |wanted| version(&wanted, &[]));
            if std::mem::replace(&mut seen, now) != seen {
                rebuild(archive, on_training).unwrap_or_else(&on_failure);
            }
            std::thread::sleep(Duration::from_secs(1));
        }
    }

    /// Rebuilds after a change to the library, unless a server will do that in the background.
    pub fn catch_up(archive: &Archive, on_training: &mut dyn FnMut(&str)) -> Result<()> {
        let is_kept = open_lock(&archive.folder().join(KEEPER))?.try_lock().is_err();
        if is_kept { Ok(()) } else { rebuild(archive, on_training) }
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
