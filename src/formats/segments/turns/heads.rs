//! The stamp at the head of a turn, and any name before it.
//!
//! "We met at 6:30" and "Ann Reed 6:30" differ in little. What tells them apart is the rest of the
//! file: heads are laid out alike, their names come again, and their times keep pace with the words.

use std::collections::{HashMap, HashSet};

use super::Line;
use super::stamps::{Mention, Notation, mentions};
use crate::formats::segments::speakers::{Speakers, is_name, may_be_name, undecorated};
use crate::text::sentences::is_terminated;

/// What may stand between a name, a stamp and the words.
const MARKS: [char; 13] = [' ', '\t', '-', '–', '—', '|', ':', '•', '·', ',', '@', '*', '>'];
/// A stamp later than this, and so much more for each word before it, does not keep pace.
const LEAD_IN_MS: usize = 120_000;
const SLOWEST_MS_PER_WORD: usize = 2_000;
/// People who speak at once are not always listed in order.
const OVERLAP_MS: u32 = 5_000;
/// Of what a meeting calls someone, in words.
const LONGEST_CAPTION: usize = 8;

/// What the heads of one file have in common.
#[derive(PartialEq, Eq, Hash)]
struct Layout {
    has_name: bool,
    has_words: bool,
    notation: Notation,
    /// The punctuation before the stamp, and its bracket.
    marks: String,
}

struct Candidate<'a> {
    line: usize,
    name: &'a str,
    mention: Mention,
    words: &'a str,
    layout: Layout,
    /// A colon, a tab or a wide gap sets the name apart from what follows.
    is_set_off: bool,
    /// The name and the stamp are all of the line, and wide apart, so the name may be anything.
    is_caption: bool,
    keeps_pace: bool,
}

impl<'a> Candidate<'a> {
    fn of(line: usize, text: &'a str, words_before: usize) -> Option<Self> {
        let mention = mentions(text).next()?;
        let (before, mut after) = (&text[..mention.at.start], &text[mention.at.end..]);
        // A table's rows may be numbered.
        let is_number = |cell: &str| cell.trim_end_matches('.').parse::<u32>().is_ok();
        let numbered = before.split_once('\t').filter(|(cell, _)| is_number(cell));
        let before = numbered.map_or(before, |(_, rest)| rest);
        let mut name = undecorated(before.trim_matches(MARKS));
        let gap = &before[before.trim_end_matches(MARKS).len()..];
        let mut marks = gap.replace(char::is_whitespace, "");
        marks.extend(mention.bracket);
        // As in `[Ann 0:04]` and `(Ann, 0:04)`.
        if let Some((inside, rest)) =
            name.strip_prefix(['[', '(']).zip(after.strip_prefix([']', ')']))
        {
            (name, after) = (inside, rest);
            marks.push(']');
        }
        let is_apart = after.is_empty() || after.starts_with(MARKS) || mention.bracket.is_some();
        let words = after.trim_start_matches(MARKS);
        let is_wide = gap.contains('\t') || gap.contains("  ");
        let is_set_off = is_wide || gap.contains(':') || after.starts_with([':', '\t']);
        let is_caption = is_wide
            && words.is_empty()
            && !is_terminated(name)
            && !name.contains(':')
            && name.split_whitespace().count() <= LONGEST_CAPTION;
        let notation = mention.stamp.notation;
        (is_apart && (name.is_empty() || is_caption || may_be_name(name))).then(|| Self {
            line,
            name,
            words,
            layout: Layout {
                has_name: !name.is_empty(),
                has_words: !words.is_empty(),
                notation,
                marks,
            },
            is_set_off,
            is_caption,
            keeps_pace: mention.stamp.start_ms as usize
                <= LEAD_IN_MS + words_before * SLOWEST_MS_PER_WORD,
            mention,
        })
    }

    fn start_ms(&self) -> u32 {
        self.mention.stamp.start_ms
    }

