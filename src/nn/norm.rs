//! Layer normalisation.

use anyhow::Result;
use rten_simd::SimdOp;
use rten_vecmath::SumSquareSub;

use super::{Weights, vector};

pub struct LayerNorm {
    gain: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
    is_centred: bool,
}

impl LayerNorm {
    pub fn load(weights: &Weights, name: &str, width: usize) -> Result<Self> {
        let bias = format!("{name}.bias");
        let bias = weights.floats(&bias, |checkpoint| checkpoint.tensor(&bias, width))?;
        Ok(Self { bias, is_centred: true, ..Self::load_rms(weights, name, width)? })
    }

    /// One that only scales, by the root of the mean square.
    pub fn rms(gain: Vec<f32>) -> Self {
        Self { bias: vec![0.0; gain.len()], gain, epsilon: 1e-5, is_centred: false }
    }

    pub fn load_rms(weights: &Weights, name: &str, width: usize) -> Result<Self> {
        let gain = format!("{name}.weight");
        weights.floats(&gain, |checkpoint| checkpoint.tensor(&gain, width)).map(Self::rms)
    }

    /// For a model that was not trained with PyTorch's default.
    pub fn with_epsilon(self, epsilon: f32) -> Self {
        Self { epsilon, ..self }
    }

    pub fn apply(&self, row: &[f32], out: &mut [f32]) {
        vector::normalise(out, row, self.mean_and_scale(row), &self.gain, &self.bias);
    }

    fn mean_and_scale(&self, row: &[f32]) -> (f32, f32) {
        let width = row.len() as f32;
        let mean = if self.is_centred { vector::sum(row) / width } else { 0.0 };
        let variance = SumSquareSub::new(row, mean).dispatch() / width;
        (mean, (variance + self.epsilon).sqrt().recip())
    }

    /// Turns the `gradient` of its results into that of the `rows` that it was given.
    pub fn back(&self, rows: &[f32], gradient: &mut [f32]) {
        let width = self.gain.len();
        for (row, gradient) in rows.chunks_exact(width).zip(gradient.chunks_exact_mut(width)) {
            let (mean, scale) = self.mean_and_scale(row);
            let mut along: Vec<f32> = row.iter().map(|value| (value - mean) * scale).collect();
            vector::multiply(gradient, &self.gain);
            vector::multiply(&mut along, gradient);
            let [shift, along] = [&*gradient, &along].map(|part| vector::sum(part) / width as f32);
            for (gradient, value) in gradient.iter_mut().zip(row) {
                *gradient = scale * (*gradient - shift - along * (value - mean) * scale);
            }
        }
    }
}
