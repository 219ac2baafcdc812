//! The transducer's two networks. The predictor remembers the tokens so far. The joint network
//! takes that and a frame, and scores the next token and how many frames it lasts.

use anyhow::Result;

use super::{JOINT_WIDTH, row};
use crate::nn::{Dense, Linear, Weights, vector};

/// The token for "nothing here". The tokens before it are pieces of words.
pub const BLANK: usize = 8192;
/// A step moves on by none to four frames.
const DURATIONS: usize = 5;
/// The joint network's scores: tokens, the blank, then durations.
pub const SCORES: usize = BLANK + 1 + DURATIONS;
const LSTM_LAYERS: usize = 2;
const GATES: usize = 4 * JOINT_WIDTH;

/// The predictor's state after some tokens.
#[derive(Clone)]
pub struct Prediction {
    hidden: [[f32; JOINT_WIDTH]; LSTM_LAYERS],
    cell: [[f32; JOINT_WIDTH]; LSTM_LAYERS],
    output: [f32; JOINT_WIDTH],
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

    fn step(&self, input: &[f32], hidden: &mut [f32], cell: &mut [f32]) {
        let mut gates = [0.0; GATES];
        for (layer, values) in [(&self.from_input, input), (&self.from_hidden, hidden)] {
            layer.add(&layer.input(1, |_, out| out.copy_from_slice(values)), &mut gates);
        }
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

    /// The state before any token.
    pub fn start(&self) -> Prediction {
        let zeros = [[0.0; JOINT_WIDTH]; LSTM_LAYERS];
        let mut prediction = Prediction { hidden: zeros, cell: zeros, output: zeros[0] };
        self.advance(&mut prediction, BLANK);
        prediction
    }

    pub fn advance(&self, prediction: &mut Prediction, token: usize) {
        let mut input = row(&self.embeddings, token, JOINT_WIDTH);
        for ((lstm, hidden), cell) in
            self.lstms.iter().zip(&mut prediction.hidden).zip(&mut prediction.cell)
        {
            lstm.step(input, hidden, cell);
            input = hidden;
        }
        let input = self.project.input(1, |_, out| out.copy_from_slice(input));
        self.project.write(&input, &mut prediction.output);
    }

    /// Writes [`SCORES`] logits for each of `frames`.
    pub fn score(&self, prediction: &Prediction, frames: &[f32], scores: &mut [f32]) {
        let input = self.joint.input(frames.len() / JOINT_WIDTH, |i, out| {
            out.copy_from_slice(row(frames, i, JOINT_WIDTH));
            vector::add_scaled(out, &prediction.output, 1.0);
            vector::relu(out);
        });
        self.joint.write(&input, scores);
    }
}
