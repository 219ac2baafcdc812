//! A restored backup gives visitors nothing that was closed after it was made.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use hearken::archive::{Archive, Repository, Role};
use hearken::transcript::{Origin, Transcript};
use serde_json::{Value, json};

use crate::members::PASSWORD;
use crate::site::give_sound;
use crate::support::*;

/// A public recording, whose sixth word, from 2.5 s, is its `name`.
fn tape(desk: &Desk, name: &str) -> String {
    let id = desk.plant(&format!("Tape {}", name.len()), &said(name), true);
    give_sound(desk, &id);
    id
}

fn said(name: &str) -> String {
    format!("We saw the harbour and {name} came home early that day.")
}

fn run(desk: &Desk, command: &str) -> Value {
    desk.json(&Vec::from_iter(command.split(' ')))
}

fn archive(desk: &Desk) -> Archive {
    Archive::open(&desk.path("index")).unwrap()
}

fn found<'a>(server: &Server, words: &[&'a str]) -> Vec<&'a str> {
    words
        .iter()
        .copied()
        .filter(|word| server.search(&format!("\"{word}\""))["total"] != 0)
        .collect()
}

fn files(desk: &Desk, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
    let all = walkdir::WalkDir::new(desk.path(folder)).into_iter().flatten();
    all.filter_map(|file| Some((file.path().to_owned(), fs::read(file.path()).ok()?))).collect()
}

fn copy(desk: &Desk, from: &str, to: &str) {
    assert_eq!(
        Ran::of(Command::new("cp").current_dir(desk.path("")).args(["-a", from, to])).code,
        0
    );
}

#[test]
fn later_restrictions_seals_and_removals_are_kept() {
    let desk = Desk::without_model();
    let names = [
        "kept",
        "drawn",
        "sealed",
        "removed",
        "embargoed",
        "forreaders",
        "wideneddown",
        "movedandsealed",
    ];
    let [kept, drawn, sealed, removed, embargoed, readers, widened, moved] =
        names.map(|name| tape(&desk, name));
    run(&desk, &format!("restrict {widened}"));
    run(&desk, "backup safe");
    let backup = files(&desk, "safe");

    let mut words = timed(&said("movedandsealed"));
    words.iter_mut().for_each(|word| {
        (word.start_ms, word.end_ms) = (word.start_ms + 1_000, word.end_ms + 1_000)
    });
    let later = Transcript { origin: Origin::imported("a list"), duration_ms: 5_500, words };
    let recording = archive(&desk).named(&moved).unwrap();
    archive(&desk).add_transcript(&recording, &later).unwrap();
    for change in [
        format!("restrict {drawn}"),
        format!("seal {sealed} 2.5 2.9"),
        format!("seal {moved} 3.5 3.9"),
        format!("remove {removed}"),
        format!("restrict {embargoed} --until 2990"),
        format!("restrict {readers} --readers"),
        format!("publish {widened}"),
        format!("edit {kept} --set title=Mistake"),
    ] {
        run(&desk, &change);
    }
    let restored = run(&desk, "restore safe");
    assert_eq!(
        (&restored["kept"], &restored["unconfirmed"]),
        (
            &json!({"restricted": 3, "seals": 2, "removed": 1, "documents": 0, "later_recordings": 0}),
            &Value::Null
        )
    );
    assert!(files(&desk, "safe") == backup);
    assert_eq!(archive(&desk).named(&kept).unwrap().title(), "Tape 4");
    let has_removed = |bytes: &Vec<u8>| String::from_utf8_lossy(bytes).contains(&said("removed"));
    assert!(
        !files(&desk, "index").values().any(has_removed)
            && files(&desk, "index/media").len() == 2 * (names.len() - 1)
    );
    assert_eq!(run(&desk, "admit")["removed"][0]["recording"], removed);

    let server = desk.serve(&[]);
    assert_eq!(found(&server, &names), ["kept"]);
    assert_eq!(server.search("harbour")["recordings"], 3);
    desk.refuses(&["restore", "safe"], "the archive is in use");
    drop(server);
    run(&desk, "backup safe");
}

#[test]
fn nobody_gets_back_a_sign_in_that_they_had_lost() {
    let desk = Desk::without_model();
    tape(&desk, "kept");
    let server = desk.serve(&[]);
    let [revoked, lasting] = [(); 2].map(|()| server.with_token(Role::Administrator).header);
    let [lowered, removed] = [Role::Editor, Role::Reader].map(|role| server.as_role(role).header);
    drop(server);
    for change in
        ["backup safe", "user token revoke 2", "user role editor reader", "user remove reader"]
    {
        run(&desk, change);
    }
    let administrator = archive(&desk).account("administrator").unwrap();
    archive(&desk).set_password(&administrator, "another long password").unwrap();
    run(&desk, "restore safe");

    let server = desk.serve(&[]);
    let status = |(name, value), path| server.with_header(name, value).get(path).status;
    assert_eq!([revoked, lasting, lowered].map(|header| status(header, "/desk")), [401, 200, 404]);
    assert_ne!(status(removed, "/account"), 200);
    let tries = [
        ("reader", PASSWORD),
        ("administrator", PASSWORD),
        ("administrator", "another long password"),
    ];
    assert_eq!(
        tries.map(|(name, password)| server.try_password(name, password).status),
        [403, 403, 303]
    );
}

