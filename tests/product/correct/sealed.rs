//! Sealed words, wherever an editor puts them.

use hearken::correct::{Edit, add_passage, save, undo};

use super::*;

const FIRST: &str = "We worked at the mill.";
const SEALED: &str = "I know that Zanzibar hid the wages and we did too.";
const LAST: &str = "Then the meal was sold to Smith and we did not stay.";
/// The number of the last passage, which is five minutes after the sealed one.
const FAR: usize = 32;

/// Briskly spoken, so that a long pause ends each passage.
fn well_apart(texts: &[&str]) -> Vec<Word> {
    let brisk = |ms: u32| ms - ms % 10_000 * 2 / 5;
    let word =
        |word: Word| Word { start_ms: brisk(word.start_ms), end_ms: brisk(word.end_ms), ..word };
    apart(texts).into_iter().map(word).collect()
}

fn sealed(desk: &Desk) -> Tape<'_> {
    let texts = [&[FIRST, SEALED][..], &["And so on."; FAR - 2], &[LAST]].concat();
    let tape = Tape::plant(desk, "Mill", well_apart(&texts));
    tape.archive().seal(&tape.recording(), 9_900..16_000, None, "").unwrap();
    tape
}

impl Tape<'_> {
    /// One save, of passages by their numbers.
    fn type_in(&self, texts: &[(usize, &str)]) {
        let (archive, recording) = (self.archive(), self.recording());
        let passages = archive.passages_to_edit(&recording).unwrap();
        let edit = |&(number, text): &(usize, &str)| Edit {
            passage: passages[number].key,
            text: Some(text.into()),
            ..Edit::default()
        };
        save(&archive, &recording, &Vec::from_iter(texts.iter().map(edit))).unwrap();
    }

    fn public_text(&self) -> String {
        let archive = self.archive();
        let recording = archive.recording(Viewer::Public, &self.id).unwrap().unwrap();
        hearken::transcript::text_of(&archive.words(&recording).unwrap())
    }

    fn version(&self) -> i64 {
        self.archive().current_change(&self.recording()).unwrap().version
    }
}

#[test]
fn any_run_that_is_cut_and_pasted_far_away_stays_sealed() {
    let words: Vec<&str> = SEALED.split(' ').collect();
    let runs = [0..11, 0..1, 0..2, 1..2, 3..4, 4..5, 6..7, 3..5, 5..7, 8..10, 8..11, 2..6];
    for (number, run) in runs.into_iter().enumerate() {
        let desk = Desk::without_model();
        let tape = sealed(&desk);
        let (before, cut) = (tape.public_text(), words[run.clone()].join(" "));
        let (left, pasted) =
            ([&words[..run.start], &words[run.end..]].concat().join(" "), format!("{cut} {LAST}"));
        if number % 2 == 0 {
            tape.type_in(&[(1, &left)]);
            tape.type_in(&[(0, &FIRST.replace("worked", "walked"))]);
            tape.type_in(&[(0, FIRST)]);
            tape.type_in(&[(FAR, &pasted)]);
        } else {
            tape.type_in(&[(1, &left), (FAR, &pasted)]);
        }
        assert_eq!(tape.texts().last(), Some(&pasted));
        assert_eq!(tape.public_text(), before, "{cut}");
    }
}

#[test]
fn a_copy_is_sealed_however_it_comes() {
    let ways: [&dyn Fn(&Tape); 8] = [
        &|tape| tape.type_in(&[(FAR, &LAST.replace("Smith", "Zanzibar's son"))]),
        &|tape| tape.type_in(&[(FAR, &format!("zanzibar{LAST}"))]),
        &|tape| tape.type_in(&[(FAR, &format!("{LAST}{SEALED}"))]),
        &|tape| tape.type_in(&[(FAR, &format!("I know that Zanzibarre hid the wages. {LAST}"))]),
        &|tape| drop(tape.desk.json(&["correct", "replace", "meal", "Zanzibar", "--apply"])),
        &|tape| {
            drop(
                add_passage(&tape.archive(), &tape.recording(), 205_000, "said Zanzibar", "")
                    .unwrap(),
            )
        },
        &|tape| {
            tape.desk.json(&["correct", "suggestions", "on"]);
            let (text, passage) = (LAST.replace("Smith", "Zanzibar"), &tape.passages()[FAR]);
            tape.archive().suggest(&tape.recording(), passage, &text, "", "a visitor").unwrap();
            tape.desk.json(&["correct", "suggestions", "accept", "1"]);
        },
        &|tape| {
            tape.type_in(&[(1, "")]);
            let texts = [&[FIRST][..], &["And so on."; FAR - 2], &[SEALED, LAST]].concat();
            let moved = Transcript {
                origin: Origin::imported("a list"),
                duration_ms: 330_000,
                words: apart(&texts),
            };
            tape.archive().add_transcript(&tape.recording(), &moved).unwrap();
        },
    ];
    for (number, way) in ways.into_iter().enumerate() {
        let desk = Desk::without_model();
        let tape = sealed(&desk);
        way(&tape);
        assert!(tape.texts()[2..].concat().to_lowercase().contains("zanzibar"), "{number}");
        let public = tape.public_text().to_lowercase();
        assert!(!public.contains("zanzibar") && !public.contains("wages"), "{number}: {public}");
        assert!(public.contains("was sold to"), "{number}: {public}");
    }
}

