//! The sound of these is silence.

use super::*;

/// Words at an uneven pace, which the seed decides.
pub fn speech(seed: u64, count: usize) -> Vec<Word> {
    let (mut random, mut start_ms) = (fastrand::Rng::with_seed(seed), 0);
    let word = |_| {
        start_ms += random.u32(200..600);
        let text = format!("w{}", random.u16(..2_000));
        Word { text, start_ms, end_ms: start_ms + 200, confidence: 1.0, ..Word::default() }
    };
    (0..count).map(word).collect()
}

fn retimed(words: &[Word], time: impl Fn(u32) -> u32) -> Vec<Word> {
    let moved = |word: &Word| Word {
        start_ms: time(word.start_ms),
        end_ms: time(word.end_ms),
        ..word.clone()
    };
    words.iter().map(moved).collect()
}

fn spliced(parts: &[&[Word]]) -> Vec<Word> {
    parts.iter().fold(Vec::new(), |mut all: Vec<Word>, part| {
        let start_ms = all.last().map_or(0, |word| word.end_ms + 300);
        all.extend(retimed(part, |ms| ms - part[0].start_ms + start_ms));
        all
    })
}

fn add(desk: &Desk, name: &str, words: Vec<Word>) {
    if !desk.path("silence.wav").exists() {
        desk.ffmpeg(&[], "-f lavfi -i anullsrc=r=8000:cl=mono -t 0.2 silence.wav");
    }
    take_in(desk, name, (desk.path("silence.wav"), words.last().unwrap().end_ms + 1_000), words);
}

fn pair() -> Desk {
    let desk = Desk::without_model();
    ["one", "two"].into_iter().for_each(|name| add(&desk, name, speech(1, 50)));
    assert_eq!(public(&desk), ["one", "two"]);
    desk
}

#[test]
fn a_misheard_transfer_whose_speed_drifts_gets_a_late_seal_in_its_place() {
    let (desk, words) = (Desk::without_model(), speech(1, 3_000));
    add(&desk, "original", words.clone());
    desk.json(&["seal", "original", "1000", "1004"]);
    let time = |ms: u32| 7_000 + (f64::from(ms) * (1.02 + f64::from(ms) / 2e8)) as u32;
    let (mut transfer, mut random) = (retimed(&words, time), fastrand::Rng::with_seed(2));
    transfer.iter_mut().filter(|_| random.u8(..4) == 0).for_each(|word| word.text.push('s'));
    transfer.iter_mut().for_each(|word| word.start_ms += random.u32(..80));
    // Nothing at all was heard of the sealed passage, nor near it.
    transfer.retain(|word| !(time(990_000)..time(1_010_000)).contains(&word.start_ms));
    add(&desk, "transfer", transfer);
    assert_eq!(public(&desk), ["original"]);
    assert_sealed(&desk, "transfer", &[(time(1_000_000), time(1_004_000))]);
}

#[test]
fn excerpts_are_copies_but_announcements_and_quotations_are_not() {
    let (desk, [notice, talk, other]) =
        (Desk::without_model(), [1, 2, 3].map(|seed| speech(seed, 400)));
    add(&desk, "private", spliced(&[&notice[..60], &talk, &notice[60..100]]));
    desk.json(&["restrict", "private"]);
    add(&desk, "announced", spliced(&[&notice[..60], &other[..150], &notice[60..100]]));
    add(&desk, "quoting", spliced(&[&other[150..200], &talk[100..120], &other[200..250]]));
    add(&desk, "excerpt", spliced(&[&talk[200..216]]));
    add(&desk, "feature", spliced(&[&other[250..300], &talk[300..340], &other[300..]]));
    // It is an excerpt of the feature, but has nothing of what that is held for.
    add(&desk, "trailer", spliced(&[&other[320..]]));
    assert_eq!(public(&desk), ["announced", "quoting", "trailer"]);
}

#[test]
fn whatever_restricts_one_of_two_public_copies_holds_the_other() {
    let changes: [(&[&str], &str); 5] = [
        (&["restrict", "one"], "private"),
        (&["restrict", "one", "--readers"], "for readers only"),
        (&["restrict", "one", "--until", "2090-01-01"], "closed until 2090-01-01"),
        (&["seal", "one", "3", "4"], "partly sealed"),
        (&["remove", "one"], "removed"),
    ];
    for (command, state) in changes {
        let desk = pair();
        desk.json(command);
        desk.run(&["publish", "--all"]);
        assert!(notes(&desk, "two").contains(&format!("which is {state}")), "{command:?}");
        assert!(!public(&desk).contains(&"two".into()), "{command:?}");
    }
}

#[test]
fn copies_that_are_closed_alike_hold_nothing_until_one_is_closed_for_longer() {
    let desk = pair();
    desk.json(&["restrict", "one", "two", "--until", "2090-01-01"]);
    assert_eq!([notes(&desk, "one"), notes(&desk, "two")], ["", ""]);
    assert_eq!(named(&desk, "two").access.name(), "closed until 2090-01-01");
    desk.json(&["restrict", "one", "--until", "2095-01-01"]);
    archive(&desk).open_what_is_due(jiff::civil::date(2091, 1, 1)).unwrap();
    assert_eq!(public(&desk), [""; 0]);
    assert_eq!(named(&desk, "one").access.name(), "closed until 2095-01-01");
}

#[test]
fn what_staff_lift_stays_lifted_but_new_seals_and_new_restrictions_pass() {
    let desk = pair();
    desk.json(&["restrict", "one"]);
    desk.json(&["publish", "two"]);
    desk.json(&["seal", "one", "3", "4"]);
    assert_eq!(public(&desk), ["two"]);
    assert_sealed(&desk, "two", &[(3_000, 4_000)]);

    desk.json(&["unseal", "two", &named(&desk, "two").seals[0].id]);
    desk.json(&["seal", "one", "10", "12"]);
    assert_sealed(&desk, "two", &[(10_000, 12_000)]);

    desk.json(&["publish", "one"]);
    desk.json(&["seal", "two", "15", "16"]);
    assert_eq!(public(&desk), ["one", "two"]);
    assert_sealed(&desk, "one", &[(3_000, 4_000), (10_000, 12_000), (15_000, 16_000)]);
    desk.json(&["restrict", "one"]);
    assert_eq!(public(&desk), [""; 0]);
}
