//! Search by meaning, with the real embedding model, and expansion from the text library.

use hearken::formats::catalogue::Description;
use hearken::search::semantic::meaning::Embedder;
use serde_json::{Value, json};

use crate::support::{Desk, Ran, meaning_source, timed, wait_until};

const JOBS: &str = "Thousands of men were laid off that winter, and nobody in the town could find any employment at all.";
const FISH: &str = "We took the boat out before dawn and hauled in the nets, which were full of herring and mackerel.";
const SCHOOL: &str = "The children walked four miles to the schoolhouse, where one teacher taught them reading and sums.";

fn desk() -> Desk {
    meaning_source().load::<Embedder>(&mut |_| ()).unwrap();
    Desk::without_model().with_meaning()
}

/// The title and the kind of each hit.
fn hits(found: &Value) -> Vec<String> {
    let show = |hit: &Value| {
        format!("{} {}", hit["title"].as_str().unwrap(), hit["match"].as_str().unwrap())
    };
    found["hits"].as_array().unwrap().iter().map(show).collect()
}

fn minutes(passages: &[&str]) -> Vec<hearken::transcript::Word> {
    let later = |(text, minute): (&&str, u32)| {
        timed(text).into_iter().map(move |mut word| {
            word.start_ms += minute * 60_000;
            word.end_ms += minute * 60_000;
            word
        })
    };
    passages.iter().zip(0..).flat_map(later).collect()
}

fn vectors_file(desk: &Desk) -> std::path::PathBuf {
    let files = std::fs::read_dir(desk.path("index")).unwrap().map(|entry| entry.unwrap().path());
    let is_it = |name: &str| name.starts_with("related-") && name.ends_with(".sqlite");
    files.into_iter().find(|file| is_it(&file.file_name().unwrap().to_string_lossy())).unwrap()
}

#[test]
fn a_damaged_file_of_vectors_leaves_search_by_words() {
    let desk = Desk::without_model();
    desk.plant("b", FISH, true);
    desk.write("text.txt", SCHOOL);
    desk.json(&["texts", "add", "text.txt"]);
    desk.json(&["texts", "expand"]);
    let (file, whole) = (vectors_file(&desk), std::fs::read(vectors_file(&desk)).unwrap());
    let pages_lost = [&whole[..4096], &vec![7; whole.len() - 4096]].concat();
    for damaged in [b"not a database".repeat(99), whole[..5000].to_vec(), pages_lost] {
        std::fs::write(&file, damaged).unwrap();
        let ran = desk.run(&["search", "herring", "--json"]);
        assert_eq!(hits(&ran.json()), ["b exact"]);
        assert!(ran.err.contains("words alone") && ran.err.contains("delete it"), "{}", ran.err);
    }
}

#[test]
fn vectors_deleted_under_a_running_site_are_made_again() {
    let desk = desk();
    desk.plant("b", FISH, true);
    let server = desk.serve(&[]);
    wait_until("it is embedded", || server.search("fishermen+at+sea")["total"] == 1);
    std::fs::remove_file(vectors_file(&desk)).unwrap();
    wait_until("it is embedded again", || server.search("fishermen+at+sea")["total"] == 1);
    desk.plant("a", JOBS, true);
    wait_until("new words are too", || {
        hits(&server.search("unemployed+workers+losing+jobs")) == ["a related"]
    });
}

#[test]
fn a_passage_is_found_by_what_it_means() {
    let desk = desk();
    for (title, text) in [("a", JOBS), ("b", FISH), ("c", SCHOOL)] {
        desk.plant(title, text, true);
    }
    let server = desk.serve(&[]);
    wait_until("it is embedded", || server.search("fishermen+at+sea")["total"] == 1);
    let search = |query: &str| hits(&desk.json(&["search", query]));
    assert_eq!(search("fishermen at sea"), ["b related"]);
    assert_eq!(search("unemployed workers losing jobs"), ["a related"]);
    assert_eq!(search("unemployed workers losing jobs schoolhouse")[0], "c exact");
    for query in [
        "xylophone",
        "zxqvk",
        "\"fishermen at sea\"",
        "fishermen AND sea",
        "fishermen at sea -herring",
    ] {
        assert_eq!(search(query), [""; 0], "{query}");
    }
    assert_eq!(desk.json(&["search", "fishermen at sea", "--no-meaning"])["total"], 0);
    assert_eq!(server.search("fishermen+at+sea&meaning=false")["total"], 0);
    assert!(server.get("/search?q=fishermen+at+sea").text().contains("Close in meaning"));
    let id = server.search("fishermen+at+sea")["hits"][0]["recording"].clone();
    let page = server.get(&format!("/recordings/{}?q=fishermen+at+sea", id.as_str().unwrap()));
    assert!(page.text().contains("Close in meaning"));
}

