use hearken::formats::catalogue::Catalogue;

use super::*;

#[test]
fn a_dry_run_lists_the_slips_and_changes_nothing() {
    let catalogue = "file,date,access\na.wav,03/04/52,public\nlost.wav,1950,\n";
    let desk = with_tapes(&["a.wav", "b.wav"], catalogue);
    let ran = desk.run(&["ingest", "tapes", "--dry-run"]);
    for line in [
        "Rows without files (1):\n  tapes/catalogue.csv: line 3: no recording called \"lost.wav\"",
        "Unreadable dates (1):\n  tapes/catalogue.csv: line 2: the date \"03/04/52\"",
        "Files without rows (1):\n  tapes/b.wav",
        "2 files, 0 ingested before; 1 would become public.",
    ] {
        assert!(ran.out.contains(line), "{}", ran.out);
    }
    assert!(ran.code == 1 && !desk.path("index").exists());
}

#[test]
fn uncertain_dates_are_shown_as_typed_and_counted_apart() {
    let dates = ["196X", "196u", "1984?", "20uu", "[ca. 1950]", "1968-03-04"];
    let names = ["0.wav", "1.wav", "2.wav", "3.wav", "4.wav", "5.wav"];
    let rows: String =
        names.iter().zip(dates).map(|(name, date)| format!("{name},{date}\n")).collect();
    let desk = with_tapes(&names, &format!("filename,dc:date\n{rows}"));
    desk.json(&["ingest", "tapes"]);
    assert_eq!(column(&desk, "date"), dates);
    assert_eq!(desk.json(&["status"])["decades"]["1960"], json!({"exact": 1, "possible": 2}));
    assert_eq!(record(&desk, "3.wav")["dates"]["latest"], hearken::archive::today().to_string());
}

#[test]
fn a_changed_catalogue_needs_no_originals_loses_no_edit_and_opens_nothing() {
    let first = "file,title,speaker,place,access\na.wav,Mill,Ann,Leeds,public\nb.wav,Farm,Bo,York,private\n";
    let desk = with_tapes(&["a.wav", "b.wav"], first);
    desk.json(&["ingest", "tapes"]);
    std::fs::remove_dir_all(desk.path("tapes")).unwrap();
    desk.json(&["edit", "a.wav", "--set", "title=The mill", "--set", "speaker=Ann Orr"]);
    desk.write(
        "new.csv",
        "file,title,speaker,Box,access\na.wav,Spinning,Ann,7,private\nb.wav,Harvest,,8,public\n",
    );

    let preview = desk.run(&["catalogue", "import", "new.csv", "--dry-run"]).out;
    assert!(preview.contains("Title: the edit \"The mill\" stays"), "{preview}");
    assert!(preview.contains("Access: public becomes private"), "{preview}");
    assert_eq!(column(&desk, "access"), ["public", "private"]);
    assert_eq!(column(&desk, "title"), ["The mill", "Farm"]);

    assert_eq!(desk.json(&["catalogue", "import", "new.csv"])["left_closed"], 1);
    assert_eq!(column(&desk, "title"), ["The mill", "Harvest"]);
    assert_eq!(column(&desk, "speaker"), ["Ann Orr", ""]);
    assert_eq!(column(&desk, "place"), ["Leeds", "York"], "it has no such column");
    assert_eq!(column(&desk, "access"), ["private", "private"]);
    assert_eq!(record(&desk, "a.wav")["unedited"]["title"], "Spinning");
    assert_eq!(desk.json(&["catalogue", "list", "--needs", "decision"])["total"], 1);

    desk.json(&["catalogue", "import", "new.csv", "--overwrite"]);
    assert_eq!(column(&desk, "title"), ["Spinning", "Harvest"]);
    assert_eq!(column(&desk, "speaker"), ["Ann Orr", ""], "the catalogue never changed that");
}

