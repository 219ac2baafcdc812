//! The whole archive, out and in again.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::Command;

use hearken::archive::transcripts::references::Reference;
use hearken::archive::{AdapterScope, Installed, Original, Role};
use hearken::export::{Choice, restore};
use hearken::files::{Stamp, sha256};
use hearken::formats::bag::BagWriter;
use hearken::formats::segments::Script;
use hearken::transcript::{Alternative, Origin, Transcript};
use rusqlite::types::Value;

use super::*;

/// Every row of the tables that last, straight from SQLite.
fn rows(desk: &Desk, folder: &str) -> BTreeMap<String, Vec<Vec<Value>>> {
    let tables = Archive::open(&desk.path(folder)).unwrap().lasting_tables().unwrap();
    let db = rusqlite::Connection::open(desk.path(folder).join("archive.sqlite")).unwrap();
    let read = |table: String| {
        // The import itself is logged, and queues the recordings for the index.
        let unless = match table.as_str() {
            "log" => "WHERE detail != 'the whole archive'",
            "sqlite_sequence" => "WHERE name NOT IN ('log', 'to_index', 'revisions', 'secrets')",
            _ => "",
        };
        let mut select = db.prepare(&format!("SELECT * FROM {table} {unless}")).unwrap();
        let width = select.column_count();
        let rows = select.query_map([], |row| (0..width).map(|at| row.get(at)).collect());
        let rows = rows.unwrap().map(Result::unwrap).collect();
        (table, rows)
    };
    tables.into_iter().map(read).collect()
}

/// With something in every table.
fn well_used() -> Holdings {
    let holdings = Holdings::new();
    let Holdings { desk, archive, harbour, private, .. } = &holdings;
    let mut words = timed("The boats sailed home to the harbour.");
    (words[1].confidence, words[2].unplaced) = (0.37, true);
    words[1].alternatives = vec![Alternative { text: "two goats".into(), posterior: 0.21 }];
    let imported = Transcript { origin: Origin::imported("a list"), duration_ms: 3500, words };
    archive.add_transcript(&holdings.recording(harbour), &imported).unwrap();
    desk.json(&["correct", "replace", "sailed", "steamed", "--apply"]);
    desk.json(&["correct", "suggestions", "on"]);
    let recording = holdings.recording(harbour);
    let passage = &archive.passages(&recording).unwrap()[0];
    archive
        .suggest(&recording, passage, "The goats steamed home.", "I was there", "a visitor")
        .unwrap();
    let script = Script::of_text("The boats came home to the harbor.");
    let reference = Reference { file_name: "harbour.txt".into(), script, snr_db: Some(0.1 + 0.2) };
    archive.set_reference(&recording, &reference).unwrap();
    desk.write(
        "council.vtt",
        "WEBVTT\n\n00:00.000 --> 00:03.000\nThe zeppelin flew over a harbour.",
    );
    desk.json(&["import", "council.vtt", "--recording", private]);
    desk.json(&["restrict", "--collection", "Mill voices"]);
    holdings.set_access(&holdings.mill, Access::Public);
    desk.write(
        "1950-news.txt",
        "The harbour was full of boats that morning, and the town came to see.",
    );
    desk.json(&["texts", "add", "1950-news.txt"]);
    archive.set_fetched("news", "1").unwrap();
    // Only recognition surveys a recording's sound.
    let surveyed =
        "INSERT INTO sounds SELECT key, 12.3, 3400, 0.1, 7.5, 7, '[]' FROM recordings WHERE id = ?";
    rusqlite::Connection::open(desk.path("index/archive.sqlite"))
        .unwrap()
        .execute(surveyed, [harbour])
        .unwrap();
    desk.json(&["names", "add", "Ada Finch", "--sounds", "ayda finch"]);
    desk.json(&["documents", "add", "1950-news.txt", "--collection", "Papers"]);
    desk.json(&["documents", "sources", "--results", "5"]);
    let scope = AdapterScope::Speaker("Ada Finch".into());
    let adapter =
        Installed { scope, recognizer: "another".into(), wer_before: 2.0, wer_after: 1.0 };
    archive.install_adapter(&adapter, &[0, 255], &[holdings.recording(harbour)]).unwrap();
    desk.json(&["export", "settings", "--name", "Town Archive", "--email", "desk@example.org"]);
    holdings.set_access(private, Access::Private);
    desk.json(&[
        "remove",
        &desk.plant("Mistake", "The harbour was full of boats that morning, and", true),
        "--yes",
    ]);
    desk.json(&["catalogue", "columns", "Consent", "--allow", "Yes"]);
    archive.notify(&holdings.recording(harbour), "its file's name stands as its title").unwrap();
    // Only sound files, uploads and an upgrade leave these.
    let rest = "INSERT INTO fingerprints (sound_hash, words, peaks) VALUES ('a', x'0180', x'ff00'), ('b', NULL, x'');
        INSERT INTO fingerprint_hashes VALUES (-9007199254740993, 1, 8);
        INSERT INTO overlaps (source, target, shared) VALUES (1, 2, '{}');
        INSERT INTO former_sounds VALUES ('00');
        INSERT INTO partial_sounds VALUES ('00', NULL, 0);
        INSERT INTO uploaded_files VALUES ('00');
        INSERT INTO removed_uploads VALUES ('01', 1);
        INSERT INTO ohms_indexes (recording, file_name, sha256, content) VALUES (1, 'a.xml', '', '{}');";
    rusqlite::Connection::open(desk.path("index/archive.sqlite"))
        .unwrap()
        .execute_batch(rest)
        .unwrap();
    holdings
}

