//! Transcripts and catalogues, from the command line and from the site.

use std::io::{Cursor, Read};

use hearken::archive::Role;
use hearken::formats::catalogue::Catalogue;
use hearken::formats::transcript::Format;
use serde_json::json;

use super::*;

/// The text of a file, or of all the files in it if it is a zip file.
fn unpacked(content: &[u8]) -> String {
    let Ok(mut zip) = zip::ZipArchive::new(Cursor::new(content)) else {
        return String::from_utf8(content.into()).unwrap();
    };
    let part = |number| {
        let mut part = Vec::new();
        zip.by_index(number).unwrap().read_to_end(&mut part).unwrap();
        unpacked(&part)
    };
    (0..zip::ZipArchive::new(Cursor::new(content)).unwrap().len()).map(part).collect()
}

#[test]
fn the_command_line_says_what_is_restricted_and_can_leave_it_out() {
    let holdings = Holdings::new();
    holdings.desk.json(&["release", "--all", "--file-names"]);
    let export = |rest: &[&str]| {
        let all = ["export", "transcripts", "--json", "--format", "vtt,srt,txt,json,ctm,docx"];
        holdings.desk.run(&[&all, rest].concat())
    };
    let with_secret = |folder| {
        let files = holdings.files(folder);
        (files.len(), files.iter().filter(|(_, file)| unpacked(file).contains(SECRET)).count())
    };
    let staff = export(&["--out", "staff"]);
    assert!(
        staff
            .err
            .contains("holds 1 restricted recording; the sealed passages of 1 public recording."),
        "{}",
        staff.err
    );
    assert_eq!((staff.code, with_secret("staff")), (0, (18, 12)));
    let public = export(&["--out", "public", "--public"]);
    assert_eq!(public.err, "Left out 1 recording that the public may not hear.\n");
    assert_eq!((&public.json()["sealed"], with_secret("public")), (&json!(0), (12, 0)));

    let again = export(&["--out", "public"]);
    assert!(again.code == 1 && again.err.contains("already there"), "{}", again.err);
    assert_eq!(with_secret("public"), (18, 6));
    assert_eq!(export(&["--out", "public", "--overwrite"]).code, 0);
    assert!(export(&[]).err.contains("name a folder with --out"));
    assert!(
        export(&["--out", "none", "--public", &holdings.private])
            .err
            .contains("none of those recordings is public")
    );
}

#[test]
fn captions_say_where_they_came_from_and_ffmpeg_reads_them() {
    let holdings = Holdings::new();
    let Holdings { desk, mill, .. } = &holdings;
    desk.json(&["export", "settings", "--name", "Town Archive", "--country", "gb"]);
    let vtt = desk.run(&["export", "transcripts", "007"]).out;
    let header = format!(
        "Language: eng\nLanguage: cym\nResponsible Party: GB, Town Archive\n\
         Media Identifier: 007, Identifier\nMedia Identifier: {mill}, Hearken ID\n"
    );
    assert!(vtt.contains(&header) && vtt.contains("\n_Access: Restricted"), "{vtt}");
    desk.write("mill.vtt", vtt);
    desk.ffmpeg(&[desk.path("mill.vtt")], "mill.srt");
    let read = std::fs::read_to_string(desk.path("mill.srt")).unwrap();
    assert!(
        read.starts_with("1\n00:00:00,000 --> 00:00:02,900\nWas the mill by the harbour?"),
        "{read}"
    );
    assert!(read.contains("R&D <said> so."), "{read}");
}

#[test]
fn an_exported_transcript_can_be_imported_again() {
    let holdings = Holdings::new();
    let Holdings { desk, archive, mill, .. } = &holdings;
    let said = || {
        let words = archive.words(&holdings.recording(mill)).unwrap().into_iter();
        words.map(|word| (word.text, word.speaker, word.start_ms)).collect::<Vec<_>>()
    };
    let before = said();
    desk.json(&["export", "transcripts", mill, "--format", "json,vtt", "--out", "out"]);
    for (name, _) in holdings.files("out") {
        desk.json(&["import", &format!("out/{name}")]);
        assert_eq!(said(), before, "{name}");
    }
}

#[test]
fn a_catalogue_reads_back_as_it_was() {
    let holdings = Holdings::new();
    holdings.set_access(&holdings.harbour, Access::from_catalogue("closed until 2900").unwrap());
    for name in ["catalogue.csv", "catalogue.xml"] {
        let ran = holdings.desk.run(&["export", "catalogue", "--out", name]);
        assert!(
            ran.err.contains("2 restricted recordings; the staff-only fields of 1 record"),
            "{}",
            ran.err
        );
        let rows = Catalogue::read(&holdings.desk.path(name)).unwrap().rows;
        assert_eq!(rows.len(), 3);
        for row in rows {
            let stored = holdings.recording(&row.recording);
            assert_eq!(
                (row.description, row.file),
                (stored.description, stored.file_name),
                "{name}"
            );
            assert_eq!(Access::from_catalogue(&row.access), Some(stored.access));
        }
    }
    let public = holdings.desk.run(&["export", "catalogue", "--public"]).out;
    let cells: Vec<_> =
        csv::Reader::from_reader(public.as_bytes()).records().map(Result::unwrap).collect();
    assert!(cells.len() == 1 && !public.contains(SECRET), "{public}");
    assert!(cells[0].iter().all(|cell| !cell.starts_with(['=', '+', '-', '@'])));
}

#[test]
fn the_recording_page_offers_what_its_viewer_may_see() {
    let Holdings { desk, mill, private, .. } = &Holdings::new();
    let server = desk.serve(&[]);
    let (page, editor) =
        (server.get(&format!("/recordings/{mill}")), server.with_token(Role::Editor));
    for format in Format::all() {
        let path = format!("/recordings/{mill}/transcript.{}", format.extension());
        assert!(page.text().contains(&path));
        let public = server.get(&path);
        assert!(public.headers["content-type"].to_str().unwrap().starts_with(format.media_type()));
        let [public, whole] = [public, editor.get(&path)].map(|answer| unpacked(&answer.body));
        assert!(public != whole && !public.contains(SECRET));
        assert!(*format == Format::Rttm || public.contains("harbour") && whole.contains(SECRET));
        assert_eq!(server.get(&path.replace(mill, private)).status, 404);
    }
    assert_eq!(server.get(&format!("/recordings/{mill}/transcript.exe")).status, 404);
}

#[test]
fn the_desk_exports_what_is_public_unless_asked_for_more() {
    let Holdings { desk, .. } = &Holdings::new();
    let server = desk.serve(&[]);
    let editor = server.with_token(Role::Editor);
    let download = |fields: &[_]| editor.post("/desk/export/download", fields);
    for what in ["csv", "pbcore", "docx"] {
        let public = unpacked(&download(&[("what", what)]).body);
        assert!(public.contains("Harbour news") && !public.contains(SECRET), "{what}");
        let staff =
            download(&[("what", what), ("audience", "staff"), ("collection", "Mill voices")]);
        assert!(staff.headers["content-disposition"].to_str().unwrap().contains("-restricted."));
        let staff = unpacked(&staff.body);
        assert!(!staff.contains("Harbour news") && staff.contains(SECRET), "{what}");
    }
    assert_eq!(download(&[("what", "csv"), ("collection", "None such")]).status, 400);
    assert_eq!(download(&[("what", "archive"), ("audience", "staff")]).status, 404);
    assert_eq!(editor.post("/desk/export/settings", &[("name", "Mine")]).status, 404);
}
