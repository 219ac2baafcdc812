use hearken::archive::{Access, Role};
use jiff::civil::date;

use super::*;

fn access(desk: &Desk) -> Vec<String> {
    desk.listed("access").into_iter().map(|(_, access)| access).collect()
}

#[test]
fn a_closed_recording_is_listed_and_opens_on_its_day() {
    let desk = Desk::without_model();
    let id = tape(&desk, "Spinning", "zanzibar");
    desk.json(&["publish", &id, "--until", "2990-05-01"]);
    let server = desk.serve(&[]);
    let found = server.search("spinning");
    assert_eq!((&found["recordings"], &found["total"]), (&1.into(), &0.into()));
    for path in [format!("/recordings/{id}"), "/search".into(), format!("/api/recordings/{id}")] {
        assert!(server.get(&path).text().contains("closed until 2990-05-01"), "{path}");
    }
    assert_eq!(server.search("harbour")["recordings"], 0);
    let audio = format!("/recordings/{id}/audio.mp3");
    assert_eq!(server.get(&audio).status, 404);

    // The day comes while the server runs.
    let database = rusqlite::Connection::open(desk.path("index/archive.sqlite")).unwrap();
    database
        .execute("UPDATE recordings SET access = ?", [Access::Closed(date(2001, 1, 1))])
        .unwrap();
    assert_eq!(server.get(&audio).status, 200);
    wait_until("it is indexed", || server.search("zanzibar")["total"] == 1);
    assert_eq!(desk.json(&["log"])["entries"][0]["actor"], "the calendar");
}

#[test]
fn staff_choose_the_access_and_bulk_changes_widen_no_restriction() {
    let desk = Desk::without_model();
    let ids = ["a", "b", "c"].map(|title| desk.plant(title, "words", false));
    let server = desk.serve(&[]);
    let editor = server.as_role(Role::Editor);
    let set = |id: &str, access, until| {
        let fields = [("access", access), ("until", until)];
        editor.post(&format!("/desk/recordings/{id}/access"), &fields).status
    };
    let refused =
        [("closed", ""), ("closed", "2001-01-01"), ("everyone", ""), ("public", "2990-05-01")];
    assert_eq!(refused.map(|(access, until)| set(&ids[0], access, until)), [400; 4]);
    assert_eq!([set(&ids[0], "closed", "2990-05-01"), set(&ids[1], "readers only", "")], [303; 2]);
    let levels = || ids.each_ref().map(|id| opened(&desk, id).1.access.name());
    desk.json(&["publish", "--all"]);
    assert_eq!(levels(), ["closed until 2990-05-01", "readers only", "public"]);
    desk.json(&["restrict", "--all", "--until", "2980"]);
    assert_eq!(levels(), ["closed until 2990-05-01", "private", "closed until 2981-01-01"]);
}

#[test]
fn restricting_never_widens_and_publishing_keeps_the_restriction() {
    let desk = Desk::without_model();
    let ids = ["a", "b", "c"].map(|title| desk.plant(title, "words", false));
    desk.json(&["restrict", &ids[0], "--until", "2990-05-01"]);
    desk.json(&["restrict", &ids[1]]);
    desk.json(&["restrict", &ids[0], &ids[1], "--until", "2980-01-01"]);
    let said = desk.run(&["restrict", &ids[2], "--readers"]).out;
    assert!(
        said.contains("Made 0 recordings") && said.contains("readers only once published"),
        "{said}"
    );
    let server = desk.serve(&[]);
    server
        .as_role(Role::Editor)
        .post("/desk/recordings", &[("id", &ids[2]), ("action", "readers only")]);
    let reader = server.as_role(Role::Reader);
    assert_eq!(ids.each_ref().map(|id| reader.get(&format!("/recordings/{id}")).status), [404; 3]);

    desk.json(&["publish", "--all"]);
    let levels = ids.each_ref().map(|id| opened(&desk, id).1.access.name());
    assert_eq!(levels, ["closed until 2990-05-01", "private", "readers only"]);
}

#[test]
fn a_catalogue_sets_each_level_and_later_only_narrows() {
    let desk = Desk::without_model();
    let cells = [
        ("Registered users,", "readers only"),
        ("Closed until 2990-05-01,", "closed until 2990-05-01"),
        ("public,1 May 2990", "closed until 2990-05-01"),
        ("Embargoed,2989", "closed until 2990-01-01"),
        ("readers only,2990-05-01", "private"),
        ("public,2001-01-01", "public"),
        ("public,until she says", "private"),
        ("closed until her death,", "private"),
        ("Reading room,", "private"),
        ("On site,", "private"),
    ];
    let write = |rows: &mut dyn Iterator<Item = &str>| {
        let rows: String = rows.enumerate().map(|(at, row)| format!("{at}.wav,{row}\n")).collect();
        desk.write("tapes/catalogue.csv", format!("file,access,Embargo date\n{rows}"));
    };
    for at in 0..cells.len() {
        desk.ffmpeg(&[], &format!("-f lavfi -i sine={} -t 0.2 tapes/{at}.wav", 300 + at));
    }
    let mut expected = cells.map(|(_, access)| access);
    write(&mut cells.iter().map(|(row, _)| *row));
    ingest_unheard(&desk, false);
    assert_eq!(access(&desk), expected);

    write(&mut ["public,", "closed until 2980-01-01,", "public,2995-01-01"].into_iter());
    ingest_unheard(&desk, false);
    expected[2] = "closed until 2995-01-01";
    assert_eq!(access(&desk), expected);
}

#[test]
fn closing_an_interview_closes_its_parts_and_closing_one_part_points_to_the_rest() {
    let desk = Desk::without_model();
    let ids =
        [("a", "OH-7", ""), ("b", "", "OH-7"), ("c", "OH-8", "")].map(|(title, own, whole)| {
            let (title, identifier, part_of) = (title.into(), own.into(), whole.into());
            let about = Description { title, identifier, part_of, ..Description::default() };
            desk.plant_words(&about, None, timed("words"), true)
        });
    assert!(desk.run(&["restrict", &ids[1], "--readers"]).err.contains(&ids[0]));
    assert!(desk.run(&["remove", "OH-7"]).err.contains("2 recordings for good"));
    desk.json(&["restrict", "OH-7"]);
    let levels = ids.each_ref().map(|id| opened(&desk, id).1.access);
    assert_eq!(levels, [Access::Private, Access::Private, Access::Public]);
}
