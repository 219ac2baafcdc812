//! Speakers' labels, and their turns.

use std::ops::Range;
use std::sync::Arc;

use super::{Word, span_ms};

/// A phrase goes on through a pause shorter than this.
const BREATH_MS: u32 = 800;
/// A longer pause is part of the turns around it if it is within this share of both phrases, or of
/// all the talk since the last break, as an orator's is.
const OF_PHRASES: f32 = 0.6;
const OF_TALK: f32 = 0.1;
const LONGEST_PAUSE_MS: f32 = 3_000.0;
/// What programs and typists write, with or without a number or a letter, for someone unknown.
const ANYONE: [&str; 10] =
    ["", "speaker", "spk", "spkr", "s", "voice", "channel", "unknown", "unidentified", "unnamed"];

#[derive(Debug, Clone, PartialEq)]
pub struct Turn<'a> {
    pub speaker: Option<&'a str>,
    pub span_ms: Range<u32>,
}

/// In order of their starts. Those of different speakers may overlap.
pub fn turns(words: &[Word]) -> Vec<Turn<'_>> {
    let goes_on = |word: &Word, next: &Word| {
        word.speaker == next.speaker && next.start_ms.abs_diff(word.end_ms) < BREATH_MS
    };
    let phrases: Vec<Turn> = (words.chunk_by(goes_on))
        .map(|words| Turn { speaker: words[0].speaker.as_deref(), span_ms: span_ms(words) })
        .collect();
    let (mut turns, mut unbroken_ms) = (phrases.clone(), 0);
    for (at, [before, after]) in phrases.array_windows().enumerate() {
        let pause = before.span_ms.end..after.span_ms.start;
        let shorter = before.span_ms.len().min(after.span_ms.len());
        unbroken_ms += before.span_ms.len() + pause.len();
        let allowed = (OF_PHRASES * shorter as f32).max(OF_TALK * unbroken_ms as f32);
        if pause.len() as f32 >= allowed.min(LONGEST_PAUSE_MS) {
            unbroken_ms = 0;
        } else if !pause.is_empty() {
            let middle = pause.start.midpoint(pause.end);
            (turns[at].span_ms.end, turns[at + 1].span_ms.start) = (middle, middle);
        }
    }
    turns.sort_by_key(|turn| (turn.speaker, turn.span_ms.start));
    turns.dedup_by(|next, turn| {
        let overlaps = next.speaker == turn.speaker && next.span_ms.start <= turn.span_ms.end;
        if overlaps {
            turn.span_ms.end = turn.span_ms.end.max(next.span_ms.end);
        }
        overlaps
    });
    turns.sort_by_key(|turn| turn.span_ms.start);
    turns
}

/// Labels each word with its speaker's number, counted from 0. A monologue gets no labels.
pub fn number_speakers(words: &mut [Word], numbers: &[usize]) {
    let Some(last @ 1..) = numbers.iter().copied().max() else { return };
    let labels: Vec<Arc<str>> = (1..=last + 1).map(|n| format!("Speaker {n}").into()).collect();
    for (word, &number) in words.iter_mut().zip(numbers) {
        word.speaker = Some(labels[number].clone());
    }
}

/// Whether a label only tells the voices of one recording apart, as "Speaker 2" does.
pub fn is_anonymous(label: &str) -> bool {
    let says_nothing =
        |part: &str| part.len() == 1 || ANYONE.iter().any(|word| word.eq_ignore_ascii_case(part));
    label.split(|c: char| !c.is_alphabetic()).all(says_nothing)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::spoken;

    #[test]
    fn a_turn_lasts_until_another_speaks_or_a_long_pause() {
        let mut words =
            [spoken("Were you there? I was.", 0), spoken("Yes.", 2_500), spoken("Once.", 4_000)]
                .concat();
        number_speakers(&mut words, &[0, 0, 0, 1, 1, 1, 1]);
        let turn = |speaker, span_ms| Turn { speaker: Some(speaker), span_ms };
        assert_eq!(
            turns(&words),
            [
                turn("Speaker 1", 0..1_150),
                turn("Speaker 2", 1_150..2_800),
                turn("Speaker 2", 4_000..4_300)
            ]
        );
    }

    #[test]
    fn a_monologue_has_no_labels() {
        let mut words = spoken("Good evening.", 0);
        number_speakers(&mut words, &[0, 0]);
        assert_eq!(words, spoken("Good evening.", 0));
    }

    #[test]
    fn labels_are_told_from_names() {
        for label in ["Speaker 12", "SPEAKER_00", "spk1", "S2", "Speaker B", "Q", "Unknown voice"] {
            assert!(is_anonymous(label), "{label}");
        }
        for name in ["Speaker Rayburn", "Interviewer 2", "Jo", "Malcolm X", "李"] {
            assert!(!is_anonymous(name), "{name}");
        }
    }
}
