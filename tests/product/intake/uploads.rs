use std::io::{Read, Write};
use std::net::TcpStream;

use hearken::archive::{Archive, Role};

use super::*;
use crate::browser::Browser;
use crate::members::Member;

pub const UPLOAD: &str = "/desk/upload";

fn job(desk: &Desk, number: u64) -> Value {
    let jobs = desk.json(&["queue", "list"])["jobs"].take();
    jobs.as_array().unwrap().iter().find(|job| job["job"] == number).unwrap().clone()
}

pub fn finished(desk: &Desk, number: u64) -> Value {
    wait_until("the job ends", || {
        ["done", "failed"].contains(&job(desk, number)["state"].as_str().unwrap())
    });
    job(desk, number)
}

/// Their names, in order.
pub fn files_under(desk: &Desk, folder: &str) -> Vec<String> {
    let entries = walkdir::WalkDir::new(desk.path(folder)).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    let mut names: Vec<_> = files.map(|file| file.file_name().display().to_string()).collect();
    names.sort();
    names
}

pub fn uploaded(desk: &Desk) -> Vec<String> {
    files_under(desk, "index/uploads")
}

/// What is in the archive's folder of uploads, partial or not.
fn uploads(desk: &Desk) -> usize {
    std::fs::read_dir(desk.path("index/uploads")).map_or(0, Iterator::count)
}

#[test]
fn an_upload_is_checked_mended_and_ingested() {
    let desk = with_tapes(&["a.wav"], "");
    let [sound, words] =
        ["tapes/a.wav", "tapes/a.json"].map(|name| std::fs::read(desk.path(name)).unwrap());
    let server = desk.serve(&[]);
    let editor = server.as_role(Role::Editor);
    let files: [(&str, &[u8]); 3] = [
        ("../../a.wav", &sound),
        ("a.json", &words),
        ("Our list.csv", b"file,title\nb.wav,Mill\n"),
    ];
    assert_eq!(editor.upload(UPLOAD, &[("publish", "on")], &files).status, 303);
    let check = editor.get("/desk/queue/1");
    assert!(
        ["Rows without files", "Files without rows"].iter().all(|list| check.text().contains(list))
    );
    assert_eq!(job(&desk, 1)["state"], "held");

    editor.upload(
        UPLOAD,
        &[("job", "1"), ("outdated", "Our list.csv")],
        &[("mended.tsv", b"file\ttitle\nside 1/a.wav\tMill\n"), ("a.wav", b"other")],
    );
    editor.post("/desk/queue/1", &[("action", "start")]);
    let ended = finished(&desk, 1);
    assert!(ended["failures"][0].as_str().unwrap().starts_with("a (2).wav: not audio"), "{ended}");
    assert!(desk.run(&["status"]).out.contains("a (2).wav: not audio"));
    assert_eq!(server.search("cotton")["hits"][0]["title"], "Mill");
    let original = record(&desk, "a.wav")["originals"][0].as_str().unwrap().to_owned();
    assert!(original.contains("index/uploads/") && std::fs::read(&original).unwrap() == sound);

    editor.upload(UPLOAD, &[], &[("new.csv", b"file,title\na.wav,Spinning\n")]);
    assert!(editor.get("/desk/queue/2").text().contains("<td>Spinning</td>"));
    assert_eq!(column(&desk, "title"), ["Mill"]);
    editor.post("/desk/queue/2", &[("action", "apply")]);
    desk.json(&["queue", "retry", "1"]);
    assert_eq!(finished(&desk, 1)["attempts"], 2);
    assert_eq!(column(&desk, "title"), ["Spinning"], "a retry brings back no older catalogue");
    editor.post("/desk/queue/1", &[("action", "remove")]);
    assert!(std::fs::exists(&original).unwrap());
}

/// Sends the start of an upload that claims to be `length` bytes long.
fn begin_upload(server: &Server, member: &Member, length: u64) -> TcpStream {
    let mut stream = TcpStream::connect(server.address.trim_start_matches("http://")).unwrap();
    let (name, value) = &member.header;
    let start = format!(
        "POST {UPLOAD} HTTP/1.1\r\nhost: localhost\r\n{name}: {value}\r\ncontent-length: {length}\r\n\
         content-type: multipart/form-data; boundary=b\r\n\r\n\
         --b\r\nContent-Disposition: form-data; name=\"files\"; filename=\"a.wav\"\r\n\r\nRIFF"
    );
    stream.write_all(start.as_bytes()).unwrap();
    stream
}

