//! A Word document: a heading, the record, and a paragraph for each passage.

use std::io::{Cursor, Write};

use anyhow::Result;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::provenance::history;
use super::{Provenance, label, one_line, turns};
use crate::formats::xml_writer::Xml;
use crate::text::Language;
use crate::transcript::{Transcript, text_of};

const OPEN_XML: &str = "http://schemas.openxmlformats.org";
const WORD: (&str, &str) =
    ("xmlns:w", "http://schemas.openxmlformats.org/wordprocessingml/2006/main");

/// Each paragraph style, with its size in half points and the space after it in twentieths of a point.
const STYLES: [[&str; 3]; 3] =
    [["Normal", "22", "160"], ["Title", "40", "240"], ["Record", "18", "40"]];

/// It ends the record, which takes no more than so many paragraphs.
const LAST_HEADING: &str = "Transcript";
const LONGEST_RECORD: usize = 20;

/// The text of a document, without the title and record that [`write`] puts above the speech.
pub fn without_record(text: &str) -> &str {
    let is_stamped = |line: &str| {
        line.strip_prefix('[').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let ends = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((line, *end))
    });
    let filled = ends.filter(|(line, _)| !line.trim().is_empty()).take(LONGEST_RECORD);
    let last = filled.take_while(|(line, _)| !is_stamped(line)).last();
    let record = last.filter(|(line, _)| line.starts_with(&label(LAST_HEADING)));
    let speech = record.map(|(_, end)| text[end..].trim_start());
    speech.filter(|speech| is_stamped(speech)).unwrap_or(text)
}

pub fn write(provenance: &Provenance, transcript: &Transcript) -> Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, mut part) in [
        ("[Content_Types].xml", content_types()),
        ("_rels/.rels", relationship("officeDocument", "word/document.xml")),
        ("word/_rels/document.xml.rels", relationship("styles", "styles.xml")),
        ("word/styles.xml", styles(transcript.origin.language)),
        ("word/document.xml", document(provenance, transcript)),
    ] {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(part.take().as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}

fn part(root: &str, namespace: (&str, &str), children: impl FnOnce(&mut Xml)) -> Xml {
    let mut xml = Xml::document();
    xml.parent(root, &[namespace], children);
    xml
}

fn content_types() -> Xml {
    part("Types", ("xmlns", &format!("{OPEN_XML}/package/2006/content-types")), |xml| {
        let relationships = "application/vnd.openxmlformats-package.relationships+xml";
        xml.leaf("Default", &[("Extension", "rels"), ("ContentType", relationships)], "");
        for (name, kind) in
            [("/word/document.xml", "document.main"), ("/word/styles.xml", "styles")]
        {
            let kind = format!(
                "application/vnd.openxmlformats-officedocument.wordprocessingml.{kind}+xml"
            );
            xml.leaf("Override", &[("PartName", name), ("ContentType", &kind)], "");
        }
    })
}

fn relationship(kind: &str, target: &str) -> Xml {
    part("Relationships", ("xmlns", &format!("{OPEN_XML}/package/2006/relationships")), |xml| {
        let kind = format!("{OPEN_XML}/officeDocument/2006/relationships/{kind}");
        xml.leaf("Relationship", &[("Id", "rId1"), ("Type", &kind), ("Target", target)], "");
    })
}

/// The language is for the spelling checker and for screen readers.
fn styles(language: Option<Language>) -> Xml {
    part("w:styles", WORD, |xml| {
        for [name, size, after] in STYLES {
            xml.parent("w:style", &[("w:type", "paragraph"), ("w:styleId", name)], |xml| {
                xml.leaf("w:name", &[("w:val", name)], "");
                xml.parent("w:pPr", &[], |xml| xml.leaf("w:spacing", &[("w:after", after)], ""));
                xml.parent("w:rPr", &[], |xml| {
                    xml.leaf("w:sz", &[("w:val", size)], "");
                    if let Some(language) = language.filter(|_| name == "Normal") {
                        xml.leaf("w:lang", &[("w:val", language.tag())], "");
                    }
                });
            });
        }
    })
}

/// A bold lead, and then plain text.
fn paragraph(xml: &mut Xml, style: &str, lead: &str, text: &str) {
    xml.parent("w:p", &[], |xml| {
        xml.parent("w:pPr", &[], |xml| xml.leaf("w:pStyle", &[("w:val", style)], ""));
        for (text, bold) in [(lead, "1"), (text, "0")].into_iter().filter(|run| !run.0.is_empty()) {
            xml.parent("w:r", &[], |xml| {
                xml.parent("w:rPr", &[], |xml| xml.leaf("w:b", &[("w:val", bold)], ""));
                xml.leaf("w:t", &[("xml:space", "preserve")], &one_line(text));
            });
        }
    });
}

fn document(about: &Provenance, transcript: &Transcript) -> Xml {
    let history = history(&transcript.origin);
    let identifiers = about.identifiers.iter().map(|(identifier, kind)| (*kind, identifier));
    let record = (about.notes.iter().map(|(name, note)| (*name, note)))
        .chain(identifiers)
        .chain([("Held by", &about.responsible_party), (LAST_HEADING, &history)]);
    part("w:document", WORD, |xml| {
        xml.parent("w:body", &[], |xml| {
            let title = if about.title.is_empty() { &about.name } else { &about.title };
            paragraph(xml, "Title", "", title);
            for (name, value) in record.filter(|(_, value)| !value.is_empty()) {
                paragraph(xml, "Record", &label(name), value);
            }
            paragraph(xml, "Normal", "", "");
            for (speaker, passage) in turns(&transcript.words) {
                let speaker = speaker.map(label).unwrap_or_default();
                let lead = format!("[{}] {speaker}", passage[0].clock());
                paragraph(xml, "Normal", &lead, &text_of(passage));
            }
        })
    })
}
