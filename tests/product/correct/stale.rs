//! Staff forms that were opened before someone else's change.

use hearken::archive::Role;

use super::*;
use crate::browser::Browser;

const TEXT: &str = "document.querySelector('main').textContent";

fn open(browser: &Browser, server: &Server, page: &str) {
    browser.go(&server.sign_in);
    browser.go(&format!("{}{page}", server.address));
}

#[test]
fn an_older_access_tab_changes_nothing() {
    let (desk, browser) = (Desk::without_model(), Browser::start());
    let tape = Tape::plant(&desk, "Mill", timed("We left."));
    let server = desk.serve(&[]);
    open(&browser, &server, &tape.page("access"));
    desk.json(&["restrict", &tape.id]);
    let save = "form[action$=access] .actions button";
    browser.click(save);
    browser
        .wait_for(&format!("{TEXT}.includes('Not saved') && {TEXT}.includes('It is now private')"));
    assert_eq!(tape.recording().access.name(), "private");

    browser.click("[name=access][value=public]");
    browser.click(save);
    browser.wait_for(&format!("{TEXT}.includes('It is now public')"));
}

#[test]
fn a_seal_has_the_times_that_its_form_shows() {
    let (desk, browser) = (Desk::without_model(), Browser::start());
    let tape = Tape::plant(&desk, "Mill", apart(&["We left.", "It shut."]));
    let server = desk.serve(&[]);
    open(&browser, &server, &tape.page("access"));
    let type_in = |name: &str, text: &str| {
        browser.value(&format!("document.querySelector('#new-seal [name={name}]').select()"));
        browser.value(&format!("document.querySelector('#new-seal [name={name}]').focus()"));
        browser.press(text);
    };
    type_in("from", "0:05");
    type_in("to", "0:08");
    browser.click("[name=preview]");
    browser.wait_for(&format!("{TEXT}.includes('0:05–0:08, not yet sealed')"));
    type_in("note", "A promise");
    type_in("to", "0:09");
    browser.click("[name=preview]");
    browser.wait_for(&format!("{TEXT}.includes('0:05–0:09, not yet sealed')"));
    assert!(tape.recording().seals.is_empty());

    type_in("to", "0:15");
    browser.click("#new-seal .seal button");
    browser.wait_for(&format!("{TEXT}.includes('0:05–0:15, sealed for good')"));
    assert_eq!(tape.recording().seals[0].note, "A promise");
}

#[test]
fn older_forms_for_roles_documents_and_whole_lists_change_nothing() {
    let desk = Desk::without_model();
    let tape = Tape::plant(&desk, "Mill", timed("We left."));
    let server = desk.serve(&[]);
    let (administrator, _) = (server.as_role(Role::Administrator), server.as_role(Role::Editor));
    let hidden = |page: &str, name: &str| {
        let page = administrator.get(page);
        let (_, rest) = page.text().split_once(&format!("name=\"{name}\" value=\"")).unwrap();
        rest.split('"').next().unwrap().to_owned()
    };

    let page = "/desk/accounts/editor";
    let promote = |seen: &str| {
        administrator.post(page, &[("change", "role"), ("role", "editor"), ("seen", seen)]).status
    };
    let seen = hidden(page, "seen");
    desk.json(&["user", "role", "editor", "reader"]);
    assert_eq!(promote(&seen), 409);
    assert_eq!(tape.archive().account("editor").unwrap().role, Role::Reader);
    assert_eq!(promote(&hidden(page, "seen")), 303);

    let page = tape.page("documents");
    let attach = |text: &str| {
        administrator.upload(&page, &[("staff", "on")], &[("notes.txt", text.as_bytes())])
    };
    attach("A guide to the mill.");
    let (document, seen) = (hidden(&page, "document"), hidden(&page, "seen"));
    attach("The miller lives at 4 Quill Lane.");
    let show = |seen: &str| {
        administrator
            .post(&page, &[("document", &document), ("action", "show"), ("seen", seen)])
            .status
    };
    assert_eq!((show(&seen), server.get(&format!("/documents/{document}")).status), (409, 404));
    assert_eq!(show(&hidden(&page, "seen")), 303);

    (0..50).for_each(|number| drop(desk.plant(&format!("Tape {number}"), "words", false)));
    let (page, total) = ("/desk/recordings", hidden("/desk/recordings", "total"));
    desk.plant("Unseen", "words", false);
    let publish =
        administrator.post(page, &[("all", "on"), ("total", &total), ("action", "public")]);
    assert_eq!((publish.status, &desk.json(&["status"])["public"]), (409, &1.into()));
}
