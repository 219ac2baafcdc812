//! Showing where words were taken out, so that what is left does not read as one sentence.

use std::ops::Range;

use super::Word;

pub const CUT_MARK: &str = "[sealed]";

/// `words` with a mark for each run of `cuts_ms`, which are in order of their starts.
pub fn with_cuts_marked(words: &[Word], cuts_ms: &[Range<u32>]) -> Vec<Word> {
    let (mut marked, mut rest) = (Vec::<Word>::new(), words);
    for (number, cut) in cuts_ms.iter().enumerate() {
        let count = rest.iter().take_while(|word| word.start_ms < cut.start).count();
        marked.extend_from_slice(rest.split_off(..count).unwrap_or_default());
        if number == 0 || count > 0 {
            let speaker = marked.last().or(rest.first()).and_then(|word| word.speaker.clone());
            let (text, start_ms, end_ms) = (CUT_MARK.into(), cut.start, cut.end);
            marked.push(Word { text, start_ms, end_ms, speaker, ..Word::default() });
        }
    }
    marked.extend_from_slice(rest);
    marked
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::{spoken, text_of};

    #[test]
    fn cuts_are_marked_at_the_ends_too_and_neighbouring_ones_once() {
        let words = [spoken("when I was", 1_000), spoken("The whistle", 9_000)].concat();
        let cuts = [0..500, 3_000..4_000, 3_500..8_000, 20_000..21_000];
        let marked = text_of(&with_cuts_marked(&words, &cuts));
        assert_eq!(marked, "[sealed] when I was [sealed] The whistle [sealed]");
        assert_eq!(with_cuts_marked(&words, &[]), words);
    }
}
