//! `check`, `backup` and `reindex`

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use hearken::archive::Role;

use super::*;

fn files(desk: &Desk, folder: &str, ending: &str) -> Vec<PathBuf> {
    let all = walkdir::WalkDir::new(desk.path(folder))
        .into_iter()
        .flatten()
        .map(|entry| entry.into_path());
    all.filter(|path| path.to_str().unwrap().ends_with(ending)).collect()
}

fn spoil(file: &PathBuf) {
    let mut bytes = fs::read(file).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle..].iter_mut().take(8_192).for_each(|byte| *byte ^= 0x55);
    fs::write(file, bytes).unwrap();
}

fn stocked() -> Desk {
    let desk = Desk::without_model();
    for name in ["ann", "bob"] {
        tape(&desk, name);
    }
    desk.json(&["ingest", "tapes", "--publish"]);
    desk.json(&["seal", "bob.wav", "1.5", "1.9"]);
    desk
}

#[test]
fn check_makes_again_what_it_can_and_names_what_it_cannot() {
    let desk = stocked();
    desk.write("1950-news.txt", "The harbour was full of boats that morning.");
    desk.json(&["texts", "add", "1950-news.txt"]);
    assert_eq!(
        desk.json(&["check"]),
        json!({"recordings": 2, "originals": 2, "repaired": [], "problems": []})
    );

    files(&desk, "index", ".idx")
        .iter()
        .chain(&files(&desk, "index/models", ".lm"))
        .for_each(spoil);
    fs::write(&files(&desk, "index/media", ".mp3")[0], "short").unwrap();
    spoil(&files(&desk, "index/media", ".mp3")[1]);
    let repaired = desk.json(&["check"])["repaired"].to_string();
    assert_eq!(repaired.matches("access copy").count(), 2);
    for part in [
        "access copy",
        "the search index",
        "general language model",
        "1950s language model",
        "library's index",
    ] {
        assert!(repaired.contains(part), "{repaired}");
    }
    assert_eq!(desk.json(&["check"])["repaired"], json!([]));
    assert_eq!(desk.json(&["search", "harbour"])["total"], 2);

    desk.ffmpeg(&[desk.path("tapes/ann.wav")], "-c copy -metadata title=Retagged new.wav");
    fs::rename(desk.path("new.wav"), desk.path("tapes/ann.wav")).unwrap();
    assert!(desk.json(&["check"])["problems"] == json!([]));
    spoil(&desk.path("tapes/ann.wav"));
    fs::remove_file(desk.path("tapes/bob.wav")).unwrap();
    let ran = desk.run(&["check"]);
    assert!(
        ran.code == 1
            && ran.err.contains("ann.wav: it has changed")
            && ran.err.contains("bob.wav: this original is missing"),
        "{}",
        ran.err
    );
    spoil(&desk.path("index/archive.sqlite"));
    let ran = desk.run(&["check"]);
    assert!(ran.code == 1 && ran.err.contains("backup"), "{}", ran.err);
    desk.write("index/archive.sqlite", "");
    assert!(desk.run(&["check"]).err.contains("emptied"));
}

#[test]
fn a_backup_copied_over_the_archive_gets_none_of_the_later_changes() {
    let desk = stocked();
    let log_size = || desk.path("index/archive.sqlite-wal").metadata().map_or(0, |log| log.len());
    for signal in ["TERM", "KILL"] {
        let mut server = desk.serve(&[]);
        desk.json(&["backup", signal]);
        desk.json(&["correct", "replace", "harbour", "port", "--apply"]);
        assert_eq!(server.search("port")["total"], 2);
        assert_eq!(server.get("/health").status, 200);
        server.process.signal(signal);
        server.process.0.wait().unwrap();
        assert_eq!(log_size() == 0, signal == "TERM");
        let mut copy = std::process::Command::new("cp");
        copy.arg("-r").arg(desk.path(signal).join(".")).arg(desk.path("index"));
        assert_eq!(Ran::of(&mut copy).code, 0);
        desk.json(&["check"]);
        assert_eq!(desk.json(&["search", "harbour"])["total"], 2);
        desk.json(&["restore", "--confirm"]);
    }
}

