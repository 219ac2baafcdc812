//! Who may see what, and every way in which that changes.

mod calendar;
pub(super) mod change;
pub(super) mod copies;
pub(super) mod drift;
pub mod hiding;
pub(super) mod holds;
pub(super) mod level;
pub(super) mod relatives;
pub(super) mod release;
pub(super) mod removal;
pub(super) mod seals;
pub(super) mod terms;
pub(super) mod viewer;
