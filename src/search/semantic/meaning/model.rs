//! The embedding model: E5, a small BERT whose outputs are averaged over a text.

use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::pieces::{END, FIRST_WORD, Pieces, START};
use crate::files::download::RemoteFile;
use crate::nn::{
    Checkpoint, Dense, Embeddings, LayerNorm, Linear, Model, Published, Weights, attend, rounded,
    vector,
};

pub const WIDTH: usize = 384;
const LAYERS: usize = 12;
const HEAD_WIDTH: usize = 32;
const HIDDEN_WIDTH: usize = 4 * WIDTH;
const PIECES: usize = 30_522;
const POSITIONS: usize = 512;
const MOST_PIECES: usize = 256;
const EPSILON: f32 = 1e-12;
/// All of the model's vectors point much the same way. With this much of that taken off, their signs
/// tell them apart, and one bar for closeness serves every query.
const CENTRING: f32 = 0.8;

/// The model is told which of the two a text is.
#[derive(Clone, Copy)]
pub enum Purpose {
    Query,
    Passage,
}

/// A direction, as bytes that use the whole range. Only angles between them mean anything.
pub type Vector = [i8; WIDTH];

pub struct Embedder {
    name: String,
    pieces: Pieces,
    table: Embeddings,
    positions: Vec<f32>,
    norm: LayerNorm,
    layers: Vec<Layer>,
    /// The mean direction of queries, and then of passages.
    centres: Vec<f32>,
}

struct Layer {
    /// Queries, keys and values, side by side.
    project: Linear,
    output: Linear,
    attention_norm: LayerNorm,
    up: Linear,
    down: Linear,
    output_norm: LayerNorm,
}

impl Model for Embedder {
    const PUBLISHED: Published = Published {
        purpose: "model for search by meaning",
        option: "--meaning-model",
        repository: "intfloat/e5-small-v2",
        revision: "ffb93f3bd4047442299a41ebb6fa998a38507c52",
        checkpoint: RemoteFile {
            name: "model.safetensors",
            size: 133_466_304,
            sha256: "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1",
        },
        tokenizer: RemoteFile {
            name: "vocab.txt",
            size: 231_508,
            sha256: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
        },
        settings: None,
        cache_format: 1,
    };

    fn from_weights(weights: &Weights, name: &str, tokenizer: &Path) -> Result<Self> {
        let list = |_: &Checkpoint| {
            std::fs::read(tokenizer).with_context(|| format!("cannot read {}", tokenizer.display()))
        };
        let mut model = Self {
            name: name.into(),
            pieces: weights
                .entry("pieces", list, |list| Pieces::new(&String::from_utf8_lossy(list)))?,
            table: Embeddings::load(weights, "embeddings.word_embeddings.weight", PIECES, WIDTH)?,
            positions: weights.floats("positions", positions)?,
            norm: norm(weights, "embeddings")?,
            layers: (0..LAYERS)
                .into_par_iter()
                .map(|layer| Layer::load(weights, layer))
                .collect::<Result<_>>()?,
            centres: Vec::new(),
        };
        let centres = |_: &Checkpoint| {
            Ok([Purpose::Query, Purpose::Passage].map(|purpose| model.centre(purpose)).concat())
        };
        model.centres = weights.floats("centres", centres)?;
        Ok(model)
    }
}

fn norm(weights: &Weights, module: &str) -> Result<LayerNorm> {
    Ok(LayerNorm::load(weights, &format!("{module}.LayerNorm"), WIDTH)?.with_epsilon(EPSILON))
}

/// With the embedding of the one token type that is ever used.
fn positions(checkpoint: &Checkpoint) -> Result<Vec<f32>> {
    let mut rows = checkpoint.tensor("embeddings.position_embeddings.weight", POSITIONS * WIDTH)?;
    let types = checkpoint.tensor("embeddings.token_type_embeddings.weight", 2 * WIDTH)?;
    rows.truncate(MOST_PIECES * WIDTH);
    rows.chunks_mut(WIDTH).for_each(|row| vector::add_scaled(row, &types, 1.0));
    Ok(rows)
}

pub fn cosine(a: &Vector, b: &Vector) -> f32 {
    let dot = |a: &Vector, b: &Vector| {
        a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum::<i32>() as f32
    };
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(1.0)
}

impl Embedder {
    /// Names the weights, however many bits this CPU keeps of them.
    pub fn maker(&self) -> &str {
        self.name.rsplit_once('-').map_or(&self.name, |(weights, _bits)| weights)
    }

    /// A vector for each text of normalised tokens. Several together go faster.
    pub fn embed(&self, purpose: Purpose, texts: &[&[String]]) -> Vec<Vector> {
        let texts = texts.iter().map(|text| self.pieces.of(text));
        let centred = |mut direction: [f32; WIDTH]| {
            vector::add_scaled(
                &mut direction,
                &self.centres[purpose as usize * WIDTH..],
                -CENTRING,
            );
            rounded(&direction).0.try_into().expect("it is as wide")
        };
        self.directions(purpose, texts).into_iter().map(centred).collect()
    }

