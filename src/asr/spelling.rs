//! Capitals and punctuation, where words from different searches come together.

use crate::text::folded;
use crate::text::sentences::is_abbreviation;
use crate::transcript::Word;

/// The length of a word without the punctuation after it.
pub fn unmarked(text: &str) -> usize {
    text.trim_end_matches([',', '.', '?', '!']).len()
}

pub fn ends_sentence(word: &Word) -> bool {
    let stops = |bare: &str| !bare.contains('.') && !is_abbreviation(&folded(bare));
    word.text.ends_with(['?', '!']) || word.text.strip_suffix('.').is_some_and(stops)
}
