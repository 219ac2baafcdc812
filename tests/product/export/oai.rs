//! OAI-PMH, by its specification, with Sickle, and against the published schemas.

use std::process::Command;

use hearken::archive::Role;
use hearken::formats::xml::Element;
use serde_json::json;

use super::*;

const IDENTIFIERS: &str = "verb=ListIdentifiers&metadataPrefix=oai_dc";

/// Requests that are refused whatever the archive holds, by their error code.
const REFUSED: [(&str, &[&str]); 6] = [
    ("badVerb", &["", "verb=identify", "verb=Identify&verb=Identify", "verb=%00%3C"]),
    (
        "badArgument",
        &[
            "verb=Identify&set=a",
            "verb=ListRecords",
            "verb=GetRecord&metadataPrefix=oai_dc",
            "verb=GetRecord&metadataPrefix=oai_dc&identifier=a%22b",
            "verb=ListRecords&metadataPrefix=oai_dc&metadataPrefix=oai_dc",
            "verb=ListRecords&metadataPrefix=oai_dc&resumptionToken=a",
            "verb=ListRecords&metadataPrefix=oai_dc&set=a+b",
            "verb=ListRecords&metadataPrefix=oai_dc&from=2020-02-30",
            "verb=ListRecords&metadataPrefix=oai_dc&from=2020-02-03T00:00:00%2B01:00",
            "verb=ListRecords&metadataPrefix=oai_dc&from=2021-01-01&until=2020-01-01",
            "verb=ListRecords&metadataPrefix=oai_dc&from=2020-01-01&until=2021-01-01T00:00:00Z",
        ],
    ),
    (
        "badResumptionToken",
        &["verb=ListSets&resumptionToken=a", "verb=ListRecords&resumptionToken=%3C%01"],
    ),
    ("cannotDisseminateFormat", &["verb=ListRecords&metadataPrefix=marc"]),
    ("idDoesNotExist", &["verb=ListMetadataFormats&identifier=urn:hearken:0"]),
    (
        "noRecordsMatch",
        &[
            "verb=ListRecords&metadataPrefix=pbcore&until=1999-12-31",
            "verb=ListRecords&metadataPrefix=pbcore&from=2000-01-01&until=2000-01-01",
        ],
    ),
];

fn serve(desk: &Desk) -> Server {
    desk.json(&["export", "settings", "--name", "Town & Gown", "--email", "desk@example.org"]);
    desk.serve(&[])
}

fn ask(server: &Server, query: &str) -> Element {
    let answer = server.get(&format!("/oai?{query}"));
    assert_eq!(answer.status, 200, "{query}");
    Element::parse(&answer.body).unwrap()
}

fn error(server: &Server, query: &str) -> String {
    let answer = ask(server, query);
    answer
        .find("error")
        .first()
        .and_then(|error| error.attribute("code"))
        .unwrap_or_default()
        .into()
}

/// The IDs that a list gives, sorted, with a minus before each that is deleted.
fn listed(server: &Server, more: &str) -> Vec<String> {
    let id = |header: &Element| {
        let sign = if header.attribute("status") == Some("deleted") { "-" } else { "" };
        header.text_of("identifier").replace("urn:hearken:", sign)
    };
    sorted(ask(server, &format!("{IDENTIFIERS}{more}")).find("header").into_iter().map(id))
}

fn sorted(ids: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    let mut ids: Vec<String> = ids.into_iter().map(Into::into).collect();
    ids.sort();
    ids
}

/// Fills a second page.
fn add_many(desk: &Desk) {
    let archive = Archive::scratch(&desk.path("index")).unwrap();
    for number in 0..110 {
        let about =
            Description { title: format!("Bulletin\u{1} {number}"), ..Description::default() };
        archive.add_soundless(&about, timed("The news.")).unwrap();
    }
}