#[test]
fn meaning_orders_hits_that_have_the_same_words() {
    let desk = desk();
    desk.plant(
        "river",
        "We sat on the bank and watched the reeds and the slow brown water go by.",
        true,
    );
    desk.plant(
        "money",
        "The bank failed that spring and my father lost all of the savings in his account.",
        true,
    );
    let server = desk.serve(&[]);
    wait_until("it is embedded", || server.search("financial+collapse+deposits")["total"] == 1);
    assert_eq!(hits(&server.search("bank+financial+collapse"))[0], "money exact");
    assert_eq!(hits(&server.search("bank+stream"))[0], "river exact");
}

#[test]
fn what_is_sealed_or_removed_is_not_found_by_meaning() {
    let desk = desk();
    let about = Description { title: "life".into(), ..Description::default() };
    let id = desk.plant_words(&about, None, minutes(&[FISH, JOBS, SCHOOL]), true);
    desk.plant("private", SCHOOL.replace("four", "five").as_str(), false);
    let server = desk.serve(&[]);
    let total = |query: &str| server.search(query)["total"].clone();
    wait_until("it is embedded", || total("fishermen+at+sea") == 1);
    assert_eq!(hits(&server.search("pupils+and+classroom+lessons")), ["life related"]);

    desk.json(&["seal", &id, "0", "20"]);
    assert_eq!(total("fishermen+at+sea"), 0);
    wait_until("the rest is embedded", || total("unemployed+workers+losing+jobs") == 1);
    assert_eq!(server.search("unemployed+workers+losing+jobs")["hits"][0]["text"], JOBS);
    assert_eq!(total("fishermen+at+sea"), 0);
    assert_eq!(desk.json(&["search", "fishermen at sea"])["total"], 1);

    drop(server);
    desk.json(&["remove", &id, "--yes"]);
    let sidecar = std::fs::read_dir(desk.path("index")).unwrap().map(|entry| entry.unwrap().path());
    let sidecar: Vec<_> =
        sidecar.filter(|path| path.to_string_lossy().contains("related-")).collect();
    assert!(!sidecar.is_empty());
    for file in sidecar {
        assert!(!String::from_utf8_lossy(&std::fs::read(&file).unwrap()).contains(&id), "{file:?}");
    }
}

#[test]
fn without_the_model_search_goes_by_words() {
    let desk = Desk::without_model().with_meaning();
    desk.plant("b", FISH, true);
    desk.write("b.txt", FISH);
    let run = |arguments: &[&str]| {
        Ran::of(desk.command(arguments).env("HEARKEN_MEANING_MODEL", desk.path("tapes")))
    };
    let imported = run(&[
        "import",
        "b.txt",
        "--recording",
        desk.json(&["search", "herring"])["hits"][0]["recording"].as_str().unwrap(),
    ]);
    assert_eq!(imported.code, 0, "{}", imported.err);
    assert!(
        imported.err.contains("words alone") && imported.err.contains("--meaning-model"),
        "{}",
        imported.err
    );
    assert_eq!(hits(&run(&["search", "herring", "--json"]).json()), ["b exact"]);
}

#[test]
fn expansion_adds_what_several_texts_of_the_period_share() {
    let desk = Desk::without_model();
    let about = Description { title: "b".into(), date: "1935".into(), ..Description::default() };
    desk.plant_words(&about, hearken::date::DateRange::parse("1935").unwrap(), timed(FISH), true);
    let text = |date: &str, words: &str| {
        json!({"date": date, "text": format!("The {words} landed herring and mackerel from its nets.")}).to_string()
    };
    let mut texts = Vec::new();
    for port in ["Hull", "Wick", "Yarmouth"] {
        texts.extend([
            text("1931", &format!("{port} drifter")),
            text("1995", &format!("{port} supertrawler")),
        ]);
    }
    desk.write("texts.jsonl", texts.join("\n"));
    desk.json(&["texts", "add", "texts.jsonl"]);
    let search = |query: &str| hits(&desk.json(&["search", query]));
    assert_eq!(search("drifters"), [""; 0]);

    assert_eq!(desk.json(&["texts", "expand"])["expanded"], 1);
    assert_eq!(desk.json(&["texts", "expand"])["expanded"], 0);
    assert_eq!(search("drifters"), ["b related"]);
    assert_eq!(desk.json(&["search", "drifters"])["hits"][0]["asked"], "drifters");
    assert!(
        desk.serve(&[]).get("/search?q=drifters").text().contains("“drifters” is not said here")
    );
    for query in ["supertrawler", "yarmouth", "\"drifter\""] {
        assert_eq!(search(query), [""; 0], "{query}");
    }
    desk.json(&["texts", "expand", "--undo"]);
    assert_eq!(search("drifters"), [""; 0]);

    // The library's texts turn out to quote a recording, of which a passage is then sealed.
    let quoted = desk.plant("c", "Their drifter landed herring and mackerel from its nets.", true);
    desk.json(&["texts", "expand"]);
    assert_eq!(search("drifters"), ["c exact", "b related"]);
    desk.json(&["seal", &quoted, "0", "1"]);
    assert_eq!(search("drifters"), ["c exact"]);
    desk.json(&["texts", "expand"]);
    assert_eq!(search("drifters"), ["c exact"]);
}
