//! Rows that may bear on access, and what came with a file that nobody released.

use hearken::archive::Role;

use super::*;

fn holds(desk: &Desk, name: &str) -> String {
    record(desk, name)["holds"].to_string()
}

#[test]
fn a_row_that_may_restrict_is_held_from_every_bulk_publish_with_its_reason() {
    let cases = [
        ("file,acceso\na.wav,restringido", "restringido"),
        ("file,Embargo\na_.wav,2990", "a_.wav"),
        ("file,Embargo\nanother tape.wav,2990", "another tape.wav"),
        ("file,Status\na.wav,Do not publish", "Status"),
        ("file,access,visibility\na.wav,public,private", "visibility"),
        ("file,Public access\na.wav,No", "Public access"),
        ("file,Access restrictions\na.wav,Closed until 2090", "2090"),
        ("file,access,Loan status,Restrictions\na.wav,public,closed,Not online", "Not online"),
        ("file,rights\na.wav,Closed until 2090 at the family's wish", "rights"),
        ("file,Consent\na.wav,Withdrawn", "Withdrawn"),
        ("file,Online access\na.wav,Yes", "Online access"),
        ("file,Online access\na.wav,None", "Online access"),
        ("file,access\na.wav,public\na.wav,", "two rows"),
    ];
    for (catalogue, reason) in cases {
        let desk = with_tapes(&["a.wav"], catalogue);
        let dry = desk.run(&["ingest", "tapes", "--publish", "--dry-run"]).out;
        let held = dry.split_once("Held for staff").map_or("", |(_, rest)| rest);
        assert!(held.contains(reason) && dry.contains("0 would become public"), "{dry}");
        let notes = desk.run(&["ingest", "tapes", "--publish"]).err;
        assert!(notes.contains("held for staff, because"), "{notes}");
        let kept = desk.run(&["publish", "--all", "tapes"]).out;
        assert_eq!(column(&desk, "access"), ["unpublished"], "{catalogue}");
        let listed = desk.run(&["catalogue", "list", "--needs", "held"]).out;
        assert!(
            [kept, listed, holds(&desk, "a.wav")].iter().all(|text| text.contains(reason)),
            "{catalogue}"
        );

        desk.json(&["publish", "a.wav"]);
        desk.run(&["ingest", "tapes"]);
        assert_eq!(column(&desk, "access"), ["public"], "naming it lifts the hold for good");
    }
}

#[test]
fn saying_once_what_a_column_means_judges_records_old_and_new() {
    let catalogue = "file,Consent,Parish,Apodo,Contact,access\n\
        a.wav,Signed,Leeds,Mary,555 0100,\nb.wav,Withdrawn,York,Jo,,\nc.wav,signed,Hull,Bo,,readers only\n";
    let desk = with_tapes(&["a.wav", "b.wav", "c.wav"], catalogue);
    desk.json(&["ingest", "tapes", "--publish"]);
    assert_eq!(column(&desk, "access"), ["unpublished", "unpublished", "private"]);
    let columns = desk.json(&["catalogue", "columns"])["columns"].clone();
    assert_eq!((&columns[0]["heading"], &columns[1]["held"]), (&json!("Apodo"), &json!(3)));

    let explain = |words: &[&str]| desk.json(&[&["catalogue", "columns"], words].concat());
    explain(&["parish", "--public"]);
    explain(&["Apodo", "--field", "speaker"]);
    explain(&["Contact", "--staff"]);
    assert_eq!(explain(&["Consent", "--allow", "Signed"])["explained"][0]["no_longer_held"], 2);
    assert_eq!(
        column(&desk, "access"),
        ["unpublished", "unpublished", "private"],
        "it publishes nothing"
    );
    desk.json(&["publish", "--all"]);
    assert_eq!(column(&desk, "access"), ["public", "unpublished", "readers only"]);
    assert!(holds(&desk, "b.wav").contains("does not allow publishing"));

    tape_with(&desk, "more/d.wav", "", "the cotton mill");
    tape_with(&desk, "more/e.wav", "", "the cotton mill");
    desk.write(
        "more/catalogue.csv",
        "file,CONSENT,Parish,apodo,contact\nd.wav,Signed,Hull,Al,555 0100\ne.wav,,Hull,Cy,\n",
    );
    desk.json(&["ingest", "more", "--publish"]);
    assert_eq!(column(&desk, "access")[3..], ["public", "unpublished"]);
    assert_eq!(column(&desk, "speaker"), ["Mary", "Jo", "Bo", "Al", "Cy"]);
    let server = desk.serve(&[]);
    for (name, parish) in [("a.wav", "Leeds"), ("d.wav", "Hull")] {
        let page = server
            .get(&format!("/recordings/{}", record(&desk, name)["recording"].as_str().unwrap()));
        assert!(
            page.text().contains(parish)
                && !page.text().contains("Signed")
                && !page.text().contains("555")
        );
    }

    assert_eq!(explain(&["Parish", "--forget"])["explained"][0]["newly_held"], 0);
    assert!(!server.get("/api/search").text().contains("Leeds"));
    desk.refuses(&["catalogue", "columns", "Access", "--staff"], "always restricts");
}