    /// Texts of words picked from the vocabulary, which lists common ones first, are about nothing.
    fn centre(&self, purpose: Purpose) -> [f32; WIDTH] {
        const TEXTS: u32 = 32;
        let text = |text: u32| {
            let word = |at: u32, among: u32| FIRST_WORD + (text * 30 + at) * 7_919 % among;
            match purpose {
                Purpose::Query => (0..=text % 6).map(|at| word(at, 5_000 >> at)).collect(),
                Purpose::Passage => (0..30).map(|at| word(at, 40 << (at % 8))).collect(),
            }
        };
        let mut mean = [0.0; WIDTH];
        for direction in self.directions(purpose, (0..TEXTS).map(text)) {
            vector::add_scaled(&mut mean, &direction, 1.0 / TEXTS as f32);
        }
        mean
    }

    /// Each is of length 1.
    fn directions(
        &self,
        purpose: Purpose,
        texts: impl Iterator<Item = Vec<u32>>,
    ) -> Vec<[f32; WIDTH]> {
        let lead = self.pieces.of(&[["query:", "passage:"][purpose as usize].into()]);
        let framed = |ids: Vec<u32>| {
            [START]
                .iter()
                .chain(&lead)
                .chain(&ids)
                .take(MOST_PIECES - 1)
                .chain(&[END])
                .copied()
                .collect()
        };
        let texts: Vec<Vec<u32>> = texts.map(framed).collect();
        let lengths: Vec<usize> = texts.iter().map(Vec::len).collect();
        let mut rows = Vec::with_capacity(lengths.iter().sum::<usize>() * WIDTH);
        for (&id, position) in
            texts.iter().flat_map(|ids| ids.iter().zip(self.positions.chunks(WIDTH)))
        {
            rows.extend(self.table.of(id).zip(position).map(|(value, position)| value + position));
        }
        normalise(&self.norm, &mut rows);
        self.layers.iter().for_each(|layer| layer.apply(&mut rows, &lengths));
        let mut rows = rows.chunks(WIDTH);
        let mean = |&length: &usize| {
            let mut sum = [0.0; WIDTH];
            rows.by_ref().take(length).for_each(|row| vector::add_scaled(&mut sum, row, 1.0));
            let length = sum.iter().map(|value| value * value).sum::<f32>().sqrt();
            sum.map(|value| value / length)
        };
        lengths.iter().map(mean).collect()
    }
}

fn normalise(norm: &LayerNorm, rows: &mut [f32]) {
    for row in rows.as_chunks_mut::<WIDTH>().0 {
        norm.apply(&{ *row }, row);
    }
}

impl Layer {
    fn load(weights: &Weights, number: usize) -> Result<Self> {
        let name = |part: &str| format!("encoder.layer.{number}.{part}");
        let join = |checkpoint: &Checkpoint| {
            let part = |part| checkpoint.dense(&name(part), WIDTH, WIDTH);
            let Dense { mut weights, mut bias } = part("attention.self.query")?;
            weights
                .iter_mut()
                .chain(&mut bias)
                .for_each(|value| *value /= (HEAD_WIDTH as f32).sqrt());
            for more in [part("attention.self.key")?, part("attention.self.value")?] {
                weights.extend(more.weights);
                bias.extend(more.bias);
            }
            Ok(Dense { weights, bias })
        };
        Ok(Self {
            project: weights.derived_linear(&name("attention.self"), WIDTH, join)?,
            output: weights.linear(&name("attention.output.dense"), WIDTH, WIDTH)?,
            attention_norm: norm(weights, &name("attention.output"))?,
            up: weights.linear(&name("intermediate.dense"), WIDTH, HIDDEN_WIDTH)?,
            down: weights.linear(&name("output.dense"), HIDDEN_WIDTH, WIDTH)?,
            output_norm: norm(weights, &name("output"))?,
        })
    }

    /// `rows` holds one text after another, and each attends only to itself.
    fn apply(&self, rows: &mut [f32], lengths: &[usize]) {
        let count = rows.len() / WIDTH;
        let through = |layer: &Linear, rows: &[f32]| {
            let input =
                layer.input(count, |i, out| out.copy_from_slice(&rows[i * WIDTH..][..WIDTH]));
            let mut out = vec![0.0; count * layer.outputs()];
            layer.write(&input, &mut out);
            out
        };
        let projected = through(&self.project, rows);
        let mut heads = vec![vec![0.0; count * HEAD_WIDTH]; WIDTH / HEAD_WIDTH];
        let mut first = 0;
        for length in lengths {
            for (head, out) in heads.iter_mut().enumerate() {
                let parts = [0, 1, 2]
                    .map(|part| &projected[(3 * first + part) * WIDTH + head * HEAD_WIDTH..]);
                attend(
                    parts,
                    HEAD_WIDTH,
                    3 * WIDTH,
                    &mut out[first * HEAD_WIDTH..][..length * HEAD_WIDTH],
                );
            }
            first += length;
        }
        let attended = self.output.input(count, |i, out| {
            for (out, head) in out.chunks_exact_mut(HEAD_WIDTH).zip(&heads) {
                out.copy_from_slice(&head[i * HEAD_WIDTH..][..HEAD_WIDTH]);
            }
        });
        self.output.add(&attended, rows);
        normalise(&self.attention_norm, rows);

        let hidden = through(&self.up, rows);
        let activated = self.down.input(count, |i, out| {
            out.copy_from_slice(&hidden[i * HIDDEN_WIDTH..][..HIDDEN_WIDTH]);
            vector::gelu(out);
        });
        self.down.add(&activated, rows);
        normalise(&self.output_norm, rows);
    }
}