#[test]
fn an_archive_from_an_older_backup_does_not_replace_a_newer_one() {
    let desk = stocked();
    tape(&desk, "cyd");
    desk.write("ann.txt", "The harbour froze in the winter, and the boats stayed in.");
    desk.write("closing.csv", "file,access\ntapes/ann.wav,private\n");
    let changes = [
        "ingest tapes",
        "seal ann.wav 1 2",
        "ingest tapes/ann.wav --catalogue closing.csv",
        "names add O’Nym",
        "names add O’Nym --sounds onim",
        "names remove o'nym",
        "texts add ann.txt",
        "eval references add ann.txt --force",
        "eval references remove ann.wav",
    ];
    for (number, change) in changes.into_iter().enumerate() {
        let name = &format!("older-{number}");
        desk.json(&["backup", name]);
        desk.json(&Vec::from_iter(change.split(' ')));
        desk.json(&["backup", "newer"]);
        let ran = desk.run(&["backup", "newer", "--archive", name]);
        assert!(ran.code == 1 && ran.err.contains("later work"), "{change}: {}", ran.err);
    }
}

#[test]
fn damage_to_the_archive_does_not_reach_its_backup() {
    let desk = stocked();
    desk.write("1950-news.txt", "The harbour was full of boats that morning.");
    desk.json(&["texts", "add", "1950-news.txt"]);
    desk.write("safe/lost+found/1", "");
    desk.json(&["backup", "safe"]);

    let copy = &files(&desk, "index/media", ".mp3")[0];
    fs::write(copy, vec![0; fs::read(copy).unwrap().len()]).unwrap();
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(60);
    fs::File::options().append(true).open(copy).unwrap().set_modified(later).unwrap();
    desk.refuses(&["backup", "safe"], ".mp3 is missing or damaged");
    fs::remove_file(copy).unwrap();
    desk.refuses(&["backup", "first"], ".mp3 is missing or damaged");

    let database = desk.path("index/archive.sqlite");
    let sql = "SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size
               WHERE name = 'text_bodies'";
    let db = rusqlite::Connection::open(&database).unwrap();
    let page = db.query_row(sql, [], |row| row.get::<_, u32>(0)).unwrap() as usize;
    drop(db);
    let mut bytes = fs::read(&database).unwrap();
    // The page's count of rows.
    bytes[page + 3..page + 5].fill(0);
    fs::write(&database, bytes).unwrap();
    desk.refuses(&["backup", "safe"], "database is damaged");

    assert_eq!(desk.json(&["check", "--archive", "safe"])["repaired"], json!([]));
    let (safe, mut kept) = (Archive::open(&desk.path("safe")).unwrap(), String::new());
    let keep = |text: &str| {
        kept += text;
        Ok(())
    };
    safe.each_text(&safe.shelves().unwrap()[0], keep).unwrap();
    assert!(kept.contains("full of boats"));
}

#[test]
fn moving_the_originals_does_not_bring_back_what_an_old_catalogue_said() {
    let desk = Desk::without_model();
    tape(&desk, "ann");
    let move_to = |from: &str, to: &str, speaker: &str| {
        fs::rename(desk.path(from), desk.path(to)).unwrap();
        let rows = format!("file,identifier,speaker\nann.wav,OH-1,{speaker}\n");
        desk.write(&format!("{to}/catalogue.csv"), rows);
        desk.json(&["ingest", to]);
    };
    move_to("tapes", "old", "Ann Read");
    move_to("old", "new", "Ann Reed");
    desk.write("update.csv", "identifier,speaker\noh-1,O’Nym\n");
    desk.json(&["catalogue", "import", "update.csv"]);
    move_to("new", "drive", "Ann Reed");
    move_to("drive", "old", "Ann Reed");
    let found = desk.json(&["search", "harbour", "--recording", "oH-1", "--speaker", "O'Nym"]);
    assert_eq!(found["hits"][0]["speaker"], "O’Nym");
    assert_eq!(desk.run(&["search", "harbour", "--recording", "OH-2"]).code, 1);
    desk.write("OH-1_transcript.txt", "ann saw a zeppelin");
    desk.json(&["eval", "references", "add", "OH-1_transcript.txt"]);
    assert!(desk.run(&["eval", "transcripts"]).err.contains("ingest --refresh"));
}

