//! What recognition learns from: dated texts, names, adapters, and where topic text comes from.

pub(super) mod adapters;
pub mod library;
mod topic_settings;
pub(super) mod withheld;
