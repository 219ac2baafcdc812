//! Layer normalisation.

use anyhow::Result;
use rten_simd::SimdOp;
use rten_vecmath::SumSquareSub;

use super::{Weights, vector};

pub struct LayerNorm {
    gain: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    pub fn load(weights: &Weights, name: &str, width: usize) -> Result<Self> {
        let floats = |part| {
            let name = format!("{name}.{part}");
            weights.floats(&name, |checkpoint| checkpoint.tensor(&name, width))
        };
        Ok(Self { gain: floats("weight")?, bias: floats("bias")?, epsilon: 1e-5 })
    }

    /// For a model that was not trained with PyTorch's default.
    pub fn with_epsilon(self, epsilon: f32) -> Self {
        Self { epsilon, ..self }
    }

    pub fn apply(&self, row: &[f32], out: &mut [f32]) {
        let width = row.len() as f32;
        let mean = vector::sum(row) / width;
        let variance = SumSquareSub::new(row, mean).dispatch() / width;
        let scale = (variance + self.epsilon).sqrt().recip();
        vector::normalise(out, row, (mean, scale), &self.gain, &self.bias);
    }
}
