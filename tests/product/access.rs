use hearken::archive::{Access, Archive, Selection};
use hearken::ingest::{Request, ingest};
use hearken::pipeline::{Engine, Event, Report};

use crate::support::*;

/// Five short recordings, `0.wav` to `4.wav`, of different sounds.
fn desk_with_tapes(catalogue: &str) -> Desk {
    let desk = Desk::new();
    (0..5).for_each(|index| {
        desk.ffmpeg(&[], &format!("-f lavfi -i sine={} -t 0.2 tapes/{index}.wav", 300 + index))
    });
    desk.write("tapes/catalogue.csv", catalogue);
    desk
}

fn access(desk: &Desk) -> String {
    desk.listed("access").into_iter().map(|(_, access)| access).collect::<Vec<_>>().join(" ")
}

#[test]
fn nothing_is_public_until_someone_says_so() {
    let desk = desk_with_tapes(
        "file,identifier,collection,access\n0.wav,,,Public\n1.wav,t1,,private\n2.wav,,Town,\n",
    );
    desk.json(&["ingest", "tapes"]);
    assert_eq!(access(&desk), "public private unpublished unpublished unpublished");
    assert!(
        desk.run(&["ingest", "tapes", "--publish"]).out.contains("Ingesting again never publishes")
    );
    assert_eq!(access(&desk), "public private unpublished unpublished unpublished");

    assert!(
        desk.run(&["publish", "3.wav", "nonesuch"])
            .err
            .contains("no recording has the ID, identifier or file \"nonesuch\"")
    );
    desk.json(&["publish", "--collection", "town", "tapes/4.wav"]);
    assert_eq!(access(&desk), "public private public unpublished public");
    desk.json(&["restrict", "0.wav"]);
    desk.json(&["publish", "--all", "tapes"]);
    assert_eq!(access(&desk), "private private public public public");

    desk.json(&["publish", "t1"]);
    desk.json(&["ingest", "tapes"]);
    assert_eq!(
        access(&desk),
        "private public public public public",
        "an unchanged catalogue undoes no decision"
    );
    desk.write("tapes/catalogue.csv", "file,access\n0.wav,public\n2.wav,Restricted\n");
    desk.json(&["ingest", "tapes"]);
    assert_eq!(access(&desk), "private public private public public");
}

#[test]
fn a_slip_in_the_catalogue_never_publishes() {
    let desk = desk_with_tapes(
        "file,title,access\n0.wav,,ask first\nl.wav,,private\n2.wav,Tea, milk,private\n3.wav,,public\n3.wav,,private\n4.wav,,\n",
    );
    assert_eq!(desk.run(&["ingest", "tapes", "--publish"]).code, 1);
    assert_eq!(access(&desk), "private unpublished private private public");

    desk.write("tapes/catalogue.csv", b"file,title\n0.wav,Caf\xe9\n");
    assert_eq!(desk.run(&["ingest", "tapes", "--publish", "--archive", "other"]).code, 1);
    assert!(!desk.path("other").exists());
}

#[test]
fn a_copy_or_a_new_transfer_of_a_private_recording_stays_private() {
    let desk = desk_with_tapes("file,access\n0.wav,private\n1.wav,private\ncopy.wav,public\n");
    std::fs::copy(desk.path("tapes/0.wav"), desk.path("tapes/copy.wav")).unwrap();
    desk.json(&["ingest", "tapes/copy.wav", "tapes/0.wav", "tapes/1.wav"]);
    std::fs::remove_file(desk.path("tapes/catalogue.csv")).unwrap();
    std::fs::rename(desk.path("tapes/2.wav"), desk.path("tapes/1.wav")).unwrap();
    desk.json(&["ingest", "tapes/1.wav", "--publish"]);
    assert_eq!(access(&desk), "private private private");
}

