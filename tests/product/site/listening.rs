//! The recording's page in a browser.

use fantoccini::key::Key;
use serde_json::json;

use super::*;
use crate::browser::Browser;

const MARKS: &str = "[...document.querySelectorAll('.transcript mark')].map(m => m.textContent)";
const TALLY: &str = "document.querySelector('.tally').textContent";

#[test]
fn the_count_the_marks_and_next_and_previous_agree() {
    let (library, browser) = (Library::open(), Browser::start());
    browser.go(&library.at(&format!("/recordings/{}", library.harbour)));
    browser.click(".play");
    let find = |query: &str, tally: &str| {
        browser.value("document.querySelector('.finder input').select()");
        browser.value("document.querySelector('.finder input').focus()");
        browser.press(&format!("{query}{}", Key::Enter));
        browser.wait_for(&format!("{TALLY} == '{tally}'"));
    };
    find("mr bungle", "1 match");
    assert_eq!(browser.value(MARKS), json!(["Mr. Bungle"]));
    assert_eq!(browser.value("audio.played.length > 0 || !audio.paused"), true, "it played on");

    find("? --Television. ?", "2 matches");
    assert_eq!(browser.value(MARKS), json!(["television,", "television"]));
    browser.value("audio.pause(), audio.currentTime = 0");
    browser.wait_for("!audio.seeking");
    for (button, place, start) in
        [("next", 1, 17.0), ("next", 2, 18.0), ("next", 1, 17.0), ("previous", 2, 18.0)]
    {
        let from = browser.played_from(|| browser.click(&format!("#{button}-match")));
        assert!((from - start).abs() < 0.3, "{from} for {start}");
        assert_eq!(browser.value(TALLY), format!("{place} of 2 matches"));
    }
    find("zeppelin", "0 matches");
    assert_eq!(browser.value(MARKS), json!([]));
}

#[test]
fn a_long_transcript_is_one_tab_stop_and_few_elements() {
    let desk = Desk::without_model();
    let id = desk.plant("long", format!("{}end. ", "word ".repeat(24)).repeat(500).trim(), true);
    give_sound(&desk, &id);
    let (server, browser) = (desk.serve(&[]), Browser::start());
    browser.go(&format!("{}/recordings/{id}", server.address));
    let elements = browser.value("document.querySelectorAll('.transcript *').length");
    assert!(elements.as_u64().unwrap() < 2_200, "{elements} for 12,500 words");

    let focused = || browser.value("document.activeElement.closest('.transcript p')?.id ?? 'out'");
    browser.value("document.querySelector('#follow').focus()");
    for (key, place) in [(Key::Tab, "p1"), (Key::End, "p500"), (Key::Up, "p499"), (Key::Home, "p1")]
    {
        browser.press(&key);
        assert_eq!(focused(), place);
    }
    let from = browser.played_from(|| browser.press(&format!("{}{}", Key::Down, Key::Enter)));
    assert!((12.2..12.6).contains(&from), "{from}");

    browser.press(&format!("{}{}", Key::Right, Key::Enter));
    browser
        .wait_for("document.querySelector('dialog[open] #link')?.textContent.endsWith('t=12.5')");
    browser.press(&Key::Escape);
    assert_eq!(focused(), "p2");
    browser.press(&Key::Tab);
    assert_eq!(focused(), "out");

    let too_long = server.get(&format!("/recordings/{id}/passage?from=0&to=601"));
    assert!(too_long.status == 400 && too_long.text().contains("10 minutes"));
}

#[test]
fn selected_words_are_cited() {
    let (library, browser) = (Library::open(), Browser::start());
    browser.go(&library.at(&format!("/recordings/{}", library.harbour)));
    browser.click(".words");
    browser.value(
        "audio.pause(), getSelection().setBaseAndExtent(document.querySelector('[data-t=\"0.5\"]').firstChild, 0,
            document.querySelector('[data-t=\"1.5\"]').firstChild, 4)",
    );
    browser.click(".cite-now");
    browser.wait_for("document.querySelector('dialog blockquote')?.textContent == 'new day came'");

    // The clip is of the extent as it is typed, and an end before the start goes nowhere.
    browser.wait_for(
        "(() => { const to = document.querySelector('dialog [name=to]');
            to.value = '0:00.2'; to.dispatchEvent(new Event('input', {bubbles: true}));
            const download = document.querySelector('dialog [formaction*=clip]');
            return download.form === to.form && !to.form.checkValidity(); })()",
    );
}

#[test]
fn the_player_says_when_sound_fails_and_takes_up_again() {
    let (library, browser) = (Library::open(), Browser::start());
    std::fs::remove_file(access_copy(&library.desk, &library.harbour)).unwrap();
    browser.go(&library.at(&format!("/recordings/{}?t=5", library.harbour)));
    browser.wait_for("document.querySelector('.problem').checkVisibility()");
    give_sound(&library.desk, &library.harbour);
    browser.click(".speed [value='1.5']");
    let from = browser.played_from(|| browser.click(".problem button"));
    assert!((4.9..5.3).contains(&from), "{from}");
    let state = "[document.querySelector('.problem').hidden, audio.playbackRate]";
    assert_eq!(browser.value(state), json!([true, 1.5]));

    browser.value("audio.currentTime = 5, document.querySelector('.waveform input').focus()");
    browser.press(&Key::Right);
    browser.wait_for("audio.currentTime == 10");
}

#[test]
fn a_content_note_is_not_talked_over() {
    let library = Library::open();
    let browser = Browser::with(&["--autoplay-policy=no-user-gesture-required"], json!({}));
    for (id, paused) in [(&library.harbour, false), (&library.mill, true)] {
        browser.go(&library.at(&format!("/recordings/{id}?t=2")));
        browser.wait_for("audio.currentTime >= 2");
        assert_eq!(browser.value("audio.paused"), paused);
    }
}

#[test]
fn searching_and_reading_need_no_script() {
    let library = Library::open();
    let blocked = json!({"prefs": {"profile.managed_default_content_settings.javascript": 2}});
    let browser = Browser::with(&[], blocked);
    browser.go(&library.at("/"));
    browser.search("\"new deal\"");
    browser.click(".hit");
    browser.wait_for("location.pathname.startsWith('/recordings') && audio?.currentTime == 15.5");
    assert_eq!(browser.value("audio.controls"), true);
    assert_eq!(browser.value(MARKS), json!(["new deal"]));
    browser.click("#p2 .cite");
    browser.wait_for("document.querySelector('blockquote')?.textContent.startsWith('Then Mr.')");
}