#[test]
fn a_jobs_page_asks_what_a_column_means_and_the_list_publishes_nothing_that_is_held() {
    let desk = with_tapes(&["a.wav", "b.wav"], "file,Freigabe\na.wav,ja\nb.wav,nein\n");
    let job = desk.json(&["queue", "add", "tapes"])["jobs"][0]["job"].to_string();
    let server = desk.serve(&[]);
    let (editor, page) = (server.as_role(Role::Editor), format!("/desk/queue/{job}"));
    assert!(editor.get(&page).text().contains("“Freigabe” holds 2 recordings"));
    let answer = [("heading", "Freigabe"), ("meaning", "allow"), ("allow", "ja"), ("job", &job)];
    assert_eq!(editor.post("/desk/columns", &answer).headers["location"], *page);
    editor.post(&page, &[("action", "start")]);
    wait_until("it is done", || {
        editor.get(&page).text().contains("Added 2 recordings, 0 public, 1 held")
    });
    editor.post("/desk/recordings", &[("all", "on"), ("action", "public")]);
    assert_eq!(column(&desk, "access"), ["public", "unpublished"]);
    let own = format!("/desk/recordings/{}", record(&desk, "b.wav")["recording"].as_str().unwrap());
    assert!(["/desk/recordings", &own].iter().all(|path| editor.get(path).text().contains("nein")));
}

#[test]
fn a_later_batchs_sheet_closes_an_earlier_recording_and_not_another_collections() {
    let desk = with_tapes(
        &["a.wav", "b.wav", "Track01.wav"],
        "file,identifier,title\na.wav,A,One\nb.wav,B,Two\nTrack01.wav,T-1,Mills\n",
    );
    desk.json(&["ingest", "tapes", "--publish"]);
    tape_with(&desk, "second/c.wav", "", "the cotton mill");
    desk.write("second/catalogue.csv", "file,identifier,access,Notes\na.wav,A,private,\nb.wav,B,public,She has changed her mind\nc.wav,C,public,\n");
    desk.json(&["ingest", "second"]);
    assert_eq!(column(&desk, "access"), ["public", "private", "unpublished", "public"]);

    desk.write("other.csv", "file,identifier,title,access\nTrack01.wav,F-1,Farms,private\n");
    assert!(desk.run(&["catalogue", "import", "other.csv"]).out.contains("Rows without files (1)"));
    assert_eq!(
        (&column(&desk, "title")[0], &column(&desk, "access")[0]),
        (&"Mills".into(), &"public".into())
    );
    desk.write("retyped.csv", "file,access\ntrack 1.wav,private\n");
    desk.run(&["catalogue", "import", "retyped.csv"]);
    assert!(holds(&desk, "Track01.wav").contains("track 1.wav"));
}

#[test]
fn a_mended_row_ends_the_hold_for_its_slip() {
    let desk = with_tapes(&["a.wav"], "file,title\na.wav,Tea, milk\n");
    desk.run(&["ingest", "tapes"]);
    assert!(holds(&desk, "a.wav").contains("more cells than there are headings"));
    desk.write("tapes/catalogue.csv", "file,title\na.wav,\"Tea, milk\"\n");
    desk.json(&["ingest", "tapes"]);
    assert_eq!(holds(&desk, "a.wav"), "null");
}

