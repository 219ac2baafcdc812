//! One head of attention over many frames, with its scores in int8.

use super::{Int8Matrix, PackedFloats, QuantizedMatrix, QuantizedRows, vector};

/// What a head attends to, ready for any number of queries.
pub struct KeysAndValues {
    keys: Int8Matrix,
    values: PackedFloats,
    frames: usize,
}

impl KeysAndValues {
    /// A frame's key, and its value, is `width` long and starts `stride` after the one before.
    /// `bias` has an entry for each frame, which is added to all of its scores.
    pub fn new([keys, values]: [&[f32]; 2], width: usize, stride: usize, bias: &[f32]) -> Self {
        let frames = bias.len();
        let key = |frame: usize| &keys[frame * stride..][..width];
        // What all keys share cannot change a softmax, so it need not use up the int8 range.
        let mut sum = vec![0.0; width];
        (0..frames).for_each(|frame| vector::add_scaled(&mut sum, key(frame), 1.0));
        // Padded, because part-filled tiles are slow to write.
        let mut bias = bias.to_vec();
        bias.resize(frames.next_multiple_of(32), 0.0);
        let keys = QuantizedMatrix::new(width, &bias, |frame, out| {
            out.copy_from_slice(key(frame.min(frames - 1)));
            vector::add_scaled(out, &sum, -1.0 / frames as f32);
        });
        Self {
            keys: Int8Matrix::pack(keys.as_bytes(), width, bias.len()),
            values: PackedFloats::new(values, frames, width, stride),
            frames,
        }
    }

    pub fn frames(&self) -> usize {
        self.frames
    }

    /// Writes a row of `scores` for each query. The queries must be scaled already.
    pub fn score(&self, queries: &QuantizedRows, scores: &mut [f32]) {
        self.keys.product(queries, 0..self.frames, |tile| {
            let rows = scores.chunks_exact_mut(self.frames).enumerate();
            rows.for_each(|(i, scores)| tile.write(i, scores, 0));
        });
    }

    /// Turns `scores` into weights, and writes the values that they mix.
    pub fn mix(&self, scores: &mut [f32], out: &mut [f32]) {
        scores.chunks_exact_mut(self.frames).for_each(vector::softmax);
        self.values.multiply(scores, out);
    }
}
