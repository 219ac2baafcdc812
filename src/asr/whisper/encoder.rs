//! Whisper's encoder: two convolutions and a transformer.

use anyhow::Result;
use rayon::prelude::*;

use super::shape::{HEAD_WIDTH, Shape};
use super::{FRAME, LONGEST};
use crate::nn::{
    Checkpoint, Dense, FeedForward, KeysAndValues, LayerNorm, Linear, PackedFloats, QuantizedRows,
    Weights, vector,
};

const FRAMES: usize = LONGEST / FRAME;
const TAPS: usize = 3;
/// The most frames that go through a stage together, so that they stay in cache.
const RUN: usize = 384;
/// Queries scored together.
const BLOCK: usize = 48;
/// Frames of the padding that are all kept, where it starts and where it ends.
const WHOLE_PADDING: [usize; 2] = [50, 8];
/// Each frame that is kept between those stands for this many.
const THINNING: usize = 3;

/// The frames of the sound, and then some of the padding.
pub struct Encoded {
    pub frames: Vec<f32>,
    /// For each frame, the log of the number that it stands for.
    pub bias: Vec<f32>,
    /// The frames of the sound.
    pub heard: usize,
}

pub struct Encoder {
    shape: Shape,
    first: PackedFloats,
    first_bias: Vec<f32>,
    second: Linear,
    positions: Vec<f32>,
    layers: Vec<Layer>,
    norm: LayerNorm,
}

struct Layer {
    norm: LayerNorm,
    project: Linear,
    output: Linear,
    feed_forward: FeedForward,
}

impl Encoder {
    pub fn load(weights: &Weights, shape: Shape) -> Result<Self> {
        let Shape { width, mels, .. } = shape;
        let name = |part: &str| format!("model.encoder.{part}");
        let tensor = |part: &str, count| {
            weights.floats(&name(part), |checkpoint| checkpoint.tensor(&name(part), count))
        };
        let layer = |number| {
            let layer = name(&format!("layers.{number}"));
            Ok(Layer {
                norm: LayerNorm::load(weights, &format!("{layer}.self_attn_layer_norm"), width)?,
                project: shape.projections(weights, &format!("{layer}.self_attn"), "qkv")?,
                output: weights.linear(&format!("{layer}.self_attn.out_proj"), width, width)?,
                feed_forward: shape.feed_forward(weights, &layer)?,
            })
        };
        let first = weights.floats(&name("conv1"), |checkpoint| {
            let rows = convolution(checkpoint, &name("conv1"), mels, width)?.weights;
            Ok(vector::transposed(&rows, TAPS * mels))
        })?;
        Ok(Self {
            shape,
            first: PackedFloats::new(&first, TAPS * mels, width, width),
            first_bias: tensor("conv1.bias", width)?,
            second: weights.derived_linear(&name("conv2"), TAPS * width, |checkpoint| {
                convolution(checkpoint, &name("conv2"), width, width)
            })?,
            positions: tensor("embed_positions.weight", FRAMES * width)?,
            layers: (0..shape.encoder_layers).into_par_iter().map(layer).collect::<Result<_>>()?,
            norm: LayerNorm::load(weights, &name("layer_norm"), width)?,
        })
    }

    /// `mels` were made from so many `samples`. This uses the threads of the current rayon pool,
    /// and the result does not depend on their number.
    pub fn encode(&self, mels: &[f32], samples: usize) -> Encoded {
        let (width, heard) = (self.shape.width, samples.div_ceil(FRAME));
        let (kept, bias): (Vec<usize>, Vec<f32>) = kept_frames(heard).unzip();
        let mut frames = self.embed(mels, &kept);
        let runs = kept.len().div_ceil(RUN).next_multiple_of(rayon::current_num_threads());
        let run = kept.len().div_ceil(runs).next_multiple_of(8);
        let (mut projected, mut heads) = (vec![0.0; 3 * frames.len()], vec![0.0; frames.len()]);
        for layer in &self.layers {
            let projections = projected.par_chunks_mut(3 * run * width);
            frames.par_chunks(run * width).zip(projections).for_each(|(frames, out)| {
                layer.project.write(&layer.project.normalised_input(&layer.norm, frames), out);
            });
            heads.par_chunks_mut(kept.len() * HEAD_WIDTH).enumerate().for_each(|(head, out)| {
                attend(&projected[head * HEAD_WIDTH..], width, &bias, out);
            });
            frames.par_chunks_mut(run * width).enumerate().for_each(|(index, frames)| {
                let rows = index * run..index * run + frames.len() / width;
                layer.output.add(&layer.output.heads_input(&heads, HEAD_WIDTH, rows), frames);
                layer.feed_forward.add(frames);
            });
        }
        let rows = frames.chunks_exact(width).zip(heads.chunks_exact_mut(width));
        rows.for_each(|(frame, out)| self.norm.apply(frame, out));
        Encoded { frames: heads, bias, heard }
    }

