//! The first token's way through the layers, worked out once without rounding.
//!
//! Every other token parks its spare attention on that one, whose values are thousands of times the
//! usual size. Rounding those would spoil every prediction.

use anyhow::Result;

use super::layer::{HEAD_WIDTH, HIDDEN_WIDTH, KEYS_WIDTH, SHARING, tensor};
use super::{LAYERS, START, TABLE, TOKENS, WIDTH};
use crate::nn::{Checkpoint, LayerNorm, multiply_transposed, vector};

/// What each layer makes of it.
pub fn rows(checkpoint: &Checkpoint) -> Result<Vec<f32>> {
    let table = checkpoint.tensor(&format!("{TABLE}.weight"), TOKENS * WIDTH)?;
    let (mut row, mut rows) = (table[START as usize * WIDTH..][..WIDTH].to_vec(), Vec::new());
    for layer in 0..LAYERS {
        let normalised = |part: &str, row: &[f32]| {
            let gain = checkpoint.tensor(&format!("{}.weight", tensor(layer, part)), WIDTH)?;
            let mut out = vec![0.0; WIDTH];
            LayerNorm::rms(gain).apply(row, &mut out);
            anyhow::Ok(out)
        };
        let through = |part: &str, input: &[f32], outputs| {
            let dense = checkpoint.dense(&tensor(layer, part), input.len(), outputs)?;
            anyhow::Ok(multiply_transposed(input, &dense.weights, input.len()))
        };
        // It can attend only to itself.
        let values =
            through("self_attn.v_proj", &normalised("input_layernorm", &row)?, KEYS_WIDTH)?;
        let heads = Vec::from_iter(values.chunks(HEAD_WIDTH).flat_map(|head| head.repeat(SHARING)));
        vector::add_scaled(&mut row, &through("self_attn.o_proj", &heads, WIDTH)?, 1.0);

        let input = normalised("post_attention_layernorm", &row)?;
        let mut gates = through("mlp.gate_proj", &input, HIDDEN_WIDTH)?;
        vector::silu(&mut gates);
        vector::multiply(&mut gates, &through("mlp.up_proj", &input, HIDDEN_WIDTH)?);
        vector::add_scaled(&mut row, &through("mlp.down_proj", &gates, WIDTH)?, 1.0);
        rows.extend(&row);
    }
    Ok(rows)
}
