//! Every command, among other people's files.

use std::io::Write;
use std::net::TcpListener;
use std::process::Stdio;

use hearken::archive::Role;
use serde_json::Value;

use super::*;
use crate::workers::Nats;

const ANY_FOLDER: &str = "notes.txt .DS_Store notes.part @eaDir/thumbnail";
const IN_AN_ARCHIVE: &str = "search-results/meta.json search-new/meta.json search-old/notes.txt \
    search-2024/a.idx search-5-english-1/notes.txt related-work.sqlite archive.sqlite.bak \
    media/box1/a.wav media/ab/abababababababababababababababab.mp3 \
    media/ab/abababababababababababababababab.peaks models/thesis.docx models/general.lm \
    models/general-0123456789abcdef.lm models/general-0123456789abcdef.passages/meta.json \
    models/withheld-0123456789abcdef.json claims/1 claims/2 claims/3 claims/4 uploads/letter.txt \
    uploads/.partial-backup/.lock uploads/.partial-backup/a.wav uploads/2020-01-01-01234567/a.txt";
const LOCKS: &str = "search.lock reindex.lock models.lock models-kept.lock removal.lock \
    queue.lock migrate.lock dispatch.lock embedding.lock backup.lock";

/// Those under `command` that have none under them.
fn commands(desk: &Desk, command: &[&str]) -> Vec<String> {
    let help = desk.run(&[command, &["-h"]].concat()).out;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names =
        listed.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    let below: Vec<_> =
        names.flat_map(|name| commands(desk, &[command, &[name]].concat())).collect();
    if below.is_empty() { vec![command.join(" ")] } else { below }
}

