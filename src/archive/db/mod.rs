//! The database itself: where it lives, upgrading, checking, exporting and restoring it.

mod cells;
pub mod changes;
pub(super) mod host;
pub(super) mod index_queue;
pub(super) mod layout;
pub(super) mod paths;
pub mod restoring;
mod scratch;
mod tables;
pub(super) mod upgrade;
mod upkeep;
