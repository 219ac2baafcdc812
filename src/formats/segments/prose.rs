//! Plain text, and the speakers' names that typists put before lines.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::{Item, Script, Segment};

const LONGEST_NAME: usize = 4;

pub fn read(text: &str) -> Script {
    let text = without_stamps(text);
    let speakers = Speakers::in_lines(text.lines());
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    Script::of_segments(lines.map(|line| speakers.segment(line)).collect())
}

/// Takes out the times that typists put before or after a speaker's name. They are too rough to keep.
fn without_stamps(text: &str) -> String {
    static STAMPS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let time = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d+)?";
        let framed = format!(r"[\[(#]{time}[\])#]|\d{{1,2}}:\d\d:\d\d(?:[.,]\d+)?");
        let name = r"\p{Lu}[\w.'’-]*(?: [\p{Lu}\d][\w.'’-]*){0,3}";
        [
            format!(r"(?m)^[ \t]*(?:{framed})(?:[ \t]+|$)"),
            format!(r"(?m)^({name})(?:[ \t]+(?:{framed})(?::|[ \t]*$)|(?:  +|\t){time}[ \t]*$)"),
        ]
        .map(|pattern| Regex::new(&pattern).expect("a valid pattern"))
    });
    STAMPS[1].replace_all(&STAMPS[0].replace_all(text, ""), "$1:").into()
}

/// How often each possible name begins a line.
pub struct Speakers<'a> {
    counts: HashMap<&'a str, usize>,
    /// Some name comes again, so the typist labels turns.
    is_dialogue: bool,
}

impl<'a> Speakers<'a> {
    pub fn in_lines(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut counts = HashMap::new();
        lines.filter_map(label).for_each(|(name, _)| *counts.entry(name).or_default() += 1);
        Self { is_dialogue: counts.values().any(|count| *count > 1), counts }
    }

    pub fn segment(&self, line: &str) -> Segment {
        let (speaker, speech) = self.split(line);
        let items = Item::untimed(speech).collect();
        Segment { speaker: speaker.into(), items, ..Segment::default() }
    }

    /// The speaker, if any, and the speech. "Remember: vote" is all speech, so a name must be in
    /// capitals before speech that is not, or come again, or stand before a sentence in a dialogue.
    pub fn split<'b>(&self, line: &'b str) -> (&'b str, &'b str) {
        let is_name = |(name, speech): &(&str, &str)| {
            let stands_out = speech.trim().is_empty() || speech.contains(char::is_lowercase);
            (stands_out && !name.contains(char::is_lowercase))
                || self.counts.get(name) > Some(&1)
                || self.is_dialogue && speech.trim_start().starts_with(char::is_uppercase)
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
