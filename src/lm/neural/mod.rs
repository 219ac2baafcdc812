//! A neural language model of English, SmolLM2, which knows far more names and phrases than a library has.

mod layer;
mod sink;
mod tree;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, ensure};
use foldhash::HashMap;
use rayon::prelude::*;

use crate::files::download::RemoteFile;
use crate::nn::{
    BytePairs, Checkpoint, Embeddings, LayerNorm, Model, Published, Weights, read_pieces, vector,
};
use layer::{Layer, Layout, Projection};
use tree::Tree;

const WIDTH: usize = 576;
const LAYERS: usize = 30;
const TOKENS: usize = 49_152;
/// The token that stood between the documents that it was trained on.
const START: u32 = 0;
const TABLE: &str = "model.embed_tokens";
/// The scores of every token are held for this many nodes at a time.
const PREDICTED_AT_ONCE: usize = 48;

pub struct NeuralLm {
    tokeniser: BytePairs,
    embeddings: Embeddings,
    layers: Vec<Layer>,
    /// What each layer makes of [`START`].
    sink: Vec<f32>,
    norm: LayerNorm,
    output: Projection,
}

impl Model for NeuralLm {
    const PUBLISHED: Published = Published {
        purpose: "neural language model",
        option: "--language-model",
        repository: "HuggingFaceTB/SmolLM2-135M",
        revision: "93efa2f097d58c2a74874c7e644dbc9b0cee75a2",
        checkpoint: RemoteFile {
            name: "model.safetensors",
            size: 269_060_552,
            sha256: "80521b40281d6ce74e35c9282c22539e75aa0ac8578892b2a59955ef78d55da1",
        },
        tokenizer: RemoteFile {
            name: "tokenizer.json",
            size: 2_104_556,
            sha256: "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
        },
        settings: None,
        cache_format: 1,
    };

    fn from_weights(weights: &Weights, _: &str, tokenizer: &Path) -> Result<Self> {
        let layer = |number| Layer::load(weights, number);
        let layers = (0..LAYERS).into_par_iter().map(layer).collect::<Result<_>>()?;
        let pieces = |_: &Checkpoint| {
            let pieces = read_pieces(tokenizer, TOKENS)?;
            ensure!(
                !pieces.contains(&Vec::new()),
                "{} is that of another model",
                tokenizer.display()
            );
            Ok(serde_json::to_vec(&pieces)?)
        };
        let pieces = weights.entry("pieces", pieces, |json| serde_json::from_slice(json))??;
        Ok(Self {
            tokeniser: BytePairs::new(pieces),
            embeddings: Embeddings::load(weights, &format!("{TABLE}.weight"), TOKENS, WIDTH)?,
            layers,
            sink: weights.floats("sink", sink::rows)?,
            norm: LayerNorm::load_rms(weights, "model.norm", WIDTH)?,
            output: Projection::load(weights, &[(TABLE.into(), TOKENS)])?,
        })
    }
}

impl NeuralLm {
    /// For each group of rival texts, the log probability of each one after the beginning that they
    /// all share. Time and memory grow with the square of the tokens that the texts do not share.
    pub fn compare(&self, groups: &[Vec<String>]) -> Vec<Vec<f32>> {
        let mut tree = Tree::default();
        let steps = Vec::from_iter(groups.iter().map(|rivals| self.plant(rivals, &mut tree)));
        let scores = self.predict(&tree, steps.iter().flatten().flatten().copied().collect());
        let total = |steps: &Vec<Step>| steps.iter().map(|step| scores[step]).sum();
        steps.iter().map(|rivals| rivals.iter().map(total).collect()).collect()
    }

    /// Returns the steps that each text takes after they part.
    fn plant(&self, rivals: &[String], tree: &mut Tree) -> Vec<Vec<Step>> {
        let encode = |text: &String| [vec![START], self.tokeniser.encode(text)].concat();
        let rivals = Vec::from_iter(rivals.iter().map(encode));
        let agreeing =
            |one: &Vec<u32>| one.iter().zip(&rivals[0]).take_while(|(a, b)| a == b).count();
        let shared = rivals.iter().map(agreeing).min().unwrap_or(1);
        let steps = |tokens: &Vec<u32>| {
            let path = tree.add(&tokens[..tokens.len() - 1]);
            path.into_iter().zip(tokens[1..].iter().copied()).skip(shared - 1).collect()
        };
        rivals.iter().map(steps).collect()
    }

    fn predict(&self, tree: &Tree, steps: BTreeSet<Step>) -> HashMap<Step, f32> {
        let (steps, mut scores) = (Vec::from_iter(steps), HashMap::default());
        if steps.is_empty() {
            return scores;
        }
        let tokens = tree.nodes.iter().map(|node| node.token);
        let mut rows = Vec::from_iter(tokens.flat_map(|token| self.embeddings.of(token)));
        let (rows, layout) = (rows.as_chunks_mut().0, Layout::of(tree));
        for (layer, sink) in self.layers.iter().zip(self.sink.as_chunks().0) {
            layer.apply(rows, &layout);
            rows[0] = *sink;
        }

        for batch in Vec::from_iter(steps.chunk_by(|a, b| a.0 == b.0)).chunks(PREDICTED_AT_ONCE) {
            let nodes = Vec::from_iter(batch.iter().map(|from_node| rows[from_node[0].0]));
            let logits = self.output.of_normalised(&self.norm, &nodes);
            for (from_node, logits) in batch.iter().zip(logits.chunks(TOKENS)) {
                let total = vector::log_sum_exp(logits, vector::max(logits));
                scores
                    .extend(from_node.iter().map(|&step| (step, logits[step.1 as usize] - total)));
            }
        }
        scores
    }
}

/// A node, and the token that follows it.
type Step = (usize, u32);
