//! The text library and the name list.

mod fetch;
pub mod files;

use hearken::archive::Archive;
use serde_json::{Value, json};

use crate::support::{Desk, project};
use files::{docx, epub, gzip, pdf};

const TEXT: &str = "The café at Whitby & its well-known cook.\n\nIt shut in May.";

fn stored(desk: &Desk, decade: Option<i16>) -> Vec<String> {
    let mut texts = Vec::new();
    let archive = Archive::open(&desk.path("index")).unwrap();
    let mut keep = |text: &str| {
        texts.push(text.to_owned());
        Ok(())
    };
    for shelf in archive.shelves().unwrap().iter().filter(|shelf| shelf.decade == decade) {
        archive.each_text(shelf, &mut keep).unwrap();
    }
    texts
}

fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

#[test]
fn every_format_gives_the_same_text() {
    let desk = Desk::new();
    let utf16 = format!("\u{feff}{TEXT}").replace('\n', "\r\n");
    let record = json!({"Text": TEXT.replace("\n\n", "\n")}).to_string();
    let notice = |edge| format!("\n*** {edge} OF THE PROJECT GUTENBERG EBOOK TIDES ***\n");
    let files: [(&str, Vec<u8>); 9] = [
        ("a.txt", TEXT.into()),
        ("b.TXT", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("c.txt.gz", gzip(format!("Licence{}{TEXT}{}Licence", notice("START"), notice("END")))),
        ("d.jsonl.gz", gzip(format!("\u{feff}{record}\r\n\r\n"))),
        (
            "e.html",
            b"<meta charset=iso-8859-1><title>Tides</title><script>if (a<b) x = '<p>'</script>\
              <nav><nav>Home</nav>About</nav><p>The caf\xe9 at\n<b>Whit</b>by &amp; its well-known \
              cook.<p>It shut in&nbsp;May."
                .into(),
        ),
        (
            "f.docx",
            docx(
                "<w:p><w:r><w:t>The caf&#233; at Whit</w:t></w:r><w:r><w:t>by &amp; its</w:t><w:tab/>\
                 <w:t>well</w:t><w:noBreakHyphen/><w:t>known cook.</w:t></w:r></w:p><w:p><w:del>\
                 <w:delText>Not so.</w:delText></w:del><w:r><w:t>It shut in May.</w:t></w:r></w:p>",
            ),
        ),
        ("g.epub", epub("The café at Whitby &amp; its well-known cook.", "It shut in May.")),
        (
            "h.pdf",
            pdf(&[
                r"(Tides) Tj T* [(The) -280 (caf\351 at W) 40 (hit-)] TJ (by & its well-) ' (1) '",
                "(Tides) Tj 2 Tr (known cook.) ' 3 Tr (It shut in May.) ' (2) '",
            ]),
        ),
        ("i.md", TEXT.replace('é', "e\u{301}").into()),
    ];
    for (name, content) in files {
        desk.write(name, content);
        desk.json(&["texts", "add", name]);
        assert_eq!(stored(&desk, None), [TEXT], "{name}");
    }
}

#[test]
fn the_option_beats_the_field_which_beats_the_names() {
    let desk = Desk::new();
    let records = [json!({"text": "One.", "year": 1936}), json!({"text": "Two.", "date": "n.d."})];
    desk.write("in/1970s/news 1952.jsonl", format!("{}\n{}", records[0], records[1]));
    desk.write("in/1970s/letter.txt", "Three.");
    desk.write("in/note.txt", "Four and five.");
    desk.write("in/photo.jpg", "");
    let ran = desk.run(&["texts", "add", "in", "--json"]);
    assert_eq!(ran.code, 0, "{}", ran.err);
    assert!(ran.err.contains("note.txt: no decade") && ran.err.contains("photo.jpg: skipped"));
    assert_eq!(column(&ran.json()["decades"], "decade"), json!([null, 1930, 1950, 1970]));
    assert_eq!(column(&ran.json()["decades"], "words"), json!([3, 1, 1, 1]));

    let again = desk.json(&["texts", "add", "in", "--date", "ca. 1965"]);
    assert_eq!((&again["added"], &again["redated"]), (&json!(0), &json!(4)));
    assert_eq!(desk.json(&["texts", "add", "in/note.txt"])["skipped"], 1);
    assert_eq!(stored(&desk, Some(1960)).len(), 4);
    assert!(desk.run(&["texts", "add", "in", "--date", "soon"]).err.contains("not understood"));
}

#[test]
fn shelves_depend_on_their_content_alone() {
    let (one, other) = (Desk::new(), Desk::new());
    for (desk, name) in
        [&one, &other].into_iter().flat_map(|desk| ["a", "b", "c"].map(|n| (desk, n)))
    {
        desk.write(&format!("{name}/1941.txt"), format!("Text {name}."));
    }
    let two = one.json(&["texts", "add", "a", "b"])["decades"].clone();
    other.json(&["texts", "add", "b", "--date", "1980"]);
    let three = other.json(&["texts", "add", "c", "b", "a"])["decades"].clone();
    assert_ne!(column(&two, "fingerprint"), column(&three, "fingerprint"));
    assert_eq!(other.json(&["texts", "remove", "c"])["decades"], two);
    assert_eq!(stored(&one, Some(1940)), stored(&other, Some(1940)));

    let listed = one.json(&["texts", "list", "--decade", "1940s"]);
    let ran = one.run(&["texts", "remove", listed["texts"][0]["id"].as_str().unwrap(), "nowhere"]);
    assert!(ran.code == 1 && ran.err.contains("nowhere: no text"), "{}", ran.err);
    assert_eq!(stored(&one, Some(1940)), ["Text b."]);
    assert_eq!(one.run(&["texts", "remove"]).code, 2);
    assert_eq!(one.json(&["texts", "remove", "--decade", "undated"])["removed"], 0);
    assert_eq!(one.json(&["texts", "remove", "--all"])["decades"], json!([]));
}

#[test]
fn bad_files_are_named_and_the_rest_is_added() {
    let desk = Desk::new();
    let packed = gzip(format!("{}\n", json!({"text": TEXT})));
    let bad: [(&str, Vec<u8>, &str); 10] = [
        ("bomb.txt.gz", gzip(vec![b'a'; 1 << 20]).repeat(300), "limit of 256 MB"),
        ("cut.jsonl.gz", packed[..20].into(), "line 1"),
        ("dates.jsonl", br#"{"text": "A.", "date": "1950-02-31"}"#.into(), "not in the calendar"),
        ("empty.txt", b" \n".into(), "holds no text"),
        ("latin.txt", b"Tea\nCaf\xe9".into(), "line 2 is not UTF-8"),
        (
            "lines.jsonl",
            b"{\"text\": \n{\"text\": \"Kept.\"}".into(),
            "line 1: it is not one whole",
        ),
        ("old.docx", b"\xd0\xcf\x11\xe0".into(), "damaged"),
        ("scan.pdf", pdf(&[""]), "may be a scan"),
        ("torn.pdf", b"%PDF-1.4\n1 0 obj".into(), "damaged"),
        ("word.rtf", br"{\rtf1 Tea}".into(), "save it as"),
    ];
    let mut arguments = vec!["texts", "add", "--json", "missing.txt"];
    for (name, content, _) in &bad {
        desk.write(name, content);
        arguments.push(name);
    }
    let ran = desk.run(&arguments);
    assert_eq!((ran.code, ran.json()["problems"].as_array().unwrap().len()), (1, bad.len() + 1));
    for (name, _, cause) in bad {
        assert!(
            ran.err.lines().any(|line| line.contains(name) && line.contains(cause)),
            "{}",
            ran.err
        );
    }
    assert_eq!(stored(&desk, None), ["Kept."]);
}

#[test]
fn names_come_from_arguments_lists_and_tables() {
    let desk = Desk::new();
    let many: String = (0..5000).map(|number| format!("Pier {number}\r\n")).collect();
    desk.write("piers.txt", format!("\u{feff}{many}"));
    desk.write("crew.CSV", "No;Name\n1;Zoë Orr\n2;zoë orr\n");
    assert_eq!(desk.json(&["names", "add", "St. Hilda", "piers.txt", "crew.CSV"])["added"], 5002);
    assert_eq!(desk.json(&["names", "add", "St. Hilda"])["added"], 0);
    assert_eq!(desk.json(&["names", "remove", "piers.txt"])["total"], 2);
    assert_eq!(desk.run(&["names", "list"]).out, "St. Hilda\nZoë Orr\n");

    let ran = desk.run(&["names", "remove", "ST. HILDA", "Nobody"]);
    assert!(ran.code == 1 && ran.err.contains("Nobody: it is not on the list"), "{}", ran.err);
    desk.write("all.txt", (0..100_000).map(|number| format!("N{number}\n")).collect::<String>());
    assert!(desk.run(&["names", "add", "all.txt"]).err.contains("the limit is 100000"));
    assert_eq!(desk.json(&["names", "list"])["names"], json!(["Zoë Orr"]));
}

#[test]
#[ignore = "reads ../shared/data"]
fn cleaning_keeps_the_words_of_clean_text() {
    let desk = Desk::new();
    for name in ["wpa-narratives", "spacelog"] {
        let path = project(&format!("../shared/data/text/{name}.jsonl.gz"));
        let file = flate2::read::GzDecoder::new(std::fs::File::open(&path).unwrap());
        let words = |line: &str| {
            let record: Value = serde_json::from_str(line).unwrap();
            record["text"].as_str().unwrap().split_whitespace().count() as f64
        };
        let before: f64 = std::io::read_to_string(file).unwrap().lines().map(words).sum();
        let after = desk.json(&["texts", "add", path.to_str().unwrap()])["words"].as_f64().unwrap();
        assert!(after > before * 0.995, "{name}: {after} of {before}");
    }
}
