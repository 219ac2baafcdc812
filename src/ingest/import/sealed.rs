//! Keeping the sealed words when a transcript that was made without them comes in.

use std::ops::Range;

use crate::transcript::{CUT_MARK, Word};

/// Puts the `current` words of each span that `new` has nothing for in place of its mark.
pub fn restore_sealed(new: &mut Vec<Word>, current: &[Word], sealed_ms: &[Range<u32>]) {
    new.retain(|word| word.text != CUT_MARK || sealed_ms.is_empty());
    let is_in = |word: &Word, span: &Range<u32>| {
        word.start_ms < span.end && span.start < word.end_ms.max(word.start_ms.saturating_add(1))
    };
    let is_lacking = |span: &&Range<u32>| !new.iter().any(|w| !w.unplaced && is_in(w, span));
    let lacking: Vec<_> = sealed_ms.iter().filter(is_lacking).collect();
    let kept = |word: &&Word| lacking.iter().any(|span| is_in(word, span));
    let (mut joined, mut rest) = (Vec::<Word>::new(), &new[..]);
    for word in current.iter().filter(kept) {
        let count = rest.iter().take_while(|w| w.unplaced || w.start_ms < word.start_ms).count();
        joined.extend_from_slice(rest.split_off(..count).unwrap_or_default());
        // Placed, it would narrow where the unplaced words before it may have been said.
        let unplaced = word.unplaced || joined.last().is_some_and(|last| last.unplaced);
        joined.push(Word { unplaced, ..word.clone() });
    }
    *new = [&joined, rest].concat();
}
