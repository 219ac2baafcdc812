//! How good is a transcript? Word and term error rates, and whether a difference is more than noise.

mod bootstrap;
mod counts;

pub use bootstrap::{Difference, Interval, compare, interval};
pub use counts::{Counts, Rate, score};
