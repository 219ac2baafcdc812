//! "Add to this upload"

use hearken::archive::Role;

use super::uploads::{UPLOAD, finished, uploaded};
use super::*;

const BOX_A: (&str, &[u8]) = ("boxA.csv", b"file,title,access\na.wav,Mill,private\n");

fn add(server: &Server, files: &[(&str, &[u8])]) {
    assert_eq!(server.as_role(Role::Editor).upload(UPLOAD, &[("job", "1")], files).status, 303);
}

fn content(desk: &Desk, name: &str) -> Option<Vec<u8>> {
    let upload = std::fs::read_dir(desk.path("index/uploads")).unwrap().next()?.unwrap();
    std::fs::read(upload.path().join(name)).ok()
}

/// Starts job 1, and then publishes in bulk. The result is each file's access.
fn run(desk: &Desk) -> Vec<(String, String)> {
    desk.json(&["queue", "start", "1"]);
    let ended = finished(desk, 1);
    assert_eq!(ended["state"], "done", "{ended}");
    desk.json(&["publish", "--all"]);
    desk.listed("access")
}

#[test]
fn a_mended_catalogue_replaces_only_itself() {
    let desk = with_tapes(&["a.wav", "b.wav"], "");
    let tapes = ["a.wav", "a.json", "b.wav", "b.json"].map(|name| (name, tape_file(&desk, name)));
    let tapes = tapes.each_ref().map(|(name, content)| (*name, content.as_slice()));
    let server = desk.serve(&[]);
    let faulty = ("boxB.csv", b"file,title\nbee.wav,Loom\n".as_slice());
    server.as_role(Role::Editor).upload(UPLOAD, &[], &[&tapes[..], &[BOX_A, faulty]].concat());
    let before = uploaded(&desk);
    add(&server, &[&tapes[..], &[("boxB.csv", b"file,title\nb.wav,Loom\n")]].concat());
    let mut after = uploaded(&desk);
    assert_eq!(after.pop().unwrap(), "boxB.csv.bak");
    assert_eq!(after, before, "what is sent again is not doubled");
    assert_eq!(run(&desk), [("a.wav".into(), "private".into()), ("b.wav".into(), "public".into())]);
    assert_eq!(column(&desk, "title"), ["Mill", "Loom"]);
}

#[test]
fn another_boxs_catalogue_replaces_nothing_whatever_its_name() {
    for (name, kept_as) in [("boxB.csv", "boxB.csv"), ("boxA.csv", "boxA (2).csv")] {
        let desk = with_tapes(&["a.wav", "b.wav"], "");
        let [a, a_words, b, b_words] =
            ["a.wav", "a.json", "b.wav", "b.json"].map(|name| tape_file(&desk, name));
        let server = desk.serve(&[]);
        let editor = server.as_role(Role::Editor);
        editor.upload(UPLOAD, &[("hold", "on")], &[("a.wav", &a), ("a.json", &a_words), BOX_A]);
        assert!(
            editor.get("/desk/queue/1").text().contains("name=\"outdated\" value=\"boxA.csv\"")
        );
        add(&server, &[("b.wav", &b), ("b.json", &b_words), (name, b"file,title\nb.wav,Loom\n")]);
        assert!(uploaded(&desk).contains(&kept_as.into()));
        assert_eq!(run(&desk)[0].1, "private");
    }
}

