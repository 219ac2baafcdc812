//! One archive in several languages: search, pages, scores, imports and the text library.

use hearken::archive::{Archive, Viewer};
use hearken::focus::Models;
use hearken::pipeline::fusion::{RecordingInfo, Settings};
use hearken::search::Index;
use hearken::search::semantic::meaning::WIDTH;
use serde_json::{Value, json};

use crate::shared::data;
use crate::support::*;

const ENGLISH: &str = "My son would not let the fire die under the pan, and once he said that it was \
    a sin to waste the coal in Kimberley.";
const SPANISH: &str = "Los mineros son de León y cantaban sus canciones sin descanso en mil novecientos \
    cuarenta, cuando once niños llegaron con el marketing de Kimberley.";
const AFRIKAANS: &str = "Die boere het een-en-twintig bome by die skool geplant, en ons het 'n hele \
    dag in Kimberley daarvoor gewerk.";

/// Only the Spanish recording and the Chinese one have a language in their catalogue entries.
fn desk() -> Desk {
    let desk = Desk::without_model();
    for (title, language, text) in [
        ("Hearth", "", ENGLISH),
        ("Songs of the pit", "spa", SPANISH),
        ("Plaas", "", AFRIKAANS),
        ("Capital", "中文", "我们 一九四九年 来到北 京大学 读书"),
    ] {
        let about = serde_json::from_value(json!({"title": title, "language": language})).unwrap();
        desk.plant_words(&about, None, timed(text), true);
    }
    desk
}