#[test]
fn importing_an_export_gives_the_same_archive() {
    let holdings = well_used();
    let Holdings { desk, mill, .. } = &holdings;
    let server = desk.serve(&[]);
    let administrator = server.as_role(Role::Administrator);
    let token = server.with_token(Role::Editor).header;
    let download =
        administrator.post("/desk/export/download", &[("what", "archive"), ("audience", "staff")]);
    desk.write("download.zip", download.body);
    assert!(desk.run(&["export", "archive", "bag"]).err.starts_with("Not for the public"));
    desk.json(&["export", "archive", "out/bag.zip"]);
    let mut check = Command::new("sha256sum");
    assert_eq!(
        Ran::of(check.current_dir(desk.path("bag")).args(["-c", "manifest-sha256.txt"])).code,
        0
    );

    let before = rows(desk, "index");
    let unused: Vec<_> = before.keys().filter(|table| before[*table].is_empty()).collect();
    assert_eq!(unused, ["to_spread", "to_upgrade"], "only work in hand may be empty");
    for (export, copy) in [("bag", "a"), ("out/bag.zip", "b"), ("download.zip", "c")] {
        assert_eq!(desk.json(&["import", export, "--archive", copy])["recordings"], 3);
        assert_eq!(rows(desk, copy), before, "{export}");
        assert!(holdings.files(&format!("{copy}/media")) == holdings.files("index/media"));
        assert_eq!(
            desk.json(&["search", "harbour", "--archive", copy]),
            desk.json(&["search", "harbour"])
        );
    }

    let new = Desk::without_model();
    new.json(&["import", desk.path("bag").to_str().unwrap()]);
    new.json(&["restore", "--confirm"]);
    let copy = new.serve(&[]);
    assert_eq!(
        (&copy.search("harbour")["total"], &copy.search(SECRET)["total"]),
        (&2.into(), &0.into())
    );
    let sound = format!("/recordings/{mill}/audio.mp3");
    assert!(copy.get(&sound).body == server.get(&sound).body);
    assert_eq!(
        copy.with_header("cookie", administrator.header.1.clone()).get("/desk/log").status,
        404
    );
    assert_eq!(copy.with_header(token.0, token.1).get("/desk/export").status, 401);
    assert_eq!(copy.try_password("administrator", crate::members::PASSWORD).status, 303);
    assert!(new.run(&["import", desk.path("bag").to_str().unwrap()]).err.contains("is not empty"));
}

#[test]
fn an_uploaded_original_moves_with_the_archive() {
    let Holdings { desk, archive, harbour, .. } = &Holdings::new();
    let upload = |archive: &Archive| Archive::uploads_in(archive.folder()).join("1/tape 100%.wav");
    desk.write("index/uploads/1/tape 100%.wav", "sound");
    let (path, sound_hash) = (upload(archive), sha256(&b"Harbour news"[..]).unwrap());
    let original =
        Original { stamp: Stamp::of(&path).unwrap(), path, sha256: sound_hash.clone(), sound_hash };
    archive.relink(&original).unwrap();
    desk.json(&["export", "archive", "bag"]);
    restore(&desk.path("bag"), &desk.path("copy")).unwrap();
    let copy = Archive::open(&desk.path("copy")).unwrap();
    let originals = copy.originals(&copy.named(harbour).unwrap()).unwrap();
    assert!(originals.iter().any(|(path, _)| *path == upload(&copy)));
    assert_eq!(std::fs::read(upload(&copy)).unwrap(), b"sound");
}

#[test]
fn a_public_export_holds_nothing_restricted_and_is_no_backup() {
    let holdings = Holdings::new();
    let Holdings { desk, mill, private, .. } = &holdings;
    desk.json(&["export", "archive", "bag", "--public"]);
    let files = holdings.files("bag/data");
    assert!(files.iter().all(|(name, file)| !name.contains(private) && !has_secret(file)));
    let sound =
        &files.iter().find(|(name, _)| name.ends_with(&format!("{mill}/audio.mp3"))).unwrap().1;
    assert!(*sound == desk.serve(&[]).get(&format!("/recordings/{mill}/audio.mp3")).body);
    assert!(
        desk.run(&["import", "bag", "--archive", "new"])
            .err
            .contains("only what the public may see")
    );
    assert!(desk.run(&["export", "archive", "bag"]).err.contains("already there"));
}

