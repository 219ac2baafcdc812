use hearken::archive::Role;

use super::*;

fn id(desk: &Desk, name: &str) -> String {
    record(desk, name)["recording"].as_str().unwrap().into()
}

#[test]
fn two_editors_keep_each_others_work() {
    let desk = Desk::without_model();
    let page = format!("/desk/recordings/{}", desk.plant("Mill", "cotton", true));
    let server = desk.serve(&[]);
    let editor = server.as_role(Role::Editor);
    let save = |seen: &str, title, speaker, date| {
        editor
            .post(&page, &[("seen", seen), ("title", title), ("speaker", speaker), ("date", date)])
    };
    let seen = r#"{"title": "Mill"}"#;
    assert_eq!(save(seen, "Spinning", "", "").status, 303);
    assert_eq!(save(seen, "Mill", "Ann", "").status, 303, "another field");
    let clash = save(seen, "<b>Weaving</b>", "", "1968");
    assert_eq!(clash.status, 409);
    assert!(clash.text().contains("Weaving") && !clash.text().contains("<b>Weaving"));
    assert!(clash.text().contains("Someone else has made it: <b>Spinning"));
    let undated = save(seen, "Mill", "", "03/04/52");
    assert!(undated.status == 400 && undated.text().contains("value=\"03/04/52\""));
    let fields = ["title", "speaker", "date"].map(|field| column(&desk, field).concat());
    assert_eq!(fields, ["Spinning", "Ann", ""]);
    assert!(server.get("/search?q=spinning").text().contains("Spinning"));
    assert_eq!(server.as_role(Role::Reader).post(&page, &[("seen", seen)]).status, 404);
}

#[test]
fn bulk_changes_follow_the_filter_and_lift_no_restriction() {
    let catalogue =
        "file,collection,Shelf,access\na.wav,Town,Étage 2,\nb.wav,Town,,private\nc.wav,Sea,,\n";
    let desk = with_tapes(&["a.wav", "b.wav", "c.wav"], catalogue);
    desk.json(&["ingest", "tapes"]);
    let server = desk.serve(&[]);
    let editor = server.as_role(Role::Editor);
    let listed = |query: &str| {
        let page = editor.get(&format!("/desk/recordings?{query}"));
        ["a.wav", "b.wav", "c.wav"].map(|name| page.text().contains(name))
    };
    assert_eq!(listed("words=etage"), [true, false, false]);
    assert_eq!(listed("collection=Town&access=private"), [false, true, false]);

    let town = "/desk/recordings?collection=Town";
    let published = editor.post(town, &[("all", "on"), ("action", "public")]);
    assert!(published.headers["location"].to_str().unwrap().ends_with("changed=1&kept=1"));
    assert_eq!(column(&desk, "access"), ["public", "private", "unpublished"]);
    let (b, c) = (id(&desk, "b.wav"), id(&desk, "c.wav"));
    let set = |value| {
        editor.post(
            town,
            &[("id", &b), ("id", &c), ("action", "set"), ("field", "date"), ("value", value)],
        )
    };
    assert_eq!([set("1940s").status, set("soon").status, set("").status], [303, 400, 400]);
    assert_eq!(column(&desk, "date"), ["", "1940s", "1940s"]);
    assert_eq!(listed("needs=date"), [true, false, false]);
    assert!(desk.run(&["edit", "--all", "--set", "titel=x"]).err.contains("the fields are"));
}

#[test]
fn the_public_sees_open_parts_in_order_and_nothing_that_is_for_staff() {
    let catalogue = "file,identifier,part,access,Donor note\n\
        a.wav,OH-1,10,public,zanzibar\nb.wav,OH-1,2,private,\nc.wav,OH-1,1,public,\nd.wav,,,public,\n";
    let desk = with_tapes(&["a.wav", "b.wav", "c.wav", "d.wav"], catalogue);
    desk.json(&["catalogue", "columns", "Donor note", "--staff"]);
    desk.json(&["ingest", "tapes"]);
    let [a, b, c, d] = ["a.wav", "b.wav", "c.wav", "d.wav"].map(|name| id(&desk, name));
    assert_eq!(record(&desk, "a.wav")["parts"], json!([c, b, a]));
    let server = desk.serve(&[]);
    let page = server.get(&format!("/recordings/{a}"));
    assert!(
        page.text().contains(&format!("{c}\">Part 1")) && page.text().contains("\"page\">Part 2")
    );
    let (api, found) =
        (server.get(&format!("/api/recordings/{a}")), server.get("/search?q=cotton"));
    for answer in [page, api, found] {
        assert!([&b, "zanzibar", "\"part\""].iter().all(|secret| !answer.text().contains(*secret)));
    }
    assert_eq!(server.search("zanzibar")["total"], 0);
    assert!(
        server
            .as_role(Role::Editor)
            .get(&format!("/desk/recordings/{a}"))
            .text()
            .contains("zanzibar")
    );

    desk.json(&["edit", "a.wav", "--separate"]);
    assert!(!server.get(&format!("/recordings/{c}")).text().contains("Part 1"));
    desk.json(&["edit", "d.wav", "a.wav", "--join"]);
    desk.json(&["ingest", "tapes"]);
    assert_eq!(record(&desk, "a.wav")["parts"], json!([d, a]));
}
