//! Times for the words of a passage that has been typed over.

use std::ops::Range;

use super::diff::{Hunk, hunks};
use super::{Word, span_ms};

/// An added word takes no more of a gap than this.
const WORD_MS: u32 = 400;

/// The words of `text`. Those that `old` has keep their times; the others take the time of what
/// they replace, or of the gap that they are put in. `room_ms` lies between the neighbouring passages.
pub fn retimed(
    old: &[Word],
    text: &str,
    room_ms: Range<u32>,
    sealed_ms: &[Range<u32>],
) -> Vec<Word> {
    let keyed = |text: &str| (text.to_owned(), letters(text));
    let typed: Vec<_> = text.split_whitespace().map(keyed).collect();
    let had: Vec<_> = old.iter().map(|word| keyed(&word.text)).collect();
    let likeness = |old: &(String, String), new: &(String, String)| match () {
        () if old.0 == new.0 => 3,
        () if old.1 == new.1 => 2,
        () => 0,
    };
    let end = Hunk { old: old.len()..old.len(), new: typed.len()..typed.len() };
    let (mut words, mut from) = (Vec::new(), 0);
    for hunk in hunks(&had, &typed, likeness).into_iter().chain([end]) {
        for word in &old[from..hunk.old.start] {
            words.push(rewritten(word, &typed[words.len()].0));
        }
        let replaced = &old[hunk.old.clone()];
        let texts: Vec<&str> = typed[hunk.new].iter().map(|(text, _)| text.as_str()).collect();
        let whole = span_ms(replaced);
        if sealed_ms.iter().any(|seal| seal.start < whole.end && whole.start < seal.end) {
            // Any of the new words may stand for the sealed one, so none may come clear of it.
            let unplaced = replaced.iter().any(|word| word.unplaced);
            let each = texts.chunks(1).flat_map(|text| spread(text, whole.clone()));
            words.extend(each.map(|word| Word { unplaced, ..word }));
        } else if replaced.len() == texts.len() {
            words.extend(replaced.iter().zip(texts).map(|(word, text)| rewritten(word, text)));
        } else {
            let (before, after) = (old[..hunk.old.start].last(), old.get(hunk.old.end));
            let (span, unplaced) = match replaced {
                [] => (
                    gap_ms(before, after, &room_ms, texts.len()),
                    before.into_iter().chain(after).any(|word| word.unplaced),
                ),
                _ => (whole, replaced.iter().any(|word| word.unplaced)),
            };
            words.extend(spread(&texts, span).map(|word| Word { unplaced, ..word }));
        }
        from = hunk.old.end;
    }
    let filled = old.iter().any(|word| word.filled);
    words.iter_mut().for_each(|word| word.filled = filled);
    words
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Someone who has changed a word is sure of it.
fn rewritten(word: &Word, text: &str) -> Word {
    if word.text == text {
        return word.clone();
    }
    Word { text: text.into(), confidence: 1.0, alternatives: Vec::new(), ..word.clone() }
}

/// Added words follow the word before them, or lead up to the first.
fn gap_ms(
    before: Option<&Word>,
    after: Option<&Word>,
    room_ms: &Range<u32>,
    words: usize,
) -> Range<u32> {
    let wanted = WORD_MS * words as u32;
    match (before, after) {
        (None, Some(after)) => {
            let earliest = room_ms.start.min(after.start_ms);
            after.start_ms.saturating_sub(wanted).max(earliest)..after.start_ms
        }
        (Some(before), Some(after)) if after.start_ms >= before.start_ms => {
            before.end_ms.min(after.start_ms)..after.start_ms.min(before.end_ms + wanted)
        }
        _ => {
            let start = before.map_or(room_ms.start, |word| word.end_ms);
            start..(start + wanted).min(room_ms.end.max(start))
        }
    }
}

/// A longer word gets more of the time.
fn spread<'a>(texts: &'a [&str], span: Range<u32>) -> impl Iterator<Item = Word> + 'a {
    let weight = |text: &str| text.chars().count() as u64 + 1;
    let total: u64 = texts.iter().map(|text| weight(text)).sum();
    let at = move |done: u64| span.start + (span.len() as u64 * done / total) as u32;
    texts.iter().scan(0, move |done, &text| {
        let start_ms = at(*done);
        *done += weight(text);
        let (text, end_ms) = (text.into(), at(*done));
        Some(Word { text, start_ms, end_ms, confidence: 1.0, ..Word::default() })
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::transcript::{Alternative, spoken, text_of};

    fn times(old: &str, new: &str) -> Vec<(u32, u32)> {
        let words = retimed(&spoken(old, 1000), new, 800..5000, &[]);
        words.iter().map(|word| (word.start_ms, word.end_ms)).collect()
    }

    #[test]
    fn new_words_take_the_time_of_what_they_replace_or_of_the_gap() {
        let [a, b, c] = [(1000, 1300), (1400, 1700), (1800, 2100)];
        assert_eq!(times("the meal shut", "The mill shut."), [a, b, c]);
        assert_eq!(times("the meal shut", "the shut"), [a, c]);
        assert_eq!(times("the meal shut", "the old meal shut"), [a, (1300, 1400), b, c]);
        assert_eq!(times("the meal shut", "the me al shut"), [a, (1400, 1550), (1550, 1700), c]);
        assert_eq!(times("oak on quo", "Okonkwo"), [(1000, 2100)]);
        assert_eq!(times("shut", "it shut down"), [(800, 1000), a, (1300, 1700)]);
        assert_eq!(times("a b c mill", "mill d e f")[0], (2200, 2500));
        assert_eq!(times("", "yes"), [(800, 1200)]);
    }

    #[test]
    fn only_changed_words_lose_their_doubts() {
        let mut old = spoken("the meal shut", 0);
        let other = Alternative { text: "mile".into(), posterior: 0.1 };
        old.iter_mut().for_each(|word| word.alternatives.push(other.clone()));
        let new = retimed(&old, "the mill shut", 0..2000, &[]);
        assert_eq!([&new[0], &new[2]], [&old[0], &old[2]]);
        assert_eq!((new[1].confidence, new[1].alternatives.len()), (1.0, 0));
    }

    #[test]
    fn what_replaces_a_sealed_word_stays_under_the_seal() {
        let seal = 850..1000;
        let new =
            retimed(&spoken("said uh Jons then", 0), "said Jones the elder then", 0..2000, &[seal]);
        assert!(new[1..4].iter().all(|word| (word.start_ms, word.end_ms) == (400, 1100)));
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn times_stay_in_order_and_untouched_words_keep_theirs(
            changes in prop::collection::vec((any::<bool>(), "([a-z]{1,6} ){0,3}"), 0..20)
        ) {
            let numbered: String = (0..changes.len()).map(|number| format!("{number} ")).collect();
            let old = spoken(&numbered, 1000);
            let typed = |(word, (kept, added)): (&Word, &(bool, String))| {
                format!("{added}{} ", if *kept { word.text.as_str() } else { "" })
            };
            let text: String = old.iter().zip(&changes).map(typed).collect();
            let new = retimed(&old, &text, 900..10_000, &[]);
            prop_assert_eq!(text_of(&new), text.split_whitespace().collect::<Vec<_>>().join(" "));
            prop_assert!(old.iter().zip(&changes).all(|(word, (kept, _))| new.contains(word) == *kept));
            prop_assert!(new.iter().flat_map(|word| [word.start_ms, word.end_ms]).is_sorted());
        }
    }
}
