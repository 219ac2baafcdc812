//! How do other people's files look? Reading catalogues, and writing transcripts.

pub mod catalogue;
pub mod transcript;
