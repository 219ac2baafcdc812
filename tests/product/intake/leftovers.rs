//! What was uploaded with a recording that is then removed.

use hearken::archive::Role;

use super::uploads::{UPLOAD, files_under, finished, uploaded};
use super::*;

const OF_ANN: [&str; 3] = ["ann.json", "ann.wav", "boxA.csv"];
const OF_BOB: [&str; 3] = ["bob.json", "bob.wav", "boxB.csv"];

fn send(desk: &Desk, server: &Server, names: &[&str]) {
    let contents: Vec<_> = names.iter().map(|name| tape_file(desk, name)).collect();
    let files: Vec<_> = names.iter().copied().zip(contents.iter().map(Vec::as_slice)).collect();
    server.as_role(Role::Editor).upload(UPLOAD, &[], &files);
}

fn with_an_upload() -> (Desk, Server) {
    let desk = with_tapes(&["ann.wav", "bob.wav"], "");
    desk.write("tapes/boxA.csv", "file,title\nann.wav,Xylophone\n");
    desk.write("tapes/boxB.csv", "file,title\nbob.wav,Loom\n");
    let server = desk.serve(&[]);
    send(&desk, &server, &[OF_ANN, OF_BOB].concat());
    assert_eq!(finished(&desk, 1)["state"], "done");
    (desk, server)
}

fn names(paths: &Value) -> Vec<&str> {
    let paths = paths.as_array().unwrap().iter();
    paths.map(|path| path.as_str().unwrap().rsplit('/').next().unwrap()).collect()
}

#[test]
fn what_stays_is_listed_and_is_in_no_new_backup_or_export() {
    let (desk, server) = with_an_upload();
    desk.json(&["backup", "earlier"]);
    assert_eq!(names(&desk.json(&["remove", "ann.wav"])["uploads"]), OF_ANN);
    assert_eq!(names(&desk.json(&["originals", "removed"])["uploads"]), OF_ANN);
    assert_eq!(uploaded(&desk).len(), 6);

    // The archive will not take it in again, and that copy is no more wanted than the first.
    send(&desk, &server, &OF_ANN);
    finished(&desk, 2);
    for backup in ["earlier", "new"] {
        desk.json(&["backup", backup]);
        assert_eq!(files_under(&desk, &format!("{backup}/uploads")), OF_BOB);
    }
    desk.json(&["export", "archive", "bag"]);
    let originals =
        files_under(&desk, "bag").into_iter().filter(|name| name.starts_with("original"));
    assert_eq!(originals.count(), 1);

    assert_eq!(names(&desk.json(&["originals", "removed", "--delete"])["deleted"]).len(), 6);
    assert_eq!(uploaded(&desk), OF_BOB);
    let removed = desk.run(&["remove", "bob.wav", "--delete-uploads"]);
    assert!(removed.out.contains("Deleted ") && !removed.out.contains("No original"));
    assert_eq!(std::fs::read_dir(desk.path("index/uploads")).unwrap().count(), 0);
}

#[test]
fn the_pages_offer_to_delete_it() {
    let (desk, server) = with_an_upload();
    let administrator = server.as_role(Role::Administrator);
    let [ann, bob] =
        [0, 1].map(|at| format!("/desk/recordings/{}/remove", column(&desk, "recording")[at]));
    let asking = administrator.get(&ann);
    assert!(
        OF_ANN.iter().all(|name| asking.text().contains(name)) && !asking.text().contains("boxB")
    );
    administrator.post(&ann, &[("confirm", "yes"), ("delete_uploads", "on")]);
    assert_eq!(uploaded(&desk), OF_BOB);

    let kept = record(&desk, "bob.wav")["originals"][0].as_str().unwrap().to_owned();
    administrator.post("/desk/removed", &[("delete", &kept)]);
    administrator.post(&bob, &[("confirm", "yes")]);
    assert_eq!(uploaded(&desk), OF_BOB);
    assert!(OF_BOB.iter().all(|name| administrator.get("/desk/removed").text().contains(name)));
    assert_eq!(
        server.as_role(Role::Editor).post("/desk/removed", &[("delete", &kept)]).status,
        404
    );
    administrator.post("/desk/removed", &[("delete", &kept)]);
    assert_eq!(uploaded(&desk), ["bob.json", "boxB.csv"]);
}

#[test]
fn an_unfinished_upload_does_not_go_on_without_its_deleted_catalogue() {
    let desk =
        with_tapes(&["ann.wav", "bob.wav"], "file,access\nann.wav,private\nbob.wav,private\n");
    let bob = tape_file(&desk, "bob.wav");
    desk.write("tapes/bob.wav", "");
    let server = desk.serve(&[]);
    send(&desk, &server, &["ann.wav", "ann.json", "bob.wav", "bob.json", "catalogue.csv"]);
    finished(&desk, 1);
    desk.json(&["remove", "ann.wav", "--delete-uploads"]);
    assert_eq!(uploaded(&desk), ["bob.json", "bob.wav"]);
    let add = |file| {
        server.as_role(Role::Editor).upload(UPLOAD, &[("job", "1")], &[file]);
        desk.json(&["queue", "start", "1"]);
        finished(&desk, 1)["failures"].to_string()
    };
    assert!(add(("bob.wav", &bob)).contains("a catalogue of this upload is no longer there"));
    assert_eq!(add(("catalogue.csv", b"file,access\nbob.wav,private\n")), "[]");
    assert_eq!(column(&desk, "access"), ["private"]);
}

#[test]
fn the_offer_says_when_a_catalogue_has_other_recordings_rows() {
    const WARNING: &str = "catalogue.csv also has rows for 1 other recording";
    let desk = with_tapes(&["ann.wav", "bob.wav"], "file,title\nann.wav,Mill\nbob.wav,Loom\n");
    let server = desk.serve(&[]);
    send(&desk, &server, &["ann.wav", "ann.json", "bob.wav", "bob.json", "catalogue.csv"]);
    finished(&desk, 1);
    let administrator = server.as_role(Role::Administrator);
    let asking = format!("/desk/recordings/{}/remove", column(&desk, "recording")[0]);
    assert!(administrator.get(&asking).text().contains(WARNING));
    assert!(desk.run(&["remove", "ann.wav"]).err.contains(WARNING));
    assert!(desk.run(&["originals", "removed"]).err.contains(WARNING));
    assert!(administrator.get("/desk/removed").text().contains(WARNING));
    assert!(!desk.run(&["remove", "bob.wav"]).err.contains("also has rows"));
}
