//! Noticing a request for care in text that otherwise describes.

use super::vocabulary::*;
use crate::date::this_year;
use crate::text::{folded, is_stop_word, tokens};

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
        clause.split([':', ',', '—', '–', '*']).flat_map(|part| part.split(" - ")).any(is_marking)
    };
    let is_shouted = |word: &str| {
        word.chars().count() > 3
            && word.chars().all(char::is_uppercase)
            && RESTRICTING.has(&folded(word))
    };
    text.contains(char::is_lowercase) && text.split(|c: char| !c.is_alphabetic()).any(is_shouted)
        || clauses.into_iter().any(|clause| is_marked(clause) || restricts(&tokens(clause)))
}

/// Such as "Restricted", "Staff only" or "Closed for 30 years", with nothing else to be about.
fn is_marking(clause: &str) -> bool {
    let words = tokens(clause);
    let fits = |word: &String| {
        [&RESTRICTING, &CONFINING, &ITSELF, &USING].iter().any(|list| list.has(word))
            || is_stop_word(word)
    };
    let is_confined = words.len() > 1 && words.last().is_some_and(|word| word == "only");
    let goes_on = |next: &String| {
        TERMS.has(next) || ITSELF.has(next) || next.starts_with(|c: char| c.is_ascii_digit())
    };
    (RESTRICTING.any_of(&words) || is_confined) && words.iter().all(fits)
        || matches!(&words[..], [first, next, ..] if RESTRICTING.has(first) && goes_on(next))
}

fn restricts(words: &[String]) -> bool {
    // "There was no public transport" tells of the past, and not of the recording.
    let is_story = TELLING.any_of(words) && !ITSELF.any_of(words);
    let releases = |some: &[String]| {
        some.iter().any(|word| RELEASING.has(word) && !(is_story && EVERYDAY.has(word)))
    };
    let phrase = format!(" {} ", words.join(" "));
    PHRASES.iter().any(|known| phrase.contains(&format!(" {known} "))) && !is_story
        || (0..words.len()).any(|at| {
            let word = words[at].as_str();
            let near = &words[at.saturating_sub(NEAR)..words.len().min(at + NEAR + 1)];
            let (just_before, next) =
                (&words[at.saturating_sub(2)..at], &words[at..words.len().min(at + NEAR + 1)]);
            let is_to_come = || next.iter().any(|word| is_year_to_come(word));
            let is_until = || UNTIL.any_of(next) && LIFETIME.any_of(near) || is_to_come();
            let is_wished = |word: &String| {
                RESTRICTING.has(word) || ["keep", "kept", "removed"].contains(&word.as_str())
            };
            ALWAYS_RESTRICTING.has(word)
                || RESTRICTING.has(word)
                    && (releases(near) || ITSELF.any_of(just_before) || is_until())
                || NEGATION.has(word) && (releases(next) || word != "no" && releases(just_before))
                || is_prohibition(&words[at..]) && USING.any_of(next)
                || UNTIL.has(word) && is_to_come()
                || ONLY.has(word) && !is_story && is_limited(near)
                || WISHING.has(word) && words[at..].iter().take(2 * NEAR).any(is_wished)
                || ASKING.has(word)
                    && (at == 0 || just_before[just_before.len() - 1] == "please")
                    && BEFOREHAND.any_of(&words[at..])
                || ["permission", "consent", "approval"].contains(&word)
                    && !is_story
                    && near.iter().any(|word| is_need(word))
        })
}

/// Whether the words around "only" say who may have it, or for what.
fn is_limited(near: &[String]) -> bool {
    let others = Vec::from_iter(near.iter().filter(|word| !ONLY.has(word)).cloned());
    CONFINING.any_of(&others) || RELEASING.any_of(&others) || RESTRICTING.any_of(&others)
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
    ["requir", "need", "obtain", "seek", "sought", "must", "only", "subject", "necessary"]
        .iter()
        .any(|start| word.starts_with(start))
}
