//! What must follow a change to an archive, and `serve`'s background tasks.
//!
//! Every command and every request is an [`Operation`]. If it has revised a recording, it ends with
//! the one `sequel`. Behind a running site, the [`Supervisor`] runs `tasks` for whatever is slow, was
//! left by another process, or follows a correction, whose editor does not wait for it.

mod check;
mod operation;
mod removal;
mod sequel;
mod supervisor;
mod tasks;

pub use check::{Checked, check};
pub use operation::{Operation, change_library};
pub use removal::remove;
pub use supervisor::{Next, Supervisor, TaskState};
pub use tasks::{Background, WORDS_ALONE};
