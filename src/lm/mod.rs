//! How likely is the next word? N-gram language models.
