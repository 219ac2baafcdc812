use std::process::Stdio;

use serde_json::json;

use crate::support::*;

fn pairs(expected: &[(&str, &str)]) -> Vec<(String, String)> {
    expected.iter().map(|&(a, b)| (a.into(), b.into())).collect()
}

#[test]
fn bad_files_get_a_line_each_and_the_rest_goes_on() {
    let desk = Desk::new();
    desk.clip(MILL, "tapes/good.wav");
    desk.write("tapes/empty.wav", "");
    desk.write("tapes/letter.mp3", "Dear Sir, this is not a recording.");
    desk.write("tapes/notes.txt", "Side two is blank.");
    desk.write("tapes/._good.wav", "a resource fork");
    desk.ffmpeg(&[], "-f lavfi -i color=s=64x64 -t 1 -c:v mpeg4 tapes/mute.mp4");
    for (name, source) in
        [("cut.flac", DROUGHT), ("cut.wav", SATELLITE), ("cut.mp3", LIBRARY), ("cut.m4a", MILL)]
    {
        desk.ffmpeg(&[sample(source)], name);
        let whole = std::fs::read(desk.path(name)).unwrap();
        desk.write(&format!("tapes/{name}"), &whole[..whole.len() / 3]);
    }
    let ran = desk.run(&["ingest", "tapes"]);
    let mut errors: Vec<&str> =
        ran.err.lines().filter_map(|line| line.strip_prefix("error: tapes/")).collect();
    errors.sort();
    let causes = [
        "cut.flac: damaged: only 0:0",
        "cut.m4a: not audio, or too damaged to open (moov atom not found)",
        "cut.mp3: damaged: only 0:0",
        "cut.wav: damaged: it is cut off at 0:05",
        "empty.wav: the file is empty",
        "letter.mp3: not audio",
        "mute.mp4: it has no sound track",
    ];
    assert!(ran.code == 1 && errors.len() == causes.len(), "{}", ran.err);
    errors
        .iter()
        .zip(causes)
        .for_each(|(error, cause)| assert!(error.starts_with(cause), "{error}"));
    assert!(ran.err.contains("notes.txt: skipped"));
    assert_eq!(desk.json(&["search", "cotton drought"])["total"], 2);

    let ids = desk.listed("recording");
    std::fs::copy(desk.path("cut.flac"), desk.path("tapes/cut.flac")).unwrap();
    desk.json(&["ingest", "tapes/cut.flac"]);
    assert_eq!(desk.listed("recording"), ids, "a repaired file takes the damaged one's place");
    assert_eq!(desk.json(&["search", "drought"])["total"], 1);
    assert_eq!(desk.json(&["search", "household"])["total"], 1);
}

#[test]
fn a_recording_is_taken_once_however_it_is_copied_or_tagged() {
    let desk = Desk::new();
    desk.clip(MILL, "tapes/a.mp3");
    desk.clip(LIBRARY, "tapes/b.flac");
    std::fs::copy(desk.path("tapes/a.mp3"), desk.path("tapes/copy.mp3")).unwrap();
    let original = std::fs::read(desk.path("tapes/a.mp3")).unwrap();
    let first = desk.json(&["ingest", "."]);
    assert_eq!((first["added"].as_array().unwrap().len(), &first["skipped"]), (2, &json!(1)));
    assert_eq!(std::fs::read(desk.path("tapes/a.mp3")).unwrap(), original);

    desk.ffmpeg(&[desk.path("tapes/a.mp3")], "-c copy -metadata title=Retagged tapes/tagged.mp3");
    desk.ffmpeg(&[desk.path("tapes/b.flac")], "-c copy -metadata title=Retagged tapes/tagged.flac");
    std::fs::remove_dir_all(desk.path("index/media")).unwrap();
    assert_eq!(
        desk.json(&["ingest", "."]),
        json!({"added": [], "refreshed": [], "skipped": 5, "removed": 0, "problems": []})
    );
    assert_eq!(desk.json(&["search", "cotton library"])["total"], 2);
    assert!(desk.path("index/media").exists(), "lost access copies are made again");

    desk.ffmpeg(&[], "-f lavfi -i sine=r=32000 -t 0.2 fast.wav");
    desk.ffmpeg(&[desk.path("fast.wav")], "-af asetrate=16000 corrected.wav");
    assert_eq!(desk.json(&["ingest", "fast.wav", "corrected.wav"])["skipped"], 0);
}

