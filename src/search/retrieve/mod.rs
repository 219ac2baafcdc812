//! Finding where the things that a query seeks were said or written.

pub(super) mod lookup;
pub(super) mod papers;
mod possible;
pub(super) mod reading;
pub(super) mod tally;
pub(super) mod voices;
