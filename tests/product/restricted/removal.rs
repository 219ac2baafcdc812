use hearken::archive::{JobProgress, Role, State, Task, Work};
use hearken::focus::Models;

use super::*;

/// Whether any file of the index has the word, for a deleted document or a live one.
fn is_indexed(desk: &Desk, word: &str) -> bool {
    let files = walkdir::WalkDir::new(desk.path("index")).into_iter().flatten();
    let files: Vec<PathBuf> = files.map(|file| file.into_path()).collect();
    let meta = files.iter().find(|file| file.ends_with("meta.json")).unwrap();
    let index = tantivy::Index::open_in_dir(meta.parent().unwrap()).unwrap();
    let searcher = index.reader().unwrap().searcher();
    let dictionaries =
        files.iter().filter(|file| file.extension().is_some_and(|kind| kind == "term"));
    assert_eq!(dictionaries.count(), searcher.segment_readers().len());
    let field = index.schema().get_field("exact").unwrap();
    searcher.doc_freq(&tantivy::Term::from_field_text(field, word)).unwrap() > 0
}

#[test]
fn removal_leaves_no_trace_and_nothing_brings_it_back() {
    let desk = Desk::without_model();
    let (id, kept) = (tape(&desk, "Xylophone", "zanzibar"), tape(&desk, "Kept", "timbuktu"));
    desk.json(&["publish", "--all"]);
    desk.json(&["seal", &id, "4", "6", "--note", "quagga"]);
    let (server, original) =
        (desk.serve(&[]), std::fs::read(desk.path("tapes/Xylophone.wav")).unwrap());
    let copy = {
        let (archive, recording) = opened(&desk, &id);
        archive.access_copy(&recording).unwrap()
    };
    let traces = || ["anzibar", "ylophone", "quagga"].map(|word| files_with(&desk, word)).concat();
    assert_eq!(server.search("harbour")["recordings"], 2);
    assert!(!traces().is_empty() && is_indexed(&desk, "zanzibar"));

    assert!(desk.run(&["remove", "tapes"]).err.contains("2 recordings for good"));
    assert_eq!(desk.json(&["remove", "Xylophone.wav"])["removed"][0]["recording"], *id);
    assert_eq!(traces(), Vec::<PathBuf>::new());
    assert!(!copy.exists() && !copy.with_extension("peaks").exists());
    assert!(!is_indexed(&desk, "zanzibar") && is_indexed(&desk, "timbuktu"));
    assert_eq!(std::fs::read(desk.path("tapes/Xylophone.wav")).unwrap(), original);
    assert_eq!(server.search("harbour")["recordings"], 1);
    assert_eq!(server.get(&format!("/recordings/{kept}/audio.mp3")).status, 200);

    desk.ffmpeg(&[desk.path("tapes/Xylophone.wav")], "-c copy -metadata title=New tapes/copy.wav");
    let again = desk.json(&["ingest", "tapes", "--publish"]);
    assert_eq!((&again["removed"], &desk.json(&["status"])["total"]), (&2.into(), &1.into()));
    assert_eq!(traces(), Vec::<PathBuf>::new());
}

#[test]
fn an_administrator_removes_and_admits_and_what_returns_is_private_and_sealed() {
    let desk = Desk::without_model();
    let (id, other) = (public_tape(&desk, "Mill", "zanzibar"), tape(&desk, "Other", "timbuktu"));
    desk.json(&["seal", &id, "4", "6"]);
    let (server, path) = (desk.serve(&[]), format!("/desk/recordings/{id}/remove"));
    let (administrator, confirmed) = (server.as_role(Role::Administrator), [("confirm", "yes")]);
    assert_eq!(server.as_role(Role::Editor).post(&path, &confirmed).status, 404);
    assert_eq!(administrator.post(&path, &[]).status, 400);
    assert_eq!(administrator.post(&path, &confirmed).status, 303);
    assert_eq!(files_with(&desk, "anzibar"), Vec::<PathBuf>::new());
    assert!(administrator.get("/desk/removed").text().contains(&id));
    assert_eq!(administrator.post("/desk/removed", &[("recording", &id)]).status, 303);

    // Another transfer takes the place of one that stays out.
    desk.json(&["remove", &other]);
    desk.ffmpeg(&[], "-f lavfi -i sine=700 -t 0.2 tapes/Other.wav");
    ingest_unheard(&desk, true);
    assert_eq!(desk.json(&["status"])["public"], 0);
    assert_eq!(opened(&desk, &id).1.seals[0].span_ms, 4_000..6_000);
}

#[test]
fn a_server_finishes_a_removal_that_was_killed() {
    let desk = Desk::without_model();
    let id = public_tape(&desk, "Mill", "zanzibar");
    let (archive, recording) = opened(&desk, &id);
    archive.remove(&[recording]).unwrap();
    let server = desk.serve(&[]);
    assert_eq!(server.search("zanzibar")["total"], 0);
    wait_until("it is scrubbed", || archive.unscrubbed().unwrap().is_empty());
    assert_eq!(files_with(&desk, "anzibar"), Vec::<PathBuf>::new());
}

#[test]
fn no_model_learns_what_the_library_quotes_of_a_removed_recording() {
    let desk = Desk::without_model();
    let said = "We worked at the mill beside the river and Zanzibar hid the money.";
    let id = desk.plant("Mill", said, true);
    desk.write("memoir.txt", format!("The town of Timbuktu grew. {said} Then the mills closed."));
    desk.json(&["texts", "add", "memoir.txt"]);
    let (archive, _) = opened(&desk, &id);
    let is_learned = |word| {
        Models::current(&archive, &mut |_| ()).unwrap();
        files_with(&desk, word).iter().any(|file| file.starts_with(desk.path("index/models")))
    };
    assert!(is_learned("zanzibar"));
    desk.json(&["remove", &id]);
    assert_eq!(["zanzibar", "timbuktu"].map(is_learned), [false, true]);
}

#[test]
fn removal_clears_the_queue_and_says_where_an_upload_is() {
    let desk = Desk::without_model();
    let id = tape(&desk, "Xylophone", "zanzibar");
    let (archive, _) = opened(&desk, &id);
    desk.write(
        "index/uploads/1/Xylophone.wav",
        std::fs::read(desk.path("tapes/Xylophone.wav")).unwrap(),
    );
    std::fs::remove_file(desk.path("tapes/Xylophone.wav")).unwrap();
    hearken::ingest::relink(&archive, &[], &Report::new(&|_| ())).unwrap();
    let (label, path) = ("Xylophone.wav and 1 other file".into(), "uploads/1".into());
    let task = Task {
        work: Work::Upload,
        label,
        path,
        catalogue: None,
        publish: false,
        closings: 0,
        catalogues: 0,
        bounds: Default::default(),
    };
    let failures = vec!["Xylophone.vtt: it does not fit".into(), "Other.wav: empty".into()];
    let standing = JobProgress { failures, ..JobProgress::default() };
    for state in [State::Done, State::Failed] {
        archive.report_job(archive.add_job(&task, state).unwrap(), state, &standing).unwrap();
    }
    let removed = desk.run(&["remove", &id]);
    assert!(removed.out.contains("uploads/1/Xylophone.wav"), "{}", removed.out);
    assert_eq!(files_with(&desk, "ylophone"), Vec::<PathBuf>::new());
    let (total, jobs) = archive.jobs(0..9).unwrap();
    assert_eq!((total, &*jobs[0].standing.failures.concat()), (1, "Other.wav: empty"));
}
