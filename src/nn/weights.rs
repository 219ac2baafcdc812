//! The cache of prepared weights.
//!
//! A model's loader says how to derive each entry from the checkpoint. The first run derives and
//! records them, and later runs read the record, so one piece of code describes both.
//!
//! The file is the entries, a JSON table of their places and checksums, and that table's length.

use std::collections::HashMap;
use std::fs::File;
use std::io::{Seek, Write};
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{Checkpoint, Dense, Linear};
use crate::files::{Mapped, commit};

#[derive(Debug, thiserror::Error)]
#[error("the prepared model is damaged")]
pub struct DamagedCache;

#[derive(Serialize, Deserialize)]
struct Entry {
    start: usize,
    end: usize,
    checksum: u32,
}

type Table = HashMap<String, Entry>;

enum Source {
    Cache(Mapped, Table),
    Checkpoint(Checkpoint, Mutex<(File, Table)>),
}

pub struct Weights(Source);

impl Weights {
    /// Runs `load` on a cache. Fails with [`DamagedCache`] if any byte that it uses has changed.
    pub fn read<M>(cache: &Path, load: impl FnOnce(&Self) -> Result<M>) -> Result<M> {
        let file =
            Mapped::open(cache).with_context(|| format!("cannot read {}", cache.display()))?;
        let table = read_table(file.bytes()).ok_or(DamagedCache)?;
        load(&Self(Source::Cache(file, table)))
    }

    /// Runs `load` on a checkpoint and writes the cache, which appears whole or not at all.
    /// The caller keeps other processes from preparing the same cache meanwhile.
    pub fn prepare<M>(
        checkpoint: Checkpoint,
        cache: &Path,
        load: impl FnOnce(&Self) -> Result<M>,
    ) -> Result<M> {
        let partial = cache.with_extension("part");
        let cannot_write = || format!("cannot write {}", partial.display());
        let file = File::create(&partial).with_context(cannot_write)?;
        let weights = Self(Source::Checkpoint(checkpoint, Mutex::new((file, Table::new()))));
        let model = load(&weights).inspect_err(|_| drop(std::fs::remove_file(&partial)))?;
        if let Source::Checkpoint(_, record) = weights.0 {
            let (mut file, table) = record.into_inner().expect("no writer panicked");
            let mut trailer = serde_json::to_vec(&table)?;
            trailer.extend((trailer.len() as u64).to_le_bytes());
            file.write_all(&trailer).with_context(cannot_write)?;
        }
        commit(&partial, cache).with_context(cannot_write)?;
        Ok(model)
    }

    /// Gives `read` the bytes that `derive` makes, or made on the first run.
    pub fn entry<T>(
        &self,
        name: &str,
        derive: impl FnOnce(&Checkpoint) -> Result<Vec<u8>>,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        match &self.0 {
            Source::Cache(file, table) => {
                let entry = table.get(name).ok_or(DamagedCache)?;
                let checked =
                    |bytes: &[u8]| (crc32fast::hash(bytes) == entry.checksum).then(|| read(bytes));
                Ok(file.read(entry.start..entry.end, checked).flatten().ok_or(DamagedCache)?)
            }
            Source::Checkpoint(checkpoint, record) => {
                let bytes =
                    derive(checkpoint).context("this is not the model that Hearken runs")?;
                let checksum = crc32fast::hash(&bytes);
                {
                    let (file, table) = &mut *record.lock().expect("no writer panicked");
                    let start = file.stream_position()? as usize;
                    file.write_all(&bytes).context("cannot write the prepared model")?;
                    table.insert(name.into(), Entry { start, end: start + bytes.len(), checksum });
                }
                Ok(read(&bytes))
            }
        }
    }

    pub fn floats(
        &self,
        name: &str,
        derive: impl FnOnce(&Checkpoint) -> Result<Vec<f32>>,
    ) -> Result<Vec<f32>> {
        let derive =
            |checkpoint: &Checkpoint| Ok(bytemuck::cast_slice(&derive(checkpoint)?).to_vec());
        self.entry(name, derive, bytemuck::pod_collect_to_vec)
    }

    /// A layer that is worked out from the checkpoint's tensors.
    pub fn derived_linear(
        &self,
        name: &str,
        inputs: usize,
        derive: impl FnOnce(&Checkpoint) -> Result<Dense>,
    ) -> Result<Linear> {
        let derive = |checkpoint: &Checkpoint| Ok(derive(checkpoint)?.quantise());
        self.entry(name, derive, |stored| Linear::unpack(stored, inputs))
    }

    /// A layer as the checkpoint has it.
    pub fn linear(&self, name: &str, inputs: usize, outputs: usize) -> Result<Linear> {
        self.derived_linear(name, inputs, |checkpoint| checkpoint.dense(name, inputs, outputs))
    }
}

fn read_table(file: &[u8]) -> Option<Table> {
    let (rest, length) = file.split_last_chunk()?;
    let start = rest.len().checked_sub(usize::try_from(u64::from_le_bytes(*length)).ok()?)?;
    serde_json::from_slice(&rest[start..]).ok()
}

#[cfg(test)]
mod tests {
    use safetensors::Dtype;
    use safetensors::tensor::TensorView;

    use super::*;

    const VALUES: [f32; 3] = [1.5, -2.0, 0.25];

    fn load(weights: &Weights) -> Result<Vec<f32>> {
        weights.floats("x", |checkpoint| checkpoint.tensor("x", VALUES.len()))
    }

    fn prepared(folder: &Path) -> std::path::PathBuf {
        let tensor = TensorView::new(Dtype::F32, vec![3], bytemuck::cast_slice(&VALUES)).unwrap();
        let (source, cache) = (folder.join("model.safetensors"), folder.join("cache.bin"));
        safetensors::serialize_to_file([("x", tensor)], None, &source).unwrap();
        assert_eq!(
            Weights::prepare(Checkpoint::open(&source).unwrap(), &cache, load).unwrap(),
            VALUES
        );
        std::fs::remove_file(source).unwrap();
        cache
    }

    #[test]
    fn the_cache_stands_in_for_the_checkpoint() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(Weights::read(&prepared(folder.path()), load).unwrap(), VALUES);
    }

    #[test]
    fn every_cut_and_every_changed_byte_is_noticed() {
        let folder = tempfile::tempdir().unwrap();
        let cache = prepared(folder.path());
        let whole = std::fs::read(&cache).unwrap();
        for at in 0..whole.len() {
            let mut changed = whole.clone();
            changed[at] ^= 1;
            for damaged in [&whole[..at], &changed] {
                std::fs::write(&cache, damaged).unwrap();
                assert!(Weights::read(&cache, load).unwrap_err().is::<DamagedCache>(), "byte {at}");
            }
        }
    }
}