#[test]
fn documents_clips_and_names_that_were_withdrawn_stay_so() {
    let desk = Desk::without_model();
    let [papers, named, grouped] = ["papers", "renamed", "ingroups"].map(|name| tape(&desk, name));
    let words = ["shown", "hidden", "deleted", "redacted", "findingaid"];
    words
        .iter()
        .for_each(|word| desk.write(&format!("{word}.txt"), format!("A note on the {word}wort.")));
    for change in [
        format!("edit {papers} --set clips=yes"),
        format!("edit {named} --set speaker=Quill"),
        format!("edit {grouped} --set collection=Voices"),
        format!("documents add shown.txt hidden.txt deleted.txt redacted.txt --recording {papers}"),
        "documents add findingaid.txt --collection Voices".into(),
        "backup safe".into(),
    ] {
        run(&desk, &change);
    }
    let readable = || {
        let all = archive(&desk).all_documents(hearken::archive::Viewer::Public).unwrap();
        BTreeMap::from_iter(all.into_iter().map(|document| (document.name, document.id)))
    };
    let (ids, later) = (readable(), tape(&desk, "latercomer"));
    assert_eq!(ids.len(), 5);
    desk.write("redacted.txt", "A note.");
    for change in [
        format!("documents hide {}", ids["hidden.txt"]),
        format!("documents remove {}", ids["deleted.txt"]),
        format!("documents add redacted.txt --recording {papers}"),
        format!("edit {later} --set collection=Voices"),
        format!("restrict {later}"),
        format!("edit {papers} --set clips=no"),
        format!("edit {named} --set speaker=Anonymous"),
        "restore safe".into(),
    ] {
        run(&desk, &change);
    }
    assert_eq!(Vec::from_iter(readable().keys()), ["shown.txt"]);
    let server = desk.serve(&[]);
    assert_eq!(server.get(&format!("/recordings/{papers}/clip.mp3?from=0&to=1")).status, 403);
    run(&desk, "publish --all");
    assert_eq!(server.get(&format!("/recordings/{named}")).status, 404);
}

#[test]
fn a_name_that_was_taken_out_of_a_transcript_holds_it_and_other_corrections_do_not() {
    let desk = Desk::without_model();
    tape(&desk, "Quillwort");
    tape(&desk, "boats");
    for change in [
        "backup safe",
        "correct replace Quillwort Mary --apply",
        "correct replace boats goats --apply",
    ] {
        run(&desk, change);
    }
    assert_eq!(run(&desk, "restore safe")["kept"]["restricted"], 1);
    assert_eq!(found(&desk.serve(&[]), &["quillwort", "boats"]), ["boats"]);
}

#[test]
fn nothing_of_the_old_archive_is_lost() {
    let desk = Desk::without_model();
    tape(&desk, "early");
    run(&desk, "backup safe");
    let (good, _) = files(&desk, "index/media").pop_first().unwrap();
    fs::write(&good, "damaged").unwrap();
    let later = tape(&desk, "latercomer");
    run(&desk, &format!("seal {later} 2.5 2.9"));
    desk.write("index/media/box1/tape.wav", "an original");
    let media = files(&desk, "index/media");

    let restored = run(&desk, "restore safe");
    assert_eq!(
        (&restored["recordings"], &restored["kept"]["later_recordings"]),
        (&json!(1), &json!(1))
    );
    let now = files(&desk, "index");
    assert!(media.values().all(|old| now.values().any(|file| file == old)));
    assert!(now[&good].len() > 10_000 && now.contains_key(&desk.path("index/media/box1/tape.wav")));

    copy(&desk, "index", "restored");
    assert_eq!(tape(&desk, "latercomer"), later);
    let again = archive(&desk).named(&later).unwrap();
    assert_eq!((&*again.access.name(), again.seals.len()), ("private", 1));

    let replaced = restored["replaced"].as_str().unwrap();
    assert_eq!(desk.json(&["restore", replaced, "--archive", "restored"])["recordings"], 2);
    assert_eq!(files(&desk, "restored/media").len(), media.len());
}