#[test]
fn visitors_get_no_file_name_tag_or_paper_until_it_is_released() {
    let desk = with_tapes(&[], "file,identifier,attachments\nQuillfeather.mp3,OH-1,aid.txt\n");
    tape_with(
        &desk,
        "tapes/Quillfeather.mp3",
        "-metadata artist=Zebedee -metadata album=Zebedees ",
        "the cotton mill",
    );
    desk.write(
        "tapes/Quillfeather.txt",
        "Release form. The narrator, of Marmalade Street, consents under another name.",
    );
    desk.write("tapes/Quillfeather handout.md", "Looms and bobbins");
    desk.write("tapes/aid.txt", "Spindles and shuttles");
    let id = desk.json(&["ingest", "tapes", "--publish"])["added"][0]["recording"]
        .as_str()
        .unwrap()
        .to_owned();
    desk.json(&["export", "settings", "--name", "Town", "--email", "desk@example.org"]);
    let server = desk.serve(&[]);
    let paths = [
        "/",
        "/search",
        "/browse/speaker",
        "/browse/collection",
        "/api/search?q=cotton",
        "/recordings/ID",
        "/api/recordings/ID",
        "/api/recordings/ID/transcript",
        "/recordings/ID/transcript.vtt",
        "/recordings/ID/transcript.ctm",
        "/recordings/ID/audio.mp3",
        "/recordings/ID/passage?from=0",
        "/iiif/recordings/ID/manifest",
        "/iiif/collection",
        "/oai?verb=ListSets",
        "/oai?verb=ListRecords&metadataPrefix=oai_dc",
        "/oai?verb=ListRecords&metadataPrefix=pbcore",
    ];
    let is_given = |word: &str| {
        let is_on = |path: &&str| {
            let answer = server.get(&path.replace("ID", &id));
            assert_eq!(answer.status, 200, "{path}");
            // A released document keeps the name that it was released under.
            format!("{:?} {}", answer.headers, String::from_utf8_lossy(&answer.body))
                .replace("Quillfeather handout", "")
                .contains(word)
        };
        let found = server.search(&format!("\"{word}\""));
        paths.iter().any(is_on) || found["recordings"] != 0 || found["documents_total"] != 0
    };
    let given = || ["Quillfeather", "Zebedee", "Marmalade", "bobbins", "shuttles"].map(is_given);
    assert_eq!(given(), [false, false, false, true, true]);
    desk.json(&["release", "--all", "--file-names", "--tags"]);
    assert_eq!(given(), [true, true, false, true, true]);
    desk.json(&["release", "--all", "--file-names", "--tags", "--undo"]);
    assert_eq!(given(), [false, false, false, true, true]);
}

#[test]
fn staff_preview_what_a_visitor_will_get() {
    let desk = with_tapes(&[], "file,title,Box\nQuillfeather.wav,Mill,B-77\n");
    tape_with(&desk, "tapes/Quillfeather.wav", "", "the cotton zanzibar");
    let id = desk.json(&["ingest", "tapes"])["added"][0]["recording"].as_str().unwrap().to_owned();
    desk.json(&["seal", &id, "0.6", "end", "--note", "marmalade"]);
    let shown = desk.run(&["preview", &id]).out;
    assert!(
        shown.contains("the cotton")
            && !["zanzibar", "Quill", "B-77", "marmalade"].iter().any(|word| shown.contains(word)),
        "{shown}"
    );

    let server = desk.serve(&[]);
    let (editor, reader, prefix) =
        (server.as_role(Role::Editor), server.as_role(Role::Reader), format!("/preview/{id}"));
    let paths = [
        "/recordings/ID/audio.mp3",
        "/recordings/ID/peaks",
        "/recordings/ID/transcript.vtt",
        "/api/recordings/ID",
        "/recordings/ID",
    ]
    .map(|path| path.replace("ID", &id));
    let previewed = paths.each_ref().map(|path| editor.get(&format!("{prefix}{path}")).body);
    for path in [format!("{prefix}{}", paths[0]), format!("{prefix}/")] {
        assert_eq!([server.get(&path).status, reader.get(&path).status], [404; 2]);
    }
    assert_eq!(editor.get(&format!("{prefix}/desk")).status, 404);
    desk.json(&["publish", &id]);
    let published = paths.each_ref().map(|path| server.get(path).body);
    assert_eq!(previewed[..4], published[..4]);
    let words = |page: &[u8]| {
        Vec::from_iter(String::from_utf8_lossy(page).split_whitespace().map(String::from))
    };
    let page = String::from_utf8_lossy(&previewed[4]).replace(&prefix, "");
    let page: String = page
        .lines()
        .filter(|line| !line.contains("A preview for staff"))
        .map(|line| format!("{line}\n"))
        .collect();
    assert_eq!(words(page.as_bytes()), words(&published[4]));
}

