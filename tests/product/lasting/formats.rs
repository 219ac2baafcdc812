//! Archives of each released format open, and those of a later one are left alone.
//!
//! `tests/data/format-1.tar.gz` has two synthetic samples, and is never made again.

use std::fs;
use std::process::Command;

use super::*;

fn first_format() -> Desk {
    let desk = Desk::without_model();
    let mut unpack = Command::new("tar");
    assert_eq!(
        Ran::of(
            unpack
                .current_dir(desk.path(""))
                .arg("-xzf")
                .arg(project("tests/data/format-1.tar.gz"))
        )
        .code,
        0
    );
    desk
}

#[test]
fn an_archive_of_the_first_format_opens_whole() {
    let desk = first_format();
    assert_eq!(
        desk.listed("access"),
        [("drought.mp3".into(), "public".into()), ("mill.mp3".into(), "private".into())]
    );
    assert_eq!(
        desk.json(&["check"]),
        json!({"recordings": 2, "originals": 2, "repaired": [], "problems": []})
    );
    let (server, archive) = (desk.serve(&[]), Archive::open(&desk.path("index")).unwrap());
    let drought = archive.named("drought.mp3").unwrap();
    assert_eq!(
        (drought.title(), &*drought.description.date),
        ("Drought report (synthetic)", "1936")
    );
    assert!(drought.seals.len() == 1 && archive.passages(&drought).unwrap()[0].checked);
    for (word, staff, public) in [("corrected", 1, 1), ("sealed", 1, 0), ("mill", 1, 0)] {
        assert_eq!(
            [Viewer::Staff, Viewer::Public].map(|viewer| having(&archive, viewer, word)),
            [staff, public],
            "{word}"
        );
    }
    assert_eq!(desk.json(&["search", "quillwort"])["documents_total"], 1);
    assert_eq!(desk.json(&["names", "list"])["sounds"], json!({"Nguyen": "win"}));
    assert_eq!(archive.texts().unwrap().len(), 1);
    assert_eq!(server.get(&format!("/recordings/{}/audio.mp3", drought.id)).status, 200);
    assert_eq!(server.try_password("keeper", "a first format password").status, 303);

    desk.write("text.txt", "The wheat failed.");
    assert_eq!(desk.json(&["lm", "perplexity", "model.lm", "text.txt"])["oov"], 0);
}

#[test]
fn an_export_of_the_first_format_imports_as_its_archive_migrates() {
    let desk = first_format();
    assert_eq!(desk.json(&["import", "export.zip", "--archive", "copy"])["recordings"], 2);
    let [migrated, imported] = ["index", "copy"].map(|folder| {
        let archive = Archive::open(&desk.path(folder)).unwrap();
        let mut tables = archive.lasting_tables().unwrap();
        // The import itself is logged.
        tables.retain(|table| !["log", "sqlite_sequence"].contains(&table.as_str()));
        let rows = |table: String| {
            let mut rows = Vec::new();
            archive.dump_table(&table, &mut rows).unwrap();
            (table, String::from_utf8(rows).unwrap())
        };
        Vec::from_iter(tables.into_iter().map(rows))
    });
    assert_eq!(imported, migrated);
    assert_eq!(desk.json(&["search", "sealed", "--archive", "copy"])["total"], 1);
}

#[test]
fn a_backup_of_the_first_format_is_for_staff_until_it_is_confirmed() {
    let desk = first_format();
    desk.write("index/backup-state", "9-9\n\n");
    assert_eq!(desk.json(&["restore", "index", "--archive", "new"])["recordings"], 2);
    assert_eq!(desk.json(&["check", "--archive", "new"])["originals"], 2);
    let server = desk.serve(&[]);
    assert_eq!(server.get("/").status, 503);
    desk.json(&["restore", "--confirm"]);
    assert_eq!(server.search("corrected")["total"], 1);
    assert!(desk.json(&["status"])["unconfirmed"].is_null());
}

