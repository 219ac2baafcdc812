//! A vector for each token, kept in eight bits.

use anyhow::Result;

use super::{Checkpoint, Weights};

pub struct Embeddings {
    /// For each token, its values and then their scale.
    table: Vec<u8>,
    width: usize,
}

impl Embeddings {
    pub fn load(weights: &Weights, tensor: &str, tokens: usize, width: usize) -> Result<Self> {
        let table = |checkpoint: &Checkpoint| {
            let exact = checkpoint.tensor(tensor, tokens * width)?;
            let stored = |(row, scale): (Vec<i8>, f32)| {
                row.into_iter().map(i8::cast_unsigned).chain(scale.to_le_bytes())
            };
            Ok(exact.chunks(width).map(rounded).flat_map(stored).collect())
        };
        Ok(Self { table: weights.entry("table", table, <[u8]>::to_vec)?, width })
    }

    pub fn of(&self, token: u32) -> impl Iterator<Item = f32> {
        let stored = &self.table[token as usize * (self.width + size_of::<f32>())..];
        let scale: f32 = bytemuck::pod_read_unaligned(&stored[self.width..][..size_of::<f32>()]);
        stored[..self.width].iter().map(move |byte| f32::from(byte.cast_signed()) * scale)
    }
}

/// Bytes that use the whole range, and what each step of them is worth.
pub fn rounded(values: &[f32]) -> (Vec<i8>, f32) {
    let scale = values.iter().fold(f32::MIN_POSITIVE, |peak, value| peak.max(value.abs())) / 127.0;
    (values.iter().map(|value| (value / scale).round() as i8).collect(), scale)
}
