//! A conformer layer's convolution module.

use anyhow::Result;

use super::{WIDTH, row};
use crate::nn::vector::{self, Tap};
use crate::nn::{Checkpoint, LayerNorm, Linear, Weights, back_through_silu};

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
        let input = self.output.input(frames.len() / WIDTH, |i, out| {
            self.convolve(gated, first + i, |tap| tap, row(&self.depthwise, TAPS, WIDTH), out);
            vector::silu(out);
        });
        self.output.add(&input, frames);
    }

    /// One frame of the depthwise convolution, with its taps in the order that `tap_at` gives.
    #[inline]
    fn convolve(
        &self,
        input: &[f32],
        frame: usize,
        tap_at: impl Fn(usize) -> usize,
        bias: &[f32],
        out: &mut [f32],
    ) {
        let (mut taps, mut count) = ([Tap::default(); TAPS], 0);
        for time in frame.saturating_sub(TAPS / 2)..(frame + TAPS / 2 + 1).min(input.len() / WIDTH)
        {
            let weights = row(&self.depthwise, tap_at(time + TAPS / 2 - frame), WIDTH);
            taps[count] = [weights, row(input, time, WIDTH)];
            count += 1;
        }
        vector::convolve(out, bias, &taps[..count]);
    }

    pub fn reversed(&self) -> [Linear; 2] {
        [&self.expand, &self.output].map(Linear::reversed)
    }

    /// Takes `gradient` back to the `frames` that the module was given, and made `gated` of.
    pub fn back(
        &self,
        [expand, output]: &[Linear; 2],
        [frames, gated]: [&[f32]; 2],
        gradient: &mut [f32],
    ) {
        let (mut of_convolved, mut one) = (output.apply(gradient), [0.0; WIDTH]);
        for (frame, gradient) in of_convolved.chunks_exact_mut(WIDTH).enumerate() {
            self.convolve(gated, frame, |tap| tap, row(&self.depthwise, TAPS, WIDTH), &mut one);
            back_through_silu(&one, gradient);
        }
        let mut expanded = vec![0.0; 2 * frames.len()];
        self.expand.write(&self.expand.normalised_input(&self.norm, frames), &mut expanded);
        for (frame, expanded) in expanded.chunks_exact_mut(2 * WIDTH).enumerate() {
            self.convolve(&of_convolved, frame, |tap| TAPS - 1 - tap, &[0.0; WIDTH], &mut one);
            let (values, gates) = expanded.split_at_mut(WIDTH);
            vector::sigmoid(gates);
            for ((value, gate), of_gated) in values.iter_mut().zip(gates).zip(one) {
                (*value, *gate) = (of_gated * *gate, of_gated * *value * *gate * (1.0 - *gate));
            }
        }
        let mut of_frames = expand.apply(&expanded);
        self.norm.back(frames, &mut of_frames);
        vector::add_scaled(gradient, &of_frames, 1.0);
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
