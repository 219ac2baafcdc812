//! A name reaches all that it should close, and nothing that was not meant.

use std::fs;

use super::*;

fn access_of(desk: &Desk, id: &str) -> String {
    Archive::open(&desk.path("index")).unwrap().named(id).unwrap().access.name().to_string()
}

#[test]
fn an_empty_or_ambiguous_name_changes_nothing() {
    let desk = Desk::without_model();
    let [ann, bob] = ["ann", "bob"].map(|name| tape(&desk, name, "zanzibar"));
    desk.refuses(&["remove", "--collection", "", "--yes"], "no recording is in");
    desk.refuses(&["remove", ""], "no recording has");
    desk.refuses(&["correct", "replace", "mill", "mull", "--collection", ""], "no recording is in");
    for name in ["bob.wav", "tapes"] {
        desk.json(&["edit", &ann, "--set", &format!("identifier={name}")]);
        desk.refuses(&["remove", name, "--yes"], "fits several");
    }
    desk.json(&["edit", &ann, &bob, "--set", "identifier=n/a"]);
    desk.refuses(&["publish", "n/a"], "fits several");
    assert_eq!(desk.listed("access").len(), 2);

    // An interview's folder often has its name.
    desk.json(&["edit", &ann, &bob, "--set", "identifier=tapes"]);
    desk.json(&["restrict", "tapes"]);
    assert_eq!([&ann, &bob].map(|id| access_of(&desk, id)), ["private"; 2]);
}

#[test]
fn closing_reaches_parts_in_another_case_and_files_behind_links() {
    let desk = Desk::without_model();
    let ids = ["ann", "bob", "cyd"].map(|name| tape(&desk, name, "zanzibar"));
    let access = || ids.each_ref().map(|id| access_of(&desk, id));
    desk.json(&["publish", "--all"]);
    desk.json(&["edit", &ids[0], "--set", "identifier=ÉT-1", "--set", "collection=Town"]);
    desk.json(&["edit", &ids[1], "--set", "part_of=ét-1", "--set", "collection=town"]);
    desk.json(&["restrict", "ÉT-1"]);
    assert_eq!(access(), ["private", "private", "public"]);

    fs::create_dir(desk.path("tape")).unwrap();
    std::os::unix::fs::symlink("../tapes/cyd.wav", desk.path("tape/link.wav")).unwrap();
    desk.json(&["publish", &ids[0]]);
    desk.json(&["restrict", "tape"]);
    assert_eq!(access(), ["public", "private", "private"]);
}

#[test]
fn a_path_neither_opens_nor_quietly_removes_what_it_held_before() {
    let desk = Desk::without_model();
    let earlier = tape(&desk, "ann", "zanzibar");
    desk.json(&["restrict", &earlier]);
    let later = tape(&desk, "ann", "timbuktu");
    desk.json(&["restrict", "tapes/ann.wav", "--readers"]);
    assert_eq!([&earlier, &later].map(|id| access_of(&desk, id)), ["private", "private"]);
    desk.refuses(&["remove", "tapes/ann.wav"], "2 recordings");
}
