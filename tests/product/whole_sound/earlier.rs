//! Recordings of which format 1 read only a part. Each comes in from a file that holds just that part,
//! which gives the hash and the transcript that format 1 gave, and the whole file then takes its place.

use super::*;

/// Marks all that the archive has as its migration does.
fn as_migrated(desk: &Desk) {
    let migration = include_str!("../../../src/archive/format_2/sounds.sql");
    open_database(desk).execute_batch(&format!("DROP TABLE partial_sounds; {migration}")).unwrap();
}

/// `tapes/a.wav` has ten seconds of sound, of which its header and the archive know five.
fn cut_short() -> Desk {
    let desk = Desk::new();
    desk.clip(MILL, "tapes/a.wav");
    desk.json(&["ingest", "--plain", "--publish", "tapes"]);
    desk.ffmpeg(&[sample(MILL)], "-t 10 whole.wav");
    let (mut stale, whole) = (read(&desk, "tapes/a.wav"), read(&desk, "whole.wav"));
    stale.extend(&whole[stale.len()..]);
    desk.write("tapes/a.wav", stale);
    desk
}

#[test]
fn a_cut_short_recording_stays_one_and_a_refresh_hears_the_rest() {
    let desk = cut_short();
    as_migrated(&desk);
    desk.write("a.txt", "I started at the Cotton Mill when I was fourteen years old.");
    desk.json(&["import", "a.txt"]);
    desk.json(&["seal", "a.wav", "0:01", "0:02"]);
    desk.write("tapes/copy.wav", read(&desk, "tapes/a.wav"));
    assert_eq!(desk.json(&["ingest", "--plain", "--publish", "tapes"])["skipped"], 2);
    assert_eq!(hits(&desk, "river"), 0);

    let refresh = || desk.json(&["ingest", "--plain", "--refresh"])["refreshed"].clone();
    let refreshed = &refresh()[0];
    assert_eq!((refreshed["duration"].as_f64(), hits(&desk, "river")), (Some(10.0), 1));
    assert_eq!(refreshed["seals"].as_array().unwrap().len(), 1);
    assert_ne!(refreshed["access"], "public", "nobody has heard the rest for what to seal");
    assert!(desk.json(&["search", "cotton"]).to_string().contains("Cotton Mill"));
    assert!(refresh()[0].is_null());
    assert_eq!(desk.json(&["ingest", "--plain", "whole.wav"])["skipped"], 1);
    assert_eq!(desk.json(&["check"])["repaired"], serde_json::json!([]));
}

#[test]
fn a_removed_recording_stays_out() {
    let desk = cut_short();
    let id = desk.listed("recording").remove(0).1;
    desk.json(&["remove", &id, "--yes"]);
    as_migrated(&desk);
    std::fs::rename(desk.path("tapes/a.wav"), desk.path("elsewhere.wav")).unwrap();
    assert_eq!(desk.json(&["ingest", "--plain", "--publish", "elsewhere.wav"])["removed"], 1);
}

#[test]
fn tapes_that_were_one_recording_by_their_tone_come_apart_and_stay_private() {
    let desk = Desk::new();
    for (name, file) in [(MILL, "a.m4a"), (LIBRARY, "b.m4a")] {
        tone_and_speech(&desk, name, 5, file);
        desk.ffmpeg(&[desk.path(file)], &format!("-map 0:0 -c copy tapes/{file}"));
    }
    let ingest =
        |more: &[&str]| desk.json(&[&["ingest", "--plain", "--publish", "tapes"], more].concat());
    ingest(&[]);
    desk.json(&["restrict", &desk.listed("recording")[0].1]);
    as_migrated(&desk);
    for file in ["a.m4a", "b.m4a"] {
        desk.write(&format!("tapes/{file}"), read(&desk, file));
    }
    assert_eq!(ingest(&[])["skipped"], 2);
    ingest(&["--refresh"]);
    ingest(&[]);
    assert_eq!([hits(&desk, "cotton"), hits(&desk, "library")], [1, 1]);
    let levels: Vec<_> = desk.listed("access").into_iter().map(|(_, access)| access).collect();
    assert_eq!(levels, ["private", "private"]);
}

/// Archives depend on this value.
#[test]
fn a_file_with_one_track_has_the_hash_that_format_1_gave_it() {
    assert_eq!(
        hearken::audio::sound_hash(&sample(MILL)).unwrap(),
        "2f2ea4f0dd45a9cddf0564e58a466ed50207f9da8f3394d60bdea14427a03566"
    );
}
