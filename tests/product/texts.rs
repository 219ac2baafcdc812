//! `hearken texts`
