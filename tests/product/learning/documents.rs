//! Slides and papers: attaching, finding, following and hearing by them.

use hearken::archive::Role;
use hearken::formats::catalogue::Description;
use hearken::formats::document::Paged;
use serde_json::json;

use super::*;
use crate::texts::files::{docx, pdf};

const TALK: &str = "A fern has fronds and it spreads by spores on the wind in dry weather all summer long. \
    Mosses have no roots at all but only rhizoids with which they hold fast to stones and bark. \
    A lichen is a fungus that lives with an alga and it grows very slowly on old walls.";
const SLIDES: [&str; 4] = [
    "Ferns|Fronds, spores, quillwort",
    "!Budget|zeppelin",
    "Mosses|Rhizoids and no roots",
    "Lichens &lt;b&gt;|Fungus with alga",
];

fn names(found: &Value) -> Vec<&str> {
    found["documents"].as_array().unwrap().iter().map(|one| one["name"].as_str().unwrap()).collect()
}

fn chapters(server: &Server, id: &str) -> Vec<(String, f64)> {
    let topics = json_at(server, &format!("/api/recordings/{id}/topics"));
    let chapter =
        |one: &Value| (one["title"].as_str().unwrap().into(), one["start"].as_f64().unwrap());
    topics["topics"].as_array().unwrap().iter().map(chapter).collect()
}

#[test]
fn slides_are_searched_and_become_chapters_for_those_who_may_hear_everything() {
    let desk = Desk::without_model();
    let id = &desk.plant("Botany", TALK, true);
    desk.write("talk.pptx", pptx(&SLIDES));
    let added = desk.json(&["documents", "add", "talk.pptx", "--recording", id]);
    let page = format!("/documents/{}", added["added"][0]["document"].as_str().unwrap());
    let server = desk.serve(&[]);
    let found = &server.search("quillworts")["documents"][0];
    assert_eq!(
        (&found["text"], &found["page"], &found["recording"]),
        (&json!("Fronds, spores, quillwort"), &json!(1), &json!(id))
    );
    for unseen in ["zeppelin", "aside", "quillwort -alga", "\"spores fronds\""] {
        assert_eq!(server.search(unseen)["documents_total"], 0, "{unseen}");
    }
    assert_eq!(server.search("quilwort")["suggestion"], "quillwort");
    assert_eq!(json_at(&server, "/api/search?q=quillwort&from=1990")["documents_total"], 0);
    assert!(server.get("/search?q=quillwort").text().contains(&page));
    assert!(server.get(&page).text().contains("Lichens &#60;b&#62;"));
    assert_eq!(
        chapters(&server, id),
        [("Ferns".into(), 0.0), ("Mosses".into(), 9.0), ("Lichens <b>".into(), 18.0)]
    );

    desk.write("times.csv", "Slide;Start\n1;0:00\n4;0:12\n");
    desk.json(&["documents", "add", "talk.pptx", "--recording", id, "--times", "times.csv"]);
    assert_eq!(chapters(&server, id), [("Ferns".into(), 0.0), ("Lichens <b>".into(), 12.0)]);

    for (times, cause) in [("1,0\n4,8:00", "ends at"), ("1,00:00:08:12", "is not a time")] {
        desk.write("late.csv", format!("slide,start\n{times}\n"));
        let ran =
            desk.run(&["documents", "add", "talk.pptx", "--recording", id, "--times", "late.csv"]);
        assert!(ran.err.contains(cause), "{}", ran.err);
    }

    let is_public = || {
        let ways = [
            server.get(&page).status == 200,
            server.search("quillwort")["documents_total"] == 1,
            server.get(&format!("/recordings/{id}")).text().contains("talk.pptx"),
            server.get(&format!("/api/recordings/{id}/documents")).text().contains("quillwort"),
            server.get(&format!("/iiif/recordings/{id}/manifest")).text().contains("Ferns"),
        ];
        assert!(ways == [true; 5] || ways == [false; 5], "{ways:?}");
        ways[0]
    };
    assert!(is_public());
    let document = page.trim_start_matches("/documents/");
    for (close, open) in [
        (&["restrict", id][..], &["publish", id][..]),
        (&["restrict", id, "--until", "2990"], &["publish", id]),
        (&["documents", "hide", document], &["documents", "show", document]),
    ] {
        desk.json(close);
        assert!(!is_public(), "{close:?}");
        assert_eq!(names(&desk.json(&["search", "quillwort"])), ["talk.pptx"]);
        desk.json(open);
        assert!(is_public());
    }
    desk.json(&["seal", id, "1", "2"]);
    assert!(!is_public());
    desk.json(&["remove", id, "--yes"]);
    let mut grep = std::process::Command::new("grep");
    assert_eq!(Ran::of(grep.args(["-rl", "quillwort"]).arg(desk.path("index"))).out, "");
}

