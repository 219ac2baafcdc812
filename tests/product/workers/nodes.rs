//! The nodes of a cluster, which see the archive's files but not its server's locks.

use super::*;

const FILES: [&str; 3] = ["archive.sqlite", "archive.sqlite-wal", "archive.sqlite-shm"];

/// `seen` is a served archive as a node sees it. Its list of names is only in the write-ahead log.
fn seen_from_a_node() -> Desk {
    let desk = Desk::new();
    desk.clip(MILL, "tapes/mill.wav");
    let _server = desk.serve(&[]);
    desk.json(&["names", "add", "Nguyen"]);
    for name in FILES.into_iter().chain(["archive.host"]) {
        desk.write(&format!("seen/{name}"), fs::read(desk.path("index").join(name)).unwrap());
    }
    desk
}

fn state(desk: &Desk) -> (usize, [Vec<u8>; 3]) {
    let read = |name| fs::read(desk.path("seen").join(name)).unwrap_or_default();
    (fs::read_dir(desk.path("seen")).unwrap().count(), FILES.map(read))
}

#[test]
fn a_node_is_guided_by_the_archive_and_changes_none_of_its_files() {
    let desk = seen_from_a_node();
    for is_known_to_be_another in [false, true] {
        if is_known_to_be_another {
            desk.write("seen/archive.host", "the-server\nits-kernel\n");
        }
        let before = state(&desk);
        let ran = desk.run(&["transcribe", "--archive", "seen", "--format", "json", "tapes"]);
        assert!(ran.code == 0 && ran.out.contains("\"names\""), "{}{}", ran.out, ran.err);
        assert!(state(&desk) == before);
    }
}

#[test]
fn other_commands_refuse_an_archive_that_another_machine_has_open() {
    let desk = seen_from_a_node();
    desk.write("seen/archive.host", "the-server\nits-kernel\n");
    let before = state(&desk);
    for command in ["status", "ingest tapes", "restrict --all", "backup safe"] {
        let command = format!("{command} --archive seen");
        desk.refuses(&Vec::from_iter(command.split(' ')), "in use on the machine the-server");
    }
    assert!(state(&desk) == before);
    fs::remove_file(desk.path("seen/archive.host")).unwrap();
    assert_eq!(desk.json(&["names", "list", "--archive", "seen"])["names"][0], "Nguyen");

    // Once nobody has it open, it may move.
    desk.write("seen/archive.host", "the-server\nits-kernel\n");
    desk.json(&["status", "--archive", "seen"]);
}

#[test]
fn the_servers_own_machine_needs_no_copy() {
    let desk = Desk::without_model();
    let _server = desk.serve(&[]);
    assert!(Archive::is_local(&desk.path("index")).unwrap());
}