#[test]
fn undoing_a_move_that_came_before_the_seal_frees_nothing() {
    for goes_back in [false, true] {
        let desk = Desk::without_model();
        let tape =
            Tape::plant(&desk, "Mill", well_apart(&[&[SEALED][..], &["And so on."; FAR]].concat()));
        let first = tape.version();
        tape.type_in(&[(0, ""), (FAR, SEALED)]);
        let (archive, moved) = (tape.archive(), tape.version());
        archive.seal(&tape.recording(), 315_000..330_000, None, "").unwrap();
        if goes_back {
            archive.go_back(&tape.recording(), first, moved).unwrap();
        } else {
            undo(&archive, &tape.recording(), moved).unwrap();
        }
        assert_eq!(tape.texts()[0], SEALED);
        assert!(tape.public_text().starts_with("And so on."), "{}", tape.public_text());
    }
}

#[test]
fn ordinary_corrections_seal_nothing() {
    let desk = Desk::without_model();
    let tape = sealed(&desk);
    for text in [
        "Then the mill was sold to Smith and we did not stay.",
        "Then the old mill was sold to Mr Smith and we did not stay too long.",
        "And then the old mill was sold to Mr Smith, and I did now stay too long.",
        "And then the old mill was sold to Mr Smith, and I did know stay too long.",
    ] {
        tape.type_in(&[(FAR, text)]);
        assert!(tape.public_text().ends_with(text), "{}", tape.public_text());
    }
    assert_eq!(tape.recording().seals.len(), 1);
}

#[test]
fn words_that_leave_a_seal_keep_its_date_and_a_lifted_seal_stays_lifted() {
    let desk = Desk::without_model();
    let tape = sealed(&desk);
    desk.json(&["seal", &tape.id, "318", "320", "--until", "2990-01-01"]);
    tape.type_in(&[(FAR, &format!("Zanzibar {LAST}"))]);
    let seals = tape.recording().seals;
    assert_eq!(Vec::from_iter(seals.iter().map(|seal| seal.until.is_some())), [false, true, false]);
    seals[1..].iter().for_each(|seal| drop(desk.json(&["unseal", &tape.id, &seal.id])));
    tape.type_in(&[(0, "We left.")]);
    assert!(tape.public_text().contains("Zanzibar Then"));
}

#[test]
fn no_series_of_moves_and_undos_frees_a_sealed_word() {
    for seed in 0..12 {
        let (desk, mut random) = (Desk::without_model(), fastrand::Rng::with_seed(seed));
        let text = |number: usize| {
            let kind = if number % 7 == 3 { "secret" } else { "open" };
            Vec::from_iter((0..6).map(|at| format!("{kind}{number}x{at}"))).join(" ") + "."
        };
        let texts = Vec::from_iter((0..21).map(text));
        let tape =
            Tape::plant(&desk, "Mill", apart(&Vec::from_iter(texts.iter().map(String::as_str))));
        let archive = tape.archive();
        for start in [30_000, 100_000, 170_000] {
            archive.seal(&tape.recording(), start..start + 3_000, None, "").unwrap();
        }
        let mut clipboard = Vec::new();
        for _ in 0..30 {
            let number = if random.bool() { random.usize(..21) } else { 3 + 7 * random.usize(..3) };
            let text = archive.passages_to_edit(&tape.recording()).unwrap()[number].text();
            let mut words = Vec::from_iter(text.split_whitespace().map(String::from));
            let start = random.usize(..=words.len());
            let chosen = start..random.usize(start..=words.len());
            match random.u8(..6) {
                0 | 1 => clipboard = words.drain(chosen).collect(),
                2 => clipboard = words[chosen].to_vec(),
                3 => drop(words.splice(chosen, clipboard.clone())),
                4 => drop(words.splice(start..start, clipboard.clone())),
                _ => drop(undo(&archive, &tape.recording(), tape.version() - random.i64(0..2))),
            }
            if words.join(" ") != text {
                tape.type_in(&[(number, &words.join(" "))]);
            }
            assert!(!tape.public_text().contains("secret"), "seed {seed}: {}", tape.public_text());
        }
        assert!(tape.public_text().contains("open"));
    }
}