#[test]
fn a_finding_aid_is_as_closed_as_the_most_closed_recording_of_its_collection() {
    let desk = Desk::without_model();
    let plant = |title: &str, collection: &str| {
        let about = Description {
            title: title.into(),
            collection: collection.into(),
            ..Description::default()
        };
        desk.plant_words(&about, None, timed(TALK), true)
    };
    let (first, second) = (plant("One", "Mill Voices"), plant("Two", "mill voices"));
    let server = desk.serve(&[]);
    let aid: &[u8] = b"The second interview tells of the quillwort affair.";
    let editor = server.as_role(Role::Editor);
    let tab = format!("/desk/recordings/{first}/documents");
    assert_eq!(editor.upload(&tab, &[("collection", "on")], &[("../aid.txt", aid)]).status, 303);
    let refused = editor.upload(&tab, &[], &[("aid.pptx", aid)]);
    assert!(refused.status == 400 && refused.text().contains("aid.pptx: it is damaged"));
    assert_eq!(names(&server.search("quillwort")), ["aid.txt"]);
    desk.json(&["restrict", &second]);
    assert_eq!(server.search("quillwort")["documents_total"], 0);
    desk.json(&["remove", &second, "--yes"]);
    assert_eq!(server.search("quillwort")["documents_total"], 0);
    assert!(editor.get(&tab).text().contains("only for staff"));
}

#[test]
fn what_is_kept_back_is_not_opened_by_a_new_copy_a_move_or_a_format() {
    let desk = Desk::without_model();
    let about = |title: &str| Description {
        title: title.into(),
        collection: "Mill".into(),
        ..Description::default()
    };
    let [_, sealed] =
        ["One", "Two"].map(|title| desk.plant_words(&about(title), None, timed(TALK), true));
    let server = desk.serve(&[]);
    let found = |word| server.search(word)["documents_total"] == 1;
    let add = |file, more: &[&str]| {
        desk.json(&[&["documents", "add", file, "--collection", "Mill"], more].concat())
    };
    for (text, more) in [("An informant.", &["--staff"][..]), ("The informant.", &[])] {
        desk.write("notes.txt", text);
        add("notes.txt", more);
        assert!(!found("informant"));
    }

    let runs = "<w:p><w:r><w:rPr><w:vanish/></w:rPr><w:t>zeppelin </w:t></w:r><w:r><w:t>quillwort</w:t></w:r></w:p>";
    desk.write("aid.docx", docx(runs));
    add("aid.docx", &[]);
    assert!(found("quillwort") && !found("zeppelin"));
    desk.json(&["seal", &sealed, "1", "2"]);
    desk.json(&["edit", &sealed, "--set", "collection=Elsewhere"]);
    assert!(!found("quillwort"));

    let turns = "(Q: Who took it?) Tj 0 -14 Td (A: The foreman.) Tj";
    desk.write(
        "talk.pdf",
        pdf(&[turns, &turns.replace("took", "saw").replace("foreman", "clerk")]),
    );
    assert_eq!(add("talk.pdf", &[])["added"][0]["size"], "2 pages");
}

