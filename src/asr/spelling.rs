//! Punctuation, where words from different searches come together.

/// The length of a word without the punctuation after it.
pub fn unmarked(text: &str) -> usize {
    text.trim_end_matches([',', '.', '?', '!']).len()
}
