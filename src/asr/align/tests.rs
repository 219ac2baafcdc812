use proptest::prelude::*;

use super::*;
use crate::transcript::{Alternative, spoken};

/// The text with each word's place among the words heard, or `?` if lost, or `-` if an aside.
fn shown(text: &str, heard: &[Word]) -> String {
    let written: Vec<&str> = text.split_whitespace().collect();
    let show = |place: Place| match place {
        Place::Found(found) => (found.span_ms.start / 400).to_string(),
        Place::Lost => "?".into(),
        Place::Aside => "-".into(),
    };
    align(&written, heard).into_iter().map(show).collect::<Vec<_>>().join(" ")
}

#[test]
fn notes_and_headings_are_passed_over() {
    let heard = spoken("we walked to the mill every morning before dawn", 0);
    let text = "EARLY YEARS We walked [she laughs] to the mill — every morning, before dawn.";
    assert_eq!(shown(text, &heard), "? ? 0 1 - - 2 3 4 - 5 6 7 8");
}

#[test]
fn numbers_alternatives_and_like_sounds_are_found() {
    let mut heard = spoken("in nineteen forty one mister cow all ski joined the navy yard band", 0);
    heard[10].alternatives.push(Alternative { text: "dock".into(), posterior: 0.2 });
    let text = "In 1941 Mr. Kowalski joined the dock yard band";
    assert_eq!(shown(text, &heard), "0 1 4 5 8 9 10 11 12");
    let places = align(&text.split(' ').collect::<Vec<_>>(), &heard);
    assert_eq!(places[3], Place::Found(Found { span_ms: 2000..3100, heard: 5..8, exactly: false }));
}

#[test]
fn a_sentence_after_an_omission_does_not_borrow_its_first_words() {
    let heard = "father kept bees behind the barn the neighbours complained about it for years \
        and years until somebody called a constable out from town the honey paid our rent";
    assert_eq!(
        shown("Father kept bees behind the barn. The honey paid our rent.", &spoken(heard, 0)),
        "0 1 2 3 4 5 23 24 25 26 27"
    );
}

#[test]
fn common_words_in_a_paraphrase_are_not_placed() {
    let heard = "father kept bees behind barns gosh they stung half of the village kids silly \
        honey paid our rent";
    let text = "Father kept bees behind barns. Numerous local members of the public were \
        attacked regularly. Honey paid our rent.";
    assert_eq!(shown(text, &spoken(heard, 0)), "0 1 2 3 4 ? ? ? ? ? ? ? ? ? 14 15 16 17");
}

fn invented(count: usize, random: &mut fastrand::Rng) -> Vec<String> {
    let word = |_| match random.usize(..10) {
        common @ ..4 => ["the", "of", "and", "to"][common].into(),
        _ => (0..6)
            .map(|at| random.choice([*b"bdklm", *b"aeiou"][at % 2]).unwrap() as char)
            .collect(),
    };
    (0..count).map(word).collect()
}

#[test]
fn three_hours_align_around_a_long_omission_and_a_long_addition() {
    let mut random = fastrand::Rng::with_seed(1941);
    let said = invented(27_000, &mut random);
    let mut heard = spoken(&said.join(" "), 0);
    heard.iter_mut().filter(|_| random.u8(..5) == 0).for_each(|word| word.text = "x".into());
    let added = invented(1_000, &mut random);
    let timed = |range: Range<usize>| range.map(|at| (said[at].as_str(), Some(at as u32 * 400)));
    let (text, truth): (Vec<&str>, Vec<_>) = (timed(0..5_000).chain(timed(9_000..20_000)))
        .chain(added.iter().map(|word| (word.as_str(), None)))
        .chain(timed(20_000..27_000))
        .unzip();
    let places = align(&text, &heard);
    let placed =
        places.iter().zip(truth).filter_map(|(place, truth)| Some((place.found()?, truth)));
    let (right, wrong): (Vec<_>, Vec<_>) =
        placed.partition(|(found, truth)| Some(found.span_ms.start) == *truth);
    assert!(right.len() > 17_500 && wrong.len() < 150, "{} and {}", right.len(), wrong.len());
}

#[test]
fn guesses_stay_with_their_sentences_and_their_cues() {
    let guessed = |cue: Option<Range<u32>>| {
        let mut words = [spoken("It was cold. Then", 0), spoken("spring", 60_000)].concat();
        words[2..4].iter_mut().for_each(|word| word.unplaced = true);
        guess_times(&mut words, &[None, None, None, cue, None], 70_000);
        [words[2].start_ms, words[3].start_ms]
    };
    assert_eq!(guessed(None), [700, 59_450]);
    assert_eq!(guessed(Some(30_000..31_000)), [700, 30_000]);
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn every_word_gets_a_time_in_order(
        text in "((the|mill|miller|can't|twenty|one|\\[|\\]|é|um|end\\.) ){0,25}",
        heard in "((the|mill|mill her|can not|21|um|end) ){0,25}",
    ) {
        let (mut words, heard) = (spoken(&text, 0), spoken(&heard, 0));
        let places = align(&text.split_whitespace().collect::<Vec<_>>(), &heard);
        prop_assert_eq!(places.len(), words.len());
        for (word, place) in words.iter_mut().zip(&places) {
            match place.found() {
                Some(found) => (word.start_ms, word.end_ms) = (found.span_ms.start, found.span_ms.end),
                None => word.unplaced = true,
            }
        }
        guess_times(&mut words, &vec![None; places.len()], 30_000);
        prop_assert!(words.is_sorted_by_key(|word| word.start_ms));
        prop_assert!(words.iter().all(|word| word.start_ms <= word.end_ms && word.end_ms <= 30_000));
    }
}