#[test]
fn it_is_off_until_named_and_refuses_by_the_protocols_codes() {
    let desk = Desk::without_model();
    let id = desk.plant("Harbour news", "The news.", true);
    let server = desk.serve(&[]);
    let administrator = server.with_token(Role::Administrator);
    let set = |email| {
        administrator.post("/desk/export/settings", &[("name", "Town"), ("email", email)]).status
    };
    assert_eq!(
        [set(""), set("desk@town"), server.get("/oai?verb=Identify").status],
        [303, 400, 404]
    );
    assert_eq!(set("desk@example.org"), 303);
    for (code, queries) in REFUSED {
        for query in queries {
            assert_eq!(error(&server, query), code, "{query}");
            let repeats = ask(&server, query).find("request")[0].attribute("verb").is_some();
            assert_eq!(repeats, !["badVerb", "badArgument"].contains(&code), "{query}");
        }
    }
    assert_eq!(error(&server, "verb=ListSets"), "noSetHierarchy");
    assert_eq!(error(&server, &format!("{IDENTIFIERS}&set=a")), "noSetHierarchy");
    desk.json(&["restrict", &id]);
    let formats = format!("verb=ListMetadataFormats&identifier=urn:hearken:{id}");
    assert_eq!(error(&server, &formats), "noMetadataFormats");
}

#[test]
fn datestamps_and_notices_tell_only_of_what_was_public() {
    let holdings = Holdings::new();
    let Holdings { desk, harbour, mill, private, .. } = &holdings;
    let server = serve(desk);
    let db = rusqlite::Connection::open(desk.path("index/archive.sqlite")).unwrap();
    // Moves all that has happened back to noon on 2001-09-09.
    let age = || {
        let sql = "UPDATE datestamps SET changed_at = ?1, withdrawn_at = min(withdrawn_at, ?1)";
        db.execute(sql, [1_000_036_800]).unwrap();
    };
    let recent = || listed(&server, "&from=2001-09-09T12:00:01Z");
    age();
    assert_eq!(listed(&server, "&from=2001-09-09&until=2001-09-09"), sorted([harbour, mill]));
    assert_eq!(
        ask(&server, "verb=Identify").find("earliestDatestamp")[0].text,
        "2001-09-09T12:00:00Z"
    );
    let set = format!("&set={}", ask(&server, "verb=ListSets").find("setSpec")[0].text);

    let closed = Access::from_catalogue("closed until 2900").unwrap();
    for access in [Access::Private, Access::Readers] {
        holdings.set_access(private, access);
        holdings.set_access(mill, Access::Public);
        assert_eq!(recent(), sorted((access != Access::Private).then_some(mill)));
        age();
        holdings.set_access(mill, access);
        assert_eq!([recent(), listed(&server, &set)], [[format!("-{mill}")], [format!("-{mill}")]]);
    }
    let record =
        |id| format!("/oai?verb=GetRecord&metadataPrefix=pbcore&identifier=urn:hearken:{id}");
    let staff = server.with_token(Role::Editor);
    let notice = Element::parse(&staff.get(&record(mill)).body).unwrap();
    assert_eq!(
        (notice.find("record")[0].children.len(), notice.find("header")[0].children.len()),
        (1, 2)
    );
    assert!(staff.get(&record(private)).text().contains("idDoesNotExist"));

    age();
    holdings.set_access(mill, Access::Private);
    desk.plant_words(
        &Description {
            title: "Harbour news".into(),
            place: "Quay".into(),
            ..Description::default()
        },
        None,
        timed("News."),
        true,
    );
    assert_eq!(recent(), sorted([harbour]));
    age();
    holdings.set_access(private, closed);
    assert_eq!(recent(), sorted([private]));
    let listing = staff.get(&record(private));
    assert!(listing.text().contains("Closed until 2901-01-01.") && !listing.text().contains("mp3"));
    age();
    holdings.archive.open_what_is_due(closed.opens().unwrap()).unwrap();
    assert_eq!(recent(), sorted([private]));
    assert!(server.get(&record(private)).text().contains("audio.mp3"));
    age();
    let never_public = desk.plant("Draft", "Not yet.", false);
    holdings
        .archive
        .remove(&[harbour, mill, &never_public].map(|id| holdings.recording(id)))
        .unwrap();
    assert_eq!(recent(), [format!("-{harbour}")]);
}