#[test]
fn migrating_the_first_format_gives_the_schema_of_a_new_archive() {
    let desk = first_format();
    let comments_and_spaces = regex::Regex::new(r"--.*|\s").unwrap();
    let [migrated, new] = ["index", "new"].map(|folder| {
        Archive::open_or_create(&desk.path(folder)).unwrap();
        let db = rusqlite::Connection::open(Archive::database_in(&desk.path(folder))).unwrap();
        let sql = "SELECT group_concat(sql, char(10) ORDER BY name) FROM sqlite_schema";
        let schema: String = db.query_row(sql, [], |row| row.get(0)).unwrap();
        comments_and_spaces.replace_all(&schema, "").into_owned()
    });
    assert_eq!(migrated, new, "a change of the schema needs a migration");
}

#[test]
fn files_of_a_newer_format_are_refused_and_untouched() {
    let desk = first_format();
    rusqlite::Connection::open(desk.path("index/archive.sqlite"))
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    let mut model = fs::read(desk.path("model.lm")).unwrap();
    model[16] = 99;
    desk.write("model.lm", model);
    desk.write("text.txt", "The wheat failed.");
    tape(&desk, "new");
    let snapshot = || {
        let files = walkdir::WalkDir::new(desk.path("")).sort_by_file_name().into_iter().flatten();
        Vec::from_iter(files.map(|file| (fs::read(file.path()).ok(), file.into_path())))
    };
    let before = snapshot();
    for command in [
        "status",
        "check",
        "reindex",
        "ingest tapes",
        "serve --listen 127.0.0.1:0",
        "backup safe",
        "lm perplexity model.lm text.txt",
    ] {
        let ran = desk.run(&Vec::from_iter(command.split(' ')));
        assert!(
            ran.code == 1 && ran.err.contains("format 99, from a newer Hearken"),
            "{command}: {}",
            ran.err
        );
    }
    assert!(snapshot() == before);
}

#[test]
fn an_upgrade_tells_once_of_what_is_public_and_holds_what_is_not() {
    let desk = first_format();
    // What an ingest of that format stored for such a row, such a tag and a paper beside the sound.
    let stored = r#"
        UPDATE recordings SET access = replace(access, 'private', 'unpublished'),
            description = json_set(description, '$.speaker', 'Zebedee', '$.other', json('[["Public access", "No"]]'));
        UPDATE records SET sources = json_set(sources, '$.tags.speaker', 'Zebedee', '$.catalogued.other', json('[["Public access", "No"]]'));
        UPDATE documents SET name = 'mill.txt';
        INSERT INTO documents (id, recording, name, sha256, state, size, content)
        SELECT 'ab', 2, 'drought.txt', 'ab', state, size, content FROM documents"#;
    rusqlite::Connection::open(desk.path("index/archive.sqlite"))
        .unwrap()
        .execute_batch(stored)
        .unwrap();

    let told = desk.run(&["status"]).err;
    for finding in
        ["\"Public access\" column says \"No\"", "tags: Speaker", "drought.txt only lay beside"]
    {
        assert!(
            told.lines().any(|line| line.contains("drought.mp3") && line.contains(finding)),
            "{told}"
        );
    }
    assert!(!told.contains("mill") && desk.run(&["status"]).err.is_empty());
    assert_eq!(desk.json(&["catalogue", "list", "--needs", "review"])["total"], 1);
    desk.json(&["publish", "--all"]);
    assert_eq!(
        desk.listed("access").into_iter().map(|(_, access)| access).collect::<Vec<_>>(),
        ["public", "unpublished"]
    );
    let preview = desk.json(&["preview", "mill.mp3"]);
    assert_eq!((&preview["record"]["speaker"], &preview["documents"]), (&json!(""), &json!([])));

    let server = desk.serve(&[]);
    let editor = server.as_role(hearken::archive::Role::Editor);
    assert!(editor.get("/desk").text().contains("drought.txt only lay beside"));
    editor.post("/desk/recordings", &[("action", "dismiss")]);
    assert!(!editor.get("/desk").text().contains("drought.txt"));
}