#[test]
fn an_ingest_attaches_what_lies_beside_or_is_catalogued_but_shows_no_transcript() {
    let desk = Desk::new();
    desk.clip(DROUGHT, "tapes/a.wav");
    std::fs::copy(sample(MILL), desk.path("tapes/b.mp3")).unwrap();
    desk.write("tapes/A-slides.PPTX", pptx(&SLIDES));
    desk.write("tapes/a.times.csv", "slide,start\n1,0\n3,2\n");
    desk.write(
        "tapes/a.txt",
        "Ann: Where was the quillwort kept?\n\nBo: In the loft.\n\nAnn: By whom?\n\nBo: By me.",
    );
    desk.write("tapes/b.txt", script(MILL));
    desk.write("tapes/papers/guide.md", "A guide to the quillwort.");
    desk.write("tapes/papers/aid.txt", "All about the quillwort tapes.");
    desk.write("secret.txt", "The quillwort password.");
    desk.write("tapes/catalogue.csv", "file,collection,Attachments,Collection attachments\na,Farm,../secret.txt,papers/aid.txt\nb,Farm,papers\\guide.md,papers/aid.txt\n");
    let ran = desk.run(&["ingest", "tapes", "--publish"]);
    assert!(
        ran.err.contains("names the attachment ../secret.txt") && !ran.err.contains("skipped"),
        "{}",
        ran.err
    );
    let listed = || {
        let all = desk.json(&["documents", "list"])["documents"].as_array().unwrap().clone();
        Vec::from_iter(all.iter().map(|one| {
            format!("{} {}", one["name"].as_str().unwrap(), one["access"].as_str().unwrap())
        }))
    };
    assert_eq!(
        listed(),
        [
            "A-slides.PPTX public",
            "a.txt staff only",
            "b.txt staff only",
            "papers/guide.md public",
            "papers/aid.txt public"
        ]
    );
    let slides = desk.json(&["search", "rhizoids"])["documents"][0].clone();
    assert_eq!(
        chapters(&desk.serve(&[]), slides["recording"].as_str().unwrap())[1],
        ("Mosses".into(), 2.0)
    );

    assert_eq!(desk.json(&["ingest", "--refresh"])["refreshed"], json!([]));
    desk.json(&["documents", "remove", slides["document"].as_str().unwrap()]);
    desk.run(&["ingest", "tapes"]);
    assert_eq!(listed().len(), 4);
    assert_eq!(desk.json(&["ingest", "--refresh"])["refreshed"].as_array().unwrap().len(), 1);
}

#[test]
fn terms_on_slides_and_names_with_sounds_are_written_and_found() {
    let desk = Desk::new();
    say(
        &desk,
        "Good morning. Today, doctor Win will tell us about the people of Pazirik, and about the city of Panjakent.",
        "talk.wav",
    );
    let heard = |more: &[&str]| desk.run(&[&["transcribe", "talk.wav"], more].concat()).out;
    let before = heard(&[]);
    assert!(!before.contains("Pazyryk") && !before.contains("Nguyen"), "{before}");
    desk.write("other.pptx", pptx(&SLIDES));
    assert_eq!(heard(&["--attach", "other.pptx"]), before);

    let id = desk.plant("Minutes", "We thank doctor Wynn for the talk.", true);
    assert_eq!(desk.json(&["search", "Nguyen"])["total"], 0);
    desk.json(&["names", "add", "Nguyen", "--sounds", "win"]);
    let hit = &desk.json(&["search", "Nguyen"])["hits"][0];
    assert_eq!(
        (&hit["recording"], &hit["match"], &hit["heard"]),
        (&json!(id), &json!("possible"), &json!("Wynn"))
    );
    desk.write("talk.pptx", pptx(&["Tombs at Pazyryk", "Traders of Panjakent"]));
    desk.write("after/talk.txt", heard(&[]));
    desk.write("before/talk.txt", before);
    desk.write("said/talk.txt", "Good morning. Today, doctor Nguyen will tell us about the people of Pazyryk, and about the city of Panjakent.");
    desk.write("keywords.csv", "Keyword\nNguyen\nPazyryk\ngood mornings\nzeppelin\n");
    let scores = &desk.json(&[
        "eval",
        "transcripts",
        "--ref",
        "said",
        "--hyp",
        "before",
        "--hyp",
        "after",
        "--keywords",
        "keywords.csv",
    ])["keywords"];
    let figures =
        |score: &Value| ["said", "found", "precision"].map(|name| score[name].as_f64().unwrap());
    assert_eq!(
        [figures(&scores[0]), figures(&scores[1])],
        [[3.0, 1.0, 100.0], [3.0, 3.0, 100.0]],
        "{}",
        heard(&[])
    );
}

#[test]
#[ignore = "reads ../shared"]
fn a_real_deck_has_the_same_slides_as_pptx_and_as_pdf() {
    let (desk, deck) =
        (Desk::without_model(), project("../shared/data/formats/slides/oscal-ap-ar-poam-v3.pptx"));
    let id = desk.plant("Talk", TALK, true);
    let added = desk.json(&[
        "documents",
        "add",
        "--recording",
        &id,
        deck.to_str().unwrap(),
        deck.with_extension("pdf").to_str().unwrap(),
    ]);
    let shown = Paged::read(&deck).unwrap().pages.iter().filter(|lines| !lines.is_empty()).count();
    assert_eq!(added["added"][1]["size"], format!("{shown} slides"));
    assert_eq!(desk.json(&["search", "\"assessment plan\""])["documents_total"], 2);
}
