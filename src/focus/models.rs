//! The models that an archive's library and name list make. They are a cache, named by what went
//! into them, so a stale one is never used.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::archive::library::Shelf;
use crate::archive::{Archive, DecadeCount};
use crate::files::{fingerprint, lock};
use crate::lm::{Corpus, Model, Training, train};

/// One model learns from no more than this, taken evenly from its texts, which bounds its memory.
const MOST_WORDS: usize = 30_000_000;
/// A decade with less text than this is said to lack it.
const ENOUGH_WORDS: usize = 50_000;

fn training() -> Training {
    Training { order: 3, ..Training::default() }
}

pub struct Source {
    pub name: String,
    pub version: String,
    pub model: Model,
}

impl Source {
    /// A model of a few phrases, made on the spot. None if they hold no words.
    pub(super) fn of_phrases(name: &str, phrases: &[impl AsRef<str>]) -> Result<Option<Arc<Self>>> {
        let mut corpus = Corpus::default();
        phrases.iter().for_each(|phrase| corpus.add_text(phrase.as_ref()));
        if corpus.words() == 0 {
            return Ok(None);
        }
        let model = train(&corpus, &Training { order: 3, ..Training::default() })?;
        Ok(Some(Arc::new(Self { name: name.into(), version: fingerprint(phrases), model })))
    }
}

#[derive(Default, Clone)]
pub struct Models {
    pub(super) general: Option<Arc<Source>>,
    pub(super) decades: BTreeMap<i16, Arc<Source>>,
    pub(super) names: Option<Arc<Source>>,
    /// Changes whenever the library or the name list does.
    pub(super) version: String,
}

/// A model that the library calls for.
struct Wanted {
    decade: Option<i16>,
    name: String,
    version: String,
    shelves: Vec<Shelf>,
}

impl Models {
    /// The archive's models, after training any that are missing or damaged. `on_training` is told
    /// the name of each of those.
    pub fn current(archive: &Archive, on_training: &mut dyn FnMut(&str)) -> Result<Self> {
        loop {
            if let Some(models) = Self::ready(archive)? {
                return Ok(models);
            }
            Self::rebuild(archive, on_training)?;
        }
    }

    /// The archive's models, unless the library has changed since they were trained.
    pub fn ready(archive: &Archive) -> Result<Option<Self>> {
        let (wanted, names) = (wanted(archive)?, archive.names()?);
        let mut models = Self { version: version(&wanted, &names), ..Self::default() };
        for wanted in wanted {
            let Ok(model) = Model::open(&wanted.path(archive)) else { return Ok(None) };
            let source = Arc::new(Source { name: wanted.name, version: wanted.version, model });
            match wanted.decade {
                Some(decade) => drop(models.decades.insert(decade, source)),
                None => models.general = Some(source),
            }
        }
        Ok(Some(Self { names: Source::of_phrases("names", &names)?, ..models }))
    }

    /// Trains the models that are missing or damaged, and deletes those that are out of date.
    pub fn rebuild(archive: &Archive, on_training: &mut dyn FnMut(&str)) -> Result<()> {
        let folder = archive.folder().join("models");
        fs::create_dir_all(&folder)?;
        let _alone = lock(&archive.folder().join("models.lock"))?;
        // One view of the library throughout, or a model could hold other text than its name says.
        archive.unchanging(|| {
            let wanted = wanted(archive)?;
            for model in wanted.iter().filter(|model| Model::open(&model.path(archive)).is_err()) {
                on_training(&model.name);
                let trained = model.train(archive, &model.path(archive));
                trained
                    .with_context(|| format!("cannot make the {} language model", model.name))?;
            }
            for file in fs::read_dir(folder)? {
                let path = file?.path();
                if !wanted.iter().any(|model| model.path(archive) == path) {
                    // Some systems refuse while another process has it mapped; next time, then.
                    let _ = fs::remove_file(path);
                }
            }
            Ok(())
        })
    }

    /// Rebuilds whenever the library changes, for as long as the process lives. A failure is tried
    /// again at the next change.
    pub fn keep_current(
        archive: &Archive,
        on_training: &mut dyn FnMut(&str),
        on_failure: impl Fn(anyhow::Error),
    ) -> ! {
        let mut seen = String::new();
        loop {
            let now = wanted(archive).map_or(seen.clone(), |wanted| version(&wanted, &[]));
            if std::mem::replace(&mut seen, now) != seen {
                Self::rebuild(archive, on_training).unwrap_or_else(&on_failure);
            }
            std::thread::sleep(Duration::from_secs(2));
        }
    }

    pub fn are_current(&self, archive: &Archive) -> Result<bool> {
        Ok(self.version == version(&wanted(archive)?, &archive.names()?))
    }
}

fn version(wanted: &[Wanted], names: &[String]) -> String {
    let inputs: Vec<&String> = wanted.iter().map(|model| &model.version).chain(names).collect();
    if inputs.is_empty() { String::new() } else { fingerprint(&inputs) }
}

fn wanted(archive: &Archive) -> Result<Vec<Wanted>> {
    let model = |decade: Option<i16>, shelves: &[Shelf]| {
        let inputs = shelves.iter().map(|shelf| shelf.fingerprint.clone());
        Wanted {
            decade,
            name: decade.map_or("general".into(), |decade| format!("{decade}s")),
            version: fingerprint(&inputs.chain([format!("{:?}", training())]).collect::<Vec<_>>()),
            shelves: shelves.into(),
        }
    };
    let mut shelves = archive.shelves()?;
    shelves.retain(|shelf| shelf.words > 0);
    let general = (!shelves.is_empty()).then(|| model(None, &shelves));
    let decades = shelves.chunks(1).filter_map(|one| Some(model(Some(one[0].decade?), one)));
    Ok(general.into_iter().chain(decades).collect())
}

impl Wanted {
    fn path(&self, archive: &Archive) -> PathBuf {
        archive.folder().join("models").join(format!("{}-{}.lm", self.name, self.version))
    }

    fn train(&self, archive: &Archive, path: &Path) -> Result<()> {
        let total: usize = self.shelves.iter().map(|shelf| shelf.words).sum();
        let (mut corpus, mut owed) = (Corpus::default(), total);
        for shelf in &self.shelves {
            archive.each_text(shelf.decade, |text| {
                for paragraph in text.split("\n\n") {
                    owed += MOST_WORDS.min(total);
                    if owed >= total {
                        owed -= total;
                        corpus.add_text(paragraph);
                    }
                }
                Ok(())
            })?;
        }
        train(&corpus, &training())?.save(path)?;
        Model::open(path).map(drop)
    }
}

/// The decades that have recordings but too little text to focus on, each with the words that it has.
pub fn decades_lacking_text(
    archive: &Archive,
    recorded: &BTreeMap<i16, DecadeCount>,
) -> Result<BTreeMap<i16, usize>> {
    let shelves = archive.shelves()?;
    let words = |decade| shelves.iter().find(|s| s.decade == Some(decade)).map_or(0, |s| s.words);
    let decades = recorded.keys().map(|&decade| (decade, words(decade)));
    Ok(decades.filter(|&(_, words)| words < ENOUGH_WORDS).collect())
}
