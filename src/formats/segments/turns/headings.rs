//! What a typist adds to the speech: a title, fields such as "Date: 1975", headings and a closing line.
//! They are told by not being sentences, so a text without punctuation has none.

use std::collections::HashMap;

use super::Line;
use crate::formats::passed_over::PassedOver;
use crate::formats::segments::speakers::{colon_label, field_label, is_name};
use crate::text::is_stop_word;
use crate::text::sentences::is_terminated;

const LONGEST_HEADING: usize = 15;
/// A line of fewer words was not broken off at the margin.
const SHORTEST_FULL_LINE: usize = 6;
/// More words than this before the first turn are a talk, and not a preface.
const LONGEST_PREFACE: usize = 100;
/// A text with longer sentences than this, on average, is not punctuated.
const LONGEST_SENTENCE: usize = 80;

fn count_words(text: &str) -> usize {
    text.split_whitespace().count()
}

/// Marks the headings, and moves the fields above the speech to `passed_over`.
pub fn mark(lines: &mut Vec<Line>, passed_over: &mut PassedOver) {
    let words = || lines.iter().flat_map(|line| line.words.split_whitespace());
    let (total, sentences) = (words().count(), words().filter(|word| is_terminated(word)).count());
    if sentences * LONGEST_SENTENCE < total || !lines.iter().any(|line| is_terminated(line.words)) {
        return;
    }
    take_front_matter(lines, total, passed_over);
    let is_stamped = lines.iter().any(|line| line.stamp.is_some());
    // Where each turn is one line, what follows the last is not part of it.
    let mut runs =
        lines.chunk_by(|a, b| a.has_head() == b.has_head()).filter(|run| run[0].has_head());
    let has_one_line_turns = runs.next().is_some_and(|run| run.len() > 2) && runs.next().is_none();
    let last_turn = lines.iter().rposition(|line| line.has_head() && !line.words.is_empty());
    if let Some(at) = last_turn.filter(|_| has_one_line_turns)
        && let [turn, closing @ ..] = &mut lines[at..]
        && let [first, rest @ ..] = &*closing
        && !first.has_head()
        // With a label, it may be the turn of someone who speaks only once.
        && !first.words.contains(": ")
        && is_terminated(turn.words)
        && is_phrase(first.words, rest.first())
    {
        closing.iter_mut().for_each(|line| line.is_heading = true);
    }
    for at in 1..lines.len() {
        let (before, line) = (&lines[at - 1], &lines[at]);
        let is_closing = is_stamped && at + 1 == lines.len() && line.starts_paragraph;
        lines[at].is_heading |= !line.has_head()
            && (before.is_heading || is_terminated(before.words))
            && (is_closing || is_in_title_case(line.words))
            && is_phrase(line.words, lines.get(at + 1));
    }
}

fn take_front_matter(lines: &mut Vec<Line>, total_words: usize, passed_over: &mut PassedOver) {
    let mut turns = HashMap::<_, usize>::new();
    lines.iter().for_each(|line| *turns.entry(line.speaker).or_default() += 1);
    let speaks = |line: &Line| !line.speaker.is_empty() && turns[line.speaker] > 1;
    let is_field = |at: usize| {
        let line = &lines[at];
        field_label(line.text).is_some_and(|(label, value)| {
            // "Interviewer: Ann Reed" may stand above the interviewer's turns.
            let is_full_name = is_name(value.trim()) && count_words(value) > 1;
            // The first turn may lack its full stop, and its speaker may have no other.
            let is_speech = !line.speaker.is_empty()
                && value.trim().starts_with(char::is_uppercase)
                && !is_in_title_case(value.trim())
                && (count_words(value) >= SHORTEST_FULL_LINE || label.contains(' '))
                && lines
                    .get(at + 1)
                    .is_some_and(|next| next.has_head() && is_terminated(next.words));
            line.stamp.is_none()
                && is_phrase(value, lines.get(at + 1))
                && (is_full_name || !speaks(line) && !is_speech)
        })
    };
    let is_turn = |at: &usize| {
        let line = &lines[*at];
        line.stamp.is_some()
            || !is_field(*at) && (speaks(line) || line.has_head() && line.words.is_empty())
    };
    let is_front = |at: &usize| {
        is_field(*at) || !lines[*at].has_head() && is_phrase(lines[*at].words, lines.get(at + 1))
    };
    let is_preface = |end: &usize| {
        let words: usize = lines[..*end].iter().map(|line| count_words(line.words)).sum();
        let is_labelled = lines[*end..].iter().take(3).any(|line| !line.speaker.is_empty());
        is_labelled && words <= LONGEST_PREFACE.min(total_words / 2)
    };
    let phrases = (0..lines.len()).take_while(is_front).count();
    let end = (0..lines.len()).find(is_turn).filter(is_preface).unwrap_or(0).max(phrases);
    let mut fields = Vec::from_iter((0..end).map(is_field)).into_iter();
    // A guest who speaks only once may speak first.
    let mut in_turn = false;
    lines.retain_mut(|line| match fields.next() {
        Some(true) => {
            passed_over.add("the fields above the speech", line.text);
            false
        }
        Some(false) => {
            in_turn |= line.has_head();
            line.is_heading = !in_turn;
            true
        }
        None => true,
    });
}

/// Short, and neither a sentence nor the start of one that the `next` line goes on with.
fn is_phrase(text: &str, next: Option<&Line>) -> bool {
    let (text, length) = (text.trim(), count_words(text));
    let stands_apart = |next: &Line| {
        next.has_head()
            || !next.words.starts_with(char::is_lowercase)
                && (next.starts_paragraph
                    || length < SHORTEST_FULL_LINE
                    || is_in_title_case(text)
                    || colon_label(next.words).is_some())
    };
    (1..=LONGEST_HEADING).contains(&length)
        && !is_terminated(text)
        && !text.ends_with([',', ';', '-', '–', '—'])
        && next.is_none_or(stands_apart)
}

fn is_in_title_case(text: &str) -> bool {
    let is_small = |word: &str| word.starts_with(char::is_lowercase);
    text.contains(char::is_uppercase)
        && !is_small(text)
        && text
            .split_whitespace()
            .all(|word| word != "I" && (!is_small(word) || is_stop_word(word)))
}
