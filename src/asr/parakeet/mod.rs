//! NVIDIA's Parakeet TDT 0.6B v3: log-mel features, a FastConformer encoder and a
//! token-and-duration transducer.

mod adapter;
mod attention;
mod beam;
mod convolution;
mod encoder;
mod features;
mod greedy;
mod loss;
mod prefixes;
mod subsampling;
mod training;
mod transducer;
mod vocabulary;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::{Beam, FirstPass, Recognizer, Scorer, posteriors};
use crate::files::download::RemoteFile;
use crate::nn::{Linear, Model, Published, Weights};
use crate::transcript::Word;
pub use adapter::Adapter;
use encoder::Encoder;
pub use features::{Features, MELS};
pub use training::Example;
use transducer::Transducer;
use vocabulary::Vocabulary;

/// Values in a frame inside the encoder.
const WIDTH: usize = 1024;
// The convolution module takes one tile for one frame's worth of values.
const _: () = assert!(WIDTH == Linear::PANEL_WIDTH);
/// Values in a frame as the transducer sees it.
pub const JOINT_WIDTH: usize = 640;
/// Milliseconds from one encoder frame to the next.
const FRAME_MS: u32 = 80;
/// The frames of the longest window, rounded up to whole panels of positions.
const MAX_FRAMES: usize = 448;
/// Paths drawn from the lattice to measure posteriors.
const SAMPLES: usize = 100;

#[derive(Clone)]
pub struct Parakeet {
    name: String,
    features: Arc<Features>,
    encoder: Arc<Encoder>,
    transducer: Arc<Transducer>,
    vocabulary: Arc<Vocabulary>,
    adapter: Option<Arc<Adapter>>,
}

impl Model for Parakeet {
    const PUBLISHED: Published = Published {
        purpose: "speech model",
        option: "--model",
        repository: "nvidia/parakeet-tdt-0.6b-v3",
        revision: "541d1f99c6b0c3cd0b11a95167540bb8edefd82b",
        checkpoint: RemoteFile {
            name: "model.safetensors",
            size: 2_508_311_120,
            sha256: "3a2026366188c8c68598edbbff92f8d11590a08e0ae2e6775544e7b07d6a5e11",
        },
        tokenizer: RemoteFile {
            name: "tokenizer.json",
            size: 1_159_960,
            sha256: "bd321b096832a3f270bd3b2a88823957920f1a5c5ada71114a26ea729d0cbe91",
        },
        settings: None,
        cache_format: 2,
    };

    fn from_weights(weights: &Weights, name: &str, tokenizer: &Path) -> Result<Self> {
        let (encoder, transducer) =
            rayon::join(|| Encoder::load(weights), || Transducer::load(weights));
        Ok(Self {
            name: name.into(),
            features: Features::new().into(),
            encoder: encoder?.into(),
            transducer: transducer?.into(),
            vocabulary: Vocabulary::load(weights, tokenizer)?.into(),
            adapter: None,
        })
    }
}

impl Parakeet {
    /// [`JOINT_WIDTH`] values for each 80 ms of a window.
    pub fn encode(&self, samples: &[f32]) -> Vec<f32> {
        self.encoder.encode(&self.features.extract(samples), self.adapter.as_deref())
    }

    /// It shares the weights of this one, which has no adapter.
    pub fn adapted(&self, adapter: Arc<Adapter>) -> Self {
        let name = format!("{}, adapter {}", self.name, adapter.version());
        Self { name, adapter: Some(adapter), ..self.clone() }
    }
}

impl Recognizer for Parakeet {
    fn name(&self) -> &str {
        &self.name
    }

    fn recognize(&self, samples: &[f32]) -> FirstPass {
        let encoded = self.encode(samples);
        let (tokens, expected) = greedy::decode(&self.transducer, &encoded);
        let pieces = tokens.iter().map(|token| self.vocabulary.pieces[token.id].clone());
        FirstPass {
            words: self.vocabulary.words(&tokens),
            pieces: pieces.zip(expected).collect(),
            encoded,
        }
    }

    fn search(&self, first_pass: &FirstPass, scorer: &mut dyn Scorer, beam: Beam) -> Vec<Word> {
        let (pieces, encoded) = (&self.vocabulary.pieces, &first_pass.encoded);
        let lattice = beam::search(&self.transducer, pieces, encoded, scorer, beam);
        let samples = lattice.samples(beam.sharpness).take(SAMPLES);
        let best = self.vocabulary.words(&lattice.best());
        posteriors::consensus(best, samples.map(|tokens| self.vocabulary.words(&tokens)))
    }
}

/// Row `index` of a matrix whose rows are `width` long.
fn row(matrix: &[f32], index: usize, width: usize) -> &[f32] {
    &matrix[index * width..][..width]
}
