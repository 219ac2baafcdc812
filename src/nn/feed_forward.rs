//! A transformer's feed-forward module, with the norm before it.

use anyhow::Result;

use super::{Dense, LayerNorm, Linear, Weights, back_through_silu, vector};

/// The hidden layer is worked in slices this wide: each stays in cache and has its own scales.
const SLICE: usize = Linear::PANEL_WIDTH;

pub struct FeedForward {
    width: usize,
    norm: LayerNorm,
    up: Linear,
    activate: fn(&mut [f32]),
    down: Vec<Linear>,
}

impl FeedForward {
    /// Its hidden layer is four times `width`, of which `units` are used. Its output counts `share` times.
    pub fn load(
        weights: &Weights,
        [norm, up, down]: [String; 3],
        (width, units): (usize, &[u32]),
        activate: fn(&mut [f32]),
        share: f32,
    ) -> Result<Self> {
        let hidden = 4 * width;
        let slice = |(slice, units): (usize, &[u32])| {
            weights.derived_linear(&format!("{down}.{slice}"), units.len(), |checkpoint| {
                let whole = checkpoint.dense(&down, hidden, width)?;
                let rows = whole.weights.chunks(hidden);
                let weights = rows.flat_map(|row| units.iter().map(|&unit| row[unit as usize]));
                let bias_share = if slice == 0 { share } else { 0.0 };
                Ok(Dense {
                    weights: weights.map(|weight| weight * share).collect(),
                    bias: whole.bias.iter().map(|bias| bias * bias_share).collect(),
                })
            })
        };
        let up = weights.derived_linear(&up, width, |checkpoint| {
            let (whole, units) = (checkpoint.dense(&up, width, hidden)?, units.iter());
            let rows = units.clone().map(|&unit| &whole.weights[unit as usize * width..][..width]);
            Ok(Dense {
                weights: Vec::from_iter(rows).concat(),
                bias: units.map(|&unit| whole.bias[unit as usize]).collect(),
            })
        })?;
        Ok(Self {
            width,
            norm: LayerNorm::load(weights, &norm, width)?,
            up,
            activate,
            down: units.chunks(SLICE).enumerate().map(slice).collect::<Result<_>>()?,
        })
    }

    /// Adds the module's output to `frames`.
    pub fn add(&self, frames: &mut [f32]) {
        let count = frames.len() / self.width;
        let input = self.up.normalised_input(&self.norm, frames);
        self.up.tiles(&input, |hidden| {
            let down = &self.down[hidden.outputs.start / SLICE];
            let activated = down.input(count, |i, out| {
                hidden.write(i, out, hidden.outputs.start);
                (self.activate)(out);
            });
            down.add(&activated, frames);
        });
    }
}

pub struct ReversedFeedForward {
    up: Linear,
    down: Vec<Linear>,
}

impl FeedForward {
    pub fn reversed(&self) -> ReversedFeedForward {
        let down = self.down.iter().map(Linear::reversed).collect();
        ReversedFeedForward { up: self.up.reversed(), down }
    }

    /// Takes `gradient` back to the `frames` that the module was given. Its activation must be SiLU.
    pub fn back(&self, reversed: &ReversedFeedForward, frames: &[f32], gradient: &mut [f32]) {
        let mut hidden = vec![0.0; frames.len() / self.width * self.up.outputs()];
        self.up.write(&self.up.normalised_input(&self.norm, frames), &mut hidden);
        for (slice, down) in reversed.down.iter().enumerate() {
            let mut of_slice = down.apply(gradient);
            let rows = hidden.chunks_exact_mut(self.up.outputs());
            for (row, of_slice) in rows.zip(of_slice.chunks_exact_mut(down.outputs())) {
                let row = &mut row[slice * SLICE..][..of_slice.len()];
                back_through_silu(row, of_slice);
                row.copy_from_slice(of_slice);
            }
        }
        let mut of_frames = reversed.up.apply(&hidden);
        self.norm.back(frames, &mut of_frames);
        vector::add_scaled(gradient, &of_frames, 1.0);
    }
}
