//! Joining what was heard in neighbouring windows, and on separate channels, with each word once.

use super::WindowHypothesis;
use crate::text::folded;
use crate::transcript::{Word, sentences};

/// How far apart two hearings of one word may start.
const SAME_MOMENT_MS: u32 = 330;

fn same_word(a: &Word, b: &Word) -> bool {
    a.start_ms.abs_diff(b.start_ms) <= SAME_MOMENT_MS && folded(&a.text) == folded(&b.text)
}

/// The words of consecutive windows.
pub fn stitch(windows: impl IntoIterator<Item = WindowHypothesis>) -> Vec<Word> {
    let (mut words, mut last_window, mut end_ms) = (Vec::new(), 0, 0);
    for WindowHypothesis { span_ms, words: mut next } in windows {
        if span_ms.start < end_ms {
            let mut earlier = words.split_off(last_window);
            remove_overlap(&mut earlier, &mut next, span_ms.start.midpoint(end_ms));
            words.append(&mut earlier);
        }
        (last_window, end_ms) = (words.len(), span_ms.end);
        words.append(&mut next);
    }
    words
}

/// Each window is least reliable at its edge, so the change-over comes near the overlap's middle:
/// at a word that both heard if there is one, as times alone can double or drop a word.
fn remove_overlap(earlier: &mut Vec<Word>, later: &mut Vec<Word>, middle_ms: u32) {
    let pairs = (0..earlier.len()).flat_map(|a| (0..later.len()).map(move |b| (a, b)));
    let agreed = pairs.filter(|&(a, b)| same_word(&earlier[a], &later[b])).min_by_key(|&(a, b)| {
        earlier[a].start_ms.abs_diff(middle_ms)
            + 4 * earlier[a].start_ms.abs_diff(later[b].start_ms)
    });
    if let Some((a, b)) = agreed {
        keep_where(earlier, a, |place, agreed| place <= agreed);
        keep_where(later, b, |place, agreed| place > agreed);
    } else {
        let centre = |word: &Word| word.start_ms.midpoint(word.end_ms);
        let sure = earlier.iter().filter(|word| word.start_ms < middle_ms);
        let sure_until = sure.map(|word| word.end_ms).max().unwrap_or(0);
        later.retain(|word| centre(word) >= sure_until);
        let later_from = later.iter().map(|word| word.start_ms).min().unwrap_or(u32::MAX);
        earlier.retain(|word| word.start_ms < middle_ms || centre(word) < later_from);
    }
}

/// Keeps words by how their place in time, then in order, compares with that of word `pivot`.
fn keep_where(
    words: &mut Vec<Word>,
    pivot: usize,
    keep: impl Fn((u32, usize), (u32, usize)) -> bool,
) {
    let (pivot, mut indices) = ((words[pivot].start_ms, pivot), 0..);
    words.retain(|word| indices.next().is_some_and(|index| keep((word.start_ms, index), pivot)));
}

/// Merges two channels sentence by sentence, so that phrases stay whole where speakers overlap.
pub fn interleave(first: Vec<Word>, second: Vec<Word>) -> Vec<Word> {
    let is_echo = |sentence: &&[Word]| {
        let echoes =
            sentence.iter().filter(|word| first.iter().any(|other| same_word(word, other)));
        2 * echoes.count() > sentence.len()
    };
    let mut all: Vec<&[Word]> =
        sentences(&first).chain(sentences(&second).filter(|s| !is_echo(s))).collect();
    all.sort_by_key(|sentence| sentence[0].start_ms);
    all.concat()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::transcript::{spoken, text_of};

    fn joined(earlier: Vec<Word>, later: Vec<Word>) -> String {
        text_of(&stitch([
            WindowHypothesis { span_ms: 0..5_000, words: earlier },
            WindowHypothesis { span_ms: 2_000..9_000, words: later },
        ]))
    }

    #[test]
    fn words_that_one_window_alone_heard_are_kept() {
        assert_eq!(joined(spoken("a b c d e", 2_800), spoken("f", 6_000)), "a b c d e f");
        assert_eq!(joined(spoken("a", 0), spoken("b c d e", 2_400)), "a b c d e");
    }

    #[test]
    fn a_word_heard_two_ways_appears_once() {
        assert_eq!(joined(spoken("wreck", 3_450), spoken("rack", 3_550)), "wreck");
        assert_eq!(joined(spoken("wreck", 3_550), spoken("rack", 3_450)), "rack");
    }

    #[test]
    fn channels_merge_by_sentence_without_echoes() {
        let first = [spoken("One two three.", 0), spoken("Seven eight.", 3_000)].concat();
        let second = [spoken("Four five six.", 200), spoken("seven eight", 3_100)].concat();
        assert_eq!(
            text_of(&interleave(first, second)),
            "One two three. Four five six. Seven eight."
        );
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn overlapping_windows_give_each_word_once(text in "([a-d] ){20}", start in 200..600u32, drift in -150..150i32) {
            let (mut earlier, mut later) = (spoken(&text, start), spoken(&text, start.saturating_add_signed(drift)));
            earlier.retain(|word| word.start_ms < 5_000);
            later.retain(|word| word.end_ms > 2_000);
            earlier.last_mut().unwrap().text = "cut-".into();
            later[0].text = "-off".into();
            prop_assert_eq!(joined(earlier, later), text.trim());
        }
    }
}