#[test]
#[ignore = "reads ../shared"]
fn real_catalogues_are_seldom_held_for_nothing() {
    let held = |name: &str| {
        let path = project("../shared/data/formats/catalogue-csv").join(name);
        let rows = hearken::formats::catalogue::Catalogue::read(&path).unwrap().rows;
        let doubts = rows.iter().filter_map(|row| row.doubts.first());
        Vec::from_iter(doubts.map(|doubt| format!("{}: {}", doubt.heading, doubt.cell)))
    };
    assert_eq!(held("main_street_video_interviews.csv"), [""; 0]);
    assert_eq!(held("ohd_demo_metadata.csv"), [""; 0]);
    assert_eq!(
        held("collectionbuilder_compound.csv"),
        ["rights: Metadata-only record, please check publication for rights"]
    );
}

#[test]
fn an_empty_cell_counts_whether_its_column_is_explained_before_or_after() {
    let rows = "file,Interviewee,Alias,Returned\na.wav,Ann Orr,,\nb.wav,Bob Orr,,2019-03-12\n";
    for is_before in [true, false] {
        let desk = with_tapes(&["a.wav", "b.wav", "unlisted.wav"], rows);
        let explain = || {
            desk.json(&["catalogue", "columns", "Returned", "--allow", "2019-03-12"]);
            desk.json(&["catalogue", "columns", "Alias", "--field", "speaker"]);
        };
        if is_before {
            explain();
            desk.json(&["ingest", "tapes", "--publish"]);
            assert_eq!(column(&desk, "access"), ["unpublished", "public", "unpublished"]);
        } else {
            desk.json(&["ingest", "tapes"]);
            explain();
        }
        desk.json(&["publish", "--all"]);
        assert_eq!(column(&desk, "access")[..2], ["unpublished", "public"]);
        assert_eq!(column(&desk, "speaker"), ["", "", ""]);

        desk.json(&["edit", "b.wav", "--set-other", "Returned=withdrawn"]);
        assert_eq!(column(&desk, "access")[1], "unpublished");
        assert!(desk.run(&["publish", "b.wav"]).out.contains("Lifted a hold on b.wav"));
    }
}

#[test]
fn a_table_that_is_not_the_catalogue_holds_what_it_restricts() {
    let desk = with_tapes(&["a.wav", "b.wav"], "file\na.wav\nb.wav\n");
    desk.write("tapes/consents.csv", "file,Consent\na.wav,No\n");
    desk.json(&["ingest", "tapes", "--publish"]);
    desk.json(&["publish", "--all"]);
    assert_eq!(column(&desk, "access"), ["unpublished", "public"]);
}

#[test]
fn a_handout_does_not_tell_the_name_of_its_recordings_file() {
    let desk = with_tapes(&["Quill.wav"], "file,title\nQuill.wav,Mill\n");
    desk.write("tapes/Quill-handout.txt", "A plan of the weaving shed.");
    desk.json(&["ingest", "tapes", "--publish"]);
    let server = desk.serve(&[]);
    let found = server.search("shed").to_string();
    assert!(found.contains("handout.txt") && !found.contains("Quill"), "{found}");
    desk.json(&["release", "--all", "--file-names"]);
    assert!(server.search("shed").to_string().contains("Quill-handout.txt"));
}
