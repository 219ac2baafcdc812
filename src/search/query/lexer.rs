//! Cutting what was typed into operators, brackets and things to look for.

use super::{Pattern, Sought};
use crate::search::index::document::CATALOGUE;
use crate::text::normalise::{Token, is_unspaced};
use crate::text::{Language, is_stop_word, tokens, trimmed};

const QUOTES: [char; 6] = ['"', '“', '”', '„', '«', '»'];
const DEFAULT_NEARNESS: u32 = 10;
const FURTHEST: u32 = 1_000;
const SHORTEST_PREFIX: usize = 2;

#[derive(Debug, PartialEq)]
pub enum Lexeme {
    Sought(Sought),
    And,
    Or,
    Not,
    Near(u32),
    Open,
    Close,
}

#[derive(Default)]
struct Lexer<'a> {
    language: Language,
    lexemes: Vec<Lexeme>,
    /// Plain words are normalised together, because "twenty first" is one token.
    run: Vec<&'a str>,
    /// The part of the catalogue that the next thing must be in.
    part: Option<u32>,
}

pub fn lexemes(typed: &str, language: Language) -> Vec<Lexeme> {
    let is_shouted = is_shouted(typed);
    let (mut lexer, mut rest) = (Lexer { language, ..Lexer::default() }, typed.trim_start());
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        rest = match first {
            '(' | ')' => {
                lexer.push(if first == '(' { Lexeme::Open } else { Lexeme::Close });
                after
            }
            '-' if after
                .starts_with(|c: char| c.is_alphabetic() || c == '(' || QUOTES.contains(&c)) =>
            {
                lexer.push(Lexeme::Not);
                after
            }
            _ if QUOTES.contains(&first) => after
                .split_once(QUOTES)
                .map_or(after, |(quoted, after)| lexer.quoted(quoted, after)),
            _ => {
                let ends = |c: char| c.is_whitespace() || "()".contains(c) || QUOTES.contains(&c);
                let (word, after) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
                match operator(word).filter(|_| !is_shouted) {
                    Some(operator) => lexer.push(operator),
                    None => lexer.word(word),
                }
                after
            }
        }
        .trim_start();
    }
    lexer.end_run();
    lexer.lexemes
}

/// "WE SHALL NOT FAIL" is a sentence in capitals, where "WHO NOT UNICEF" has an operator.
fn is_shouted(typed: &str) -> bool {
    let words = typed.split_whitespace().filter(|word| operator(word).is_none());
    let tokens: Vec<String> = words.flat_map(tokens).collect();
    let common = tokens.iter().filter(|token| is_stop_word(token)).count();
    let is_sentence = common >= 2 && !typed.contains(QUOTES);
    !typed.contains(char::is_lowercase) && (is_sentence || common == tokens.len())
}

fn operator(word: &str) -> Option<Lexeme> {
    Some(match word {
        "AND" => Lexeme::And,
        "OR" => Lexeme::Or,
        "NOT" => Lexeme::Not,
        "NEAR" => Lexeme::Near(DEFAULT_NEARNESS),
        _ => Lexeme::Near(word.strip_prefix("NEAR/")?.parse::<u32>().ok()?.min(FURTHEST)),
    })
}

impl<'a> Lexer<'a> {
    fn push(&mut self, lexeme: Lexeme) {
        self.end_run();
        self.lexemes.push(lexeme);
    }

    fn seek(&mut self, typed: &str, pattern: Pattern) {
        let part = self.part.take();
        self.push(Lexeme::Sought(Sought { typed: typed.into(), pattern, part }));
    }

    fn end_run(&mut self) {
        let run = std::mem::take(&mut self.run);
        // In a script without spaces, a word is its letters in a row.
        let is_letter =
            |token: &Token| self.language == Language::OTHER && token.text.starts_with(is_unspaced);
        let tokens = self.language.normalise(run.iter().copied());
        for word in tokens.chunk_by(|a, b| a.words == b.words && is_letter(a) && is_letter(b)) {
            let typed = trimmed(&run[word[0].words.clone()].join(" ")).to_owned();
            let pattern = match word {
                [token] => Pattern::Word(token.text.clone()),
                _ => Pattern::Phrase(word.iter().map(|token| token.text.clone()).collect()),
            };
            self.lexemes.push(Lexeme::Sought(Sought { typed, pattern, part: None }));
        }
    }

    /// Returns what is left of `after`, which may begin with a distance such as `~5`.
    fn quoted(&mut self, quoted: &str, after: &'a str) -> &'a str {
        let words = self.language.normalised(quoted);
        let Some(distance) = after.strip_prefix('~').filter(|_| words.len() > 1) else {
            if !words.is_empty() {
                self.seek(quoted, Pattern::Phrase(words));
            }
            return after;
        };
        let after = distance.trim_start_matches(|c: char| c.is_ascii_digit());
        let distance = distance[..distance.len() - after.len()].parse().unwrap_or(DEFAULT_NEARNESS);
        self.seek(
            quoted,
            Pattern::Near(words.into_iter().map(Pattern::Word).collect(), distance.min(FURTHEST)),
        );
        after
    }

    fn word(&mut self, mut word: &'a str) {
        if let Some((name, rest)) = word.split_once(':')
            && let Some(part) = CATALOGUE.iter().position(|part| part.eq_ignore_ascii_case(name))
        {
            (self.part, word) = (Some(part as u32), rest);
        }
        let stem = word.trim_end_matches([',', '.', ';', '?']).strip_suffix('*').map(tokens);
        match (stem.as_deref(), self.language.normalised(word)) {
            (Some([prefix]), _) if prefix.chars().count() >= SHORTEST_PREFIX => {
                self.seek(word, Pattern::Prefix(prefix.clone()))
            }
            (_, words) if self.part.is_none() || words.is_empty() => self.run.push(word),
            (_, mut words) if words.len() == 1 => self.seek(word, Pattern::Word(words.remove(0))),
            (_, words) => self.seek(word, Pattern::Phrase(words)),
        }
    }
}
