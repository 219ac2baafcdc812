//! What is known about each recording: its record, its documents, and finding it by name.

pub(super) mod columns;
pub mod directory;
pub mod documents;
pub(super) mod editing;
pub(super) mod feed;
pub mod index_points;
mod interviews;
pub(super) mod listing;
pub(super) mod meanings;
pub(super) mod recordings;
pub(super) mod records;
pub(super) mod repository;
pub(super) mod selection;