    /// Whether it is a head even in a file that has no other like it.
    fn stands_alone(&self) -> bool {
        let Layout { has_name, has_words, notation, ref marks } = self.layout;
        if !has_name {
            return self.mention.is_unspoken();
        }
        let is_clear = match (has_words, self.mention.is_unspoken()) {
            _ if marks.contains(']') => false,
            (true, is_unspoken) => is_unspoken && self.is_set_off,
            // "Length: 0:45:00" and "A: 6:30" are what they seem.
            (false, true) => !marks.ends_with(':'),
            (false, false) => self.is_set_off && marks.is_empty() && notation == Notation::Clock,
        };
        is_clear && is_name(self.name) && self.keeps_pace
    }
}

/// Takes the stamps, and the names that stand before them, out of the lines' words.
pub fn take(lines: &mut [Line]) {
    let (mut candidates, mut words_before) = (Vec::new(), 0);
    for (number, line) in lines.iter().enumerate() {
        if !line.has_head() {
            candidates.extend(Candidate::of(number, line.words, words_before));
        }
        words_before += line.words.split_whitespace().count();
    }
    let mut is_head = Vec::from_iter(candidates.iter().map(Candidate::stands_alone));
    let mut alike = HashMap::<_, Vec<_>>::new();
    for (at, candidate) in candidates.iter().enumerate() {
        alike.entry(&candidate.layout).or_default().push(at);
    }
    let unstamped =
        lines.iter().map(|line| line.words).filter(|words| mentions(words).next().is_none());
    let labels = Speakers::in_lines(unstamped).recurring_labels();
    for places in alike.values() {
        let group = Vec::from_iter(places.iter().map(|&at| &candidates[at]));
        for (&at, fits) in places.iter().zip(heads_among(&group, labels, lines.len())) {
            is_head[at] |= fits;
        }
    }
    for (head, _) in candidates.iter().zip(is_head).filter(|(_, is_head)| *is_head) {
        let line = &mut lines[head.line];
        (line.stamp, line.speaker, line.words) = (Some(head.mention.stamp), head.name, head.words);
    }
}

/// Which of the lines that share a layout are heads, in a file of so many `lines`, of which so
/// many begin with `labels` and no stamp.
fn heads_among(group: &[&Candidate], labels: usize, lines: usize) -> Vec<bool> {
    let Layout { has_name, has_words, notation, ref marks } = group[0].layout;
    let mut seen = HashSet::new();
    let recurring: HashSet<_> =
        group.iter().map(|one| one.name).filter(|name| has_name && !seen.insert(*name)).collect();
    let in_order =
        |a: &Candidate, b: &Candidate| a.start_ms() <= b.start_ms().saturating_add(OVERLAP_MS);
    let steps_back = group.windows(2).filter(|pair| !in_order(pair[0], pair[1])).count();
    let is_unspoken = group.iter().any(|one| one.mention.is_unspoken());
    // A meeting may be stamped with the time of day.
    let is_roll_call = !recurring.is_empty() && !has_words && !marks.contains(':');
    let keeps_pace = notation != Notation::TimeOfDay && group.iter().any(|one| one.keeps_pace);
    let is_layout = group.len() > 1
        && steps_back * 2 < group.len()
        && (is_unspoken || keeps_pace || is_roll_call)
        && (!has_name || group.len() > labels && group.iter().any(|one| may_be_name(one.name)))
        && (!has_words || is_unspoken && !marks.contains(']') || group.len() * 5 >= lines);
    let fits = |(at, one): (usize, &&Candidate)| {
        let (before, after) = (group[..at].last(), group.get(at + 1));
        // A head on a line of its own is followed by speech, whatever that looks like.
        let is_speech = !has_words && before.is_some_and(|before| before.line + 1 == one.line);
        let is_astray = match (before, after) {
            (Some(before), Some(after)) if in_order(before, after) => {
                !in_order(before, one) || !in_order(one, after)
            }
            (Some(before), None) => !in_order(before, one),
            (None, Some(after)) => !in_order(one, after),
            _ => false,
        };
        // After a time that is not a stamp, a sentence goes on.
        let goes_on = one.words.starts_with(char::is_lowercase) && group.len() * 2 < lines;
        let is_named = !has_name
            || one.is_caption
            || is_name(one.name)
            || !has_words && one.name.split(' ').count() <= 3;
        let is_stamp = one.mention.is_from_zero || !is_speech && !is_astray && !goes_on;
        is_layout && (recurring.contains(one.name) || is_named && is_stamp)
    };
    group.iter().enumerate().map(fits).collect()
}
