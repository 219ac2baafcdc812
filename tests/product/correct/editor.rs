use fantoccini::key::Key;
use hearken::transcript::Alternative;
use serde_json::json;

use super::*;
use crate::browser::Browser;
use crate::site::give_sound;

const SELECTED: &str = "(({value, selectionStart, selectionEnd}) => value.slice(selectionStart, selectionEnd))(document.activeElement)";
const STATE: &str = "document.querySelector('.state').textContent";
const WARNS: &str = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))";

fn open<'a>(desk: &'a Desk, texts: &[&str], browser: &Browser) -> (Tape<'a>, Server) {
    let mut words = apart(texts);
    for word in words.iter_mut().filter(|word| word.text.starts_with("meal")) {
        let other = |text: &str| Alternative { text: text.into(), posterior: 0.2 };
        (word.confidence, word.alternatives) = (0.3, vec![other("mile"), other("mill")]);
    }
    let tape = Tape::plant(desk, "Mill", words);
    give_sound(desk, &tape.id);
    let server = desk.serve(&[]);
    browser.go(&server.sign_in);
    browser.go(&format!("{}{}", server.address, tape.page("correct")));
    (tape, server)
}

fn control(browser: &Browser, key: impl std::fmt::Display) {
    browser.press(&format!("{}{key}", Key::Control));
}

#[test]
fn a_transcript_is_corrected_by_keyboard_alone() {
    let (desk, browser) = (Desk::without_model(), Browser::start());
    let mut texts = vec!["we went down to the meal, you know", "where was that in Leeds"];
    texts.extend(["and so on"; 170].into_iter().chain(["the last meal"]));
    let (tape, _server) = open(&desk, &texts, &browser);

    assert_eq!(browser.played_from(|| control(&browser, '.')), 1.0);
    assert_eq!(browser.value(SELECTED), "meal");
    control(&browser, '2');
    assert_eq!(
        (browser.value(STATE), browser.value(WARNS)),
        (json!("Unsaved changes"), json!(true))
    );
    assert_eq!(browser.played_from(|| control(&browser, Key::Enter)), 9.75);
    browser.wait_for(&format!("{STATE} == 'Saved' && !{WARNS}"));
    assert!(tape.passages()[0].checked && tape.texts()[0] == "we went down to the mill, you know");

    browser.press(&Key::Escape);
    browser.wait_for("!audio.paused");
    browser.wait_for("audio.paused && audio.currentTime > 12.4 && audio.currentTime < 15");
    let end = browser.value("audio.currentTime").as_f64().unwrap();
    assert!((browser.played_from(|| control(&browser, 'j')) - (end - 3.0)).abs() < 0.01);

    browser.press(&format!("{}?", Key::Right.repeat(14)));
    browser.press(&format!("{}{}", Key::Shift, Key::Enter));
    browser.wait_for("document.activeElement.name == 'speaker'");
    browser.press(&format!("Ada{}", Key::Enter));
    control(&browser, 's');
    wait_until("the speaker is saved", || tape.passages()[2].speaker() == Some("Ada"));
    assert_eq!(tape.texts()[1..3], ["where was that?", "in Leeds"]);

    // The next doubt is two pages on, and what is typed there is saved on the way back.
    control(&browser, '.');
    browser.wait_for(&format!(
        "document.activeElement.value == 'the last meal' && {SELECTED} == 'meal'"
    ));
    browser.press("mile");
    for _ in 0..14 {
        control(&browser, Key::Up);
    }
    browser.wait_for("document.querySelector('.sheet').dataset.page == 2");
    assert_eq!(tape.texts()[173], "the last mile");
}

#[test]
fn a_split_goes_before_a_selected_word_and_keeps_it() {
    let (desk, browser) = (Desk::without_model(), Browser::start());
    let (tape, _server) = open(&desk, &["we went down to the meal, you know"], &browser);
    control(&browser, '.');
    browser.wait_for(&format!("{SELECTED} == 'meal'"));
    browser.press(&format!("{}{}", Key::Shift, Key::Enter));
    browser.wait_for("document.activeElement.name == 'speaker'");
    assert_eq!(tape.texts(), ["we went down to the", "meal, you know"]);
}

