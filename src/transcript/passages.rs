//! Dividing words into sentences, and into the passages that are indexed and shown.

use super::Word;

/// A passage ends with the first sentence that brings it to this many words.
const ENOUGH_WORDS: usize = 25;
/// Speech without full stops is cut at a pause before it gets this long.
const MOST_WORDS: usize = 60;
const LONG_PAUSE_MS: u32 = 2_000;
/// Words further apart than this are not about the same moment.
const BREAK_MS: u32 = 6_000;

fn pause_ms(word: &Word, next: &Word) -> u32 {
    next.start_ms.saturating_sub(word.end_ms)
}

fn is_boundary(word: &Word, next: &Word) -> bool {
    word.ends_sentence()
        || pause_ms(word, next) >= LONG_PAUSE_MS
        || next.start_ms < word.start_ms
        || next.speaker != word.speaker
}

pub fn sentences(words: &[Word]) -> impl Iterator<Item = &[Word]> {
    words.chunk_by(|word, next| !is_boundary(word, next))
}

pub fn passages(mut words: &[Word]) -> impl Iterator<Item = &[Word]> {
    std::iter::from_fn(move || {
        words.split_off(..passage_length(words)).filter(|passage| !passage.is_empty())
    })
}

fn passage_length(words: &[Word]) -> usize {
    let pause_after = |length: usize| pause_ms(&words[length - 1], &words[length]);
    let natural_end = (1..words.len().min(MOST_WORDS + 1)).find(|&length| {
        pause_after(length) >= BREAK_MS
            || words[length].speaker != words[0].speaker
            || words[length].filled != words[0].filled
            || length >= ENOUGH_WORDS && is_boundary(&words[length - 1], &words[length])
    });
    let forced_end = || {
        let best_break = |&length: &usize| {
            let word = &words[length - 1];
            (is_boundary(word, &words[length]), word.text.ends_with(','), pause_after(length))
        };
        (words.len() > MOST_WORDS)
            .then(|| (ENOUGH_WORDS / 2..=MOST_WORDS).max_by_key(best_break))?
    };
    natural_end.or_else(forced_end).unwrap_or(words.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::transcript::{spoken, text_of};

    #[test]
    fn titles_and_initials_do_not_end_sentences() {
        let words = spoken("Mr. John F. Bungle left the U.S. today. So did I. Why?", 0);
        let found: Vec<_> = sentences(&words).map(text_of).collect();
        assert_eq!(found, ["Mr. John F. Bungle left the U.S. today.", "So did I.", "Why?"]);
    }

    #[test]
    fn a_long_silence_ends_a_passage() {
        let words = [spoken("Good morning.", 0), spoken("Good night.", 60_000)].concat();
        assert_eq!(
            passages(&words).map(text_of).collect::<Vec<_>>(),
            ["Good morning.", "Good night."]
        );
    }

    #[test]
    fn a_change_of_speaker_ends_a_passage() {
        let mut words = spoken("And you were in Leeds then", 0);
        words[3..].iter_mut().for_each(|word| word.speaker = Some("Narrator".into()));
        assert_eq!(
            passages(&words).map(text_of).collect::<Vec<_>>(),
            ["And you were", "in Leeds then"]
        );
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn passages_hold_every_word_once(text in "((word ){0,90}(end\\. |then, )){0,6}") {
            let words = spoken(&text, 0);
            prop_assert!(passages(&words).all(|passage| passage.len() <= MOST_WORDS));
            prop_assert_eq!(passages(&words).collect::<Vec<_>>().concat(), words);
        }
    }
}
