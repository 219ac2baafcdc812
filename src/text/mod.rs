//! When are two words the same? The one tokeniser, with stopping and stemming.

pub mod align;
pub mod clean;
mod detect;
mod file_names;
mod language;
pub mod nearly;
pub mod normalise;
pub mod passage_index;
pub mod sentences;
pub mod slides;
mod slurs;
pub mod sound;
mod stem;
mod stop;
mod tokens;
pub mod topics;

use std::borrow::Cow;

pub use file_names::name_key;
pub use language::{Language, UnknownLanguage};
pub use slurs::is_slur;
pub use stop::is_stop_word;
pub use tokens::*;

/// A written word without the punctuation around it.
pub fn trimmed(word: &str) -> &str {
    word.trim_matches(|c: char| !c.is_alphanumeric() && !"$€£%".contains(c))
}

/// "Orr" for "Orr's".
pub fn without_possessive(word: &str) -> &str {
    ["'s", "’s", "'S", "’S"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word)
}

pub fn with_capital(text: &str) -> String {
    match text.chars().find(|letter| letter.is_alphanumeric()) {
        Some(first) => text.replacen(first, &first.to_uppercase().to_string(), 1),
        None => text.into(),
    }
}

/// "1 word" or "2 words".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// [`Language::term`] in English.
pub fn term(token: &str) -> Option<Cow<'_, str>> {
    Language::ENGLISH.term(token)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_are_stopped_and_stemmed() {
        let tokens = tokens("The nation's farmers were farming");
        assert_eq!(
            tokens.iter().filter_map(|token| term(token)).collect::<Vec<_>>(),
            ["nation", "farmer", "farm"]
        );
    }
}
