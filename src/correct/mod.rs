//! What was really said? Staff's changes to transcripts, each of which makes a new version.

mod edit;
mod replace;
mod suggested;
mod undo;

pub use edit::{Edit, LONGEST_SPEAKER, Outcome, add_passage, rename_speaker, save, speakers};
pub use replace::{MOST_PLACES, Mention, Mentions, Place, Replaced, Replacement, Scope};
pub use suggested::Proposal;
pub use undo::undo;

#[cfg(test)]
mod tests;
