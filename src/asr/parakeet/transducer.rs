//! The transducer's two networks. The predictor remembers the tokens so far. The joint network
//! takes that and a frame, and scores the next token and how many frames it lasts.

use anyhow::Result;

use super::{JOINT_WIDTH, row};
use crate::nn::{Dense, Linear, Weights, vector};

/// The token for "nothing here". The tokens before it are pieces of words.
pub const BLANK: usize = 8192;
/// A step moves on by none to four frames.
pub const DURATIONS: usize = 5;
/// The most tokens on one frame, so that decoding always moves on.
pub const MAX_TOKENS_PER_FRAME: usize = 10;
/// The joint network's scores: tokens, the blank, then durations.
pub const SCORES: usize = BLANK + 1 + DURATIONS;
const LSTM_LAYERS: usize = 2;
const GATES: usize = 4 * JOINT_WIDTH;

/// The predictor's state after some tokens.
#[derive(Clone)]
pub struct Prediction {
    hidden: [[f32; JOINT_WIDTH]; LSTM_LAYERS],
    cell: [[f32; JOINT_WIDTH]; LSTM_LAYERS],
    pub output: [f32; JOINT_WIDTH],
}

impl Prediction {
    /// To be advanced by a blank before any token.
    pub const EMPTY: Self = {
        let zeros = [[0.0; JOINT_WIDTH]; LSTM_LAYERS];
        Self { hidden: zeros, cell: zeros, output: zeros[0] }
    };
}

/// A frame that says nothing about which word comes next. The joint network's scores for it are
/// the model's own language model. The mean of a window serves better than a frame of zeros.
pub fn neutral_frame(encoded: &[f32]) -> Vec<f32> {
    let (mut mean, share) = (vec![0.0; JOINT_WIDTH], JOINT_WIDTH as f32 / encoded.len() as f32);
    encoded.chunks(JOINT_WIDTH).for_each(|frame| vector::add_scaled(&mut mean, frame, share));
    mean
}

/// What to take from logits to make them log probabilities.
pub fn log_total(logits: &[f32]) -> f32 {
    vector::log_sum_exp(logits, vector::max(logits))
}

struct Lstm {
    from_input: Linear,
    from_hidden: Linear,
}

impl Lstm {
    fn load(weights: &Weights, layer: usize) -> Result<Self> {
        let part = |part| {
            let name = format!("decoder.lstm.weight_{part}_l{layer}");
            weights.derived_linear(&name, JOINT_WIDTH, |checkpoint| {
                Ok(Dense {
                    weights: checkpoint.tensor(&name, GATES * JOINT_WIDTH)?,
                    bias: checkpoint.tensor(&name.replace("weight", "bias"), GATES)?,
                })
            })
        };
        Ok(Self { from_input: part("ih")?, from_hidden: part("hh")? })
    }

    /// Applies one step's `gates` to the state.
    fn update(gates: &mut [f32], hidden: &mut [f32], cell: &mut [f32]) {
        let (admit, rest) = gates.split_at_mut(JOINT_WIDTH);
        let (keep, rest) = rest.split_at_mut(JOINT_WIDTH);
        let (news, show) = rest.split_at_mut(JOINT_WIDTH);
        [&mut *admit, &mut *keep, &mut *show].into_iter().for_each(vector::sigmoid);
        vector::tanh(news);
        vector::multiply(news, admit);
        vector::multiply(cell, keep);
        vector::add_scaled(cell, news, 1.0);
        hidden.copy_from_slice(cell);
        vector::tanh(hidden);
        vector::multiply(hidden, show);
    }
}

pub struct Transducer {
    embeddings: Vec<f32>,
    lstms: Vec<Lstm>,
    project: Linear,
    joint: Linear,
}

impl Transducer {
    pub fn load(weights: &Weights) -> Result<Self> {
        let embeddings = "decoder.embedding.weight";
        Ok(Self {
            embeddings: weights
                .floats(embeddings, |c| c.tensor(embeddings, (BLANK + 1) * JOINT_WIDTH))?,
            lstms: (0..LSTM_LAYERS)
                .map(|layer| Lstm::load(weights, layer))
                .collect::<Result<_>>()?,
            project: weights.linear("decoder.decoder_projector", JOINT_WIDTH, JOINT_WIDTH)?,
            joint: weights.linear("joint.head", JOINT_WIDTH, SCORES)?,
        })
    }

    pub fn reversed_joint(&self) -> Linear {
        self.joint.reversed()
    }

    /// Moves each prediction on by its token.
    pub fn advance(&self, predictions: &mut [Prediction], tokens: &[usize]) {
        let count = predictions.len();
        if count == 0 {
            return;
        }
        let mut results = vec![0.0; count * GATES];
        for (layer, Lstm { from_input, from_hidden }) in self.lstms.iter().enumerate() {
            let below = from_input.input(count, |i, out| {
                out.copy_from_slice(match layer {
                    0 => row(&self.embeddings, tokens[i], JOINT_WIDTH),
                    _ => &predictions[i].hidden[layer - 1],
                })
            });
            let before = from_hidden
                .input(count, |i, out| out.copy_from_slice(&predictions[i].hidden[layer]));
            from_input.write(&below, &mut results);
            from_hidden.add(&before, &mut results);
            for (state, gates) in predictions.iter_mut().zip(results.chunks_exact_mut(GATES)) {
                Lstm::update(gates, &mut state.hidden[layer], &mut state.cell[layer]);
            }
        }
        let top = |i: usize, out: &mut [f32]| {
            out.copy_from_slice(&predictions[i].hidden[LSTM_LAYERS - 1])
        };
        self.project.write(&self.project.input(count, top), &mut results);
        for (state, output) in predictions.iter_mut().zip(results.chunks_exact(JOINT_WIDTH)) {
            state.output.copy_from_slice(output);
        }
    }

    /// Writes [`SCORES`] logits for each pair of a prediction and a frame.
    pub fn score(&self, pairs: &[(&Prediction, &[f32])], scores: &mut [f32]) {
        let input = self.joint.input(pairs.len(), |i, out| {
            let (prediction, frame) = pairs[i];
            out.copy_from_slice(frame);
            vector::add_scaled(out, &prediction.output, 1.0);
            vector::relu(out);
        });
        self.joint.write(&input, scores);
    }
}
