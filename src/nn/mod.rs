//! How does a large model run fast on a CPU? Int8 layers, and the cache that holds their weights.

mod attention;
mod checkpoint;
mod feed_forward;
mod float;
mod install;
mod int8;
mod linear;
mod norm;
pub mod vector;
mod weights;

pub use attention::KeysAndValues;
pub use checkpoint::Checkpoint;
pub use feed_forward::FeedForward;
pub use float::{PackedFloats, attend, multiply_transposed};
pub use install::{Model, ModelSource, Preparation, Published, Step};
pub use int8::{Int8Matrix, QuantizedMatrix, QuantizedRows, Tile, weight_bits};
pub use linear::{Dense, Linear};
pub use norm::LayerNorm;
pub use weights::{DamagedCache, Weights};