    fn embed(&self, mels: &[f32], kept: &[usize]) -> Vec<f32> {
        let Shape { width, mels: bands, .. } = self.shape;
        let edge = vec![0.0; bands];
        let padded = [&edge, mels, &edge].concat();
        let under_taps: Vec<&[f32]> = padded.windows(TAPS * bands).step_by(bands).collect();
        // Its first row stays empty, for the second convolution to start on.
        let mut first = vec![0.0; (1 + under_taps.len()) * width];
        self.first.multiply(&under_taps.concat(), &mut first[width..]);
        for row in first[width..].chunks_exact_mut(width) {
            vector::add_scaled(row, &self.first_bias, 1.0);
            vector::gelu(row);
        }
        let input = self.second.input(kept.len(), |i, out| {
            out.copy_from_slice(&first[2 * kept[i] * width..][..TAPS * width]);
        });
        let mut frames = vec![0.0; kept.len() * width];
        self.second.write(&input, &mut frames);
        for (frame, place) in frames.chunks_exact_mut(width).zip(kept) {
            vector::gelu(frame);
            vector::add_scaled(frame, &self.positions[place * width..], 1.0);
        }
        frames
    }
}

/// Whisper goes wrong unless silence pads its sound to 30 s. Neighbouring frames of that silence are
/// much alike, so one in several is encoded, and attention counts it several times.
fn kept_frames(heard: usize) -> impl Iterator<Item = (usize, f32)> {
    let start = FRAMES.min(heard + WHOLE_PADDING[0]);
    let groups = (FRAMES - start).saturating_sub(WHOLE_PADDING[1]) / THINNING;
    let thinned = (0..groups).map(move |group| start + group * THINNING + THINNING / 2);
    let whole = |frame| (frame, 0.0);
    (0..start)
        .map(whole)
        .chain(thinned.map(|frame| (frame, (THINNING as f32).ln())))
        .chain((start + groups * THINNING..FRAMES).map(whole))
}

/// `projected` starts at this head's part of the first query.
fn attend(projected: &[f32], width: usize, bias: &[f32], out: &mut [f32]) {
    let parts = [&projected[width..], &projected[2 * width..]];
    let heard = KeysAndValues::new(parts, HEAD_WIDTH, 3 * width, bias);
    let mut scores = vec![0.0; BLOCK * bias.len()];
    for (block, out) in out.chunks_mut(BLOCK * HEAD_WIDTH).enumerate() {
        let queries = QuantizedRows::new(out.len() / HEAD_WIDTH, HEAD_WIDTH, |i, out| {
            out.copy_from_slice(&projected[(block * BLOCK + i) * 3 * width..][..HEAD_WIDTH]);
        });
        let scores = &mut scores[..queries.rows() * bias.len()];
        heard.score(&queries, scores);
        heard.mix(scores, out);
    }
}

/// A convolution as a layer whose input is three frames side by side.
fn convolution(checkpoint: &Checkpoint, name: &str, inputs: usize, width: usize) -> Result<Dense> {
    let Dense { weights, bias } = checkpoint.dense(name, TAPS * inputs, width)?;
    let by_tap = weights.chunks(TAPS * inputs).flat_map(|row| vector::transposed(row, TAPS));
    Ok(Dense { weights: by_tap.collect(), bias })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kept_frames_hold_all_the_sound_and_stand_for_thirty_seconds() {
        for heard in 0..=FRAMES {
            let (kept, bias): (Vec<usize>, Vec<f32>) = kept_frames(heard).unzip();
            assert!(kept[..heard].iter().copied().eq(0..heard));
            assert!(kept.is_sorted_by(|a, b| a < b) && kept.last() == Some(&(FRAMES - 1)));
            assert_eq!(bias.iter().map(|bias| bias.exp().round() as usize).sum::<usize>(), FRAMES);
        }
    }
}