#[test]
fn a_good_file_takes_the_place_and_the_row_of_a_bad_one() {
    let tapes = with_tapes(&["a.wav"], "");
    let [whole, words] = ["a.wav", "a.json"].map(|name| tape_file(&tapes, name));
    let mut cut_and_retagged = whole[..whole.len() / 2].to_vec();
    cut_and_retagged[100] ^= 1;
    for bad in [&[][..], &whole[..whole.len() / 2], &cut_and_retagged, b"<html>Not found</html>"] {
        let desk = Desk::without_model();
        let server = desk.serve(&[]);
        let files = [("a.wav", bad), ("a.json", &words), BOX_A];
        server.as_role(Role::Editor).upload(UPLOAD, &[("hold", "on")], &files);
        if bad.is_empty() {
            desk.json(&["queue", "start", "1"]);
            assert_eq!(finished(&desk, 1)["state"], "failed");
        }
        add(&server, &[("a.wav", &whole)]);
        add(&server, &[("a.wav", &whole[..1_000])]);
        let mut names = uploaded(&desk);
        names.retain(|name| name != "a.wav.bak");
        assert_eq!(names, ["a.json", "a.wav", "boxA.csv"]);
        let lost = Some(bad.to_vec()).filter(|bad| !whole.starts_with(bad));
        assert_eq!(content(&desk, "a.wav.bak"), lost, "only what the good file has too may go");
        assert_eq!(run(&desk), [("a.wav".into(), "private".into())]);
    }
}

#[test]
fn a_second_whole_tape_of_one_name_replaces_neither_the_first_nor_its_transcript() {
    let desk = with_tapes(&["a.wav"], "");
    tape_with(&desk, "tapes/b.wav", "", "the woollen loom");
    let [a, a_words, b, b_words] =
        ["a.wav", "a.json", "b.wav", "b.json"].map(|name| tape_file(&desk, name));
    let server = desk.serve(&[]);
    let files = [("a.wav", a.as_slice()), ("a.json", &a_words)];
    server.as_role(Role::Editor).upload(UPLOAD, &[("hold", "on")], &files);
    add(&server, &[("a.json", &b_words), ("a.wav", &b)]);
    assert_eq!(uploaded(&desk), ["a (2).json", "a (2).wav", "a.json", "a.wav"]);
}

#[test]
fn a_catalogue_of_the_same_name_drops_no_restriction_unasked() {
    for second in ["file,title\nb.wav,Loom\n", "file,title\na.wav,Mill\nb.wav,Loom\n"] {
        let desk = with_tapes(&["a.wav", "b.wav"], "");
        let [a, a_words, b, b_words] =
            ["a.wav", "a.json", "b.wav", "b.json"].map(|name| tape_file(&desk, name));
        let server = desk.serve(&[]);
        let files = [("b.wav", b.as_slice()), ("b.json", &b_words), BOX_A];
        server.as_role(Role::Editor).upload(UPLOAD, &[("hold", "on")], &files);
        add(&server, &[("boxA.csv", second.as_bytes())]);
        add(&server, &[("a.wav", &a), ("a.json", &a_words)]);
        assert_eq!(content(&desk, "boxA.csv").unwrap(), BOX_A.1);
        desk.json(&["queue", "start", "1"]);
        finished(&desk, 1);
        desk.run(&["publish", "--all"]);
        assert_eq!(desk.listed("access")[0], ("a.wav".into(), "private".into()));
    }
}

#[test]
fn a_transcript_that_is_sent_again_is_set_aside_and_goes_with_its_recording() {
    let desk = with_tapes(&["a.wav", "b.wav"], "");
    let tapes = ["a.wav", "a.json", "b.wav", "b.json"].map(|name| (name, tape_file(&desk, name)));
    let mut files = tapes.each_ref().map(|(name, content)| (*name, content.as_slice()));
    let words = std::mem::replace(&mut files[1].1, b"first try");
    let server = desk.serve(&[]);
    let editor = server.as_role(Role::Editor);
    editor.upload(UPLOAD, &[("hold", "on")], &files);
    add(&server, &[("a.json", b"second try")]);
    add(&server, &[("a.json", words)]);
    assert_eq!(content(&desk, "a.json.bak").unwrap(), b"first try");
    assert_eq!(content(&desk, "a.json (2).bak").unwrap(), b"second try");
    assert!(editor.get("/desk/queue/1").text().contains("a.json.bak"));
    assert_eq!(run(&desk).len(), 2);
    desk.json(&["remove", "a.wav", "--delete-uploads"]);
    assert_eq!(uploaded(&desk), ["b.json", "b.wav"]);
}
