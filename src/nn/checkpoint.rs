//! A publisher's weights in a safetensors file.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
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

    /// None if it has no such tensor.
    pub fn shape(&self, name: &str) -> Option<&[usize]> {
        self.tensors.info(name).map(|info| info.shape.as_slice())
    }

    /// The `count` values of a tensor.
    pub fn tensor(&self, name: &str, count: usize) -> Result<Vec<f32>> {
        let info = self.tensors.info(name).with_context(|| format!("it has no tensor {name}"))?;
        let decode: fn(&[u8]) -> Vec<f32> = match info.dtype {
            Dtype::F32 => bytemuck::pod_collect_to_vec,
            Dtype::F16 => |bytes| bytes.as_chunks().0.iter().map(widened).collect(),
            Dtype::BF16 => |bytes| {
                let padded = |&[low, high]: &[u8; 2]| f32::from_le_bytes([0, 0, low, high]);
                bytes.as_chunks().0.iter().map(padded).collect()
            },
            other => bail!("its tensor {name} is {other:?}, not F32, F16 or BF16"),
        };
        ensure!(
            info.shape.iter().product::<usize>() == count,
            "its tensor {name} has the shape {:?}, not {count} values",
            info.shape
        );
        let (start, end) = info.data_offsets;
        let piece = self.data_start + start..self.data_start + end;
        self.file.read(piece, decode).context("it is cut off")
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

/// A finite half-precision number. Its bits are those of a single one with a smaller exponent.
fn widened(bytes: &[u8; 2]) -> f32 {
    let bits = u32::from(u16::from_le_bytes(*bytes));
    f32::from_bits((bits & 0x8000) << 16 | (bits & 0x7fff) << 13) * 2f32.powi(127 - 15)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_precision_numbers_keep_their_values() {
        let bits = [0x3c00u16, 0xc000, 0x7bff, 0x0001, 0x0000];
        let values = bits.map(|bits| widened(&bits.to_le_bytes()));
        assert_eq!(values, [1.0, -2.0, 65_504.0, 2f32.powi(-24), 0.0]);
    }
}
