//! Finding a published model, and preparing it once for this user.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Checkpoint, DamagedCache, Weights, weight_bits};
use crate::files::download::{RemoteFile, download};
use crate::files::{self, Stamp};

/// A model on Hugging Face, pinned by revision and hash.
pub struct Published {
    /// What people call it, and the option that names a folder with it.
    pub purpose: &'static str,
    pub option: &'static str,
    pub repository: &'static str,
    pub revision: &'static str,
    pub checkpoint: RemoteFile<'static>,
    pub tokenizer: RemoteFile<'static>,
    /// Any other file that the model needs. It lies beside the tokenizer.
    pub settings: Option<RemoteFile<'static>>,
    /// Raise this when the meaning of any prepared weight changes.
    pub cache_format: u32,
}

impl Published {
    fn name(&self) -> &'static str {
        self.repository.rsplit('/').next().unwrap_or_default()
    }

    /// The small ones first.
    fn files(&self) -> impl Iterator<Item = &RemoteFile<'static>> {
        self.settings.iter().chain([&self.tokenizer, &self.checkpoint])
    }

    fn contents(&self) -> String {
        let Self { checkpoint, tokenizer, settings, repository, .. } = self;
        let settings = settings.as_ref().map(|file| format!(", {}", file.name)).unwrap_or_default();
        format!("{}{settings} and {} of {repository}", checkpoint.name, tokenizer.name)
    }
}

pub trait Model: Sized {
    const PUBLISHED: Published;

    /// `name` tells these weights from any others.
    fn from_weights(weights: &Weights, name: &str, tokenizer: &Path) -> Result<Self>;
}

/// A slow step on the way to a loaded model.
pub struct Preparation {
    pub purpose: &'static str,
    pub step: Step,
}

pub enum Step {
    WaitingForAnotherProcess,
    Downloading { done: u64, total: u64 },
    Repairing,
    Quantising,
}

#[derive(Clone)]
pub struct ModelSource {
    /// A copy of the publisher's files, to use instead of downloading them.
    pub folder: Option<PathBuf>,
    pub cache: PathBuf,
    /// The address of Hugging Face or a mirror of it.
    pub hub: String,
}