#[test]
fn the_public_cannot_tell_a_private_recording_from_none() {
    let desk = Desk::new();
    desk.clip(MILL, "tapes/secretive.wav");
    let id = desk.json(&["ingest", "tapes"])["added"][0]["recording"].as_str().unwrap().to_owned();
    desk.json(&["release", &id, "--file-names"]);
    let server = desk.serve(&[]);
    let routes =
        |id: &str| ["", "/audio.mp3", "/peaks"].map(|rest| format!("/recordings/{id}{rest}"));
    let is_hidden = |headers: &[(&str, &str)]| {
        let get = |path: &str| server.request("GET", path, headers);
        let hidden =
            routes(&id).into_iter().zip(routes("0123456789abcdef")).map(|(real, made_up)| {
                let (real, made_up) = (get(&real), get(&made_up));
                assert!([200, 404].contains(&real.status));
                (real.status, real.body) == (made_up.status, made_up.body)
            });
        let unlisted = ["/", "/search?q=cotton", "/api/search?q=cotton"]
            .map(|path| !get(path).text().contains("secretive"));
        let verdicts: Vec<bool> = hidden
            .chain(unlisted)
            .chain([get("/api/search?q=cotton").text().contains("\"total\":0")])
            .collect();
        assert!(verdicts.iter().all(|&verdict| verdict == verdicts[0]), "{verdicts:?}");
        verdicts[0]
    };
    assert!(is_hidden(&[]));

    let link = server.sign_in.strip_prefix(&server.address).unwrap();
    let signed_in = server.get(link);
    let cookie = signed_in.headers["set-cookie"].to_str().unwrap();
    assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite"));
    let cookie = [("cookie", cookie.split(';').next().unwrap())];
    assert!(!is_hidden(&cookie));
    assert_eq!(server.get(link).status, 403, "the link works once");
    server.with_session(&signed_in).post("/sign-out", &[]);
    assert!(is_hidden(&cookie));

    desk.json(&["publish", &id]);
    assert!(!is_hidden(&[]));
    let part = server.request("GET", &routes(&id)[1], &[("range", "bytes=100-199")]);
    assert_eq!((part.status, part.body.len()), (206, 100));
    desk.json(&["restrict", &id]);
    assert!(is_hidden(&[]));
}

#[test]
fn a_row_that_closes_a_file_is_heeded_wherever_it_stands() {
    let ingested = |catalogue: &str, arguments: &[&str]| {
        let desk = desk_with_tapes(catalogue);
        std::fs::create_dir(desk.path("tapes/side")).unwrap();
        desk.ffmpeg(&[], "-f lavfi -i sine=900 -t 0.2 tapes/side/0.wav");
        desk.run(&[&["ingest", "--publish"], arguments].concat());
        access(&desk)
    };
    assert_eq!(ingested("file,access\nside/0.wav,private\n", &["tapes/side"]), "private");
    assert_eq!(ingested("file,access\n1.mp3,private\n", &["tapes/1.wav"]), "private");
    let other_tape = ["tapes/side", "--catalogue", "tapes/catalogue.csv"];
    assert_eq!(ingested("file,access\n0.wav,public\n", &other_tape), "unpublished");
    let both = ["tapes/1.wav", "tapes/2.wav"];
    assert_eq!(ingested("file,Restricted?\n1.wav,yes\n2.wav,\n", &both), "unpublished public");
    assert_eq!(
        ingested("file,title,rights,access\n1.wav,Talk,closed\n2.wav,,,\n", &both),
        "unpublished public"
    );
}

#[test]
fn closing_reaches_earlier_transfers_and_originals_that_are_gone() {
    let desk =
        desk_with_tapes("file,access\n0.wav,public\n1.wav,public\n2.wav,public\n3.wav,public\n");
    std::fs::remove_file(desk.path("tapes/4.wav")).unwrap();
    desk.json(&["ingest", "tapes"]);
    for (name, pitch) in [("0", 700), ("1", 800)] {
        desk.ffmpeg(&[], &format!("-y -f lavfi -i sine={pitch} -t 0.2 tapes/{name}.wav"));
    }
    assert!(desk.run(&["ingest", "tapes"]).err.contains("0.wav: it holds other sound than before"));
    std::fs::remove_file(desk.path("tapes/2.wav")).unwrap();
    desk.write("tapes/catalogue.csv", "file,access\n0.wav,private\n2.wav,private\n");
    desk.run(&["ingest", "tapes"]);
    desk.json(&["restrict", "tapes/1.wav"]);
    assert_eq!(access(&desk), "private private private private private public");
    std::fs::remove_dir_all(desk.path("tapes")).unwrap();
    assert_eq!(desk.json(&["restrict", "tapes"])["changed"][0]["file"], "3.wav");
}

#[test]
fn restricting_during_an_ingest_holds_for_the_rest_of_it() {
    let desk = desk_with_tapes("file\n");
    let archive = Archive::open_or_create(&desk.path("index")).unwrap();
    let engine = Engine::with_recognizer(model()).unwrap();
    let (archive, once) = (std::sync::Mutex::new(archive), std::sync::Once::new());
    let restrict = |event: Event| {
        if let Event::Progress(_) = event {
            let all = || archive.lock().unwrap().set_access(&[Selection::All], Access::Private);
            once.call_once(|| drop(all().unwrap()));
        }
    };
    let request = Request { paths: vec![desk.path("tapes")], publish: true, ..Request::default() };
    let summary = ingest(&desk.path("index"), &request, &engine, &Report::new(&restrict)).unwrap();
    assert_eq!(summary.added.len(), 5);
    assert!(access(&desk).contains("private") && !access(&desk).contains("public"));
}
