//! Is the hyphen in "govern-ment" or "well-known" part of the word? The rest of the text decides.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::Line;

pub const SOFT_HYPHEN: char = '\u{ad}';
/// Words that start compounds far more often than they start longer words.
const COMPOUND_STARTS: &str = "self well half ill quasi vice twenty thirty forty fifty sixty \
    seventy eighty ninety";
/// What makes a longer word of any of those, as in "selfish", "illness" and "forty".
const ENDINGS: &str = "ish less ness ing ed ly roy ishly ishness lessly nesses";
const CONJUNCTIONS: [&str; 4] = ["and", "or", "und", "oder"];

pub struct Hyphens<'a> {
    lines: &'a [Line<'a>],
    /// How often each word stands whole. Most texts never need it.
    counts: OnceCell<HashMap<String, usize>>,
}

pub fn ends_broken(line: &str) -> bool {
    line.strip_suffix(['-', SOFT_HYPHEN]).is_some_and(|rest| rest.ends_with(char::is_alphanumeric))
}

impl<'a> Hyphens<'a> {
    pub fn of(lines: &'a [Line<'a>]) -> Self {
        Self { lines, counts: OnceCell::new() }
    }

    /// Makes `text`, which ends with a hyphen, ready for `next` to be added to it.
    pub fn mend(&self, text: &mut String, next: &str) {
        if text.pop() == Some(SOFT_HYPHEN) {
            return;
        }
        let (head, tail) = (last_word(text), first_word(next));
        let (whole, compound) = self.sightings(head, tail);
        let joint = if whole != compound {
            if whole > compound { "" } else { "-" }
        } else if is_suspended(next) {
            "- "
        } else if self.looks_compound(head, tail) {
            "-"
        } else {
            ""
        };
        *text += joint;
    }

    /// Adds a line, closing up "govern- ment" where the text has that word whole elsewhere.
    pub fn push_line(&self, text: &mut String, mut line: &str) {
        while let Some(hyphen) = line.find('-') {
            let (before, after) = (&line[..hyphen], &line[hyphen + 1..]);
            *text += before;
            let broken = |rest: &&str| {
                before.ends_with(char::is_alphabetic) && rest.starts_with(char::is_lowercase) && {
                    let (whole, compound) = self.sightings(last_word(before), first_word(rest));
                    whole > compound
                }
            };
            line = after.strip_prefix(' ').filter(broken).unwrap_or_else(|| {
                text.push('-');
                after
            });
        }
        *text += line;
    }

    /// How often the text has the two parts as one word, and how often with a hyphen.
    fn sightings(&self, head: &str, tail: &str) -> (usize, usize) {
        (self.count(&format!("{head}{tail}")), self.count(&format!("{head}-{tail}")))
    }

    fn looks_compound(&self, head: &str, tail: &str) -> bool {
        let left = head.rsplit('-').next().unwrap_or(head);
        let right = tail.split('-').next().unwrap_or(tail);
        let listed = |list: &str, word: &str| list.split(' ').any(|w| word.eq_ignore_ascii_case(w));
        let is_word = |part: &str| part.chars().count() >= 4 && self.count(part) > 0;
        let in_chain =
            head.contains('-') && left.len() <= 3 || tail.contains('-') && right.len() <= 3;
        !left.ends_with(char::is_alphabetic)
            || !right.starts_with(char::is_alphabetic)
            || right.starts_with(char::is_uppercase) && left.ends_with(char::is_lowercase)
            || listed(COMPOUND_STARTS, left) && !listed(ENDINGS, right)
            || in_chain
            || is_word(left) && is_word(right)
    }

    fn count(&self, word: &str) -> usize {
        self.counts
            .get_or_init(|| whole_words(self.lines))
            .get(&word.to_lowercase())
            .map_or(0, |&n| n)
    }
}

/// As in "pre- and post-war", or German "Ein- und Ausfuhr".
fn is_suspended(next: &str) -> bool {
    let mut words = next.split(' ');
    let conjunction = words.next().is_some_and(|word| CONJUNCTIONS.contains(&word));
    conjunction
        && words.next().is_some_and(|w| w.contains('-') || w.starts_with(char::is_uppercase))
}

fn whole_words(lines: &[Line]) -> HashMap<String, usize> {
    let mut counts = HashMap::default();
    let mut after_break = false;
    for word in lines.iter().flat_map(|line| line.text.split(is_between_words)) {
        let broken = ends_broken(word);
        if !broken && !after_break {
            *counts.entry(word.to_lowercase()).or_default() += 1;
        }
        after_break = broken;
    }
    counts
}

fn is_between_words(c: char) -> bool {
    !c.is_alphanumeric() && c != '-' && c != SOFT_HYPHEN
}

/// Looks only a little way back, so that a column of hyphenated lines costs no more than others.
fn last_word(text: &str) -> &str {
    let end = &text[text.floor_char_boundary(text.len().saturating_sub(100))..];
    end.rsplit(is_between_words).next().unwrap_or(end)
}

fn first_word(text: &str) -> &str {
    text.split(is_between_words).next().unwrap_or(text)
}
