//! Noticing a request for care in text that otherwise describes.

use super::vocabulary::*;
use crate::date::this_year;
use crate::text::{is_stop_word, tokens};

/// Words this far apart may belong together.
const NEAR: usize = 5;
/// No promise is for longer.
const LONGEST_CLOSURE_YEARS: i16 = 150;

pub fn is_year_to_come(token: &str) -> bool {
    let years_off = token.parse::<i16>().map_or(0, |year| year - this_year());
    token.len() == 4 && (1..=LONGEST_CLOSURE_YEARS).contains(&years_off)
}

pub fn asks_for_care(text: &str) -> bool {
    let clauses = text.split(['.', ';', '!', '?', '\n', '|', '(', ')', '[', ']', '。']);
    let is_marked = |clause: &str| {
        clause.split([':', '—', '–', '*']).flat_map(|part| part.split(" - ")).any(is_marking)
    };
    clauses.into_iter().any(|clause| is_marked(clause) || restricts(&tokens(clause)))
}

/// Such as "Restricted" or "Staff only", with nothing else to be about.
fn is_marking(clause: &str) -> bool {
    let words = tokens(clause);
    let fits = |word: &String| {
        [&RESTRICTING, &CONFINING, &ITSELF, &USING].iter().any(|list| list.has(word))
            || is_stop_word(word)
    };
    let is_confined = words.len() > 1 && words.last().is_some_and(|word| word == "only");
    (RESTRICTING.any_of(&words) || is_confined) && words.iter().all(fits)
}

fn restricts(words: &[String]) -> bool {
    (0..words.len()).any(|at| {
        let word = words[at].as_str();
        let near = &words[at.saturating_sub(NEAR)..words.len().min(at + NEAR + 1)];
        let (just_before, next) =
            (&words[at.saturating_sub(2)..at], &words[at..words.len().min(at + NEAR + 1)]);
        let is_to_come = || next.iter().any(|word| is_year_to_come(word));
        let is_until = || UNTIL.any_of(next) && LIFETIME.any_of(near) || is_to_come();
        ALWAYS_RESTRICTING.has(word)
            || RESTRICTING.has(word)
                && (RELEASING.any_of(near) || ITSELF.any_of(just_before) || is_until())
            || NEGATION.has(word)
                && (RELEASING.any_of(next) || word != "no" && RELEASING.any_of(just_before))
            || is_prohibition(&words[at..]) && USING.any_of(next)
            || UNTIL.has(word) && is_to_come()
            || word == "only" && RELEASING.any_of(near) && CONFINING.any_of(just_before)
            || ASKING.has(word)
                && (at == 0 || just_before[just_before.len() - 1] == "please")
                && BEFOREHAND.any_of(&words[at..])
            || ["permission", "consent"].contains(&word) && near.iter().any(|word| is_need(word))
    })
}

fn is_prohibition(words: &[String]) -> bool {
    let second = words.get(1).map_or("", String::as_str);
    match words[0].as_str() {
        "do" | "must" | "should" | "may" | "shall" => second == "not",
        "not" | "never" | "cannot" => ["be", "to", "for"].contains(&second),
        word => ["don't", "mustn't", "shouldn't"].contains(&word),
    }
}

fn is_need(word: &str) -> bool {
    ["requir", "need", "obtain", "seek", "sought", "must", "only", "subject"]
        .iter()
        .any(|start| word.starts_with(start))
}