impl ModelSource {
    /// Takes the cache and the hub from `HEARKEN_CACHE` and `HF_ENDPOINT`, where they are set.
    pub fn from_environment(folder: Option<PathBuf>) -> Result<Self> {
        let setting = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let cache = setting("HEARKEN_CACHE")
            .map(PathBuf::from)
            .or_else(|| Some(dirs::cache_dir()?.join("hearken")))
            .context("this user has no cache folder; set HEARKEN_CACHE to one")?;
        let hub = setting("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        Ok(Self { folder, cache, hub: hub.to_string_lossy().trim_end_matches('/').into() })
    }

    /// Where the publisher's files are, or will be downloaded to.
    pub fn files<M: Model>(&self) -> PathBuf {
        self.files_of(&M::PUBLISHED)
    }

    pub fn files_of(&self, model: &Published) -> PathBuf {
        self.folder.clone().unwrap_or(self.cache.join("download").join(model.name()))
    }

    /// The name of the weights, and their prepared file. It is named by content, so that a model
    /// given once in a folder serves later runs without it.
    fn prepared(&self, model: &Published) -> Result<(String, PathBuf)> {
        let sha256 = match &self.folder {
            Some(folder) => self.identify(model, folder)?,
            None => model.checkpoint.sha256.into(),
        };
        let name = format!("{}-{}-int{}", model.name(), &sha256[..12], weight_bits());
        let file = self.file_in_format(&name, model.cache_format);
        Ok((name, file))
    }

    fn file_in_format(&self, name: &str, format: u32) -> PathBuf {
        self.cache.join(format!("{name}-f{format}.bin"))
    }

    /// The model, if an earlier run has prepared it.
    pub fn ready<M: Model>(&self) -> Result<Option<M>> {
        self.ready_as(&M::PUBLISHED)
    }

    /// As [`Self::ready`], for a model that is published in several sizes.
    pub fn ready_as<M: Model>(&self, model: &Published) -> Result<Option<M>> {
        let (name, prepared) = self.prepared(model)?;
        let tokenizer = self.files_of(model).join(model.tokenizer.name);
        let load = |weights: &Weights| M::from_weights(weights, &name, &tokenizer);
        match prepared.exists().then(|| Weights::read(&prepared, load)) {
            Some(Err(error)) if error.is::<DamagedCache>() => Ok(None),
            other => other.transpose(),
        }
    }

    pub fn load<M: Model>(&self, report: &mut dyn FnMut(Preparation)) -> Result<M> {
        self.load_as(&M::PUBLISHED, report)
    }

    /// As [`Self::load`], for a model that is published in several sizes.
    pub fn load_as<M: Model>(
        &self,
        model: &Published,
        report: &mut dyn FnMut(Preparation),
    ) -> Result<M> {
        let report = &mut |step| report(Preparation { purpose: model.purpose, step });
        let cannot_write = || {
            format!("cannot write to {}; set HEARKEN_CACHE to another folder", self.cache.display())
        };
        fs::create_dir_all(&self.cache).with_context(cannot_write)?;
        if let Some(model) = self.ready_as(model)? {
            return Ok(model);
        }

        let lock = files::open_lock(&self.cache.join("lock")).with_context(cannot_write)?;
        if lock.try_lock().is_err() {
            report(Step::WaitingForAnotherProcess);
            lock.lock()?;
            if let Some(model) = self.ready_as(model)? {
                return Ok(model);
            }
        }
        let ((name, prepared), folder) = (self.prepared(model)?, self.files_of(model));
        if prepared.exists() {
            report(Step::Repairing);
        }
        if self.folder.is_none() {
            self.download(model, &folder, report)?;
        }
        report(Step::Quantising);
        let tokenizer = folder.join(model.tokenizer.name);
        let load = |weights: &Weights| M::from_weights(weights, &name, &tokenizer);
        let loaded = Weights::prepare(
            Checkpoint::open(&folder.join(model.checkpoint.name))?,
            &prepared,
            load,
        )
        .with_context(|| format!("cannot prepare the model in {}", folder.display()))?;
        for outdated in 1..model.cache_format {
            let _ = fs::remove_file(self.file_in_format(&name, outdated));
        }
        Ok(loaded)
    }

    fn download(
        &self,
        model: &Published,
        folder: &Path,
        report: &mut dyn FnMut(Step),
    ) -> Result<()> {
        let Published { purpose, option, repository, revision, .. } = model;
        let address = format!("{}/{repository}/resolve/{revision}", self.hub);
        let (mut before, total) = (0, model.files().map(|file| file.size).sum());
        for file in model.files() {
            let mut progress = |done| report(Step::Downloading { done: before + done, total });
            download(&address, file, folder, &mut progress).with_context(|| {
                format!(
                    "cannot download the {purpose} from {}. Run the command again to resume, or \
                     give {option} a folder with {}",
                    self.hub,
                    model.contents()
                )
            })?;
            before += file.size;
        }
        Ok(())
    }

    /// The hash of a folder's checkpoint, remembered for as long as the file is unchanged.
    fn identify(&self, model: &Published, folder: &Path) -> Result<String> {
        let checkpoint = folder.join(model.checkpoint.name);
        let missing = || {
            format!(
                "{} needs a folder with {}; cannot read {}",
                model.option,
                model.contents(),
                checkpoint.display()
            )
        };
        let path = checkpoint.canonicalize().with_context(missing)?;
        let identity = format!("{path:?} {:?}", Stamp::of(&path).with_context(missing)?);
        let memo =
            self.cache.join(format!("{}.sha256", &files::sha256(identity.as_bytes())?[..16]));
        match fs::read_to_string(&memo) {
            Ok(sha256) if hex::decode(&sha256).is_ok_and(|bytes| bytes.len() == 32) => Ok(sha256),
            _ => {
                let sha256 = File::open(&path).and_then(files::sha256).with_context(missing)?;
                // Only a shortcut: a read-only cache still works without it.
                let _ = fs::write(&memo, &sha256);
                Ok(sha256)
            }
        }
    }
}
