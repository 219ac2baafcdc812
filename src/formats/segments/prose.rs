//! Plain text, and the speakers' names that typists put before lines.

use std::collections::HashMap;

use super::{Item, Script, Segment};

const LONGEST_NAME: usize = 3;

pub fn read(text: &str) -> Script {
    let speakers = Speakers::in_lines(text.lines());
    let segment = |line| {
        let (speaker, speech) = speakers.split(line);
        Segment {
            speaker: speaker.into(),
            items: Item::untimed(speech).collect(),
            ..Segment::default()
        }
    };
    Script::of_segments(text.lines().filter(|line| !line.trim().is_empty()).map(segment).collect())
}

/// How often each possible name begins a line.
pub struct Speakers<'a>(HashMap<&'a str, usize>);

impl<'a> Speakers<'a> {
    pub fn in_lines(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut counts = HashMap::new();
        lines.filter_map(label).for_each(|(name, _)| *counts.entry(name).or_default() += 1);
        Self(counts)
    }

    /// The speaker, if any, and the speech. "Remember: vote" is all speech, so a name must be in
    /// capitals before speech that is not, or else come again.
    pub fn split<'b>(&self, line: &'b str) -> (&'b str, &'b str) {
        let is_name = |(name, speech): &(&str, &str)| {
            let stands_out = speech.trim().is_empty() || speech.contains(char::is_lowercase);
            (stands_out && !name.contains(char::is_lowercase)) || self.0.get(name) > Some(&1)
        };
        label(line).filter(is_name).unwrap_or(("", line))
    }
}

fn label(line: &str) -> Option<(&str, &str)> {
    let (name, speech) = line.split_once(':')?;
    let name = name.trim_matches([' ', '\t', '-', '>', '[', ']']);
    let capitalised = name.starts_with(char::is_uppercase)
        && !name.split(' ').any(|word| word.starts_with(char::is_lowercase));
    let apart = speech.chars().next().is_none_or(char::is_whitespace);
    (capitalised && apart && name.split(' ').count() <= LONGEST_NAME).then_some((name, speech))
}
