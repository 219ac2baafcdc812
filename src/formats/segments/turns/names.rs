//! The names that do not stand before a stamp: labels, and names on lines of their own.

use std::collections::{HashMap, HashSet};

use super::Line;
use crate::formats::segments::speakers::{Speakers, colon_label, is_name, undecorated};
use crate::text::is_stop_word;
use crate::text::sentences::is_terminated;

/// Names with no stamp to vouch for them begin within so many lines of the top.
const LONGEST_OPENING: usize = 20;
/// In words, where nothing sets it off from the speech.
const LONGEST_RUN_IN: usize = 4;

/// Where a name with no words after it stands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Position {
    AfterStamp,
    BelowStamp,
    AboveStamp,
    Alone,
}

/// Takes them out of the lines' words.
pub fn take(lines: &mut [Line]) {
    let unnamed = lines.iter().filter(|line| line.speaker.is_empty());
    let speakers = Speakers::in_lines(unnamed.map(|line| line.words));
    // Where turns are headed by a name and a stamp, what follows a head is speech.
    let mut is_headed = false;
    for line in lines.iter_mut() {
        if line.speaker.is_empty() && !is_headed {
            let (name, words) = speakers.split(line.words);
            (line.speaker, line.words) = (name, words.trim());
        }
        is_headed = line.stamp.is_some() && !line.speaker.is_empty() && line.words.is_empty();
    }
    take_only_label(lines);
    for at in bare_names(lines) {
        let line = &mut lines[at];
        (line.speaker, line.words) = (undecorated(line.words), "");
    }
    take_run_in(lines);
}

/// Someone who speaks alone is named once: after the first stamp, or in full at the very top.
fn take_only_label(lines: &mut [Line]) {
    let is_bare = !lines.iter().any(Line::has_head);
    if let Some(first) = lines.iter_mut().find(|line| is_bare || line.stamp.is_some())
        && let Some((name, words)) = colon_label(first.words).filter(|(name, _)| is_name(name))
        && first.speaker.is_empty()
        && (!is_bare
            || is_full_name(name)
                && !words.trim().starts_with(char::is_lowercase)
                && words.split_whitespace().any(is_terminated))
    {
        (first.speaker, first.words) = (name, words.trim());
    }
}

/// Unlike "Remember" or "THE MILL".
fn is_full_name(name: &str) -> bool {
    name.contains(' ') && is_name(name) && !name.to_lowercase().split(' ').any(is_stop_word)
}

/// As in `[0:04] Ann Reed We came`. Nearly every stamp must be followed so, and mostly by the same names.
fn take_run_in<'a>(lines: &mut [Line<'a>]) {
    if lines.iter().any(|line| !line.speaker.is_empty()) {
        return;
    }
    let names_in = |words: &'a str| {
        let cuts = words.match_indices(' ').skip(1).take(LONGEST_RUN_IN - 1);
        let ways = cuts.map(|(at, _)| words.split_at(at));
        let is_head = |(name, rest): &(&str, &str)| {
            is_name(name) && !rest.trim_start().starts_with(char::is_lowercase)
        };
        Vec::from_iter(ways.filter(is_head).map(|(name, _)| name))
    };
    let stamped = lines.iter_mut().filter(|line| line.stamp.is_some());
    let found = Vec::from_iter(stamped.map(|line| (names_in(line.words), line)));
    let mut counts = HashMap::<_, usize>::new();
    found
        .iter()
        .flat_map(|(names, _)| names)
        .for_each(|name| *counts.entry(*name).or_default() += 1);
    let share = |least: usize| {
        let has = |names: &[&str]| names.iter().any(|name| counts[name] >= least);
        found.iter().filter(|(names, _)| has(names)).count() as f32 / found.len() as f32
    };
    if share(1) >= 0.9 && share(2) > 0.5 {
        for (names, line) in found {
            // The longest of the commonest, or the shortest if none comes again.
            let commonest =
                names.iter().filter(|name| counts[*name] > 1).max_by_key(|name| counts[*name]);
            line.speaker = commonest.or(names.first()).copied().unwrap_or_default();
            line.words = line.words[line.speaker.len()..].trim_start();
        }
    }
}

/// A short answer looks like a name, so a name must stand where the file's other names do.
fn bare_names(lines: &[Line]) -> Vec<usize> {
    let name = |at: usize| undecorated(lines[at].words);
    let found = Vec::from_iter((0..lines.len()).filter_map(|at| Some((at, position(lines, at)?))));
    let (mut in_position, mut of_name) = (HashMap::<_, usize>::new(), HashMap::<_, usize>::new());
    for &(at, position) in &found {
        *in_position.entry(position).or_default() += 1;
        *of_name.entry(name(at)).or_default() += 1;
    }
    let named =
        Vec::from_iter(lines.iter().map(|line| line.speaker).filter(|name| !name.is_empty()));
    let stamps =
        lines.iter().filter(|line| line.stamp.is_some() && line.speaker.is_empty()).count();
    let known: HashSet<_> = named.iter().collect();
    // Each may speak only once. Headings would not all be full names, nor each head a single line.
    let is_panel = found.len() > 2
        && found.len() * 2 >= lines.len()
        && found.iter().all(|&(at, _)| is_full_name(name(at)) && !lines[at + 1].starts_paragraph);
    let take_turns = of_name.len() > 1
        && (found.len() > of_name.len() || is_panel)
        && found.len() > 2 * (named.len() - known.len())
        && found[0].0 < LONGEST_OPENING
        && !found.iter().any(|&(at, _)| lines[at].words.starts_with('['));
    let is_a_name = |&&(at, position): &&(usize, Position)| {
        let count = in_position[&position];
        let is_usual = match position {
            Position::Alone => false,
            // A title stands above the first stamp too.
            Position::AboveStamp => count > 1 && count * 2 > stamps,
            _ => count * 2 > stamps,
        };
        let is_known = position != Position::Alone && known.contains(&name(at));
        is_usual || is_known || take_turns && (of_name[name(at)] > 1 || count * 2 > found.len())
    };
    found.iter().filter(is_a_name).map(|&(at, _)| at).collect()
}

fn position(lines: &[Line], at: usize) -> Option<Position> {
    let (line, before, next) = (&lines[at], lines[..at].last(), lines.get(at + 1)?);
    if !line.speaker.is_empty() || !next.speaker.is_empty() || !is_name(undecorated(line.words)) {
        return None;
    }
    let waiting = before.filter(|before| before.words.is_empty());
    match (waiting, line.stamp, next.stamp) {
        (_, Some(_), None) => Some(Position::AfterStamp),
        (Some(head), None, None) if head.speaker.is_empty() => Some(Position::BelowStamp),
        (None, None, Some(_)) => Some(Position::AboveStamp),
        (None, None, None) => {
            let is_speech = !is_name(next.words) && !next.words.starts_with(char::is_lowercase);
            is_speech.then_some(Position::Alone)
        }
        _ => None,
    }
}
