//! The sizes of a checkpoint's layers, and the parts that the encoder and the decoder share.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::nn::{Checkpoint, Dense, FeedForward, Linear, Weights, vector};

/// The same in every size.
pub const HEAD_WIDTH: usize = 64;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Shape {
    pub width: usize,
    pub mels: usize,
    pub tokens: usize,
    pub encoder_layers: usize,
    pub decoder_layers: usize,
}

impl Shape {
    pub fn of(checkpoint: &Checkpoint) -> Result<Self> {
        let size = |name: &str, axis: usize| {
            let size = checkpoint.shape(name).and_then(|shape| shape.get(axis).copied());
            size.with_context(|| format!("it has no tensor {name}"))
        };
        let layers = |half: &str| {
            let name = |layer| format!("model.{half}.layers.{layer}.fc1.weight");
            (0..).take_while(|&layer| checkpoint.shape(&name(layer)).is_some()).count()
        };
        Ok(Self {
            width: size("model.encoder.conv1.weight", 0)?,
            mels: size("model.encoder.conv1.weight", 1)?,
            tokens: size("model.decoder.embed_tokens.weight", 0)?,
            encoder_layers: layers("encoder"),
            decoder_layers: layers("decoder"),
        })
    }

    /// Some of `q`, `k` and `v` side by side, with the scaling of the scores folded into `q`.
    pub fn projections(&self, weights: &Weights, module: &str, parts: &str) -> Result<Linear> {
        weights.derived_linear(&format!("{module}.{parts}"), self.width, |checkpoint| {
            let mut joined = Dense { weights: Vec::new(), bias: Vec::new() };
            for part in parts.chars() {
                let name = format!("{module}.{part}_proj");
                let Dense { weights, bias } = checkpoint.dense(&name, self.width, self.width)?;
                let scale = if part == 'q' { (HEAD_WIDTH as f32).sqrt().recip() } else { 1.0 };
                joined.weights.extend(weights.iter().map(|weight| weight * scale));
                joined.bias.extend(bias.iter().map(|bias| bias * scale));
            }
            Ok(joined)
        })
    }

    pub fn feed_forward(&self, weights: &Weights, layer: &str) -> Result<FeedForward> {
        let names = ["final_layer_norm", "fc1", "fc2"].map(|part| format!("{layer}.{part}"));
        let units = Vec::from_iter(0..4 * self.width as u32);
        FeedForward::load(weights, names, (self.width, &units), vector::gelu, 1.0)
    }
}
