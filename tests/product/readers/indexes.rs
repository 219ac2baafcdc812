//! OHMS indexes.

use hearken::formats::ohms_index::Index;

use super::*;

const POINT: &str = "<point><time>4</time><title>Work</title><title_alt>Trabajo</title_alt>\
    <partial_transcript>And where</partial_transcript><partial_transcript_alt>Y dónde</partial_transcript_alt>\
    <synopsis>A &lt;b&gt;quillwort</synopsis><synopsis_alt>Un helecho</synopsis_alt>\
    <keywords>looms; Lane, Ada</keywords><keywords_alt>telares</keywords_alt>\
    <subjects>Weavers</subjects><subjects_alt>Tejedores</subjects_alt>\
    <gpspoints><gps>53.8, -1.5</gps><gps_zoom>12</gps_zoom><gps_text>The weir</gps_text><gps_text_alt>La presa</gps_text_alt></gpspoints>\
    <gpspoints><gps/><gps_zoom>0</gps_zoom><gps_text/></gpspoints>\
    <hyperlinks><hyperlink>https://example.org/map</hyperlink><hyperlink_text>A map</hyperlink_text><hyperlink_text_alt>Un mapa</hyperlink_text_alt></hyperlinks>\
    <hyperlinks><hyperlink>javascript:alert(1)</hyperlink></hyperlinks></point>";

fn ohms(transcript: &str) -> String {
    format!(
        "<ROOT><record><title>Mill</title><sync_alt>1:|1(2)</sync_alt><transcript_alt_lang>Spanish</transcript_alt_lang>\
         <language>English</language><index>{POINT}</index><transcript>{transcript}</transcript>\
         <transcript_alt>Vinimos al valle.</transcript_alt></record></ROOT>"
    )
}

fn index_of(desk: &Desk) -> Option<Index> {
    let archive = Archive::open(&desk.path("index")).unwrap();
    let recording = &archive.recordings(Viewer::Staff, 0..1).unwrap()[0];
    archive.ohms_index(recording).unwrap().map(|stored| stored.index)
}

#[test]
fn an_index_is_kept_whole_for_staff_with_or_without_a_transcript() {
    let whole = json!({
        "language": "English",
        "translation_language": "Spanish",
        "translated_transcript": {"text": "Vinimos al valle.", "sync": "1:|1(2)", "webvtt": ""},
        "points": [{
            "start_ms": 4000,
            "original": {"title": "Work", "partial_transcript": "And where", "synopsis": "A <b>quillwort",
                "keywords": ["looms", "Lane, Ada"], "subjects": ["Weavers"]},
            "translation": {"title": "Trabajo", "partial_transcript": "Y dónde", "synopsis": "Un helecho",
                "keywords": ["telares"], "subjects": ["Tejedores"]},
            "places": [{"coordinates": "53.8, -1.5", "zoom": 12, "name": "The weir", "translated_name": "La presa"}],
            "links": [
                {"url": "https://example.org/map", "text": "A map", "translated_text": "Un mapa"},
                {"url": "javascript:alert(1)", "text": "", "translated_text": ""},
            ],
        }],
    });
    for (transcript, first_word) in [("No transcript.", "we"), (&said(), "We")] {
        let (desk, id) = desk();
        desk.write("OH-1.xml", ohms(transcript));
        assert_eq!(desk.json(&["import", "OH-1.xml"])["indexed"][0]["points"], 1);
        assert_eq!((json!(index_of(&desk)), &*stored(&desk)[0].text), (whole.clone(), first_word));
        assert_eq!(desk.json(&["import", "OH-1.xml"])["indexed"], json!([]));

        let server = desk.serve(&[]);
        let tab = server.as_role(Role::Editor).get(&format!("/desk/recordings/{id}/transcript"));
        for text in
            ["quillwort", "Tejedores", "La presa", "href=\"https://example.org/map", "Vinimos"]
        {
            assert!(tab.text().contains(text), "{text}");
        }
        assert!(!tab.text().contains("<b>quillwort") && !tab.text().contains("href=\"javascript"));
        assert!(!server.get(&format!("/recordings/{id}")).text().contains("quillwort"));
        assert_eq!(server.search("quillwort")["total"], 0);
    }
}

#[test]
fn another_tape_s_index_is_not_kept_and_a_later_transcript_leaves_the_index() {
    let (desk, _) = desk();
    desk.write("OH-1.xml", ohms("Zebras graze while quails hide."));
    desk.refuses(&["import", "OH-1.xml"], "does not fit");
    assert_eq!(index_of(&desk), None);
    desk.write("OH-1.xml", ohms(""));
    desk.write("OH-1.txt", said());
    desk.json(&["import", "OH-1.xml", "OH-1.txt"]);
    assert!(index_of(&desk).is_some() && stored(&desk)[0].text == "We");
}

#[test]
fn ingest_keeps_the_index_beside_a_tape_once() {
    let desk = Desk::without_model();
    timed_tape(&desk, "talk");
    desk.write(
        "tapes/talk.xml",
        ohms("").replace("<title>Mill", "<file_name>talk.wav</file_name><title>Mill"),
    );
    desk.write("tapes/talk.txt", said());
    let ingest = || desk.run(&["ingest", "tapes", "--model", "nowhere"]);
    let first = ingest();
    assert!(first.code == 0 && first.err.contains("an index of 1 point"), "{}", first.err);
    assert!(index_of(&desk).is_some() && stored(&desk)[0].text == "We");

    desk.write("talk.xml", ohms("").replace("Work", "Wages"));
    desk.json(&["import", "talk.xml"]);
    assert_eq!(ingest().code, 0);
    assert_eq!(index_of(&desk).unwrap().points[0].original.title, "Wages");
}

#[test]
fn what_format_1_kept_of_an_index_is_still_there() {
    let desk = Desk::without_model();
    let packed =
        std::fs::File::open(crate::support::project("tests/data/format-1.tar.gz")).unwrap();
    tar::Archive::new(flate2::read::GzDecoder::new(packed)).unpack(desk.path("")).unwrap();
    let report = json!({"words": 1, "placed": 1, "timing": "aligned", "unplaced": [], "left_out": [], "flags": [], "header": [],
        "chapters": [{"start_ms": 4000, "title": "Work", "synopsis": "At the mill."}]});
    let sql = "INSERT INTO imports (recording, file_name, sha256, report, flagged) SELECT key, 'a.xml', 'f', ?, 0 FROM recordings";
    let database = rusqlite::Connection::open(desk.path("index/archive.sqlite")).unwrap();
    database.execute(sql, [report.to_string()]).unwrap();
    drop(database);
    let point = index_of(&desk).unwrap().points.remove(0);
    assert_eq!(
        (point.start_ms, &*point.original.title, &*point.original.synopsis),
        (Some(4000), "Work", "At the mill.")
    );
}
