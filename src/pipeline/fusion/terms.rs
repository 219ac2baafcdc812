//! The names and technical terms in a recording's documents.

use foldhash::{HashMap, HashSet};

use super::NamedModel;
use crate::text::{Language, is_slur, tokens, trimmed, without_possessive};
use crate::transcript::{Word, text_of};

const MOST_TERMS: usize = 1_000;
const SHORTEST: usize = 3;
const RARE: f32 = 1e-5;
/// Unrelated speech has a term or two by chance.
const CONFIRMING: usize = 4;

/// As they are written, in the order of their first use. A term is a word that is rare in the
/// `general` model or, with none, any but a stop word.
pub fn terms<'a>(
    lines: impl Iterator<Item = &'a str>,
    general: Option<&NamedModel>,
    language: Language,
) -> Vec<String> {
    let is_rare = |token: &str| {
        let probability = |NamedModel { model, .. }: &NamedModel| {
            Some(model.next(&model.no_context(), model.vocabulary().id(token)?).0)
        };
        general.and_then(probability).is_none_or(|probability| probability < RARE)
    };
    // Each with how much its place says about its case: a line's first word says least.
    let (mut found, mut places) = (Vec::<(String, u8)>::new(), HashMap::default());
    for line in lines {
        let mut after_small = false;
        for word in
            line.split([' ', '/', '-', '–', '—']).map(|word| without_possessive(trimmed(word)))
        {
            let is_small = word.starts_with(char::is_lowercase);
            let says = if is_small { 2 } else { u8::from(after_small) };
            after_small = is_small;
            let Ok([token]) = <[String; 1]>::try_from(tokens(word)) else { continue };
            let is_word = word.chars().count() >= SHORTEST && word.chars().all(char::is_alphabetic);
            if let Some(&place) = places.get(&token) {
                let known: &mut (String, u8) = &mut found[place];
                if says > known.1 {
                    *known = (word.into(), says);
                }
            } else if found.len() < MOST_TERMS
                && is_word
                && !language.is_stop_word(&token)
                && !is_slur(&token)
                && is_rare(&token)
            {
                places.insert(token, found.len());
                found.push((word.into(), says));
            }
        }
    }
    found.into_iter().map(|(word, _)| word).collect()
}

/// Whether so many of the `terms` were heard that their documents must be about this speech.
pub fn are_confirmed(terms: &[String], heard: &[Word]) -> bool {
    let heard: HashSet<_> = tokens(&text_of(heard)).into_iter().collect();
    let found = terms.iter().flat_map(|term| tokens(term)).filter(|term| heard.contains(term));
    found.count() >= CONFIRMING + terms.len() / 100
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_are_the_rare_words_in_the_case_that_running_text_gives_them() {
        let general =
            NamedModel::of_phrases("general", &["water moves by the work of roots"], None).unwrap();
        let lines = ["Xylem and Phloem", "Water moves by xylem, in Hales's work (1727)"];
        assert_eq!(
            terms(lines.into_iter(), general.as_deref(), Language::ENGLISH),
            ["xylem", "Phloem", "Hales"]
        );
    }
}
