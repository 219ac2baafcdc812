//! How good is a transcript? Word and term error rates, and whether a difference is more than noise.
//!
//! `files` and `directory` pair transcripts by name, `study` runs `scoring` over the pairs, and
//! `report` sums the counts.

mod bootstrap;
mod comparison;
mod counts;
mod files;
mod keywords;
mod placing;
mod references;
mod report;
pub mod retrieval;
mod scoring;
pub mod speakers;
mod spreadsheet;
mod standard;
mod study;
mod summary;
mod tokens;

pub use bootstrap::{Difference, Interval, compare, interval};
pub use comparison::{Comparison, Piece};
pub use counts::{Counts, Rate};
pub use files::{Files, Remark};
pub use keywords::KeywordScore;
pub use references::{Added, add_references};
pub use report::{Report, TermCount};
pub use scoring::score;
pub use study::{Predictor, Study, Systems, version_named};
pub use summary::{Group, Measure, Score, figure};
pub use tokens::Rules;
