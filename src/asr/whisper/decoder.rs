//! Whisper's decoder: what comes next, given the sound and the tokens so far.

use anyhow::Result;
use rayon::prelude::*;

use super::encoder::Encoded;
use super::shape::{HEAD_WIDTH, Shape};
use crate::nn::{
    Checkpoint, Dense, FeedForward, KeysAndValues, LayerNorm, Linear, QuantizedRows, Weights,
    vector,
};

pub const MOST_TOKENS: usize = 448;
const TABLE: &str = "model.decoder.embed_tokens.weight";
/// Embeddings are stored as whole numbers of this, which reach to 2.
const TABLE_STEP: f32 = 1.0 / (1 << 14) as f32;

pub struct Decoder {
    shape: Shape,
    table: Vec<i16>,
    positions: Vec<f32>,
    layers: Vec<Layer>,
    norm: LayerNorm,
    output: Linear,
}

struct Layer {
    own_norm: LayerNorm,
    own_project: Linear,
    own_output: Linear,
    sound_norm: LayerNorm,
    sound_query: Linear,
    sound_project: Linear,
    sound_output: Linear,
    feed_forward: FeedForward,
}

/// A stretch of sound as each head of each layer sees it.
pub struct Memory {
    layers: Vec<Vec<KeysAndValues>>,
    heard: usize,
}

impl Decoder {
    pub fn load(weights: &Weights, shape: Shape) -> Result<Self> {
        let Shape { width, tokens, .. } = shape;
        let layer = |number| {
            let layer = format!("model.decoder.layers.{number}");
            let [own, sound] = ["self_attn", "encoder_attn"].map(|part| format!("{layer}.{part}"));
            let norm = |module| LayerNorm::load(weights, &format!("{module}_layer_norm"), width);
            let output = |module| weights.linear(&format!("{module}.out_proj"), width, width);
            Ok(Layer {
                own_norm: norm(&own)?,
                own_project: shape.projections(weights, &own, "qkv")?,
                own_output: output(&own)?,
                sound_norm: norm(&sound)?,
                sound_query: shape.projections(weights, &sound, "q")?,
                sound_project: shape.projections(weights, &sound, "kv")?,
                sound_output: output(&sound)?,
                feed_forward: shape.feed_forward(weights, &layer)?,
            })
        };
        let table = |checkpoint: &Checkpoint| {
            let exact = checkpoint.tensor(TABLE, tokens * width)?;
            Ok(exact.iter().flat_map(|x| ((x / TABLE_STEP).round() as i16).to_ne_bytes()).collect())
        };
        // What all the tokens share cannot change a softmax, so it need not use up the int8 range.
        let output = |checkpoint: &Checkpoint| {
            let (mut rows, mut sum) = (checkpoint.tensor(TABLE, tokens * width)?, vec![0.0; width]);
            rows.chunks(width).for_each(|row| vector::add_scaled(&mut sum, row, 1.0));
            let share = -1.0 / tokens as f32;
            rows.chunks_mut(width).for_each(|row| vector::add_scaled(row, &sum, share));
            Ok(Dense::without_bias(rows, width))
        };
        let positions = "model.decoder.embed_positions.weight";
        Ok(Self {
            shape,
            table: weights.entry(TABLE, table, bytemuck::pod_collect_to_vec)?,
            positions: weights.floats(positions, |checkpoint| {
                checkpoint.tensor(positions, MOST_TOKENS * width)
            })?,
            layers: (0..shape.decoder_layers).into_par_iter().map(layer).collect::<Result<_>>()?,
            norm: LayerNorm::load(weights, "model.decoder.layer_norm", width)?,
            output: weights.derived_linear("output", width, output)?,
        })
    }

    pub fn remember(&self, Encoded { frames, bias, heard }: &Encoded) -> Memory {
        let width = self.shape.width;
        let layer = |layer: &Layer| {
            let copy = |i, out: &mut [f32]| out.copy_from_slice(&frames[i * width..][..width]);
            let mut both = vec![0.0; 2 * frames.len()];
            layer.sound_project.write(&layer.sound_project.input(bias.len(), copy), &mut both);
            let head = |at| {
                KeysAndValues::new([&both[at..], &both[width + at..]], HEAD_WIDTH, 2 * width, bias)
            };
            (0..width).step_by(HEAD_WIDTH).map(head).collect()
        };
        Memory { layers: self.layers.par_iter().map(layer).collect(), heard: *heard }
    }

    /// `watched` are the layers and heads whose attention to the sound is kept.
    pub fn begin<'a>(&'a self, memory: &'a Memory, watched: &'a [[usize; 2]]) -> Decoding<'a> {
        let buffers = || vec![vec![0.0; MOST_TOKENS * self.shape.width]; self.layers.len()];
        let gaze = vec![Vec::new(); watched.len()];
        Decoding { model: self, memory, watched, fed: 0, keys: buffers(), values: buffers(), gaze }
    }
}

