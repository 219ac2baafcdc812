//! A publisher's weights in a safetensors file.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use safetensors::tensor::Metadata;
use safetensors::{Dtype, SafeTensors};

use super::Dense;
use crate::files::Mapped;

pub struct Checkpoint {
    file: Mapped,
    data_start: usize,
    tensors: Metadata,
}

impl Checkpoint {
    pub fn open(path: &Path) -> Result<Self> {
        let file = Mapped::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        let (header, tensors) = SafeTensors::read_metadata(file.bytes()).with_context(|| {
            format!("{} is cut off or is not a safetensors file; download it again", path.display())
        })?;
        Ok(Self { file, data_start: size_of::<u64>() + header, tensors })
    }

    /// The `count` values of a tensor.
    pub fn tensor(&self, name: &str, count: usize) -> Result<Vec<f32>> {
        let info = self.tensors.info(name).with_context(|| format!("it has no tensor {name}"))?;
        ensure!(info.dtype == Dtype::F32, "its tensor {name} is {:?}, not F32", info.dtype);
        ensure!(
            info.shape.iter().product::<usize>() == count,
            "its tensor {name} has the shape {:?}, not {count} values",
            info.shape
        );
        let (start, end) = info.data_offsets;
        let piece = self.data_start + start..self.data_start + end;
        self.file.read(piece, bytemuck::pod_collect_to_vec).context("it is cut off")
    }

    /// The layer made of `name.weight` and, where there is one, `name.bias`.
    pub fn dense(&self, name: &str, inputs: usize, outputs: usize) -> Result<Dense> {
        let weights = self.tensor(&format!("{name}.weight"), inputs * outputs)?;
        let bias = format!("{name}.bias");
        Ok(match self.tensors.info(&bias) {
            Some(_) => Dense { weights, bias: self.tensor(&bias, outputs)? },
            None => Dense::without_bias(weights, inputs),
        })
    }
}