#[test]
fn the_catalogue_describes_recordings_and_its_slips_are_named() {
    let desk = Desk::new();
    desk.write("tapes/1960/.keep", "");
    desk.clip(MILL, "tapes/1960/Mill.WAV");
    desk.clip(LIBRARY, "tapes/library.mp3");
    desk.clip(DROUGHT, "tapes/unlisted.mp3");
    desk.write("tapes/Catalogue.CSV", "Our tapes\r\nFile;Title;Date\r\n1960\\mill.wav;The mill;[196-?]\r\nlibrary;Books;03/04/52\r\nlost.wav;Lost;\r\n");
    let ran = desk.run(&["ingest", "tapes"]);
    assert_eq!(ran.code, 1);
    assert!(
        ran.err.contains(
            "line 4: the date \"03/04/52\" of library is ambiguous: either number may be the month"
        ),
        "{}",
        ran.err
    );
    assert!(ran.err.contains("line 5: no recording called \"lost.wav\""), "{}", ran.err);
    assert_eq!(
        desk.listed("date"),
        pairs(&[("Mill.WAV", "[196-?]"), ("library.mp3", "03/04/52"), ("unlisted.mp3", "")])
    );
    assert_eq!(desk.json(&["search", "drought"])["hits"][0]["title"], "unlisted");

    desk.write("fixed.csv", "file,title,date\nlibrary.mp3,The library,1952-03-04\n");
    assert_eq!(desk.json(&["ingest", "tapes", "--catalogue", "fixed.csv"])["skipped"], 3);
    let status = desk.json(&["status"]);
    assert_eq!(status["recordings"][0]["title"], "The library");
    assert_eq!(
        status["recordings"][1]["dates"],
        json!({"earliest": "1960-01-01", "latest": "1969-12-31", "approximate": true})
    );
    assert_eq!(
        status["decades"],
        json!({"1950": {"exact": 1, "possible": 0}, "1960": {"exact": 0, "possible": 1}})
    );
}

#[test]
fn a_killed_ingest_resumes_and_ends_as_an_unbroken_one_does() {
    let desk = Desk::new();
    desk.ffmpeg(
        &[DROUGHT, MILL, SATELLITE, LIBRARY].map(sample),
        "-filter_complex concat=n=4:v=0:a=1,aloop=3:2000000 tapes/long.flac",
    );
    desk.clip(MILL, "tapes/short.wav");
    let count = |table: &str| {
        let db = rusqlite::Connection::open_with_flags(
            desk.path("index/archive.sqlite"),
            rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY,
        );
        db.and_then(|db| {
            db.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0))
        })
        .unwrap_or(0)
    };
    for (table, rows) in [("files", 1), ("windows", 2), ("windows", 5)] {
        let _killed =
            Running(desk.command(&["ingest", "tapes"]).stderr(Stdio::null()).spawn().unwrap());
        wait_until("the ingest has got far enough", || count(table) >= rows);
    }
    let ran = desk.run(&["ingest", "tapes"]);
    assert!(
        ran.code == 0
            && ran.err.contains("long.flac: resuming at ")
            && !ran.err.contains("resuming at 0:"),
        "{}",
        ran.err
    );
    assert_eq!((count("recordings"), count("transcripts"), count("windows")), (2, 2, 0));

    let archive = hearken::archive::Archive::open(&desk.path("index")).unwrap();
    let long = &archive.recordings(hearken::archive::Viewer::Staff, 0..1).unwrap()[0];
    let stored = archive.passages(long).unwrap().into_iter().flat_map(|passage| passage.words);
    assert_eq!(
        stored.map(|word| (word.text.clone(), word.start())).collect::<Vec<_>>(),
        desk.transcribe_tapes()[0]
    );
    assert_eq!(desk.json(&["search", "cotton"])["total"], 5);
}

#[test]
fn serving_and_ingesting_go_on_side_by_side() {
    let desk = Desk::new();
    desk.clip(MILL, "tapes/mill.wav");
    desk.ffmpeg(&[sample(DROUGHT)], "tapes/drought.wav");
    desk.clip(LIBRARY, "library.wav");
    let server = desk.serve(&["tapes", "--publish"]);
    assert_eq!(server.get("/").status, 200);
    desk.json(&["ingest", "--publish", "tapes", "library.wav"]);
    wait_until("the site has all three", || server.search("cotton drought library")["total"] == 3);
    assert_eq!(desk.listed("access").len(), 3);
}

#[test]
fn a_missing_archive_is_named() {
    assert!(Desk::without_model().run(&["status"]).err.contains("there is no archive in index"));
}
