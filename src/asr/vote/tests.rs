use proptest::prelude::*;

use super::*;
use crate::transcript::{spoken, text_of};

fn voted(texts: &[&str]) -> Vec<Word> {
    vote(&texts.iter().map(|text| Pass { words: spoken(text, 0), weight: 1.0 }).collect::<Vec<_>>())
}

#[test]
fn each_place_goes_to_the_majority_and_the_losers_are_kept() {
    let words = voted(&[
        "One giant leet for mankind.",
        "won giant leap for mankind",
        "One giant leap four mankind.",
    ]);
    assert_eq!(text_of(&words), "One giant leap for mankind.");
    assert!((words[2].confidence - 0.6).abs() < 1e-6);
    assert_eq!(words[2].alternatives[0].text, "leet");
    assert!((words[2].alternatives[0].posterior - 0.3).abs() < 1e-6);
}

#[test]
fn a_word_of_one_pass_alone_becomes_a_neighbours_alternative() {
    let words = voted(&["roger Houston over", "roger Houston", "roger Houston"]);
    assert_eq!(text_of(&words), "roger Houston");
    assert_eq!(words[1].alternatives[0].text, "over");
}

#[test]
fn confidence_and_alternatives_settle_a_tie() {
    let (mut first, mut second) = (spoken("the wreck", 0), spoken("the rack", 0));
    (first[1].confidence, second[1].confidence) = (0.6, 0.6);
    first[1].alternatives.push(Alternative { text: "rack".into(), posterior: 0.3 });
    let passes = [first, second].map(|words| Pass { words, weight: 1.0 });
    assert_eq!(text_of(&vote(&passes)), "the rack");
}

#[test]
fn sentences_end_once_and_capitals_follow() {
    let words = voted(&[
        "We left. Then a ship came in",
        "We left then. The ship game inn",
        "He left. Then the ship came in",
    ]);
    assert_eq!(text_of(&words), "We left. Then the ship came in");
}

#[test]
fn a_word_is_not_matched_with_the_same_word_at_another_time() {
    let passes =
        [0, 60_000, 60_000].map(|start| Pass { words: spoken("good morning", start), weight: 1.0 });
    let starts: Vec<u32> = vote(&passes).iter().map(|word| word.start_ms).collect();
    assert_eq!(starts, [60_000, 60_400]);
}

proptest! {
    #![proptest_config(crate::seeded(128))]

    #[test]
    fn two_that_agree_outvote_any_third(agreed in "([a-e]{2} ){0,30}", other in "([a-e]{2} ){0,30}", start in 0..20_000u32, place in 0..3usize) {
        let mut passes = vec![spoken(&agreed, 5_000), spoken(&agreed, 5_000)];
        passes.insert(place, spoken(&other, start));
        let words = vote(&passes.into_iter().map(|words| Pass { words, weight: 1.0 }).collect::<Vec<_>>());
        prop_assert_eq!(text_of(&words), agreed.trim());
        prop_assert!(words.is_sorted_by_key(|word| word.start_ms));
        prop_assert!(words.iter().all(|word| word.start_ms < word.end_ms && word.confidence <= 1.0));
    }
}
