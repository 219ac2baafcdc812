//! Speakers' names, and the labels with which typists put them before speech.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::{Item, Segment};
use crate::text::is_stop_word;
use crate::text::sentences::is_terminated;

const MOST_WORDS: usize = 6;
const MOST_LETTERS: usize = 60;
/// Of a telephone number.
const FEWEST_DIGITS: usize = 7;
/// Such as "de" and "van" in a name.
const LONGEST_PARTICLE: usize = 3;
/// What may stand round a name: dashes and chevrons for a change of speaker, and Markdown's bold.
const DECORATION: [char; 5] = [' ', '\t', '-', '>', '*'];

/// How a label is set off from the speech.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Style {
    /// `Ann: Yes`
    Colon,
    /// Or several spaces.
    Tab,
    /// `Ann - Yes`
    Dash,
    /// `[Ann] Yes` or `(Ann) Yes`
    Brackets,
    /// `Q. Why?`, and `Mr. LANE. Why?` as in the record of a hearing.
    Dot,
}

impl Style {
    const RARE: [Self; 4] = [Self::Tab, Self::Dash, Self::Brackets, Self::Dot];

    fn split(self, line: &str) -> Option<(&str, &str)> {
        let line = line.trim_start_matches(DECORATION);
        let (name, speech) = match self {
            Self::Colon => {
                let (name, speech) = line.split_once([':', '：'])?;
                // Not a time of day, a ratio or an address on the web.
                let is_apart = !speech.starts_with(|c: char| c.is_ascii_digit() || c == '/');
                // As in "Int.:".
                let name = match name.strip_suffix('.') {
                    Some(short) if !short.contains(' ') && is_name(short) && !may_be_name(name) => {
                        short
                    }
                    _ => name,
                };
                is_apart.then_some((name, speech.trim_start_matches('*')))?
            }
            Self::Tab => line.split_once('\t').or_else(|| line.split_once("  "))?,
            Self::Dash => [" - ", " – ", " — ", " | "].iter().find_map(|d| line.split_once(d))?,
            Self::Brackets => line.strip_prefix(['[', '('])?.split_once([']', ')'])?,
            Self::Dot => {
                static LABEL: LazyLock<Regex> = LazyLock::new(|| {
                    let titled = r"\p{Lu}\p{Ll}+\.? \p{Lu}[\pL'’-]*\p{Lu}{2}";
                    Regex::new(&format!(r"^(?:Q|A|{titled}|\p{{Lu}}{{4,}})\.\s"))
                        .expect("a valid pattern")
                });
                let label = LABEL.find(line)?;
                (label.as_str().trim_end().strip_suffix('.')?, &line[label.end()..])
            }
        };
        Some((undecorated(name), speech)).filter(|(name, _)| may_be_name(name))
    }
}

/// What may be a name and a colon, and the rest of the line.
pub fn colon_label(line: &str) -> Option<(&str, &str)> {
    Style::Colon.split(line)
}

/// The same for a field of a cover page, which may be a table's row.
pub fn field_label(line: &str) -> Option<(&str, &str)> {
    colon_label(line).or_else(|| Style::Tab.split(line))
}

/// The name that is all of a line, in brackets.
pub fn bracketed_name(line: &str) -> Option<&str> {
    Style::Brackets.split(line).filter(|(_, rest)| rest.trim().is_empty()).map(|(name, _)| name)
}

pub fn undecorated(name: &str) -> &str {
    let name = name.trim_matches(DECORATION).trim();
    name.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or(name)
}

/// Without a remark such as "(she/her)" or "[?]".
fn without_remark(name: &str) -> &str {
    let remark = name.strip_suffix([')', ']']).and_then(|name| name.split_once(['(', '[']));
    remark.map_or(name, |(name, _)| name).trim_end()
}

/// A meeting knows someone who dials in by their number, of which it may hide a part.
fn is_telephone(name: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit() || "*•".contains(c);
    name.matches(is_digit).count() >= FEWEST_DIGITS
        && name.contains(|c: char| c.is_ascii_digit())
        && name.chars().all(|c| is_digit(c) || "+-() ".contains(c))
}

/// It is short and is no sentence, as is anything that people call themselves in a meeting.
pub fn may_be_name(text: &str) -> bool {
    if text.len() > 4 * MOST_LETTERS || text.chars().count() > MOST_LETTERS {
        return false;
    }
    let name = without_remark(text);
    let last = name.rsplit(' ').next().unwrap_or(name);
    let is_initial = last.split('.').all(|part| part.chars().count() <= 1);
    (name.contains(char::is_alphabetic) || is_telephone(name))
        && name.split_whitespace().count() <= MOST_WORDS
        && !name.contains(|c| ":：?!;…\t[]。，？！".contains(c))
        && !name.ends_with(',')
        && (!name.ends_with('.') || is_initial || ["Jr.", "Sr."].contains(&last))
        && !is_stop_word(last)
}

