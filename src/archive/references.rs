//! The reference transcripts that machine transcripts are scored against.
