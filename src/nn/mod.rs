//! How does a large model run fast on a CPU? Int8 layers, and the cache that holds their weights.

mod attention;
mod backward;
mod byte_pairs;
mod checkpoint;
mod dormant;
mod embeddings;
mod feed_forward;
mod float;
mod install;
mod int8;
mod linear;
mod norm;
pub mod vector;
mod weights;

pub use attention::KeysAndValues;
pub use backward::{Adam, back_through_silu};
pub use byte_pairs::{BytePairs, read_json, read_pieces};
pub use checkpoint::Checkpoint;
pub use dormant::waking_units;
pub use embeddings::{Embeddings, rounded};
pub use feed_forward::{FeedForward, ReversedFeedForward};
pub use float::{PackedFloats, attend, multiply, multiply_transposed};
pub use install::{Model, ModelSource, Preparation, Published, Step};
pub use int8::{Int8Matrix, QuantizedMatrix, QuantizedRows, Tile, weight_bits};
pub use linear::{Dense, Linear};
pub use norm::LayerNorm;
pub use weights::{DamagedCache, Weights};
