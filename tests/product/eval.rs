//! `hearken eval`
