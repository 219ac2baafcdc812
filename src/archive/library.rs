//! The dated texts and the names that language models learn from.
