//! How likely is the next word? N-gram models to train, store, mix and query, and a neural one.

mod arpa;
mod array;
mod assemble;
pub mod compare;
mod corpus;
mod counts;
mod file;
mod level;
mod lines;
mod mix;
mod model;
mod neural;
mod perplexity;
#[cfg(test)]
mod tests;
mod train;
mod vocabulary;
mod weights;

pub use corpus::Corpus;
pub use mix::Joint;
pub use model::{MAX_ORDER, Model, State};
pub use neural::NeuralLm;
pub use perplexity::{Perplexity, Surprise, percentage};
pub use train::{Training, train};
pub use vocabulary::{SENTENCE_END, UNKNOWN, Vocabulary, WordId};
pub use weights::{given_weights, tune_weights};
