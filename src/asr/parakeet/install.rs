//! Finding the model, and preparing it once for this user.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Parakeet;
use crate::files::download::{RemoteFile, download};
use crate::files::{self, Stamp};
use crate::nn::{Checkpoint, DamagedCache, Weights, weight_bits};

const REPOSITORY: &str = "nvidia/parakeet-tdt-0.6b-v3";
const REVISION: &str = "541d1f99c6b0c3cd0b11a95167540bb8edefd82b";
const CHECKPOINT: RemoteFile = RemoteFile {
    name: "model.safetensors",
    size: 2_508_311_120,
    sha256: "3a2026366188c8c68598edbbff92f8d11590a08e0ae2e6775544e7b07d6a5e11",
};
const TOKENIZER: RemoteFile = RemoteFile {
    name: "tokenizer.json",
    size: 1_159_960,
    sha256: "bd321b096832a3f270bd3b2a88823957920f1a5c5ada71114a26ea729d0cbe91",
};
/// Raise this when the meaning of any prepared weight changes.
const CACHE_FORMAT: u32 = 1;

/// A slow step on the way to a loaded model.
pub enum Preparation {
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

    pub fn load(&self, report: &mut dyn FnMut(Preparation)) -> Result<Parakeet> {
        let cannot_write = || {
            format!("cannot write to {}; set HEARKEN_CACHE to another folder", self.cache.display())
        };
        fs::create_dir_all(&self.cache).with_context(cannot_write)?;
        let (folder, sha256) = match &self.folder {
            Some(folder) => (folder.clone(), self.identify(folder)?),
            None => (self.cache.join("download"), CHECKPOINT.sha256.into()),
        };
        // Named by content, so that a model given once with --model serves later runs without it.
        let name = format!("parakeet-tdt-0.6b-v3-{}-int{}", &sha256[..12], weight_bits());
        let prepared = self.cache.join(format!("{name}-f{CACHE_FORMAT}.bin"));
        let tokenizer = folder.join(TOKENIZER.name);
        let load = |weights: &Weights| Parakeet::from_weights(weights, &name, &tokenizer);
        let cached = || match prepared.exists().then(|| Weights::read(&prepared, load)) {
            Some(Err(error)) if error.is::<DamagedCache>() => None,
            other => other,
        };
        if let Some(model) = cached() {
            return model;
        }

        let lock = File::create(self.cache.join("lock")).with_context(cannot_write)?;
        if lock.try_lock().is_err() {
            report(Preparation::WaitingForAnotherProcess);
            lock.lock()?;
            if let Some(model) = cached() {
                return model;
            }
        }
        if prepared.exists() {
            report(Preparation::Repairing);
        }
        if self.folder.is_none() {
            self.download(&folder, report)?;
        }
        report(Preparation::Quantising);
        Weights::prepare(Checkpoint::open(&folder.join(CHECKPOINT.name))?, &prepared, load)
            .with_context(|| format!("cannot prepare the model in {}", folder.display()))
    }

    fn download(&self, folder: &Path, report: &mut dyn FnMut(Preparation)) -> Result<()> {
        let address = format!("{}/{REPOSITORY}/resolve/{REVISION}", self.hub);
        let total = TOKENIZER.size + CHECKPOINT.size;
        for (file, before) in [(&TOKENIZER, 0), (&CHECKPOINT, TOKENIZER.size)] {
            let mut progress =
                |done| report(Preparation::Downloading { done: before + done, total });
            download(&address, file, folder, &mut progress).with_context(|| {
                format!(
                    "cannot download the speech model from {}. Run the command again to resume, or \
                     give --model a folder with {} and {} of {REPOSITORY}",
                    self.hub, CHECKPOINT.name, TOKENIZER.name
                )
            })?;
        }
        Ok(())
    }

    /// The hash of a folder's checkpoint, remembered for as long as the file is unchanged.
    fn identify(&self, folder: &Path) -> Result<String> {
        let checkpoint = folder.join(CHECKPOINT.name);
        let missing = || {
            format!(
                "--model needs a folder with {} and {} of {REPOSITORY}; cannot read {}",
                CHECKPOINT.name,
                TOKENIZER.name,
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