#[test]
fn a_backup_made_while_serving_restores_everything() {
    let desk = stocked();
    let server = desk.serve(&[]);
    let [sound, words] = ["wav", "json"]
        .map(|kind| fs::read(desk.path(&tape(&desk, "cyd")).with_extension(kind)).unwrap());
    let editor = server.as_role(Role::Editor);
    editor.upload("/desk/upload", &[], &[("cyd.wav", &sound), ("cyd.json", &words)]);
    wait_until("the upload is in", || desk.json(&["status"])["total"] == 3);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            (0..5).for_each(|_| {
                drop(desk.json(&[
                    "edit",
                    "ann.wav",
                    "--set",
                    &format!("place={}", fastrand::u32(..)),
                ]))
            })
        });
        assert_eq!(desk.json(&["backup", "safe"])["copied"], 8);
    });
    desk.json(&["remove", "ann.wav", "--yes"]);
    assert_eq!(desk.json(&["backup", "safe"])["copied"], 0);
    assert_eq!(files(&desk, "safe", ".mp3").len(), 2);
    for (target, cause) in [("tapes", "other files"), ("index/copy", "inside the archive")] {
        assert!(desk.run(&["backup", target]).err.contains(cause));
    }

    desk.json(&["check", "--archive", "safe"]);
    let upload = files(&desk, "index/uploads", "cyd.wav").remove(0);
    for harm in [|file| fs::write(file, "short"), |file| fs::remove_file(file)] {
        harm(&upload).unwrap();
        let ran = desk.run(&["backup", "safe"]);
        assert!(ran.code == 1 && ran.err.contains("cyd.wav is missing or damaged"), "{}", ran.err);
        assert!(fs::read(&files(&desk, "safe", "cyd.wav")[0]).unwrap() == sound);
    }
    desk.json(&["names", "add", "Bob", "--archive", "other"]);
    assert!(desk.run(&["backup", "safe", "--archive", "other"]).err.contains("another archive"));

    let before = desk.json(&["search", "harbour"]);
    drop(editor);
    drop(server);
    let new = Desk::without_model();
    fs::rename(desk.path("safe"), new.path("index")).unwrap();
    fs::rename(desk.path("index"), desk.path("lost")).unwrap();
    assert_eq!(new.json(&["search", "harbour"]), before);
    assert_eq!(new.json(&["check"])["originals"], 2);
    new.json(&["restore", "--confirm"]);
    let server = new.serve(&[]);
    assert_eq!(
        (&server.search("harbour")["total"], &server.search(SECRET)["total"]),
        (&json!(1), &json!(0))
    );
    assert_eq!(server.try_password("editor", crate::members::PASSWORD).status, 303);
    let ran = desk.run(&["backup", new.path("index").to_str().unwrap(), "--archive", "lost"]);
    assert!(ran.err.contains("used as an archive"), "{}", ran.err);
}

#[test]
fn searches_and_changes_go_on_through_a_reindex() {
    let desk = stocked();
    for number in 0..40 {
        desk.plant(&number.to_string(), &"The boats came home to the harbour. ".repeat(100), true);
    }
    let (server, is_done) = (desk.serve(&[]), AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                assert_eq!(server.search("harbour")["recordings"], 42);
            }
        });
        let changes = scope.spawn(|| {
            (0..20).for_each(|number| {
                drop(desk.plant(&format!("late {number}"), "A latecomer.", true))
            })
        });
        let codes = [(); 6].map(|()| desk.run(&["reindex"]).code);
        let changed = changes.join();
        is_done.store(true, Ordering::Relaxed);
        assert!(codes == [0; 6] && changed.is_ok());
    });
    assert_eq!(server.search("latecomer")["recordings"], 20);
    Index::verify(&Archive::open(&desk.path("index")).unwrap()).unwrap();
}

#[test]
fn an_access_copy_that_cannot_be_written_is_not_blamed_on_its_recording() {
    let desk = Desk::without_model();
    let archive = Archive::open_or_create(&desk.path("index")).unwrap();
    (0..=255).for_each(|byte| desk.write(&format!("index/media/{byte:02x}"), "not a folder"));
    tape(&desk, "ann");
    desk.refuses(&["ingest", "tapes"], "cannot write its access copy");
    assert!(archive.set_aside().unwrap().is_empty());
    std::fs::remove_dir_all(desk.path("index/media")).unwrap();
    desk.json(&["ingest", "tapes"]);
    assert_eq!(recordings(&archive).len(), 1);
}
