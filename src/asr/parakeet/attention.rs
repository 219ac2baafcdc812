//! Self-attention with relative positions.
//!
//! A score is `(q + u)·k + (q + v)·p`, where `p` encodes how far the key is from the query. With
//! `u` as the query's bias that is `q·k + q·p + (v − u)·p`, so one quantised query serves both
//! products, and everything about `p` is worked out when the model is prepared.

use std::sync::LazyLock;

use anyhow::Result;
use rayon::prelude::*;

use super::{MAX_FRAMES, WIDTH, row};
use crate::nn::{
    Checkpoint, Dense, Int8Matrix, KeysAndValues, LayerNorm, Linear, QuantizedMatrix,
    QuantizedRows, Weights, multiply, multiply_transposed, vector,
};

const HEADS: usize = 8;
const HEAD_WIDTH: usize = WIDTH / HEADS;
/// A frame's query, key and value, side by side.
pub const PROJECTED_WIDTH: usize = 3 * WIDTH;
/// Queries scored together, and positions in a panel. A block needs only the panels in its reach.
const BLOCK: usize = 64;

pub struct Attention {
    norm: LayerNorm,
    project: Linear,
    /// For each head. Output `MAX_FRAMES + j − i` scores key `j` for query `i`.
    positions: Vec<Int8Matrix>,
    output: Linear,
}

impl Attention {
    pub fn load(weights: &Weights, layer: &str) -> Result<Self> {
        let name = format!("{layer}.self_attn");
        let positions = |head| {
            weights.entry(
                &format!("{name}.positions.{head}"),
                |checkpoint| Ok(project_positions(checkpoint, &name, head)?.as_bytes().to_vec()),
                |stored| Int8Matrix::pack(stored, HEAD_WIDTH, BLOCK),
            )
        };
        Ok(Self {
            norm: LayerNorm::load(weights, &format!("{layer}.norm_self_att"), WIDTH)?,
            project: weights
                .derived_linear(&name, WIDTH, |checkpoint| join_projections(checkpoint, &name))?,
            positions: (0..HEADS).map(positions).collect::<Result<_>>()?,
            output: weights.linear(&format!("{name}.o_proj"), WIDTH, WIDTH)?,
        })
    }

    /// Writes each frame's query, key and value.
    pub fn project(&self, frames: &[f32], projected: &mut [f32]) {
        self.project.write(&self.project.normalised_input(&self.norm, frames), projected);
    }

    /// Attends over the whole window, and writes the results head after head.
    pub fn attend(&self, projected: &[f32], heads: &mut [f32]) {
        let per_head = heads.len() / HEADS;
        let heads = heads.par_chunks_mut(per_head).zip(&self.positions).enumerate();
        heads.for_each(|(head, (out, positions))| {
            attend_head(&projected[head * HEAD_WIDTH..], positions, out, |_| ())
        });
    }

    /// Adds the module's output to `frames`, which start at frame `first` of the window.
    pub fn add(&self, heads: &[f32], first: usize, frames: &mut [f32]) {
        let input = self.output.heads_input(heads, HEAD_WIDTH, first..first + frames.len() / WIDTH);
        self.output.add(&input, frames);
    }

    pub fn reversed(&self) -> [Linear; 2] {
        [&self.project, &self.output].map(Linear::reversed)
    }

    /// Takes `gradient` back to the `frames` that the module was given, and made `projected` of.
    /// What a query does through the positions is left out: the step is downhill without it.
    pub fn back(
        &self,
        [project, output]: &[Linear; 2],
        [frames, projected]: [&[f32]; 2],
        gradient: &mut [f32],
    ) {
        let (count, of_heads) = (frames.len() / WIDTH, output.apply(gradient));
        let mut of_projected = vec![0.0; projected.len()];
        for (head, positions) in self.positions.iter().enumerate() {
            let columns = |matrix: &[f32], width: usize, from: usize| {
                let rows = matrix
                    .chunks_exact(width)
                    .map(|row| &row[from + head * HEAD_WIDTH..][..HEAD_WIDTH]);
                rows.collect::<Vec<_>>().concat()
            };
            let [queries, keys, values] =
                [0, 1, 2].map(|part| columns(projected, PROJECTED_WIDTH, part * WIDTH));
            let (of_head, mut weights) = (columns(&of_heads, WIDTH, 0), Vec::new());
            let keep = |more: &[f32]| weights.extend_from_slice(more);
            attend_head(
                &projected[head * HEAD_WIDTH..],
                positions,
                &mut vec![0.0; keys.len()],
                keep,
            );
            let mut of_scores = multiply_transposed(&of_head, &values, HEAD_WIDTH);
            for (of_scores, weights) in
                of_scores.chunks_exact_mut(count).zip(weights.chunks_exact(count))
            {
                vector::multiply(of_scores, weights);
                let total = vector::sum(of_scores);
                vector::add_scaled(of_scores, weights, -total);
            }
            let parts = [
                multiply(&of_scores, &keys, HEAD_WIDTH),
                multiply(&vector::transposed(&of_scores, count), &queries, HEAD_WIDTH),
                multiply(&vector::transposed(&weights, count), &of_head, HEAD_WIDTH),
            ];
            for (at, out) in of_projected.chunks_exact_mut(WIDTH).enumerate() {
                out[head * HEAD_WIDTH..][..HEAD_WIDTH].copy_from_slice(row(
                    &parts[at % 3],
                    at / 3,
                    HEAD_WIDTH,
                ));
            }
        }
        let mut of_frames = project.apply(&of_projected);
        self.norm.back(frames, &mut of_frames);
        vector::add_scaled(gradient, &of_frames, 1.0);
    }
}

