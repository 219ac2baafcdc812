//! Recordings that came in before there were fingerprints.

use super::by_words::speech;
use super::*;

/// Stores a recording without a fingerprint.
fn add(desk: &Desk, name: &str, sound: &str, words: Vec<Word>) {
    let (archive, hash) = (archive(desk), sha256(name.as_bytes()).unwrap());
    let intake = archive.register(&forged(desk, name, hash), &Entry::default()).unwrap();
    intake.media().complete(&sample(sound)).unwrap();
    let transcript = Transcript { origin: Origin::plain("test"), duration_ms: 20_000, words };
    intake.finish(&transcript, None).unwrap();
}

/// Does to them what the migration does.
fn upgrade(desk: &Desk) {
    let migration = include_str!("../../../src/archive/format_2/copies.sql");
    let step = migration.split(';').find(|step| step.contains("INSERT INTO fingerprints")).unwrap();
    rusqlite::Connection::open(desk.path("index/archive.sqlite"))
        .unwrap()
        .execute(step, [])
        .unwrap();
}

#[test]
fn open_copies_are_reported_once_and_later_restrictions_reach_them() {
    let desk = Desk::without_model();
    for (name, sound) in [("sealed", MILL), ("open", DROUGHT), ("waiting", LIBRARY)] {
        add(&desk, name, sound, speech(1, 40));
    }
    desk.json(&["publish", "sealed", "open"]);
    desk.json(&["seal", "sealed", "3", "4"]);
    upgrade(&desk);
    let told = desk.run(&["status"]).err;
    assert!(
        told.contains("open (") && told.contains("of sealed (") && told.contains("1 of 1"),
        "{told}"
    );
    assert_eq!(desk.run(&["status"]).err, "");
    assert!(notes(&desk, "waiting").contains("held because"));

    desk.json(&["seal", "sealed", "10", "11"]);
    assert_eq!(public(&desk), ["open", "sealed"]);
    assert_sealed(&desk, "open", &[(10_000, 11_000)]);
    desk.json(&["restrict", "sealed"]);
    assert_eq!(public(&desk), [""; 0]);
}

#[test]
fn their_sound_is_compared_before_an_ingest_publishes_and_before_they_are_removed() {
    let desk = Desk::without_model();
    for (name, sound) in [("private", MILL), ("open", MILL), ("removed", DROUGHT)] {
        add(&desk, name, sound, Vec::new());
    }
    desk.json(&["publish", "open"]);
    desk.json(&["restrict", "private"]);
    upgrade(&desk);
    desk.json(&["remove", "removed"]);
    desk.clip(MILL, "tapes/mill.wav");
    desk.clip(DROUGHT, "tapes/drought.wav");
    ingest(&desk);
    let told = archive(&desk).notices().unwrap();
    assert!(told.len() == 1 && told[0].file == "open" && told[0].text.contains("is a copy"));
    assert_eq!(public(&desk), ["open"]);
    assert!(archive(&desk).older_sounds(false).unwrap().is_empty());
}
