//! A conformer layer's convolution module.

use anyhow::Result;

use super::{WIDTH, row};
use crate::nn::vector::{self, Tap};
use crate::nn::{Checkpoint, LayerNorm, Linear, Weights};

const TAPS: usize = 9;

pub struct Convolution {
    norm: LayerNorm,
    expand: Linear,
    /// A row of channels for each tap, and then one for the bias.
    depthwise: Vec<f32>,
    output: Linear,
}

impl Convolution {
    pub fn load(weights: &Weights, layer: &str) -> Result<Self> {
        let name = format!("{layer}.conv");
        Ok(Self {
            norm: LayerNorm::load(weights, &format!("{layer}.norm_conv"), WIDTH)?,
            expand: weights.linear(&format!("{name}.pointwise_conv1"), WIDTH, 2 * WIDTH)?,
            depthwise: weights.floats(&name, |checkpoint| fold_batch_norm(checkpoint, &name))?,
            output: weights.linear(&format!("{name}.pointwise_conv2"), WIDTH, WIDTH)?,
        })
    }

    /// The first half, which takes each frame alone.
    pub fn gate(&self, frames: &[f32], gated: &mut [f32]) {
        let normalise = |i, out: &mut [f32]| self.norm.apply(row(frames, i, WIDTH), out);
        let input = self.expand.input(frames.len() / WIDTH, normalise);
        let mut gates = [0.0; WIDTH];
        self.expand.tiles(&input, |tile| {
            for (i, gated) in gated.chunks_exact_mut(WIDTH).enumerate() {
                if tile.outputs.start == 0 {
                    tile.write(i, gated, 0);
                } else {
                    tile.write(i, &mut gates, WIDTH);
                    vector::sigmoid(&mut gates);
                    vector::multiply(gated, &gates);
                }
            }
        });
    }

    /// Adds the module's output to `frames`, which start at frame `first` of the window's `gated`.
    pub fn add(&self, gated: &[f32], first: usize, frames: &mut [f32]) {
        let total = gated.len() / WIDTH;
        let mut taps = Vec::with_capacity(TAPS);
        let input = self.output.input(frames.len() / WIDTH, |i, out| {
            taps.clear();
            taps.extend((0..TAPS).filter_map(|tap| {
                let time = (first + i + tap).checked_sub(TAPS / 2).filter(|&time| time < total)?;
                Some(Tap::PerChannel(row(&self.depthwise, tap, WIDTH), row(gated, time, WIDTH)))
            }));
            vector::convolve(out, row(&self.depthwise, TAPS, WIDTH), &taps);
            vector::silu(out);
        });
        self.output.add(&input, frames);
    }
}

/// The depthwise convolution and the batch norm after it, as one convolution with a bias.
fn fold_batch_norm(checkpoint: &Checkpoint, name: &str) -> Result<Vec<f32>> {
    let norm = |part| checkpoint.tensor(&format!("{name}.norm.{part}"), WIDTH);
    let (mut gain, mut bias, mut mean) = (norm("weight")?, norm("bias")?, norm("running_mean")?);
    for (gain, variance) in gain.iter_mut().zip(norm("running_var")?) {
        *gain /= (variance + 1e-5).sqrt();
    }
    vector::multiply(&mut mean, &gain);
    vector::add_scaled(&mut bias, &mean, -1.0);
    let taps = checkpoint.tensor(&format!("{name}.depthwise_conv.weight"), WIDTH * TAPS)?;
    let mut folded = vector::transposed(&taps, TAPS);
    folded.chunks_mut(WIDTH).for_each(|tap| vector::multiply(tap, &gain));
    folded.extend(bias);
    Ok(folded)
}