/// An archive with an upload that is in and one that waits, its backup, and a harvest.
fn stocked() -> Desk {
    let desk = Desk::new();
    for name in ["tapes/a.wav", "tapes/b.wav", "sent.wav"] {
        tape_with(&desk, name, "", "the cotton mill");
    }
    desk.write("tapes/catalogue.csv", "file,title\na.wav,Mill\nb.wav,Loom\n");
    desk.write("said.txt", "The cotton mill.");
    desk.write("corpus", r#"{"_id": "d", "title": "", "text": "cotton"}"#);
    desk.write("qrels", "query-id\tcorpus-id\tscore\nd\td\t1\n");
    desk.write("turns.rttm", "SPEAKER a 1 0.0 1.0 <NA> <NA> Ann <NA> <NA>\n");
    desk.ffmpeg(&[sample(MILL)], "-t 7 speech.wav");
    let heard = desk.run(&["transcribe", "--plain", "speech.wav"]);
    desk.write("speech.txt", heard.out);
    assert_ne!(desk.json(&["harvest", "speech.wav", "speech.txt", "--out", "clips"])["clips"], 0);
    desk.json(&["texts", "add", "speech.txt", "--date", "1968"]);
    desk.json(&["ingest", "tapes/a.wav"]);

    let server = desk.serve(&[]);
    let [sound, words] = ["sent.wav", "sent.json"].map(|name| fs::read(desk.path(name)).unwrap());
    let editor = server.as_role(Role::Editor);
    editor.upload("/desk/upload", &[], &[("sent.wav", &sound), ("sent.json", &words)]);
    editor.upload("/desk/upload", &[("hold", "on")], &[("held.wav", &sound)]);
    wait_until("the upload is in", || desk.json(&["status"])["total"] == 2);
    desk.json(&["backup", "safe"]);
    desk
}

fn strew(desk: &Desk) -> Strewn {
    let mut strewn = Strewn::default();
    let walk = |root| walkdir::WalkDir::new(desk.path(root)).into_iter().flatten();
    let all = ["index", "safe", "tapes", "clips"].into_iter().flat_map(walk);
    let folders: Vec<_> = all.filter(|entry| entry.file_type().is_dir()).collect();
    for folder in folders.iter().map(|entry| entry.path().to_str().unwrap()) {
        // An ingest would try anything else as a recording.
        strewn.add(
            desk,
            folder,
            if folder.ends_with("tapes") { "notes.txt a.jpg" } else { ANY_FOLDER },
        );
        if folder.contains("/uploads/") {
            strewn.add(desk, folder, "sent.docx held.txt");
        }
    }
    strewn.add(
        desk,
        "masters",
        "a.wav meta.json .managed.json ab/abababababababababababababababab.mp3",
    );
    for archive in ["index", "safe"] {
        strewn.add(desk, archive, IN_AN_ARCHIVE);
        strewn.add(desk, archive, LOCKS);
        for link in ["media/disk", "models/1950s-0123456789abcdef.passages", "search-4-english-1"] {
            symlink(desk.path("masters"), desk.path(archive).join(link)).unwrap();
            strewn.watch(desk.path(archive).join(link));
        }
    }
    strewn.add(desk, "clips", "clips/ann-1-0000000001.wav kaldi/feats.scp");
    strewn.add(desk, "out", "notes.txt a.vtt transcripts/notes.txt");
    strewn.add(desk, "temporary", "hearken-worker-notes/in-use hearken-worker-abcdef/notes.txt");
    names_in(desk, "tapes").iter().for_each(|name| strewn.watch(desk.path("tapes").join(name)));
    strewn
}

/// What only the archive can tell, for a word in braces.
fn filled(desk: &Desk, word: &str, nowhere: &str) -> String {
    let ask = |command: &str, pointer| match desk
        .json(&Vec::from_iter(command.split(' ')))
        .pointer(pointer)
        .expect(word)
    {
        Value::String(text) => text.clone(),
        number => number.to_string(),
    };
    match word {
        "{seal}" => ask("seals", "/recordings/0/seals/0/seal"),
        "{token}" => ask("user token list", "/tokens/0/number"),
        "{passage}" => ask("correct show a.wav", "/passages/0/passage"),
        "{version}" => ask("correct history a.wav", "/current"),
        "{first-version}" => ask("correct history a.wav", "/versions/3/version"),
        "{document}" => ask("documents list", "/documents/0/document"),
        "{nowhere}" => nowhere.into(),
        _ => word.into(),
    }
}

#[test]
fn no_command_changes_a_file_that_hearken_did_not_make() {
    let desk = stocked();
    let script = include_str!("commands.txt").lines().filter(|line| !line.starts_with('#'));
    let mut uncovered = commands(&desk, &[]);
    assert!(uncovered.contains(&"user token add".into()));
    for line in script.clone().chain(["serve", "worker"]) {
        let line = format!("{} ", line.trim_start_matches('!'));
        uncovered.retain(|command| !line.starts_with(&format!("{command} ")));
    }
    assert!(uncovered.is_empty(), "commands.txt lacks {uncovered:?}");

    let strewn = strew(&desk);
    let hangs_up = TcpListener::bind("127.0.0.1:0").unwrap();
    let nowhere = format!("http://{}", hangs_up.local_addr().unwrap());
    std::thread::spawn(move || hangs_up.incoming().for_each(drop));
    let start = |words: &[&str]| {
        let mut command = desk.command(words);
        command.env("TMPDIR", desk.path("temporary")).env("NO_PROXY", "127.0.0.1");
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
    };
    for line in script {
        let words = line.trim_start_matches('!').split(' ');
        let words: Vec<_> = words.map(|word| filled(&desk, word, &nowhere)).collect();
        let mut child = start(&Vec::from_iter(words.iter().map(String::as_str)));
        // Most commands read none.
        let _ = child.stdin.take().unwrap().write_all(b"a long enough password\n");
        let ran = child.wait_with_output().unwrap();
        let said = String::from_utf8_lossy(&ran.stderr);
        assert_eq!(ran.status.code(), Some(line.starts_with('!').into()), "{line}: {said}");
        strewn.assert_unchanged(line);
    }

    let nats = Nats::start(&desk, free_port(), &[]);
    let _worker = Running(start(&["worker", "--queue", &nats.url()]));
    desk.clip(DROUGHT, "late.wav");
    let before = desk.json(&["status"])["total"].as_u64();
    let _server = desk.serve(&["late.wav", "--plain", "--queue", &nats.url()]);
    wait_until("a worker has heard it", || desk.json(&["status"])["total"].as_u64() > before);
    strewn.assert_unchanged("serve, with a worker");
}
