//! Hearken deletes, overwrites and moves only what it made.

mod commands;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use hearken::archive::Archive;

use crate::intake::tape_with;
use crate::support::*;

/// Other people's files and links, each with what it holds or points to.
#[derive(Default)]
struct Strewn(BTreeMap<PathBuf, Vec<u8>>);

impl Strewn {
    fn read(path: &PathBuf) -> Option<Vec<u8>> {
        let target = fs::read_link(path).map(|target| target.into_os_string().into_encoded_bytes());
        target.or_else(|_| fs::read(path)).ok()
    }

    fn watch(&mut self, path: PathBuf) {
        self.0.insert(path.clone(), Self::read(&path).unwrap());
    }

    /// Each holds its own path, so that none can pass for another.
    fn add(&mut self, desk: &Desk, folder: &str, names: &str) {
        for path in names.split_whitespace().map(|name| format!("{folder}/{name}")) {
            desk.write(&path, &path);
            self.watch(desk.path(&path));
        }
    }

    fn assert_unchanged(&self, after: &str) {
        let changed = self.0.iter().filter(|(path, was)| Self::read(path).as_ref() != Some(was));
        let changed: Vec<_> = changed.map(|(path, _)| path).collect();
        assert!(changed.is_empty(), "`{after}` changed {changed:?}");
    }
}

fn access_copy(desk: &Desk, name: &str) -> PathBuf {
    let archive = Archive::open(&desk.path("index")).unwrap();
    archive.access_copy(&archive.named(name).unwrap()).unwrap()
}

fn names_in(desk: &Desk, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(desk.path(folder)).unwrap().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_new_archive_is_refused_where_its_names_are_taken() {
    for taken in ["media/box1/a.wav", "uploads/a", "models/thesis.docx", "claims/1", "Media/a"] {
        let desk = Desk::without_model();
        desk.write(taken, "mine");
        let (before, name) = (names_in(&desk, ""), taken.split('/').next().unwrap());
        for command in ["ingest tapes", "names add Ann", "queue add tapes"] {
            let command = format!("{command} --archive .");
            desk.refuses(&Vec::from_iter(command.split(' ')), &format!("already has {name},"));
        }
        assert_eq!(names_in(&desk, ""), before);
    }

    let desk = Desk::without_model();
    desk.write("disk/masters/a.wav", "mine");
    fs::create_dir(desk.path("index")).unwrap();
    symlink(desk.path("disk"), desk.path("index/media")).unwrap();
    desk.refuses(&["names", "add", "Ann"], "already has media,");
    // An empty disk may be mounted there for the access copies.
    fs::rename(desk.path("disk/masters"), desk.path("disk/lost+found")).unwrap();
    desk.json(&["names", "add", "Ann"]);
}

#[test]
fn another_programs_database_is_refused_and_untouched() {
    for version in [0, 1] {
        let (desk, mut strewn) = (Desk::without_model(), Strewn::default());
        let db = rusqlite::Connection::open(desk.path("archive.sqlite")).unwrap();
        db.execute_batch(&format!("CREATE TABLE loans (box); PRAGMA user_version = {version}"))
            .unwrap();
        strewn.watch(desk.path("archive.sqlite"));
        desk.refuses(&["names", "add", "Ann", "--archive", "."], "is not Hearken's");
        strewn.assert_unchanged("names add");
    }
}

#[test]
fn removal_erases_its_own_from_among_masters_and_other_folders() {
    for is_linked in [false, true] {
        let (desk, mut strewn) = (Desk::without_model(), Strewn::default());
        desk.json(&["names", "add", "Ann"]);
        if is_linked {
            fs::create_dir(desk.path("disk")).unwrap();
            symlink(desk.path("disk"), desk.path("index/media")).unwrap();
        }
        tape_with(&desk, "index/media/box1/a.wav", "", "the zanzibar mill");
        tape_with(&desk, "index/media/box1/b.wav", "", "the cotton mill");
        desk.json(&["ingest", "index/media/box1"]);
        let copy = access_copy(&desk, "a.wav");
        let shelf = copy.parent().unwrap().to_str().unwrap();
        strewn.add(&desk, shelf, "@eaDir/thumbnail Thumbs.db");
        strewn.add(&desk, "index/media", "2f/@eaDir/thumbnail");
        for name in names_in(&desk, "index/media/box1") {
            strewn.watch(desk.path("index/media/box1").join(name));
        }
        desk.json(&["remove", "a.wav"]);
        strewn.assert_unchanged("remove");
        assert!(!copy.exists() && !copy.with_extension("peaks").exists());
        let database = fs::read(desk.path("index/archive.sqlite")).unwrap();
        assert!(!String::from_utf8_lossy(&database).contains("zanzibar"));
        desk.json(&["restrict", "b.wav"]);
    }
}

#[test]
fn removal_erases_the_access_copy_of_the_damaged_transfer_too() {
    let desk = Desk::new();
    desk.clip(MILL, "whole.flac");
    let whole = fs::read(desk.path("whole.flac")).unwrap();
    desk.write("tapes/a.flac", &whole[..whole.len() / 2]);
    desk.refuses(&["ingest", "tapes", "--plain"], "damaged");
    let first = access_copy(&desk, "a.flac");
    desk.json(&["backup", "safe"]);
    desk.write("tapes/a.flac", &whole);
    desk.json(&["ingest", "tapes", "--plain"]);
    assert_ne!(first, access_copy(&desk, "a.flac"));
    desk.json(&["remove", "a.flac"]);
    desk.json(&["backup", "safe"]);
    for folder in ["index/media", "safe/media"] {
        let mut entries = walkdir::WalkDir::new(desk.path(folder)).into_iter().flatten();
        assert!(entries.all(|entry| entry.file_type().is_dir()), "{folder}");
    }
}

#[test]
fn an_output_keeps_the_file_that_was_in_its_place() {
    let desk = Desk::without_model();
    tape_with(&desk, "tapes/a.wav", "", "the cotton mill");
    desk.write("a.txt", "The cotton mill.");
    desk.write("b.txt", "The woollen loom.");
    desk.write("corpus", r#"{"_id": "d", "title": "", "text": "cotton"}"#);
    desk.write("qrels", "query-id\tcorpus-id\tscore\nd\td\t1\n");
    for command in [
        "align tapes/a.json a.txt --out aligned.txt",
        "combine tapes/a.json tapes/a.json --out combined.txt",
        "eval transcripts --ref a.txt --hyp tapes/a.json --csv catalogue.csv",
        "eval search --corpus corpus --queries corpus --qrels qrels --run run",
        "lm train a.txt --out thesis.docx",
        "lm convert thesis.docx --out theirs.arpa",
        "lm compare a.txt b.txt --test a.txt --plot map.svg",
    ] {
        let words: Vec<_> = command.split(' ').collect();
        let (out, read) = (words[words.len() - 1], |name: &str| fs::read(desk.path(name)).unwrap());
        desk.write(out, "typed");
        let ran = desk.run(&words);
        assert!(ran.code == 0 && ran.err.contains(".bak"), "{command}: {}", ran.err);
        assert!(read(&format!("{out}.bak")) == b"typed" && read(out) != b"typed", "{command}");
    }
    symlink("a.txt", desk.path("link.txt")).unwrap();
    desk.refuses(&["combine", "tapes/a.json", "tapes/a.json", "--out", "link.txt"], "is a link");
}
