//! What follows a change, in the command that made it or behind a running site.

use hearken::archive::Archive;
use serde_json::json;

use super::*;

#[test]
fn every_command_that_revises_a_recording_leaves_nothing_to_index() {
    let desk = Desk::without_model();
    let id = desk.plant("Harbour", "The boats came home before the storm.", true);
    desk.write("notes.txt", "The harbour master kept a list of every boat that came home.");
    let archive = Archive::open(&desk.path("index")).unwrap();
    for change in [
        &["edit", &id, "--set", "title=Port"][..],
        &["correct", "replace", "boats", "ships", "--apply"],
        &["documents", "add", "notes.txt", "--recording", &id],
        &["seal", &id, "1", "2"],
    ] {
        let before = archive.revision().unwrap();
        desk.json(change);
        assert!(archive.revision().unwrap() > before, "{change:?}");
        assert_eq!(archive.last_unindexed().unwrap(), None, "{change:?}");
    }
}

#[test]
fn a_server_indexes_what_another_process_has_left() {
    let desk = Desk::without_model();
    let _server = desk.serve(&[]);
    desk.plant("Harbour", "The boats came home.", true);
    let archive = Archive::open(&desk.path("index")).unwrap();
    wait_until("it is indexed", || archive.last_unindexed().unwrap().is_none());
}

#[test]
fn health_shows_a_failing_task_until_it_recovers_and_only_staff_get_the_cause() {
    let desk = Desk::without_model();
    let server = desk.serve(&["--requests-per-minute", "0"]);
    let read = |answer: Answer| {
        assert_eq!(answer.status, 200);
        serde_json::from_slice::<Value>(&answer.body).unwrap()
    };
    let health = || read(server.get("/health"));
    let ok = json!({"state": "ok"});
    let all_well = json!({"index": ok, "models": ok, "embedding": ok, "queue": ok, "upgrade": ok});
    assert_eq!((&health()["status"], &health()["tasks"]), (&json!("ok"), &all_well));

    desk.write("index/models", "in the way of the folder");
    desk.write("memoir.txt", "The town grew up around its mills, and then they closed one by one.");
    desk.json(&["texts", "add", "memoir.txt"]);
    wait_until("training fails", || health()["tasks"]["models"] == json!({"state": "failing"}));
    assert_eq!(health()["status"], "degraded");
    let for_staff = read(server.with_token(Role::Editor).get("/health"));
    assert!(for_staff["tasks"]["models"]["error"].is_string(), "{for_staff}");

    fs::remove_file(desk.path("index/models")).unwrap();
    wait_until("it is tried again", || health()["status"] == "ok");
    assert!(fs::read_dir(desk.path("index/models")).unwrap().count() > 0);
}

#[test]
fn work_that_the_machine_fails_waits_and_is_done_once_it_is_mended() {
    let desk = Desk::new();
    desk.clip(MILL, "tapes/given.wav");
    desk.clip(DROUGHT, "tapes/queued.wav");
    desk.json(&["queue", "add", "tapes/queued.wav"]);
    desk.write("index/media", "in the way of the folder");
    let server = desk.serve(&["tapes/given.wav", "--requests-per-minute", "0"]);
    let health = || serde_json::from_slice::<Value>(&server.get("/health").body).unwrap();
    let job = || desk.json(&["queue", "list"])["jobs"][0].take();
    wait_until("both tasks fail, and the job says why", || {
        ["ingest", "queue"].iter().all(|task| health()["tasks"][task]["state"] == "failing")
            && job()["summary"].as_str().unwrap().starts_with("Will be tried again: cannot write")
    });

    fs::remove_file(desk.path("index/media")).unwrap();
    wait_until("they are tried again", || health()["status"] == "ok");
    assert_eq!((&job()["state"], desk.listed("title").len()), (&json!("done"), 2));
}