/// A text in the making.
pub struct Decoding<'a> {
    model: &'a Decoder,
    memory: &'a Memory,
    watched: &'a [[usize; 2]],
    fed: usize,
    /// For each layer, a row of [`MOST_TOKENS`] for each channel.
    keys: Vec<Vec<f32>>,
    /// For each layer, a row for each token.
    values: Vec<Vec<f32>>,
    /// For each watched head and token, its weights on the frames of the sound.
    gaze: Vec<Vec<Vec<f32>>>,
}

impl Decoding<'_> {
    pub fn gaze(&self) -> &[Vec<Vec<f32>>] {
        &self.gaze
    }

    /// Forgets all but the first `count` tokens.
    pub fn rewind(&mut self, count: usize) {
        self.fed = count;
        self.gaze.iter_mut().for_each(|rows| rows.truncate(count));
    }

    /// Adds `tokens`, and gives the logits of what follows each, but for a constant.
    pub fn feed(&mut self, tokens: &[usize]) -> Vec<f32> {
        let (model, count) = (self.model, tokens.len());
        let width = model.shape.width;
        let mut rows = model.positions[self.fed * width..][..count * width].to_vec();
        for (row, token) in rows.chunks_exact_mut(width).zip(tokens) {
            let pairs = row.iter_mut().zip(&model.table[token * width..]);
            pairs.for_each(|(value, &steps)| *value += f32::from(steps) * TABLE_STEP);
        }
        let through = |linear: &Linear, norm: &LayerNorm, rows: &[f32]| {
            let mut out = vec![0.0; count * linear.outputs()];
            linear.write(&linear.normalised_input(norm, rows), &mut out);
            out
        };
        let add = |linear: &Linear, heads: Vec<f32>, rows: &mut [f32]| {
            linear.add(&linear.heads_input(&heads, HEAD_WIDTH, 0..count), rows);
        };
        for (number, layer) in model.layers.iter().enumerate() {
            let projected = through(&layer.own_project, &layer.own_norm, &rows);
            add(&layer.own_output, self.attend_to_text(number, &projected), &mut rows);
            let queries = through(&layer.sound_query, &layer.sound_norm, &rows);
            add(&layer.sound_output, self.attend_to_sound(number, &queries), &mut rows);
            layer.feed_forward.add(&mut rows);
        }
        self.fed += count;
        through(&model.output, &model.norm, &rows)
    }

    /// The results lie head after head.
    fn attend_to_text(&mut self, layer: usize, projected: &[f32]) -> Vec<f32> {
        let width = self.model.shape.width;
        let (keys, values) = (&mut self.keys[layer], &mut self.values[layer]);
        let count = projected.len() / (3 * width);
        let mut heads = vec![0.0; count * width];
        for (i, row) in projected.chunks_exact(3 * width).enumerate() {
            let place = self.fed + i;
            let column = keys[place..].iter_mut().step_by(MOST_TOKENS);
            column.zip(&row[width..]).for_each(|(stored, &key)| *stored = key);
            values[place * width..][..width].copy_from_slice(&row[2 * width..]);
            for at in (0..width).step_by(HEAD_WIDTH) {
                let mut scores = vec![0.0; place + 1];
                for channel in at..at + HEAD_WIDTH {
                    vector::add_scaled(&mut scores, &keys[channel * MOST_TOKENS..], row[channel]);
                }
                vector::softmax(&mut scores);
                let out = &mut heads[at * count + i * HEAD_WIDTH..][..HEAD_WIDTH];
                for (value, weight) in values.chunks(width).zip(scores) {
                    vector::add_scaled(out, &value[at..], weight);
                }
            }
        }
        heads
    }

    fn attend_to_sound(&mut self, layer: usize, queries: &[f32]) -> Vec<f32> {
        let width = self.model.shape.width;
        let (count, mut heads) = (queries.len() / width, vec![0.0; queries.len()]);
        let outs = heads.chunks_exact_mut(count * HEAD_WIDTH);
        for (head, (sound, out)) in self.memory.layers[layer].iter().zip(outs).enumerate() {
            let queries = QuantizedRows::new(count, HEAD_WIDTH, |i, out| {
                out.copy_from_slice(&queries[i * width + head * HEAD_WIDTH..][..HEAD_WIDTH]);
            });
            let mut scores = vec![0.0; count * sound.frames()];
            sound.score(&queries, &mut scores);
            sound.mix(&mut scores, out);
            if let Some(at) = self.watched.iter().position(|&watched| watched == [layer, head]) {
                let rows = scores.chunks_exact(sound.frames());
                self.gaze[at].extend(rows.map(|row| row[..self.memory.heard].to_vec()));
            }
        }
        heads
    }
}
