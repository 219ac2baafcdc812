//! Links in a folder that staff may queue from the site.

use std::os::unix::fs::symlink;

use hearken::archive::Role;

use super::uploads::finished;
use super::*;

fn queue(desk: &Desk) -> Server {
    let server = desk.serve(&["--allow-folder", "tapes", "--allow-folder", "more"]);
    let form = [("folder", "."), ("publish", "on"), ("hold", "on")];
    assert_eq!(server.as_role(Role::Editor).post("/desk/queue", &form).status, 303);
    server
}

fn link(desk: &Desk, target: &str, name: &str) {
    symlink(desk.path(target), desk.path(name)).unwrap();
}

#[test]
fn no_link_is_followed_out_of_the_allowed_folders() {
    let rows = "file,transcript,slides\na.wav,,\nb.wav,other/c.json,b-deck.txt\nd.wav,,\n";
    let desk = with_tapes(&["a.wav", "b.wav"], rows);
    tape_with(&desk, "other/c.wav", "", "the zanzibar mill");
    tape_with(&desk, "more/d.wav", "", "the woollen mill");
    desk.write("other/letter.txt", "Dear Zanzibar, the money is under the floor.");
    for (target, name) in [
        ("other/c.wav", "tapes/c.wav"),
        ("other", "tapes/box"),
        ("other/letter.txt", "tapes/a-handout.txt"),
        ("other/letter.txt", "tapes/b-deck.txt"),
        ("more/d.wav", "tapes/d.wav"),
        ("more/d.json", "tapes/d.json"),
    ] {
        link(&desk, target, name);
    }
    std::fs::remove_file(desk.path("tapes/a.json")).unwrap();
    link(&desk, "other/c.json", "tapes/a.json");
    model();
    let server = queue(&desk);
    assert!(server.as_role(Role::Editor).get("/desk/queue/1").text().contains("3 files to hear"));
    desk.json(&["queue", "start", "1"]);
    let notes = finished(&desk, 1)["notes"].to_string();
    assert!(
        notes.contains("c.wav: skipped: it is a link") && notes.contains("box: skipped"),
        "{notes}"
    );
    assert_eq!(column(&desk, "file"), ["a.wav", "b.wav", "d.wav"]);
    let found = desk.json(&["search", "zanzibar"]);
    assert_eq!(
        [&found["total"], &desk.json(&["documents", "list"])["documents"]],
        [&json!(0), &json!([])]
    );
    assert_eq!(desk.json(&["search", "woollen"])["total"], 1);
}

#[test]
fn a_catalogue_that_leads_out_is_not_read_and_its_folder_waits() {
    let desk = with_tapes(&["a.wav", "box/b.wav"], "file\na.wav\n");
    desk.write("other/list.csv", "file,title,access\nb.wav,Zanzibar,private\n");
    desk.write("more/notes.txt", "");
    link(&desk, "other/list.csv", "tapes/box/catalogue.csv");
    let _server = queue(&desk);
    desk.json(&["queue", "start", "1"]);
    assert!(finished(&desk, 1)["failures"].to_string().contains("catalogue.csv: it is a link"));
    assert_eq!(column(&desk, "file"), ["a.wav"]);
}
