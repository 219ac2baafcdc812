//! The starter library, from a mirror on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc;

use serde_json::json;

use super::files::tar_gz;
use super::{column, stored};
use crate::support::{Desk, Ran};

/// Answers each request with the next of `archives`, reports its path, and then goes offline.
fn mirror(archives: Vec<Vec<u8>>) -> (String, mpsc::Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let (paths, seen) = mpsc::channel();
    std::thread::spawn(move || {
        for (archive, mut stream) in archives.into_iter().zip(listener.incoming().flatten()) {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            paths.send(request[0].split(' ').nth(1).unwrap().into()).unwrap();
            let head = b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n";
            stream.write_all(&[&head[..], &archive].concat()).unwrap();
        }
    });
    (address, seen)
}

fn fetch(desk: &Desk, mirror: &str) -> Ran {
    let mut command = desk.command(&["texts", "fetch", "--json"]);
    Ran::of(command.env("HEARKEN_TEXTS_MIRROR", mirror).env("NO_PROXY", "127.0.0.1"))
}

#[test]
fn each_collection_is_fetched_whole_and_once() {
    let miller = tar_gz(&[
        ("m/README.md", "Not a speech."),
        ("m/data/1801-03-04-early.txt", "President: A\n\nToo early."),
        ("m/data/1933-03-12-banks.txt", "President: B\n\nTHE PRESIDENT: Banks open. (Applause.)\n"),
    ]);
    let sotu = tar_gz(&[
        ("s/data/1941_b.json", r#"{"year": 1941, "text": "In both."}"#),
        ("s/data/1955_c.json", r#"{"year": 1955, "text": "Roads are needed."}"#),
        ("s/data/1955_c.txt", "Roads again."),
    ]);
    let cut_off = sotu[..sotu.len() - 4].to_vec();
    let (address, paths) = mirror(vec![miller, cut_off, sotu]);
    let desk = Desk::new();

    let first = fetch(&desk, &address);
    assert!(first.code == 1 && first.err.contains("Miller Center"), "{}", first.err);
    assert_eq!(column(&first.json()["decades"], "decade"), json!([1930]));
    assert_eq!(stored(&desk, Some(1930)), ["Banks open."]);
    let second = fetch(&desk, &address);
    assert_eq!(column(&second.json()["decades"], "words"), json!([2, 3]));
    assert_eq!(desk.json(&["texts", "remove", "miller"])["removed"], 1);
    let third = fetch(&desk, &address);
    assert_eq!((second.code, third.code, &third.json()["added"]), (0, 0, &json!(0)));

    let paths: Vec<String> = paths.try_iter().collect();
    assert_eq!(paths.len(), 3);
    assert!(paths[0].starts_with("/kfogel/presidential-speeches/archive/a4c8b38"), "{paths:?}");
}

#[test]
fn offline_it_says_so() {
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let ran = fetch(&Desk::new(), &format!("http://{closed}"));
    assert!(ran.code == 1 && ran.err.contains("works without the starter library"), "{}", ran.err);
    assert_eq!(ran.json()["problems"].as_array().unwrap().len(), 1);
}
