use super::*;
use crate::transcript::Word;
use crate::transcript::{spoken, text_of};

/// What strays when `old`, with one `span` sealed, becomes `new`.
fn strayed(old: &str, span_ms: Range<u32>, new: Vec<Word>) -> String {
    let seal = Seal { id: String::new(), span_ms, until: None, note: String::new() };
    let cover = Cover { spans: vec![seal.span_ms.clone()], seals: vec![Some(&seal)] };
    let [old, new] = [spoken(old, 0), new].map(|words| [Passage { words, ..Passage::default() }]);
    let [was, now] = [&old, &new].map(|passages| cover.said(passages, EVERYTHING));
    let sources = successors::sources(&was, &now, &successors::hunks(&was, &now), &cover);
    let judged = new[0].words.iter().zip(sources).filter(|(_, source)| source.is_some());
    text_of(&Vec::from_iter(judged.map(|(word, _)| word.clone())))
}

#[test]
fn what_is_added_beside_a_sealed_word_is_sealed_although_the_seal_has_no_margin() {
    let new = spoken("it was old Jons senior who took it all", 2_000);
    assert_eq!(strayed("it was Jons who took it", 800..1_100, new), "old Jons senior");
}

#[test]
fn a_sealed_word_is_followed_and_its_neighbours_are_left() {
    let standing_in =
        |new, start_ms| strayed("it was old Jons who took it", 1_150..1_550, spoken(new, start_ms));
    assert_eq!(standing_in("It was old Jons who took it.", 800), "Jons");
    assert_eq!(standing_in("it was old Bert Jones who took it", 800), "Bert Jones");
    assert_eq!(standing_in("it was old Jons senior who took it", 0), "Jons senior");
    assert_eq!(standing_in("that was bold Jons who took it away", 0), "Jons");
}