/// `projected` starts at this head's part of the first query. `see` is shown the weights, some rows at a time.
fn attend_head(
    projected: &[f32],
    positions: &Int8Matrix,
    out: &mut [f32],
    mut see: impl FnMut(&[f32]),
) {
    let frames = out.len() / HEAD_WIDTH;
    let query = |frame: usize| &projected[frame * PROJECTED_WIDTH..][..HEAD_WIDTH];
    let parts = [&projected[WIDTH..], &projected[2 * WIDTH..]];
    let heard = KeysAndValues::new(parts, HEAD_WIDTH, PROJECTED_WIDTH, &vec![0.0; frames]);

    let mut scores = vec![0.0; BLOCK * frames];
    for (block, out) in out.chunks_mut(BLOCK * HEAD_WIDTH).enumerate() {
        let (first, count) = (block * BLOCK, out.len() / HEAD_WIDTH);
        let queries =
            QuantizedRows::new(count, HEAD_WIDTH, |i, out| out.copy_from_slice(query(first + i)));
        let scores = &mut scores[..count * frames];
        heard.score(&queries, scores);
        let reach = MAX_FRAMES + 1 - first - count..MAX_FRAMES - first + frames;
        positions.product(&queries, reach, |tile| {
            for (i, scores) in scores.chunks_exact_mut(frames).enumerate() {
                tile.add(i, scores, MAX_FRAMES - first - i);
            }
        });
        heard.mix(scores, out);
        see(scores);
    }
}

/// A tensor that feeds the query, with the scaling of the scores folded in.
fn query_tensor(checkpoint: &Checkpoint, name: &str, count: usize) -> Result<Vec<f32>> {
    let scale = (HEAD_WIDTH as f32).sqrt().recip();
    Ok(checkpoint.tensor(name, count)?.iter().map(|value| value * scale).collect())
}

fn join_projections(checkpoint: &Checkpoint, name: &str) -> Result<Dense> {
    let mut weights = query_tensor(checkpoint, &format!("{name}.q_proj.weight"), WIDTH * WIDTH)?;
    for part in ["k_proj", "v_proj"] {
        weights.extend(checkpoint.tensor(&format!("{name}.{part}.weight"), WIDTH * WIDTH)?);
    }
    let mut bias = query_tensor(checkpoint, &format!("{name}.bias_u"), WIDTH)?;
    bias.resize(PROJECTED_WIDTH, 0.0);
    Ok(Dense { weights, bias })
}

fn project_positions(checkpoint: &Checkpoint, name: &str, head: usize) -> Result<QuantizedMatrix> {
    static SINUSOIDS: LazyLock<Vec<f32>> = LazyLock::new(|| {
        let encode = |distance: f64| {
            (0..WIDTH).step_by(2).flat_map(move |channel| {
                let (sin, cos) =
                    (distance / 10_000f64.powf(channel as f64 / WIDTH as f64)).sin_cos();
                [sin as f32, cos as f32]
            })
        };
        (0..2 * MAX_FRAMES).flat_map(|output| encode(MAX_FRAMES as f64 - output as f64)).collect()
    });
    let weights = checkpoint.tensor(&format!("{name}.relative_k_proj.weight"), WIDTH * WIDTH)?;
    let positions = multiply_transposed(&SINUSOIDS, row(&weights, head, HEAD_WIDTH * WIDTH), WIDTH);

    let mut v_less_u = query_tensor(checkpoint, &format!("{name}.bias_v"), WIDTH)?;
    vector::add_scaled(
        &mut v_less_u,
        &query_tensor(checkpoint, &format!("{name}.bias_u"), WIDTH)?,
        -1.0,
    );
    let bias = multiply_transposed(row(&v_less_u, head, HEAD_WIDTH), &positions, HEAD_WIDTH);

    let mut sum = [0.0; HEAD_WIDTH];
    positions.chunks(HEAD_WIDTH).for_each(|position| vector::add_scaled(&mut sum, position, 1.0));
    Ok(QuantizedMatrix::new(HEAD_WIDTH, &bias, |output, out| {
        out.copy_from_slice(row(&positions, output, HEAD_WIDTH));
        vector::add_scaled(out, &sum, -1.0 / bias.len() as f32);
    }))
}