fn titles(results: &Value) -> String {
    let groups = results["groups"].as_array().unwrap().iter();
    groups.map(|group| group["title"].as_str().unwrap()).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_query_is_read_in_each_language_of_the_archive() {
    let desk = desk();
    let server = desk.serve(&[]);
    let found = |query: &str| titles(&server.search(query));
    for query in
        ["canción", "cancion", "CANTAR", "nino", "\"leon y cantaban\"", "1940", "11", "marketing"]
    {
        assert_eq!(found(query), "Songs of the pit", "{query}");
    }
    for query in ["boom", "plant", "21", "eenentwintig", "\"'n hele dag\"", "werk NEAR kimberley"] {
        assert_eq!(found(query), "Plaas", "{query}");
    }
    for (query, expected) in [
        ("pan", "Hearth"),
        ("son", "Hearth, Songs of the pit"),
        ("die", "Hearth, Plaas"),
        ("the coal", "Hearth"),
        ("kimberley -mineros -boere", "Hearth"),
        ("北京", "Capital"),
        ("京北", ""),
        // It sounds like "mineros" only by the rules of English.
        ("minneroze", ""),
    ] {
        assert_eq!(found(query), expected, "{query}");
    }
    assert_eq!(server.search("kimberley")["recordings"], 3);
    assert_eq!(server.search("mineros")["suggestion"], Value::Null);
    assert_eq!(server.search("descanzo")["suggestion"], "descanso");
}

#[test]
fn languages_are_listed_under_one_name_and_marked_on_pages() {
    let desk = desk();
    let server = desk.serve(&[]);
    let facets = &server.search("kimberley")["facets"]["languages"];
    let names: Vec<_> = facets.as_array().unwrap().iter().map(|facet| &facet["value"]).collect();
    assert_eq!(names, ["Afrikaans", "English", "Spanish"]);
    for (language, expected) in
        [("es", "Songs of the pit"), ("Español", "Songs of the pit"), ("afr", "Plaas")]
    {
        assert_eq!(titles(&desk.json(&["search", "kimberley", "--language", language])), expected);
    }
    let id = server.search("boere")["groups"][0]["recording"].as_str().unwrap().to_owned();
    for path in [
        format!("/recordings/{id}"),
        format!("/recordings/{id}/passage?from=0"),
        "/search?q=boere".into(),
    ] {
        assert!(server.get(&path).text().contains(r#"dir="auto" lang="af">"#), "{path}");
    }
    assert!(
        server.get(&format!("/recordings/{id}/transcript.vtt")).text().contains("Language: afr")
    );
}

/// A Spanish interview that ends in English.
fn in_two_languages() -> String {
    let spanish = "Mi abuelo trabajaba en las minas del norte, y los domingos bajaba con sus hermanos \
        a los pueblos de la costa para vender la lana que tejía mi abuela.";
    let english = "When we came to this country we lived in a small town by the harbour, and my father \
        worked there for part of the year on the fishing boats.";
    [spanish, spanish, english].join(" ")
}

#[test]
fn each_passage_is_searched_and_marked_in_its_own_language() {
    let desk = desk();
    let id = desk.plant("Costa", &in_two_languages(), true);
    let server = desk.serve(&[]);
    for (query, expected) in [
        ("towns", "Costa"),
        ("harbor", "Costa"),
        ("pueblo", "Costa"),
        ("towns AND pueblo", "Costa"),
        ("pueblo -towns", ""),
        ("fished NEAR boat", "Costa"),
        ("\"small town\"", "Costa"),
        ("when we", "Costa"),
        ("the coal", "Hearth"),
        // Spanish would stem it to "part".
        ("parties", ""),
    ] {
        assert_eq!(titles(&server.search(query)), expected, "{query}");
    }
    assert_eq!(server.search("towns")["suggestion"], Value::Null);
    let marks = |path: &str| {
        let page = server.get(path);
        let tags = page.text().split(r#"class="words" dir="auto" lang=""#).skip(1);
        Vec::from_iter(tags.map(|rest| rest[..2].to_owned()))
    };
    assert_eq!(marks(&format!("/recordings/{id}")), ["es", "es", "en"]);
    assert_eq!(marks("/search?q=towns"), ["en"]);
}

#[test]
fn stop_words_are_found_as_in_a_recording_of_one_language() {
    let desk = Desk::new();
    let spanish = "Las casas son muy pequeñas y los niños son pobres, pero todos los hombres \
        trabajaban en las minas del norte desde la mañana hasta que llegaba la noche.";
    let english = "Both of her sons were in the army for a time, and we had to be at the station by \
        six if we wanted to see them go off with the others.";
    let play = "To be or not to be, that is what my son would say when he came in from the yard.";
    desk.plant("Spanish", &[&[spanish; 6][..], &[english]].concat().join(" "), true);
    desk.plant(
        "English",
        &[&play.replace("To be or not to be, that", "That"), english, english, spanish].join(" "),
        true,
    );
    desk.plant("Play", play, true);
    let hits = |query| {
        let found = desk.json(&["search", query]);
        let exact = found["hits"].as_array().unwrap().iter().filter(|hit| hit["match"] == "exact");
        let first = |hit: &Value| {
            let text = hit["text"].as_str().unwrap();
            (hit["title"].as_str().unwrap().to_owned(), text.contains("casas"))
        };
        Vec::from_iter(exact.map(first))
    };
    assert_eq!(hits("to be or not to be"), [("Play".into(), false)]);
    let sons = hits("son");
    assert_eq!(sons[0].0, "Play");
    for title in ["Spanish", "English"] {
        let mut are_spanish =
            Vec::from_iter(sons.iter().filter(|hit| hit.0 == title).map(|hit| hit.1));
        are_spanish.dedup();
        assert_eq!(are_spanish, [false, true], "{sons:?}");
    }
    let with_more = hits("son zebra");
    assert!(with_more.contains(&("Spanish".into(), false)), "{with_more:?}");
    assert!(with_more.iter().all(|(_, is_spanish)| !is_spanish), "{with_more:?}");
}

#[test]
fn each_sentence_is_scored_by_its_own_stop_words_and_stems() {
    let (desk, said) = (Desk::without_model(), in_two_languages());
    desk.write("said/a.txt", &said);
    desk.write(
        "heard/a.txt",
        said.replace("a small town", "the small towns").replace("pueblos", "pueblo"),
    );
    let arguments = ["eval", "transcripts", "--ref", "said", "--hyp", "heard"];
    let report = desk.json(&arguments);
    assert_eq!((&report["ter"], &report["substitutions"]), (&json!(0.0), &json!(4)));
    let forced = desk.json(&[&arguments[..], &["--language", "es"]].concat());
    assert!(forced["ter"].as_f64().unwrap() > 0.0);
}

#[test]
fn only_english_passages_get_vectors() {
    let desk = desk();
    let archive = Archive::open(&desk.path("index")).unwrap();
    let embed = |texts: &[&[String]]| {
        assert!(texts.len() == 1 && texts[0].contains(&"coal".into()), "{texts:?}");
        vec![[1; WIDTH]]
    };
    let mut reports = 0;
    Index::open(&archive)
        .unwrap()
        .embed_with(&archive, "test", &embed, &mut |_| reports += 1)
        .unwrap();
    assert_eq!(reports, 1);
}

#[test]
fn each_recording_is_scored_by_its_own_language() {
    let desk = Desk::without_model();
    for (name, said, heard) in [
        ("a", ENGLISH, ENGLISH.into()),
        (
            "b",
            SPANISH,
            SPANISH.replace("mil novecientos cuarenta", "1940").replace("canciones", "canción"),
        ),
        ("c", AFRIKAANS, AFRIKAANS.replace("een-en-twintig", "21").replace("Die boere", "boer")),
    ] {
        desk.write(&format!("said/{name}.txt"), said);
        desk.write(&format!("heard/{name}.txt"), heard);
    }
    let arguments = ["eval", "transcripts", "--ref", "said", "--hyp", "heard"];
    let report = desk.json(&arguments);
    assert_eq!((&report["ter"], &report["substitutions"]), (&json!(0.0), &json!(2)));
    assert_eq!(report["normaliser"], "afrikaans-1, english-1, spanish-1");
    assert_eq!(report["recordings"][1]["normaliser"], "spanish-1");
    let forced = desk.json(&[&arguments[..], &["--language", "English"]].concat());
    assert!(forced["normaliser"] == "english-1" && forced["ter"].as_f64().unwrap() > 10.0);
    assert!(
        desk.run(&[&arguments[..], &["--language", "Elvish"]].concat()).err.contains("ISO 639")
    );
}

#[test]
fn an_imported_transcript_is_aligned_in_its_language() {
    let desk = Desk::without_model();
    let id = desk.plant("Mina", SPANISH, true);
    desk.write(
        "typed.txt",
        SPANISH.replace("mil novecientos cuarenta", "1940").replace("once", "11"),
    );
    desk.json(&["import", "typed.txt", "--recording", &id]);
    let archive = Archive::open(&desk.path("index")).unwrap();
    let recording = archive.recording(Viewer::Public, &id).unwrap().unwrap();
    let words = archive.words(&recording).unwrap();
    let year = words.iter().find(|word| word.text == "1940,").unwrap();
    assert_eq!((year.start_ms, year.unplaced, recording.language().tag()), (6_000, false, "es"));
    assert!(year.end_ms > 7_000);
}

#[test]
fn a_recording_is_guided_only_by_texts_in_its_language() {
    let desk = Desk::without_model();
    desk.write("texts/1940 en.txt", ENGLISH);
    desk.write("texts/1940 es.txt", SPANISH);
    desk.json(&["texts", "add", "texts"]);
    desk.write("short.txt", "Goeie môre");
    desk.json(&["texts", "add", "short.txt"]);
    assert_eq!(desk.json(&["texts", "add", "short.txt", "--language", "af"])["redated"], 1);
    let archive = Archive::open(&desk.path("index")).unwrap();
    let models = Models::current(&archive, &mut |_| ()).unwrap();
    let chosen = |language: &str| {
        let subject =
            RecordingInfo { language: language.parse().unwrap(), ..RecordingInfo::default() };
        let models = models.prior(&subject, Settings::default()).unwrap().origin("test").models;
        models.into_iter().map(|model| model.name).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(
        ["en", "es", "af", "fr"].map(chosen),
        ["general 1940s", "general-es 1940s-es", "general-af", ""]
    );
}

#[test]
#[ignore = "reads ../shared/data"]
fn spanish_speech_is_no_worse_for_an_english_library() {
    let desk = Desk::new();
    desk.write(
        "texts/2010.txt",
        [ENGLISH, "The blogs on the internet are about the weather."].join(" "),
    );
    desk.json(&["texts", "add", "texts"]);
    let [sound, said] =
        ["audio/spanish", "audio/references"].map(|path| data(path).display().to_string());
    let scored = |out: &str, options: &[&str]| {
        desk.json(&[&["transcribe", "--out", out, &sound], options].concat());
        desk.json(&["eval", "transcripts", "--ref", &said, "--hyp", out, "--only-matched"])
    };
    let (plain, guided) = (scored("plain", &["--plain"]), scored("guided", &[]));
    assert_eq!(guided["normaliser"], "spanish-1");
    assert!(
        guided["ter"].as_f64() <= plain["ter"].as_f64(),
        "{} and {}",
        guided["ter"],
        plain["ter"]
    );
    let text = std::fs::read_to_string(desk.path("guided/fleurs-es-001.txt")).unwrap();
    assert!(text.contains("blogs") && text.contains("analíticos"), "{text}");
}
