//! How good is a transcript? Word and term error rates.