#[test]
fn released_tags_fill_gaps_and_a_transfer_dates_nothing() {
    let desk = with_tapes(&[], "file,title,date digitized\nb.mp3,Catalogued,\nc.mp3,,2019-06\n");
    let bext = "-write_bext 1 -metadata origination_date=2019-06-01 -metadata description=Reel ";
    tape_with(&desk, "tapes/a.wav", bext, "one");
    tape_with(
        &desk,
        "tapes/b.mp3",
        "-metadata title=Tagged -metadata artist=Ann -metadata date=1968 ",
        "two",
    );
    tape_with(&desk, "tapes/c.mp3", "-metadata title=A=B -metadata date=2019 ", "three");
    desk.json(&["ingest", "tapes"]);
    assert_eq!(column(&desk, "speaker"), ["", "", ""]);
    assert!(record(&desk, "b.mp3").to_string().contains(r#"["Artist in the file","Ann"]"#));
    desk.json(&["release", "--all", "--tags"]);
    assert_eq!(column(&desk, "title"), ["", "Catalogued", "A=B"]);
    assert_eq!(column(&desk, "speaker"), ["", "Ann", ""]);
    assert_eq!(column(&desk, "description"), ["", "", ""], "a comment is for staff");
    assert!(record(&desk, "a.wav").to_string().contains(r#""Comment in the file""#));
    assert_eq!(column(&desk, "date"), ["", "1968", ""]);
    assert_eq!(column(&desk, "digitised"), ["2019-06-01", "", "2019-06"]);

    desk.write("dated.csv", "file,date\nb.mp3,1971\n");
    desk.json(&["catalogue", "import", "dated.csv"]);
    assert_eq!(column(&desk, "date"), ["", "1971", ""]);
}

#[test]
fn a_record_beside_a_file_yields_to_the_catalogue_and_a_closed_whole_closes_its_parts() {
    let catalogue = "objectid,parentid,title,filename,access\nw,,Whole,,private\np,w,,a.wav,public\nq,,Own,b.wav,\n";
    let desk = with_tapes(&["a.wav", "b.wav"], catalogue);
    let about = "<pbcoreTitle>Beside</pbcoreTitle><pbcoreAssetDate>1950</pbcoreAssetDate>";
    desk.write(
        "tapes/b.xml",
        format!("<pbcoreDescriptionDocument>{about}</pbcoreDescriptionDocument>"),
    );
    desk.json(&["ingest", "tapes", "--publish"]);
    assert_eq!(column(&desk, "title"), ["Whole", "Own"]);
    assert_eq!(column(&desk, "date"), ["", "1950"]);
    assert_eq!(column(&desk, "access"), ["private", "public"]);
}

#[test]
fn moved_originals_are_found_again_by_their_sound() {
    let desk = with_tapes(&["a.wav", "b.flac", "c.wav"], "file\n");
    desk.json(&["ingest", "tapes"]);
    let missing = || desk.json(&["originals", "missing"])["missing"].as_array().unwrap().len();
    assert_eq!(missing(), 0);
    tape_with(&desk, "drive/stranger.wav", "", "new");
    std::fs::rename(desk.path("tapes/a.wav"), desk.path("drive/renamed.wav")).unwrap();
    std::fs::rename(desk.path("tapes/c.wav"), desk.path("elsewhere.wav")).unwrap();
    desk.ffmpeg(&[desk.path("tapes/b.flac")], "-c copy -metadata title=Retagged drive/b.flac");
    std::fs::remove_dir_all(desk.path("tapes")).unwrap();
    assert_eq!(missing(), 3);
    assert_eq!(
        desk.run(&["originals", "relink", "drive"]).out,
        "Found 2 originals; 1 still missing.\n"
    );
    assert_eq!(desk.json(&["ingest", "elsewhere.wav"])["skipped"], 1);
    assert_eq!((missing(), desk.listed("title").len()), (0, 3));
}

#[test]
#[ignore = "reads ../shared"]
fn real_catalogues_and_broadcast_files_are_read() {
    let formats = project("../shared/data/formats");
    let rows = |name: &str| Catalogue::read(&formats.join(name)).unwrap().rows;
    let video = &rows("catalogue-csv/main_street_video_interviews.csv")[0];
    assert_eq!([&video.description.speaker, &video.aliases[0]], ["Jamie Hill", "mainstreet001"]);
    assert_eq!(rows("catalogue-csv/collectionbuilder_compound.csv")[11].description.part, "2");
    assert_eq!(
        rows("catalogue-csv/ohd_demo_metadata.csv")[0].description.interviewer,
        "Devin Becker"
    );
    assert_eq!(rows("ohms/chappelear-ohmsvtt-example.xml")[0].description.identifier, "OH1153");
    assert_eq!(rows("pbcore/pbcore_collection.xml").len(), 27);
    let reel = &rows("pbcore/location_simple2_NUA_cass00321.xml")[0].description;
    assert_eq!([&reel.date, &reel.digitised], ["1984-11-05", "2015-05-11"]);

    let desk = Desk::without_model();
    for name in ["nuendo_stereo", "protools_umid", "sounddevices_A101_1_1"] {
        desk.write(
            &format!("tapes/{name}.wav"),
            std::fs::read(formats.join(format!("bwf/{name}.wav"))).unwrap(),
        );
        transcript_beside(&desk, &format!("tapes/{name}.wav"), "three short words");
    }
    desk.json(&["ingest", "tapes"]);
    desk.json(&["release", "--all", "--tags"]);
    assert_eq!(column(&desk, "digitised"), ["2022-12-02", "2020-01-05", "2018-12-31"]);
    assert_eq!(column(&desk, "description"), ["", "", ""]);
    assert_eq!(column(&desk, "date"), ["", "", ""]);
}

#[test]
fn a_dry_run_tells_transcripts_from_other_documents_and_names_no_blank_column() {
    let catalogue = "file,identifier,transcript,\na.wav,OH-1,,\nb.wav,,typed/two.txt,\n";
    let desk = with_tapes(&["a.wav", "b.wav"], catalogue);
    for name in ["oh-1.txt", "typed/two.txt", "OH-11.txt"] {
        desk.write(&format!("tapes/{name}"), "The cotton mill.");
    }
    let run = desk.json(&["ingest", "tapes", "--dry-run"]);
    assert_eq!(
        (&run["transcripts"], &run["passed_over"]),
        (&json!(4), &json!(["tapes/OH-11.txt"]))
    );
    assert_eq!(run["other_columns"], json!(["transcript"]));
}
