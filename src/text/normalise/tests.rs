use proptest::prelude::*;

use super::*;

/// Each line is a normal form, and then ways of writing it.
const SAME: &str = "\
21st | 21st | twenty-first | Twenty First
10 am | 10:00 AM | ten a m | 10 a.m. | 10am | ten A. M.
10 05 pm | 10:05 p.m. | ten oh five p m
10 30 | 10:30 | ten thirty
9 o'clock | 9:00 | nine o'clock
bbc | B B C | BBC | B.B.C. | b. b. c. | B-B-C
a bbc play | a B B C play | A B B C PLAY | a BBC play
the fbi's man | the F B I's man | the FBI's man
on tv i think | on T V I think | on TV I think
1941 | 1941 | nineteen forty-one | nineteen hundred and forty one | 1,941
1905 | nineteen oh five | nineteen hundred five
2001 | two thousand and one | two thousand one | twenty oh one
1066 | ten sixty-six
the 1930s | the 1930's | the nineteen thirties
the 60s | the '60s | the sixties
december 7th 1941 | December 7, 1941 | Dec. 7th, 1941 | december seventh nineteen forty one
5 dollar | $5 | five dollars | $5.00 | $ 5
5 dollar 50 cent | $5.50 | five dollars and fifty cents
2.5 billion pound | £2.5 billion | two and a half billion pounds | £2,500,000,000
2.65 million | 2,650,000 | two point six five million | two million six hundred fifty thousand
one million | a million | 1,000,000 | 1 million
540000 | 540,000 | five hundred and forty thousand | 540 thousand
100 years | a hundred years | one hundred years | hundred years
101st | one hundred and first | 101st
3.5 percent | 3.5% | three point five per cent | 3.50 percent
between 100 and 200 | between one hundred and two hundred
between 1000 and 2000 | between one thousand and two thousand
20 one | twenty, one
second | 2nd
world war one and world war 2 | World War I and World War II | World War 1 and World War Two
mister and missus smith | Mr. & Mrs. Smith | Mister and Missus Smith
saint louis | St. Louis | st louis
wall street | Wall St.
general marshall | Gen. Marshall
we can not and i do not | We can't, and I don't | we cannot and, uh, I do not
it is late it has been | It’s late, it's been
the labor party's program | the Labour Party's programme
neighbor's theater | neighbour's theatre
organization recognized travelers | organisation recognised travellers";

#[test]
fn ways_of_writing_the_same_speech_are_equal() {
    for line in SAME.lines() {
        let (expected, _) = line.split_once(" | ").unwrap();
        for written in line.split(" | ") {
            assert_eq!(normalised(written).join(" "), expected, "{written}");
        }
    }
}

#[test]
fn what_only_looks_alike_is_left_alone() {
    for text in [
        "i i think a a man",
        "am i a fool",
        "we may one day",
        "several million and hundreds more",
        "one point of order",
        "nixon's promise otherwise surprised four advisers",
        "agent 007 and b52",
        "jan said",
    ] {
        assert_eq!(normalised(text).join(" "), text.replace("four", "4"));
    }
}

#[test]
fn tokens_know_their_words() {
    let tokens = normalise("— don't pay $5 million in nineteen forty-one".split(' '));
    let shown: Vec<_> = tokens.iter().map(|t| format!("{} {:?}", t.text, t.words)).collect();
    assert_eq!(
        shown.join(", "),
        "do 1..2, not 1..2, pay 2..3, 5 3..5, million 3..5, dollar 3..5, in 5..6, 1941 6..8"
    );
}

fn in_words(number: u64) -> String {
    let units = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
        fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety";
    let name = |index| units.split(' ').nth(index as usize).unwrap();
    let scales = [(1_000_000, "million"), (1_000, "thousand"), (100, "hundred and")];
    let (head, rest) = match scales.iter().find(|(scale, _)| number >= *scale) {
        Some((scale, word)) => (format!("{} {word}", in_words(number / scale)), number % scale),
        None if number < 20 => (name(number).into(), 0),
        None => (name(18 + number / 10).into(), number % 10),
    };
    if rest == 0 {
        head.trim_end_matches(" and").into()
    } else {
        format!("{head} {}", in_words(rest))
    }
}

proptest! {
    #![proptest_config(crate::seeded(512))]

    #[test]
    fn any_number_equals_its_words(digits in 0..1_000_000_000_u64, shift in 0..8_u32) {
        let number = digits / 10_u64.pow(shift);
        prop_assert_eq!(normalised(&in_words(number)), normalised(&number.to_string()));
    }

    #[test]
    fn tokens_point_at_words_in_order(
        text in "((a|I|b|é|and|oh|point|half|one|twenty|hundred|thousand|trillion|may|st|n't|\\$|%|0|10|999999999999999)[ .,:-]? ?){0,16}"
    ) {
        let tokens = normalise(text.split(' '));
        let count = text.split(' ').count();
        prop_assert!(tokens.iter().all(|t| !t.words.is_empty() && t.words.end <= count));
        prop_assert!(tokens.is_sorted_by_key(|token| token.words.start));
    }
}
