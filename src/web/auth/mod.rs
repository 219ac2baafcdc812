//! Signing in, and what people do with their own accounts.

pub(super) mod account;
pub(super) mod session;
