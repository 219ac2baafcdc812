//! Browsing and results in a browser.

use serde_json::json;

use super::*;
use crate::browser::Browser;

const TITLES: &str =
    "[...document.querySelectorAll('.list .title')].map(t => t.textContent).join()";

#[test]
fn the_home_page_leads_to_decades_speakers_and_collections() {
    let (library, browser) = (Library::open(), Browser::start());
    for (link, titles) in [
        ("decade=1960", "Mill talk"),
        ("speaker=Ann+Reed", "Harbour news,Mill talk"),
        ("collection=Radio", "Harbour news"),
    ] {
        browser.go(&library.at("/"));
        browser.click(&format!("[href$='{link}']"));
        browser.wait_for(&format!("location.pathname == '/search' && {TITLES} == '{titles}'"));
    }
    assert!(library.server.get("/browse/speaker").text().contains("Bo Lee"));
}

#[test]
fn the_sound_goes_on_through_sorting_filtering_and_moving_between_hits() {
    let (library, browser) = (Library::open(), Browser::start());
    browser.go(&library.at("/search?q=harbour&sort=oldest"));
    browser.click(".hit");
    browser.wait_for("audio.currentTime > 2.2");
    browser.value("audio.loop = true, window.stops = 0, audio.onpause = () => void stops++, 0");
    browser.click(".sorting [href*=newest]");
    browser.wait_for(&format!("{TITLES} == 'Mill talk,Harbour news'"));
    browser.click(".timeline [href*='from=196']");
    browser.wait_for(&format!("{TITLES} == 'Mill talk'"));
    browser.value("history.back()");
    browser.wait_for(&format!("{TITLES} == 'Mill talk,Harbour news'"));
    assert_eq!(browser.value("[window.stops, audio.paused]"), json!([0, false]));

    let from = browser.played_from(|| browser.click("#previous-hit"));
    assert!((1.0..1.3).contains(&from), "{from}");
    assert_eq!(browser.value("document.querySelector('.playing').textContent"), "Mill talk");
}

#[test]
fn a_quoted_phrase_is_marked_and_played_where_it_is_whole() {
    let desk = Desk::without_model();
    let id = desk.plant("deal", "A new day brings us all a new deal.", true);
    give_sound(&desk, &id);
    let (server, browser) = (desk.serve(&[]), Browser::start());
    browser.go(&server.address);
    browser.search("\"new deal\"");
    let marks = "[...document.querySelectorAll('.hit mark')].map(mark => mark.textContent)";
    assert_eq!(browser.value(marks), json!(["new deal."]));
    let from = browser.played_from(|| browser.click(".hit .time"));
    assert!((2.5..2.8).contains(&from), "{from}");
}

#[test]
fn a_phrase_across_two_passages_is_one_match() {
    let (library, browser) = (Library::open(), Browser::start());
    browser.go(&library.at(&format!("/recordings/{}?q=%22went+home+then%22", library.harbour)));
    let seen = "[...document.querySelectorAll('.tally, .transcript mark')].map(m => m.textContent)";
    assert_eq!(browser.value(seen), json!(["1 match", "went home.", "Then"]));
}

#[test]
fn nothing_of_a_private_recording_reaches_the_public() {
    let (library, browser) = (Library::open(), Browser::start());
    let page = |path: &str| {
        browser.go(&library.at(path));
        browser.value("document.documentElement.outerHTML").as_str().unwrap().to_lowercase()
    };
    let recording = format!("/recordings/{}", library.harbour);
    let paths =
        ["/", "/search", "/search?q=harbour", "/search?q=zepelin", "/browse/speaker", &recording];
    for shown in paths.map(page) {
        for secret in ["zeppelin", "council", "cy secret", "closed papers", "welsh", "1980s"] {
            assert!(!shown.contains(secret), "{secret}");
        }
    }
    assert!(page("/search?q=zeppelin").contains(">0 recordings<"));
    for rest in ["", "/passage?from=0", "/clip.mp3?from=0"] {
        let [real, made_up] =
            [&library.private, "0123"].map(|id| page(&format!("/recordings/{id}{rest}")));
        assert!(real == made_up && real.contains("not found"), "{rest}");
    }
    browser.go(&library.server.sign_in);
    assert!(page("/search?q=zeppelin").contains("council"));
}

#[test]
fn a_respelling_and_added_words_are_shown_and_can_be_followed() {
    let (library, browser) = (Library::open(), Browser::start());
    let text = |selector: &str| format!("document.querySelector('{selector}')?.textContent");
    browser.go(&library.at("/search?q=Televsion&sort=oldest"));
    assert_eq!(browser.value(&text(".suggestion")), "Did you mean Television?");
    browser.click(".suggestion a");
    browser.wait_for(&format!("{} == 'Television' && !{}", text("h1"), text(".suggestion")));
    assert_eq!(browser.value("location.search"), "?sort=oldest&q=Television");

    for title in ["Launch", "Landing"] {
        library.desk.plant(title, &format!("{title}: the rocket reached the moon."), true);
    }
    library.desk.plant("Night", "The moon was bright.", true);
    browser.go(&library.at("/search?q=rocket&related=true&sort=oldest"));
    assert_eq!(browser.value(&text(".added b")), "moon");
    assert_eq!(browser.value(&format!("{TITLES}.includes('Night')")), true);
    browser.click(".added a");
    browser.wait_for(&format!("!{} && !{TITLES}.includes('Night')", text(".added")));
}

#[test]
fn less_exact_matches_are_counted_and_stay_off_once_turned_off() {
    let desk = Desk::without_model();
    let id = desk.plant("Berlin", "Gorbachev came to the wall.", true);
    desk.plant("Moscow", "Gorbachov stayed at home.", true);
    let (server, browser) = (desk.serve(&[]), Browser::start());
    let text = |selector: &str| format!("document.querySelector('{selector}').textContent");
    let retype = |form: &str, query: &str| {
        browser.value(&format!("document.querySelector('{form} input').select()"));
        browser.value(&format!("document.querySelector('{form} input').focus()"));
        browser.press(&format!("{query}{}", fantoccini::key::Key::Enter));
    };
    browser.go(&format!("{}/search?q=gorbachov", server.address));
    let line = "1 passage is not an exact match. Show only exact matches";
    assert_eq!(browser.value(&text(".inexact")), line);
    browser.click(".inexact a");
    browser.wait_for(&format!("{TITLES} == 'Moscow'"));
    retype(".masthead", "gorbachev");
    browser.wait_for(&format!("{TITLES} == 'Berlin'"));

    browser.go(&format!("{}/recordings/{id}?q=gorbachov+wall", server.address));
    assert_eq!(browser.value(&text(".tally")), "2 matches");
    browser.click(".matches p a");
    browser
        .wait_for(&format!("document.readyState == 'complete' && {} == '1 match'", text(".tally")));
    let listed = browser.value("document.querySelector('.matches li a').search");
    assert!(listed.as_str().unwrap().contains("possible=false"), "{listed}");
    retype(".finder", "gorbachov");
    browser.wait_for(&format!("{} == '0 matches'", text(".tally")));
}