#[test]
fn a_speaker_is_not_renamed_to_nothing() {
    let (desk, browser) = (Desk::without_model(), Browser::start());
    let (tape, server) = open(&desk, &["we left"], &browser);
    tape.edit(0, &["--speaker", "Ada"]);
    browser.go(&format!("{}{}", server.address, tape.page("correct")));
    browser.click(".aids details:nth-child(2) summary");
    let rename = ".aids details:nth-child(2) button";
    browser.click(rename);
    browser.wait_for("document.activeElement.matches('[name=to]:invalid')");
    browser.press("  ");
    browser.click(rename);
    browser.wait_for("document.body.textContent.includes('give the speaker a new name')");
    desk.refuses(&["correct", "rename-speaker", &tape.id, "Ada", ""], "a new name");
    assert_eq!(tape.passages()[0].speaker(), Some("Ada"));
}

#[test]
fn sealed_words_are_marked_wherever_they_are_pasted() {
    let (desk, browser) = (Desk::without_model(), Browser::start());
    let mut texts = vec!["We left. Quill took it."];
    texts.extend(["and so on"; 20].into_iter().chain(["Then it shut."]));
    let (tape, server) = open(&desk, &texts, &browser);
    desk.json(&["seal", &tape.id, "0.95", "2.5"]);
    browser.go(&format!("{}{}", server.address, tape.page("correct")));
    let texts_of =
        |marks| format!("[...document.querySelectorAll('{marks}')].map(mark => mark.textContent)");
    assert_eq!(browser.value(&texts_of(".sealed-word")), json!(["Quill", "took", "it."]));
    assert_eq!(browser.value(&texts_of(".seal-note")), json!(["Sealed: “Quill took it.”"]));

    browser.value("document.activeElement.setSelectionRange(9, 99)");
    control(&browser, 'x');
    browser.click(".passage:last-of-type textarea");
    browser.wait_for("!document.querySelector('.seal-note')");
    browser.press(&Key::Home);
    control(&browser, 'v');
    browser.press(" ");
    control(&browser, 's');
    browser.wait_for("document.querySelector('.passage:last-of-type .seal-note') != null");
    assert_eq!(tape.texts()[21], "Quill took it. Then it shut.");
    assert_eq!(browser.value(&texts_of(".sealed-word")), json!(["Quill", "took", "it."]));
    assert_eq!(server.search("quill")["total"], 0);
}

#[test]
fn a_clash_or_a_lost_connection_loses_no_typing() {
    let (desk, browser) = (Desk::without_model(), Browser::start());
    let (tape, server) = open(&desk, &["the meal shut", "we left"], &browser);
    tape.edit(0, &["--text", "the mill shut"]);
    browser.press(&format!("{} early{}", Key::End, Key::Enter));
    browser.wait_for("document.querySelector('.clash blockquote')?.textContent == 'the mill shut'");
    assert_eq!(
        browser.value("document.querySelector('.passage textarea').value"),
        "the meal shut early"
    );
    browser.press("then ");
    control(&browser, 's');
    wait_until("the other passage is saved", || tape.texts()[1] == "then we left");
    assert_eq!((&*tape.texts()[0], browser.value(WARNS)), ("the mill shut", json!(true)));
    browser.click(".mine");
    browser.wait_for(&format!("{STATE} == 'Saved'"));
    assert_eq!(tape.texts()[0], "the meal shut early");

    drop(server);
    browser.press(&format!("{}!", Key::End));
    control(&browser, 's');
    browser.wait_for(&format!("{STATE}.startsWith('Not saved') && {WARNS}"));
    assert_eq!(browser.value("document.activeElement.value"), "the meal shut early!");
}

#[test]
fn editing_and_replacing_need_no_script() {
    let blocked = json!({"prefs": {"profile.managed_default_content_settings.javascript": 2}});
    let (desk, browser) = (Desk::without_model(), Browser::with(&[], blocked));
    let (tape, server) = open(&desk, &["the meal shut", "a meal later"], &browser);
    browser.click(".passage textarea");
    browser.press(" early");
    browser.click(".check input");
    browser.click(".tools button");
    browser.wait_for(&format!("{STATE} == 'Saved'"));
    assert!(tape.passages()[0].checked);

    browser.go(&format!("{}/desk/replace?find=meal&with=mill", server.address));
    browser.click(".line + .line input");
    browser.click("main form[method=post] .actions button");
    browser.wait_for("document.body.textContent.includes('Replaced 1 place in 1 recording.')");
    assert_eq!(tape.texts(), ["the mill shut early", "a meal later"]);
}

#[test]
fn each_place_of_a_preview_can_be_heard() {
    let (desk, browser) = (Desk::without_model(), Browser::start());
    let (_tape, server) = open(&desk, &["we left", "the old meal shut"], &browser);
    browser.go(&format!("{}/desk/replace?find=meal&with=mill", server.address));
    assert_eq!(browser.played_from(|| browser.click(".hear")), 9.5);
}