#[test]
fn sickle_harvests_everything_public() {
    let holdings = Holdings::new();
    let Holdings { desk, harbour, mill, .. } = &holdings;
    add_many(desk);
    holdings.set_access(harbour, Access::Private);
    let server = serve(desk);
    let sickle =
        std::env::var("HEARKEN_SICKLE").expect("scripts/test installs Sickle and names it");
    for method in ["GET", "POST"] {
        let mut python = Command::new("python3");
        python
            .env("PYTHONPATH", &sickle)
            .env("no_proxy", "*")
            .arg(project("tests/product/export/harvest.py"));
        let ran = Ran::of(python.args([&format!("{}/oai", server.address), method]));
        let (got, id) = (ran.json(), format!("urn:hearken:{mill}"));
        assert_eq!(
            (&got["name"], &got["formats"]),
            (&json!("Town & Gown"), &json!(["oai_dc", "pbcore"]))
        );
        assert_eq!((&got["sets"], &got["in_set"]), (&json!(["Mill voices"]), &json!([id])));
        let records = got["records"].as_object().unwrap();
        assert_eq!((records.len(), &got["count"]), (112, &json!(112)));
        assert_eq!(records[&format!("urn:hearken:{harbour}")], json!(null));
        assert_eq!(records[&id]["title"][0], awkward().title);
        assert_eq!(records[&id]["creator"], json!(["Reed, Ann", "Bo Lee"]));
        assert_eq!(got["pbcore"]["pbcoreDescription"][0], awkward().description);
        assert!(!ran.out.contains(SECRET) && !ran.out.contains("Council"));
    }
}

/// The Dublin Core schema that `oai_dc.xsd` imports is not among the shared files. This declares its elements.
fn dublin_core_elements() -> String {
    let names = "title creator subject description publisher contributor date type format identifier \
        source language relation coverage rights";
    let elements: String =
        names.split(' ').map(|name| format!("<element name='{name}' type='string'/>")).collect();
    format!(
        "<schema xmlns='http://www.w3.org/2001/XMLSchema' targetNamespace='http://purl.org/dc/elements/1.1/'>{elements}</schema>"
    )
}

#[test]
#[ignore = "reads the schemas in ../shared/data"]
fn all_xml_is_valid_by_the_published_schemas() {
    let holdings = Holdings::new();
    let Holdings { desk, harbour, mill, .. } = &holdings;
    add_many(desk);
    holdings.set_access(harbour, Access::Private);
    let server = serve(desk);
    let shared = |name: &str| crate::shared::data(&format!("formats/{name}")).display().to_string();
    let imports = [
        ("http://purl.org/dc/elements/1.1/", "dc.xsd".into()),
        ("http://www.openarchives.org/OAI/2.0/", shared("oai-pmh/OAI-PMH.xsd")),
        ("http://www.pbcore.org/PBCore/PBCoreNamespace.html", shared("pbcore/pbcore-2.1.xsd")),
    ];
    let imports =
        imports.map(|(name, file)| format!("<import namespace='{name}' schemaLocation='{file}'/>"));
    desk.write(
        "all.xsd",
        format!("<schema xmlns='http://www.w3.org/2001/XMLSchema'>{}</schema>", imports.concat()),
    );
    desk.write("dc.xsd", dublin_core_elements());

    let token = ask(&server, "verb=ListRecords&metadataPrefix=pbcore").find("resumptionToken")[0]
        .text
        .clone();
    let mut queries =
        ["Identify", "ListSets", "ListMetadataFormats"].map(|verb| format!("verb={verb}")).to_vec();
    queries.extend([IDENTIFIERS.into(), format!("verb=ListRecords&resumptionToken={token}")]);
    for prefix in ["oai_dc", "pbcore"] {
        queries.push(format!("verb=ListRecords&metadataPrefix={prefix}&from=2000-01-01"));
        queries.extend([harbour, mill].map(|id| {
            format!("verb=GetRecord&metadataPrefix={prefix}&identifier=urn:hearken:{id}")
        }));
    }
    assert!(queries.iter().all(|query| error(&server, query).is_empty()));
    queries.extend(REFUSED.iter().flat_map(|(_, queries)| *queries).map(|query| query.to_string()));
    let mut xmllint = Command::new("xmllint");
    xmllint.current_dir(desk.path("")).args([
        "--noout",
        "--nonet",
        "--schema",
        "all.xsd",
        "catalogue.xml",
    ]);
    desk.json(&["export", "catalogue", "--out", "catalogue.xml"]);
    for (number, query) in queries.iter().enumerate() {
        desk.write(&format!("{number}.xml"), server.get(&format!("/oai?{query}")).body);
        xmllint.arg(format!("{number}.xml"));
    }
    let ran = Ran::of(&mut xmllint);
    assert_eq!(
        (ran.code, ran.err.matches(" validates").count()),
        (0, queries.len() + 1),
        "{}",
        ran.err
    );
}