#[test]
fn refused_and_broken_uploads_leave_nothing() {
    let desk = Desk::without_model();
    let server = desk.serve(&[]);
    let status = |member: &Member, length| {
        let mut line = [0; 12];
        begin_upload(&server, member, length).read_exact(&mut line).unwrap();
        String::from_utf8_lossy(&line[9..]).into_owned()
    };
    let editor = server.with_token(Role::Editor);
    assert_eq!(status(&editor, 257_000_000_000), "413");
    assert_eq!(status(&server.with_token(Role::Reader), 1_000_000), "404");
    assert_eq!(status(&server.as_role(Role::Editor), 1_000_000), "403", "it has no form token");
    assert_eq!((editor.upload(UPLOAD, &[], &[]).status, uploads(&desk)), (400, 0));

    let broken = begin_upload(&server, &editor, 1_000_000);
    wait_until("it begins", || uploads(&desk) == 1);
    drop(broken);
    wait_until("it is cleared away", || uploads(&desk) == 0);

    let _cut_off = begin_upload(&server, &editor, 1_000_000);
    let has_file = |folder: std::fs::DirEntry| folder.path().join("a.wav").exists();
    wait_until("it begins", || {
        std::fs::read_dir(desk.path("index/uploads")).unwrap().flatten().any(has_file)
    });
    drop(server);
    let server = desk.serve(&[]);
    wait_until("the next server clears it away", || uploads(&desk) == 0);

    let editor = server.with_token(Role::Editor);
    let larger_than_a_form = vec![0; 25_000_000];
    assert_eq!(
        editor.upload(UPLOAD, &[("hold", "on")], &[("a.wav", &larger_than_a_form)]).status,
        303
    );
    editor.post("/desk/queue/1", &[("action", "remove")]);
    assert_eq!(uploads(&desk), 0);
}

#[test]
fn a_job_outlasts_its_server_and_heeds_what_was_closed_meanwhile() {
    let desk = with_tapes(&["a.wav"], "file,access\na.wav,public\n");
    desk.json(&["queue", "add", "tapes"]);
    let taken = Archive::open(&desk.path("index")).unwrap().take_job().unwrap();
    assert!(taken.is_some() && job(&desk, 1)["state"] == "running");
    desk.write("later.csv", "file,access\na.wav,private\n");
    desk.run(&["catalogue", "import", "later.csv"]);
    let _server = desk.serve(&[]);
    assert_eq!(finished(&desk, 1)["summary"], "Added 1 recording, 0 public");
}

#[test]
fn only_allowed_folders_can_be_queued_or_searched() {
    let desk = with_tapes(&["a.wav"], "file\na.wav\n");
    desk.write("other/list.csv", "file\n");
    let server = desk.serve(&["--allow-folder", "tapes"]);
    let editor = server.as_role(Role::Editor);
    let queue = |folder: &str, more| editor.post("/desk/queue", &[("folder", folder), more]).status;
    for folder in ["../other", "../nowhere", desk.path("other").to_str().unwrap()] {
        assert_eq!([queue(folder, ("", "")), queue(folder, ("relink", ""))], [400, 400]);
    }
    assert_eq!(queue(".", ("catalogue", "../other/list.csv")), 400);
    assert_eq!(queue(".", ("publish", "on")), 303);
    assert_eq!(finished(&desk, 1)["summary"], "Added 1 recording, 1 public");

    std::fs::rename(desk.path("tapes/a.wav"), desk.path("tapes/moved.wav")).unwrap();
    assert!(editor.get("/desk/originals").text().contains("tapes/a.wav"));
    queue(".", ("relink", ""));
    assert_eq!(finished(&desk, 2)["summary"], "Found 1 original; 0 still missing");
}

#[test]
fn a_browser_uploads_follows_the_job_and_edits_the_record() {
    let desk = with_tapes(&["a.wav"], "file,title,Box\na.wav,\"Two\nlines\",7\n");
    let (server, browser) = (desk.serve(&[]), Browser::start());
    browser.go(&server.sign_in);
    browser.go(&format!("{}{UPLOAD}", server.address));
    let files = ["a.wav", "a.json", "catalogue.csv"]
        .map(|name| desk.path("tapes").join(name).display().to_string());
    browser.choose_file(files.join("\n").as_ref());
    browser.click(".sends-files button");
    browser.click("#job a.button");
    browser.click(".records a");
    browser.click("[name=speaker]");
    browser.press("Ann");
    browser.click("main form button");
    browser.wait_for("document.querySelector('.notice')?.textContent == 'Saved.'");
    let saved = record(&desk, "a.wav");
    assert_eq!(
        [&saved["title"], &saved["speaker"], &saved["other"][0][1]],
        ["Two\nlines", "Ann", "7"]
    );
}