/// It is written as names are: `Ann de Wet`, `SPEAKER 2`, `spk_0`, or in a script without capitals.
pub fn is_name(text: &str) -> bool {
    if !may_be_name(text) {
        return false;
    }
    let words = Vec::from_iter(without_remark(text).split_whitespace());
    let fits = |(at, word): (usize, &&str)| {
        let is_inside = at > 0 && at + 1 < words.len();
        !word.starts_with(char::is_lowercase)
            || word.contains(|c: char| c.is_uppercase() || c.is_ascii_digit() || c == '_')
            || is_inside && word.chars().count() <= LONGEST_PARTICLE
    };
    text.starts_with(|c: char| c.is_alphabetic() || c == '+') && words.iter().enumerate().all(fits)
}

/// Who speaks in a file, and how it labels their turns.
pub struct Speakers<'a> {
    style: Style,
    /// How often each possible name is a label.
    counts: HashMap<&'a str, usize>,
    /// The typist labels turns.
    is_dialogue: bool,
    /// Half the lines have a label.
    labels_most: bool,
    /// Most turns begin without a capital, so that tells nothing.
    is_lower_case: bool,
}

impl<'a> Speakers<'a> {
    /// Speech has dashes and brackets too, so they make labels only in a file that keeps to them.
    pub fn in_lines(lines: impl Iterator<Item = &'a str>) -> Self {
        let lines = Vec::from_iter(lines.filter(|line| !line.trim().is_empty()));
        let is_kept_to = |speakers: &Self| {
            let takes_turns = speakers.counts.len() > 1 && speakers.is_dialogue;
            match speakers.style {
                Style::Tab if speakers.labels() == lines.len() => true,
                Style::Tab | Style::Dot => takes_turns && speakers.labels() * 20 >= lines.len(),
                _ => takes_turns && speakers.labels_most,
            }
        };
        let usual = Self::in_style(Style::Colon, &lines);
        let rare = Style::RARE.map(|style| Self::in_style(style, &lines));
        let better = rare.into_iter().find(|one| one.labels() > usual.labels() && is_kept_to(one));
        better.map_or(usual, |speakers| Self { is_dialogue: true, ..speakers })
    }

    fn in_style(style: Style, lines: &[&'a str]) -> Self {
        let (mut counts, mut sentences, mut small) = (HashMap::<_, usize>::new(), 0, 0);
        for (name, speech) in lines.iter().filter_map(|line| style.split(line)) {
            *counts.entry(name).or_default() += 1;
            small += usize::from(speech.trim_start().starts_with(char::is_lowercase));
            sentences +=
                usize::from(is_name(name) && (is_terminated(speech) || speech.trim().is_empty()));
        }
        let labels_most = counts.values().sum::<usize>() * 2 >= lines.len();
        let recurs = |(name, count): (&&str, &usize)| *count > 1 && (labels_most || is_name(name));
        let is_dialogue = counts.iter().any(recurs)
            || style == Style::Colon && sentences > 1 && sentences * 2 >= lines.len();
        Self { style, counts, is_dialogue, labels_most, is_lower_case: small * 2 > lines.len() }
    }

    fn labels(&self) -> usize {
        self.counts.values().sum()
    }

    /// How many lines have a label that another has too.
    pub fn recurring_labels(&self) -> usize {
        self.counts.values().filter(|count| **count > 1).sum()
    }

    pub fn segment(&self, line: &str) -> Segment {
        let (speaker, speech) = self.split(line);
        let items = Item::untimed(speech).collect();
        Segment { speaker: speaker.into(), items, ..Segment::default() }
    }

    /// The speaker, if any, and the speech. "Remember: vote" is all speech, so a name must be in
    /// capitals before speech that is not, or come again, or stand before a sentence in a dialogue.
    pub fn split<'b>(&self, line: &'b str) -> (&'b str, &'b str) {
        let is_label = |(name, speech): &(&str, &str)| {
            let recurs = self.counts.get(name) > Some(&1);
            if !is_name(name) {
                return recurs && self.labels_most;
            }
            let is_in_capitals = name.contains(char::is_uppercase) && *name == name.to_uppercase();
            let stands_out = speech.trim().is_empty() || speech.contains(char::is_lowercase);
            let goes_on =
                speech.trim_start().starts_with(|c: char| c.is_lowercase() || c.is_numeric());
            is_in_capitals && stands_out
                || recurs
                || self.is_dialogue && (!goes_on || self.is_lower_case)
        };
        self.style.split(line).filter(is_label).unwrap_or(("", line))
    }
}
