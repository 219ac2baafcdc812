//! Sealed words, when the transcript changes around them.

use hearken::correct::{Edit, save};
use hearken::transcript::Kind;

use super::*;

const SAID: &str = "We worked at the mill. It was old Zanzibar who took the money home.";

fn sealed(desk: &Desk, words: Vec<Word>) -> String {
    let about = Description { title: "Mill".into(), ..Description::default() };
    let id = desk.plant_words(&about, None, words, true);
    desk.json(&["seal", &id, "4", "4.4", "--until", "2990-01-01"]);
    id
}

fn public_text(desk: &Desk) -> String {
    let text = desk.run(&["export", "transcripts", "--public", "--format", "txt"]).out;
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn type_over(desk: &Desk, id: &str, text: &str) {
    let (archive, recording) = opened(desk, id);
    let passage = archive.passages(&recording).unwrap()[0].key;
    let edit = Edit { passage, text: Some(text.into()), ..Edit::default() };
    save(&archive, &recording, &[edit]).unwrap();
}

#[test]
fn a_new_transcript_with_other_times_frees_no_sealed_word() {
    for kind in [Kind::Machine, Kind::Imported] {
        let desk = Desk::without_model();
        let id = sealed(&desk, timed(SAID));
        let mut words = timed(&SAID.replace("Zanzibar", "Zanzibarre"));
        for word in &mut words {
            (word.start_ms, word.end_ms) = (word.start_ms + 500, word.end_ms + 500);
        }
        if kind == Kind::Machine {
            let about = Description { title: "Mill".into(), ..Description::default() };
            desk.plant_words(&about, None, words, true);
        } else {
            let (archive, recording) = opened(&desk, &id);
            let origin = Origin::imported("a list");
            let late = Transcript { origin, duration_ms: recording.duration_ms, words };
            archive.add_transcript(&recording, &late).unwrap();
        }
        assert_eq!(
            public_text(&desk),
            "We worked at the mill. It was [sealed] who took the money home."
        );
        let seals = opened(&desk, &id).1.seals;
        assert_eq!((&seals[1].span_ms, seals[1].until), (&(4_500..4_900), seals[0].until));
    }
}

#[test]
fn pasting_a_sealed_word_elsewhere_does_not_free_it() {
    let desk = Desk::without_model();
    let id = sealed(&desk, timed(SAID));
    type_over(&desk, &id, &SAID.replace("worked", "all worked"));
    assert_eq!(opened(&desk, &id).1.seals.len(), 1);
    type_over(&desk, &id, &SAID.replace("We", "We (old Zanzibar who took)"));
    let text = public_text(&desk);
    assert!(!text.contains("Zanzibar") && text.ends_with("who took the money home."), "{text}");
}

#[test]
fn a_sealed_name_that_the_machine_missed_stays_sealed_when_it_is_typed_in() {
    let desk = Desk::without_model();
    let mut words = timed(SAID);
    words.drain(7..9);
    let id = sealed(&desk, words);
    type_over(&desk, &id, &SAID.replace("old ", ""));
    assert_eq!(
        public_text(&desk),
        "We worked at the mill. It was [sealed] who took the money home."
    );
}
