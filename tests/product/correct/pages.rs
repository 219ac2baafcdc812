use hearken::archive::Role;

use super::*;

#[test]
fn the_plain_form_saves_what_it_can_and_gives_a_clash_back_with_both_texts() {
    let desk = Desk::without_model();
    let tape = Tape::plant(&desk, "Mill", apart(&["the meal shut", "we left", "in may"]));
    let (server, keys) = (desk.serve(&[]), [0, 1, 2].map(|number| tape.key(number)));
    let (editor, chief) = (server.as_role(Role::Editor), server.as_role(Role::Administrator));
    let form = |texts: [&'static str; 3]| -> Vec<_> {
        let each = keys.iter().zip(texts);
        each.flat_map(|(key, text)| [("passage", key.as_str()), ("speaker", ""), ("text", text)])
            .collect()
    };
    let page = tape.page("correct");
    assert_eq!(server.as_role(Role::Reader).post(&page, &form(["a", "b", "c"])).status, 404);
    assert_eq!(chief.post(&page, &form(["the mill shut", "we left", "in May"])).status, 303);
    let clash = editor.post(&page, &form(["the </textarea> shut", "we all left", "in may"]));
    assert_eq!(clash.status, 409);
    for expected in
        ["the &#60;/textarea&#62; shut</textarea>", "the mill shut", "administrator changed"]
    {
        assert!(clash.text().contains(expected), "{expected}");
    }
    assert_eq!(tape.texts(), ["the mill shut", "we all left", "in May"]);

    let history = editor.get(&tape.page("history"));
    assert!(history.text().contains("<del>meal</del> <ins>mill</ins>"));
    let newest = tape.recording().transcript_key();
    let [seen, earlier] = [newest, newest - 1].map(|version| version.to_string());
    assert_eq!(editor.post(&tape.page("history"), &[("undo", &earlier)]).status, 303);
    assert_eq!(tape.texts(), ["the meal shut", "we all left", "in may"]);
    let unseen = editor.post(&tape.page("history"), &[("restore", &earlier), ("seen", &seen)]);
    assert_eq!(unseen.status, 400);
}

fn suggest(server: &Server, tape: &Tape, [time, shown, text]: [&str; 3]) -> Answer {
    let mut form = form_urlencoded::Serializer::new(String::new());
    let form = form.extend_pairs([("t", time), ("shown", shown), ("text", text)]).finish();
    server.send("POST", &format!("/recordings/{}/suggest", tape.id), &[], form.as_bytes())
}

#[test]
fn suggestions_are_off_until_turned_on_and_reach_staff_alone() {
    let desk = Desk::without_model();
    let tape = Tape::plant(&desk, "Mill", apart(&["the meal shut after Zeppelin came", "we left"]));
    tape.archive().seal(&tape.recording(), 2_000..2_400, None, "").unwrap();
    let (server, public) = (desk.serve(&[]), format!("/recordings/{}", tape.id));
    let send = |shown, text| suggest(&server, &tape, ["0", shown, text]);
    assert_eq!(send("the meal shut after", "the mill shut after").status, 404);
    assert!(!server.get(&public).text().contains("Suggest a correction"));

    let editor = server.as_role(Role::Editor);
    editor.post("/desk/suggestions", &[("open", "yes")]);
    assert!(server.get(&public).text().contains("Suggest a correction"));
    assert!(!server.get(&format!("{public}/suggest?t=2.1")).text().contains("Zeppelin"));
    for text in ["the mill shut after", "the mill shut after", "buy pills"] {
        assert_eq!(send("the meal shut after", text).status, 303);
    }
    let stale = send("the words of an hour ago", "my own words");
    assert!(stale.status == 400 && stale.text().contains("my own words"));
    assert_eq!(suggest(&server, &tape, ["10", "we left", &"x".repeat(2_001)]).status, 400);
    assert_eq!(server.get("/desk/suggestions").status, 404);
    assert_eq!(server.search("pills")["total"], 0);

    assert!(editor.get("/desk/suggestions").text().contains("2 suggestions waiting"));
    assert_eq!(editor.post("/desk/suggestions", &[("accept", "1")]).status, 303);
    desk.json(&["correct", "suggestions", "reject", "2"]);
    assert_eq!(desk.json(&["correct", "suggestions", "list"])["total"], 0);
    assert_eq!(tape.texts()[0], "the mill shut after Zeppelin came");

    let statuses =
        (0..29).map(|n| suggest(&server, &tape, ["10", "we left", &n.to_string()]).status);
    assert_eq!(statuses.collect::<Vec<_>>(), [vec![303; 28], vec![429]].concat());
    let other = server.with_header("x-forwarded-for", "192.0.2.1".into());
    let fields = [("t", "10"), ("shown", "we left"), ("text", "we fled")];
    assert_eq!(other.post(&format!("{public}/suggest"), &fields).status, 303);
    desk.json(&["restrict", &tape.id]);
    assert_eq!(suggest(&server, &tape, ["10", "we left", "he left"]).status, 404);
}
