//! What do the language models learn from? Adding dated text to the archive.
