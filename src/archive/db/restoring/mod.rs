//! Putting a copy of an archive in its place, without opening what has been closed since.

mod carry;
mod swap;
mod unconfirmed;

pub use carry::Carried;
pub use swap::Restoration;
pub use unconfirmed::{BACKUP_STATE, Unconfirmed};
pub(in crate::archive) use unconfirmed::{mark_copy, mark_first_format_backup};
