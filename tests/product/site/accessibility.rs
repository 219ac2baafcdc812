//! Every kind of page against WCAG 2.2 AA, as far as axe-core can tell.

use hearken::archive::Role;
use serde_json::json;

use super::*;
use crate::browser::Browser;
use crate::members::PASSWORD;

const RULES: &str = "['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa']";

fn check_every_page(browser: &Browser) {
    let axe = std::env::var("HEARKEN_AXE").expect("scripts/test installs axe-core and names it");
    let axe = std::fs::read_to_string(axe).unwrap();
    let library = Library::open();
    library.desk.write("reference/a.txt", "A new day came to the arbour, and so on.");
    let (harbour, mill) = (&library.harbour, &library.mill);
    let recording = format!("/recordings/{harbour}?q=television");
    library.desk.json(&["seal", mill, "1", "1.5"]);
    library.desk.json(&["publish", &library.private, "--until", "2990"]);
    let archive = Archive::open(&library.server.archive).unwrap();
    let reader = archive.add_account("bo", Role::Reader, PASSWORD).unwrap();
    archive.new_token(&reader, "harvester", 1).unwrap();
    browser.go(&library.server.sign_in);
    browser.go(&library.at(&format!("/accuracy/{harbour}")));
    browser.choose_file(&library.desk.path("reference/a.txt"));
    browser.click(".upload [name=force]");
    browser.click(".upload button");
    browser.wait_for("document.querySelector('.error') != null");
    let desk = format!("/desk/recordings/{harbour}");
    library.desk.json(&["correct", "replace", "boats", "ships", "--apply"]);
    let imported = format!("/desk/recordings/{mill}/transcript");
    library.desk.write("talk.pptx", crate::learning::pptx(&["Harbour|Quillwort", "Television"]));
    let added = library.desk.json(&["documents", "add", "talk.pptx", "--recording", harbour]);
    let document = format!("/documents/{}", added["added"][0]["document"].as_str().unwrap());
    library.desk.json(&["names", "add", "Nguyen", "--sounds", "win"]);
    library.desk.write("stuck.txt", "Thanks for watching. ".repeat(50));
    library.desk.json(&["import", "stuck.txt", "--force", "--recording", mill]);
    library.desk.json(&["correct", "suggestions", "on"]);
    browser.go(&library.at(&format!("/recordings/{mill}/suggest")));
    browser.click("textarea");
    browser.press(" Or so.");
    browser.value("document.querySelector('main form').requestSubmit()");
    browser.wait_for("location.search.includes('sent')");
    for (path, click, ready) in [
        ("/", "h1", "main"),
        ("/help", "h1", "main"),
        ("/search", "h1", "main"),
        ("/search?q=harbour&speaker=Ann+Reed", ".hit", ".player:not([hidden])"),
        ("/search?q=harbuor", "h1", "main"),
        (&recording, ".matches summary", "main"),
        (&recording, ".cite-now", "dialog[open]"),
        (&format!("/recordings/{mill}"), "h1", "main"),
        (&format!("/recordings/{mill}/passage?from=0"), "blockquote", "main"),
        ("/accuracy", "h1", "main"),
        (&format!("/accuracy/{harbour}"), ".facts", "main"),
        ("/desk/export", "h1", "main"),
        ("/desk/columns", "h1", ".column"),
        ("/desk/restored", "h1", "main"),
        ("/desk/names", "h1", "main ul"),
        (&format!("{desk}/documents"), "h1", ".list"),
        (&document, "h1", ".sheet"),
        ("/search?q=quillwort", "h1", ".papers"),
        (&format!("/recordings/{mill}/suggest"), "textarea", "main"),
        (&format!("{desk}/correct"), "h1", ".current"),
        (&format!("{desk}/history"), "h1", "ins"),
        ("/desk/replace?find=harbour&with=harbor", ".hear", ".player:not([hidden])"),
        ("/desk/suggestions", "summary", "ins"),
        ("/desk/transcripts", "h1", ".rows"),
        (&imported, "h1", ".panel"),
        (&format!("/desk/recordings/{mill}/access?from=2&to=3"), "h1", ".seal"),
        (&format!("/desk/recordings/{mill}/remove"), "h1", "form.fields"),
        ("/desk/accounts", "h1", ".rows"),
        ("/desk/accounts/bo", "h1", ".rows"),
        ("/desk/log", "h1", ".rows"),
        ("/nothing", "h1", "main"),
        // This one signs out.
        ("/help", ".account button", "a[href=\"/sign-in\"]"),
        ("/sign-in", "h1", "form.fields"),
        (&format!("/recordings/{mill}"), "h1", ".sealed"),
        (&format!("/recordings/{}", library.private), "h1", ".record"),
    ] {
        browser.go(&library.at(path));
        browser.click(click);
        browser.value("document.querySelectorAll('.aids details').forEach(aid => aid.open = true)");
        browser.wait_for(&format!("document.querySelector('{ready}') != null"));
        let faults = browser.value(&format!(
            "(() => {{ audio?.pause(); {axe}\n}})() ?? axe.run({{runOnly: {RULES}}}).then(found =>
                found.violations.flatMap(rule => rule.nodes.map(node => `${{rule.id}}: ${{node.html}}`)))"
        ));
        assert_eq!(faults, json!([]), "{path}");
        let fits = "document.documentElement.scrollWidth <= screen.width";
        assert_eq!(browser.value(fits), true, "{path} scrolls sideways");
    }
}

fn screen(width: u32) -> serde_json::Value {
    json!({"mobileEmulation": {"deviceMetrics": {"width": width, "height": 800, "touch": false}}})
}

#[test]
fn a_wide_light_window_has_no_violations() {
    check_every_page(&Browser::with(&[], screen(1280)));
}

#[test]
fn a_narrow_dark_window_has_no_violations() {
    let browser = Browser::with(&["--blink-settings=preferredColorScheme=0"], screen(320));
    check_every_page(&browser);
    assert_eq!(browser.value("matchMedia('(prefers-color-scheme: dark)').matches"), true);
}
