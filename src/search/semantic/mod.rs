//! Finding passages by what they mean, whatever their words.

mod expansion;
pub mod meaning;
