//! How likely is the next word? N-gram language models: training, storing, mixing and querying.

mod array;
mod corpus;
mod counts;
mod file;
mod level;
mod model;
#[cfg(test)]
mod tests;
mod train;
mod vocabulary;
mod weights;

pub use corpus::Corpus;
pub use model::{MAX_ORDER, Model, State};
pub use train::{Training, train};
pub use vocabulary::{SENTENCE_END, UNKNOWN, Vocabulary, WordId};
pub use weights::tune_weights;
