//! One layer of a Llama model: grouped-query attention with rotary positions, and a gated feed-forward.

use anyhow::Result;

use super::WIDTH;
use super::tree::Tree;
use crate::nn::{
    Checkpoint, Dense, LayerNorm, Linear, QuantizedRows, Weights, multiply, multiply_transposed,
    vector,
};

pub const HEAD_WIDTH: usize = 64;
/// Query heads that share one head of keys and values, and how many such groups there are.
pub const SHARING: usize = 3;
const GROUPS: usize = WIDTH / HEAD_WIDTH / SHARING;
pub const KEYS_WIDTH: usize = GROUPS * HEAD_WIDTH;
const PROJECTED_WIDTH: usize = WIDTH + 2 * KEYS_WIDTH;
pub const HIDDEN_WIDTH: usize = 1536;
const ROTARY_BASE: f32 = 100_000.0;
/// Inputs are padded to a width whose outliers can be spread before they are rounded.
const PADDED: usize = WIDTH.next_multiple_of(128);

/// The name in the checkpoint.
pub fn tensor(layer: usize, part: &str) -> String {
    format!("model.layers.{layer}.{part}")
}

/// A layer whose inputs are [`WIDTH`] wide.
pub struct Projection(pub Linear);

impl Projection {
    /// Of the outputs of several tensors, side by side.
    pub fn load(weights: &Weights, parts: &[(String, usize)]) -> Result<Self> {
        let padded = |checkpoint: &Checkpoint| {
            let mut all = Vec::new();
            for (name, outputs) in parts {
                for row in checkpoint.dense(name, WIDTH, *outputs)?.weights.chunks(WIDTH) {
                    all.extend(row.iter().chain(&[0.0; PADDED - WIDTH]));
                }
            }
            Ok(Dense::without_bias(all, PADDED))
        };
        weights.derived_linear(&parts[0].0, PADDED, padded).map(Self)
    }

    pub fn input(&self, rows: usize, fill: impl Fn(usize, &mut [f32])) -> QuantizedRows {
        self.0.input(rows, |row, out| {
            out[WIDTH..].fill(0.0);
            fill(row, &mut out[..WIDTH]);
        })
    }

    pub fn of_normalised(&self, norm: &LayerNorm, rows: &[[f32; WIDTH]]) -> Vec<f32> {
        let mut out = vec![0.0; rows.len() * self.0.outputs()];
        self.0.write(&self.input(rows.len(), |row, out| norm.apply(&rows[row], out)), &mut out);
        out
    }
}

/// What attention needs to know of a tree, which is the same in every layer.
pub struct Layout {
    /// For each node, the sine and cosine by which each pair of a head's values is turned.
    turns: Vec<[(f32, f32); HEAD_WIDTH / 2]>,
    mask: Vec<f32>,
}

impl Layout {
    pub fn of(tree: &Tree) -> Self {
        let rate = |pair: usize| ROTARY_BASE.powf(-2.0 * pair as f32 / HEAD_WIDTH as f32);
        let turns = tree
            .nodes
            .iter()
            .map(|node| std::array::from_fn(|pair| (node.position as f32 * rate(pair)).sin_cos()));
        Self { turns: turns.collect(), mask: tree.mask() }
    }
}

pub struct Layer {
    attention_norm: LayerNorm,
    /// Queries, keys and values.
    project: Projection,
    output: Projection,
    feed_forward_norm: LayerNorm,
    /// The gates, and then what they let through.
    up: Projection,
    down: Linear,
}

impl Layer {
    pub fn load(weights: &Weights, number: usize) -> Result<Self> {
        let name = |part: &str| tensor(number, part);
        let attention = |part: &str, outputs| (name(&format!("self_attn.{part}_proj")), outputs);
        let project =
            [attention("q", WIDTH), attention("k", KEYS_WIDTH), attention("v", KEYS_WIDTH)];
        let up = ["mlp.gate_proj", "mlp.up_proj"].map(|part| (name(part), HIDDEN_WIDTH));
        let norm = |part| LayerNorm::load_rms(weights, &name(part), WIDTH);
        Ok(Self {
            attention_norm: norm("input_layernorm")?,
            project: Projection::load(weights, &project)?,
            output: Projection::load(weights, &[attention("o", WIDTH)])?,
            feed_forward_norm: norm("post_attention_layernorm")?,
            up: Projection::load(weights, &up)?,
            down: weights.linear(&name("mlp.down_proj"), HIDDEN_WIDTH, WIDTH)?,
        })
    }

    pub fn apply(&self, rows: &mut [[f32; WIDTH]], layout: &Layout) {
        let mut projected = self.project.of_normalised(&self.attention_norm, rows);
        let projected = projected.as_chunks_mut::<PROJECTED_WIDTH>().0;
        for (row, turns) in projected.iter_mut().zip(&layout.turns) {
            for head in row[..WIDTH + KEYS_WIDTH].chunks_exact_mut(HEAD_WIDTH) {
                let (first, second) = head.split_at_mut(HEAD_WIDTH / 2);
                for ((a, b), (sin, cos)) in first.iter_mut().zip(second).zip(turns) {
                    (*a, *b) = (*a * cos - *b * sin, *b * cos + *a * sin);
                }
            }
        }
        let groups: [_; GROUPS] = std::array::from_fn(|group| attend(projected, group, layout));
        let attended = self.output.input(rows.len(), |row, out| {
            for (out, group) in out.chunks_exact_mut(SHARING * HEAD_WIDTH).zip(&groups) {
                out.copy_from_slice(&group[row * out.len()..][..out.len()]);
            }
        });
        self.output.0.add(&attended, rows.as_flattened_mut());

        let hidden = self.up.of_normalised(&self.feed_forward_norm, rows);
        let activated = self.down.input(rows.len(), |row, out| {
            let (gates, values) = hidden[2 * row * HIDDEN_WIDTH..].split_at(HIDDEN_WIDTH);
            out.copy_from_slice(gates);
            vector::silu(out);
            vector::multiply(out, values);
        });
        self.down.add(&activated, rows.as_flattened_mut());
    }
}

/// For each node, the results of the group's heads.
fn attend(projected: &[[f32; PROJECTED_WIDTH]], group: usize, layout: &Layout) -> Vec<f32> {
    let columns = |first: usize, width: usize| {
        let rows = projected.iter().map(|row| &row[first + group * width..][..width]);
        Vec::from_iter(rows).concat()
    };
    let mut keys = columns(WIDTH, HEAD_WIDTH);
    keys.iter_mut().for_each(|key| *key /= (HEAD_WIDTH as f32).sqrt());
    let mut scores = multiply_transposed(&columns(0, SHARING * HEAD_WIDTH), &keys, HEAD_WIDTH);
    for (at, scores) in scores.chunks_exact_mut(projected.len()).enumerate() {
        vector::add_scaled(scores, &layout.mask[at / SHARING * projected.len()..], 1.0);
        vector::softmax(scores);
    }
    multiply(&scores, &columns(WIDTH + KEYS_WIDTH, HEAD_WIDTH), HEAD_WIDTH)
}
