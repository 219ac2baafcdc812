//! Learning from what comes with a recording.

mod documents;
mod harvest;
mod sources;

use std::io::Write;

use serde_json::Value;

use crate::support::*;

/// A PowerPoint file whose parts are in the opposite order to its show. A slide that starts with
/// "!" is hidden, and each has notes.
pub fn pptx(slides: &[&str]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let mut add = |name: &str, xml: String| {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    };
    let link = |id: usize, kind: &str, to: &str| {
        format!("<Relationship Id='r{id}' Type='x/{kind}' Target='{to}'/>")
    };
    add(
        "_rels/.rels",
        format!(
            "<Relationships>{}</Relationships>",
            link(0, "officeDocument", "ppt/presentation.xml")
        ),
    );
    let (mut links, mut order) = (String::new(), String::new());
    for (number, slide) in (0..slides.len()).rev().zip(slides) {
        links += &link(number, "slide", &format!("slides/slide{number}.xml"));
        order += &format!("<p:sldId id='256' r:id='r{number}'/>");
        let lines: String = slide
            .split('|')
            .map(|line| format!("<a:p><a:r><a:t>{line}</a:t></a:r></a:p>"))
            .collect();
        add(
            &format!("ppt/slides/slide{number}.xml"),
            format!("<p:sld show='{}'>{lines}</p:sld>", u8::from(!slide.starts_with('!'))),
        );
        add(
            &format!("ppt/notesSlides/notesSlide{number}.xml"),
            "<p:notes><a:t>aside</a:t></p:notes>".into(),
        );
    }
    add("ppt/_rels/presentation.xml.rels", format!("<Relationships>{links}</Relationships>"));
    add("ppt/presentation.xml", format!("<p:presentation>{order}</p:presentation>"));
    zip.finish().unwrap().into_inner()
}

fn json_at(server: &Server, path: &str) -> Value {
    serde_json::from_slice(&server.get(path).body).unwrap()
}

/// Synthetic speech, by espeak-ng.
fn say(desk: &Desk, text: &str, file: &str) {
    let mut speak = std::process::Command::new("espeak-ng");
    assert_eq!(
        Ran::of(speak.args(["-v", "en-us", "-s", "150", "-w"]).arg(desk.path(file)).arg(text)).code,
        0
    );
}