/// Every way of getting a copy into the archive's place, with no old archive to learn from.
#[test]
fn a_copy_that_may_lack_restrictions_is_for_staff_until_they_confirm_it() {
    let desk = Desk::without_model();
    let id = tape(&desk, "quill");
    let (name, email) = ("Town archive".into(), "desk@example.org".into());
    archive(&desk).set_repository(&Repository { name, email, country: "GB".into() }).unwrap();
    let token = desk.serve(&[]).with_token(Role::Editor).header;
    run(&desk, "backup safe");
    run(&desk, "export archive all.zip");
    copy(&desk, "index", "whole");
    let ways: [&dyn Fn(); 7] = [
        &|| copy(&desk, "safe", "index"),
        &|| drop(run(&desk, "import all.zip")),
        &|| drop(run(&desk, "restore safe")),
        &|| drop(run(&desk, "restore whole")),
        &|| {
            run(&desk, "names add Ada");
            run(&desk, "restore safe");
        },
        &|| {
            copy(&desk, "safe", "index");
            run(&desk, "restore safe");
        },
        &|| {
            copy(&desk, "whole", "index");
            desk.write("index/archive.sqlite", "not a database ".repeat(999));
            let replaced = run(&desk, "restore safe")["replaced"].as_str().unwrap().to_owned();
            assert!(
                files(&desk, &replaced).values().any(|file| file.starts_with(b"not a database"))
            );
        },
    ];
    for (number, way) in ways.into_iter().enumerate() {
        fs::remove_dir_all(desk.path("index")).unwrap();
        way();
        for command in ["check", "status"] {
            let ran = desk.run(&[command]);
            assert!(
                ran.err.contains("restore --confirm") && !ran.out.contains("All is well"),
                "{number}: {}",
                ran.err
            );
        }
        desk.refuses(&["export", "transcripts", "--public"], "until staff confirm");
        let server = desk.serve(&[]);
        let page = format!("/recordings/{id}");
        assert_eq!(server.get(&page).status, 503, "{number}");
        assert_eq!(server.with_header(token.0, token.1.clone()).get(&page).status, 401);
        run(&desk, "restore --confirm");
        assert_eq!(server.get(&format!("{page}/audio.mp3")).status, 200);
    }
    desk.refuses(&["restore", "--confirm"], "open already");

    fs::remove_dir_all(desk.path("index")).unwrap();
    copy(&desk, "safe", "index");
    let server = desk.serve(&[]);
    assert!(fs::read_to_string(desk.path("serve.log")).unwrap().contains("only for staff"));
    let [reader, editor, administrator] = Role::ALL.map(|role| server.as_role(role));
    for path in hearken::web::paths() {
        let path =
            path.replace("{id}", &id).replace("{format}", "txt").replace(['{', '}', '*'], "");
        for answer in [server.get(&path), reader.get(&path)] {
            let is_blank = path.starts_with("/static/")
                || ["/health", "/sign-in", "/robots.txt", "/api/openapi.json"].contains(&&*path);
            assert!(is_blank || [405, 503].contains(&answer.status), "{path}: {}", answer.status);
        }
    }
    assert_eq!(editor.get("/oai?verb=Identify").status, 503);
    assert!(editor.get(&format!("/recordings/{id}")).text().contains("Only staff can use it"));
    let yes = [("confirm", "yes")];
    let tries = [(&editor, &yes[..]), (&administrator, &[]), (&administrator, &yes)];
    assert_eq!(tries.map(|(who, form)| who.post("/desk/restored", form).status), [404, 400, 303]);
    assert_eq!(found(&server, &["quill"]), ["quill"]);
}

#[test]
fn an_archive_that_is_behind_its_backup_cannot_vouch_for_it() {
    let desk = Desk::without_model();
    tape(&desk, "early");
    run(&desk, "backup older");
    tape(&desk, "latercomer");
    run(&desk, "backup newer");
    assert_eq!(run(&desk, "restore older")["unconfirmed"], Value::Null);
    assert_ne!(run(&desk, "restore newer")["unconfirmed"], Value::Null);
}

#[test]
fn what_is_no_sound_backup_of_the_archive_is_refused_and_changes_nothing() {
    let (desk, other) = (Desk::without_model(), Desk::without_model());
    tape(&desk, "kept");
    tape(&other, "other");
    other.json(&["backup", desk.path("other").to_str().unwrap()]);
    run(&desk, "export archive all.zip");
    run(&desk, "backup cut");
    fs::File::options()
        .write(true)
        .open(desk.path("cut/archive.sqlite"))
        .unwrap()
        .set_len(20_000)
        .unwrap();
    desk.write("empty/archive.sqlite", "");
    let before = files(&desk, "index");
    for (backup, cause) in [
        ("tapes", "not a backup"),
        ("all.zip", "an export"),
        ("index", "the backup itself"),
        ("other", "another archive"),
        ("cut", "cannot be read"),
        ("empty", "cannot be read"),
    ] {
        desk.refuses(&["restore", backup], cause);
        assert!(files(&desk, "index") == before, "{backup}");
    }
}
