//! Splitting written text into sentences.
