//! A fully connected layer in int8.

use std::ops::Range;

use super::int8::{Int8Matrix, QuantizedMatrix, QuantizedRows, Tile};
use super::{LayerNorm, vector};

/// A layer's exact weights, one row for each output.
pub struct Dense {
    pub weights: Vec<f32>,
    pub bias: Vec<f32>,
}

impl Dense {
    pub fn without_bias(weights: Vec<f32>, inputs: usize) -> Self {
        Self { bias: vec![0.0; weights.len() / inputs], weights }
    }

    pub fn inputs(&self) -> usize {
        self.weights.len() / self.bias.len()
    }

    /// The layer as [`Linear::unpack`] reads it.
    ///
    /// Training leaves small weights on the inputs that run large. Moving half of each input's
    /// weight (on a log scale) onto the input itself evens out both sides before they are rounded.
    pub(super) fn quantise(&self) -> Vec<u8> {
        let inputs = self.inputs();
        let mut power = vec![0.0f32; inputs];
        for row in self.weights.chunks_exact(inputs) {
            power.iter_mut().zip(row).for_each(|(power, weight)| *power += weight * weight);
        }
        let gains: Vec<f32> = power.iter().map(|power| power.max(1e-20).powf(0.25)).collect();
        let matrix = QuantizedMatrix::new(inputs, &self.bias, |output, row| {
            let weights = &self.weights[output * inputs..];
            for ((out, weight), gain) in row.iter_mut().zip(weights).zip(&gains) {
                *out = weight / gain;
            }
        });
        [bytemuck::cast_slice(&gains), matrix.as_bytes()].concat()
    }
}

pub struct Linear {
    gains: Vec<f32>,
    matrix: Int8Matrix,
}

impl Linear {
    /// The outputs in one [`Tile`].
    pub const PANEL_WIDTH: usize = 1024;

    pub(super) fn unpack(stored: &[u8], inputs: usize) -> Self {
        let (gains, matrix) = stored.split_at(inputs * size_of::<f32>());
        Self {
            gains: bytemuck::pod_collect_to_vec(gains),
            matrix: Int8Matrix::pack(matrix, inputs, Self::PANEL_WIDTH),
        }
    }

    pub fn inputs(&self) -> usize {
        self.gains.len()
    }

    pub fn outputs(&self) -> usize {
        self.matrix.outputs()
    }

    /// Prepares the rows that `fill` writes as input to this layer, and no other.
    pub fn input(&self, rows: usize, mut fill: impl FnMut(usize, &mut [f32])) -> QuantizedRows {
        QuantizedRows::new(rows, self.gains.len(), |index, row| {
            fill(index, row);
            vector::multiply(row, &self.gains);
        })
    }

    /// As [`Self::input`], for `rows` as they are after `norm`.
    pub fn normalised_input(&self, norm: &LayerNorm, rows: &[f32]) -> QuantizedRows {
        let width = self.gains.len();
        self.input(rows.len() / width, |i, out| norm.apply(&rows[i * width..][..width], out))
    }

    /// As [`Self::input`], for some rows of attention's results, which lie head after head.
    pub fn heads_input(
        &self,
        heads: &[f32],
        head_width: usize,
        rows: Range<usize>,
    ) -> QuantizedRows {
        let per_head = heads.len() / self.gains.len() * head_width;
        self.input(rows.len(), |i, out| {
            for (out, head) in out.chunks_exact_mut(head_width).zip(heads.chunks_exact(per_head)) {
                out.copy_from_slice(&head[(rows.start + i) * head_width..][..head_width]);
            }
        })
    }

    /// Hands over the results a tile at a time, for a caller that uses each row as it reads it.
    pub fn tiles(&self, input: &QuantizedRows, take: impl FnMut(Tile)) {
        self.matrix.product(input, 0..self.outputs(), take);
    }

    /// Writes a row of `out` for each row of `input`.
    pub fn write(&self, input: &QuantizedRows, out: &mut [f32]) {
        self.tiles(input, |tile| {
            (0..input.rows())
                .zip(out.chunks_mut(self.outputs()))
                .for_each(|(i, out)| tile.write(i, out, 0));
        });
    }

    /// As [`Self::write`], adding to what is there.
    pub fn add(&self, input: &QuantizedRows, out: &mut [f32]) {
        self.tiles(input, |tile| {
            (0..input.rows())
                .zip(out.chunks_mut(self.outputs()))
                .for_each(|(i, out)| tile.add(i, out, 0));
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Seeded values in -1..1.
    fn noise(count: usize, mut state: u32) -> Vec<f32> {
        let next = || {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (state >> 8) as f32 / (1 << 23) as f32 - 1.0
        };
        std::iter::repeat_with(next).take(count).collect()
    }

    /// The error of the int8 layer as a share of the exact output.
    fn relative_error(dense: &Dense, input: &[f32]) -> f32 {
        let inputs = dense.inputs();
        let rows: Vec<&[f32]> = input.chunks(inputs).collect();
        let layer = Linear::unpack(&dense.quantise(), inputs);
        let mut found = vec![f32::NAN; rows.len() * layer.outputs()];
        layer.write(&layer.input(rows.len(), |i, row| row.copy_from_slice(rows[i])), &mut found);
        let exact = rows.iter().flat_map(|row| {
            let dot = |weights: &[f32]| weights.iter().zip(*row).map(|(w, x)| w * x).sum::<f32>();
            dense.weights.chunks(inputs).zip(&dense.bias).map(move |(w, bias)| dot(w) + bias)
        });
        let (error, power) = exact.zip(found).fold((0.0, 0.0), |(error, power), (exact, found)| {
            (error + (exact - found).powi(2), power + exact * exact)
        });
        f32::sqrt(error / power)
    }

    #[test]
    fn matches_the_exact_product_at_every_shape() {
        for (rows, inputs, outputs) in
            [(1, 640, 300), (7, 128, 33), (9, 1024, 1057), (3, 4096, 8), (9, 50, 5)]
        {
            let dense = Dense { weights: noise(inputs * outputs, 1), bias: noise(outputs, 2) };
            let error = relative_error(&dense, &noise(rows * inputs, 3));
            assert!(error < 0.025, "{rows} x {inputs} x {outputs}: {error}");
        }
    }

    #[test]
    fn the_largest_values_on_both_sides_do_not_saturate() {
        for inputs in [100, 1024] {
            let dense = Dense::without_bias(vec![1.0; inputs * 32], inputs);
            let error = relative_error(&dense, &vec![1.0; 8 * inputs]);
            assert!(error < 1e-4, "{inputs} inputs: {error}");
        }
    }

    #[test]
    fn one_huge_input_does_not_drown_the_others() {
        let mut dense = Dense::without_bias(noise(1024 * 64, 4), 1024);
        dense.weights.iter_mut().step_by(1024).for_each(|weight| *weight *= 0.01);
        let mut input = noise(4 * 1024, 5);
        input.iter_mut().step_by(1024).for_each(|value| *value = 200.0);
        let error = relative_error(&dense, &input);
        assert!(error < 0.03, "{error}");
    }
}