/// Changes the archive when the first bytes of its export arrive.
struct Meddler<'a>(Vec<u8>, &'a Holdings);

impl Write for Meddler<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.extend(bytes);
        if self.0.windows(13).rev().take(200).any(|name| name == b"catalogue.xml") {
            self.1.set_access(&self.1.harbour, Access::Private);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[test]
fn an_export_is_of_one_moment() {
    let holdings = Holdings::new();
    let (desk, mut out) = (&holdings.desk, Meddler(Vec::new(), &holdings));
    let (before, archive) = (rows(desk, "index"), Archive::open(&desk.path("index")).unwrap());
    Choice::new(&archive, &[], false)
        .unwrap()
        .write_archive(BagWriter::zipped(&mut out, "bag"))
        .unwrap();
    desk.write("bag.zip", out.0);
    restore(&desk.path("bag.zip"), &desk.path("copy")).unwrap();
    assert_ne!(rows(desk, "index"), before);
    assert_eq!(rows(desk, "copy"), before);
}

#[test]
fn a_damaged_or_altered_export_is_refused_and_leaves_nothing() {
    let holdings = Holdings::new();
    let Holdings { desk, mill, .. } = &holdings;
    desk.json(&["export", "archive", "good"]);
    let good = holdings.files("good");
    let refused = |export: &str, cause: &str| {
        let error = format!("{:#}", restore(&desk.path(export), &desk.path("new")).unwrap_err());
        assert!(error.contains(cause), "{error}");
        assert!(!desk.path("new").exists(), "{cause}");
    };
    let (recordings, sound) =
        ("data/tables/recordings.jsonl", format!("data/recordings/{mill}/audio.mp3"));
    let sum = |file: &[u8]| sha256(file).unwrap();
    // Each replaces some bytes of a file, and may then put the checksums right.
    for (changed, old, new, resummed, cause) in [
        (recordings, "unpublished", "public     ", false, "checksum is wrong"),
        (&sound, "LAME", "TAME", false, "checksum is wrong"),
        ("data/README.txt", "This", "That", false, "checksum is wrong"),
        ("data/catalogue.csv", "title", "", false, "number or size"),
        (
            "manifest-sha256.txt",
            "data/README",
            "data/../../README",
            false,
            "names no file under data/",
        ),
        ("manifest-sha256.txt", "data/README", "data/NOTHING", false, "is missing"),
        ("data/hearken.json", "\"version\": ", "\"version\": 9", true, "a newer Hearken"),
        (recordings, "\"sound_hash\":\"", "\"sound_hash\":\"../../", true, "not hexadecimal"),
        (recordings, "\"access\"", "\"x) --\":1,\"access\"", true, "does not know"),
        (recordings, "\"seals\":\"[]\"", "\"seals\":\"[\"", true, "cannot be read"),
        ("data/tables/files.jsonl", "\"recording\":1", "\"recording\":99", true, "is not there"),
        ("data/tables/files.jsonl", "{\"utf8\":\"", "{\"upload\":\"..", true, "leads out"),
        ("data/tables/passages.jsonl", "{", &"[".repeat(9999), true, "line 1"),
    ] {
        let mut files: BTreeMap<_, _> = good.iter().cloned().collect();
        let file = files.get_mut(changed).unwrap();
        let at = file.windows(old.len()).position(|bytes| bytes == old.as_bytes()).unwrap();
        file.splice(at..at + old.len(), new.bytes());
        if resummed {
            let payload = || files.iter().filter(|(name, _)| name.starts_with("data/"));
            let manifest: String =
                payload().map(|(name, file)| format!("{}  {name}\n", sum(file))).collect();
            let bytes: usize = payload().map(|(_, file)| file.len()).sum();
            let info = format!("Payload-Oxum: {bytes}.{}\n", payload().count());
            files.extend([
                ("manifest-sha256.txt".into(), manifest.into()),
                ("bag-info.txt".into(), info.into()),
            ]);
        }
        files.iter().for_each(|(name, file)| desk.write(&format!("bad/{name}"), file));
        refused("bad", cause);
    }

    #[cfg(unix)]
    {
        std::fs::rename(desk.path("good").join(&sound), desk.path("outside.mp3")).unwrap();
        std::os::unix::fs::symlink(desk.path("outside.mp3"), desk.path("good").join(&sound))
            .unwrap();
        refused("good", "not a plain file within it");
    }
    desk.json(&["export", "archive", "good.zip"]);
    let mut zip = std::fs::read(desk.path("good.zip")).unwrap();
    desk.write("cut.zip", &zip[..zip.len() / 2]);
    refused("cut.zip", "cut short");
    // The last entry of the directory is made to say, in its ZIP64 field, that it unpacks to a terabyte.
    let name = zip.windows(9).rposition(|bytes| bytes == b"bagit.txt").unwrap();
    zip[name + 13..][..8].copy_from_slice(&(1_u64 << 40).to_le_bytes());
    desk.write("bomb.zip", zip);
    refused("bomb.zip", "200 times its size");
}
