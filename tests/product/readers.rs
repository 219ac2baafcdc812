//! Transcripts are read as people have them.
