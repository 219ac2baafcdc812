//! A conformer layer's feed-forward module.

use anyhow::Result;

use super::{WIDTH, row};
use crate::nn::{Dense, LayerNorm, Linear, Weights, vector};

/// The hidden layer is worked in slices of [`WIDTH`]: each stays in cache and has its own scales.
const SLICES: usize = 4;

pub struct FeedForward {
    norm: LayerNorm,
    up: Linear,
    down: Vec<Linear>,
}

impl FeedForward {
    pub fn load(weights: &Weights, layer: &str, name: &str) -> Result<Self> {
        let down = format!("{layer}.{name}.linear2");
        let slice = |slice| {
            weights.derived_linear(&format!("{down}.{slice}"), WIDTH, |checkpoint| {
                let whole = checkpoint.dense(&down, SLICES * WIDTH, WIDTH)?.weights;
                let columns = whole.chunks(WIDTH).skip(slice).step_by(SLICES).flatten();
                // Each of a layer's two modules counts half.
                Ok(Dense::without_bias(columns.map(|weight| weight * 0.5).collect(), WIDTH))
            })
        };
        Ok(Self {
            norm: LayerNorm::load(weights, &format!("{layer}.norm_{name}"), WIDTH)?,
            up: weights.linear(&format!("{layer}.{name}.linear1"), WIDTH, SLICES * WIDTH)?,
            down: (0..SLICES).map(slice).collect::<Result<_>>()?,
        })
    }

    /// Adds the module's output to `frames`.
    pub fn add(&self, frames: &mut [f32]) {
        let count = frames.len() / WIDTH;
        let input = self.up.input(count, |i, out| self.norm.apply(row(frames, i, WIDTH), out));
        self.up.tiles(&input, |hidden| {
            let down = &self.down[hidden.outputs.start / WIDTH];
            let activated = down.input(count, |i, out| {
                hidden.write(i, out, hidden.outputs.start);
                vector::silu(out);
            });
            down.add(&activated, frames);
        });
    }
}
