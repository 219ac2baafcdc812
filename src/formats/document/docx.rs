//! The text of a Word document. Its headers, footers, notes and comments are other parts than its body.

use std::fs::File;

use anyhow::Result;

use super::package::{Node, Package};
use super::typed::{CELL_BREAK, CELL_END, Typed};

/// These hold a second copy of text that is elsewhere, or the places of tab stops.
const NOT_TEXT: [&str; 4] = ["Fallback", "moveFrom", "tabs", "tabLst"];
/// The ends of the types of the other parts that have text, and what people call those.
const OTHER_PARTS: [(&str, &str); 5] = [
    ("/header", "page headers"),
    ("/footer", "page footers"),
    ("/footnotes", "footnotes"),
    ("/endnotes", "endnotes"),
    ("/comments", "comments"),
];

/// Its body alone.
pub fn read(file: File) -> Result<String> {
    let mut package = Package::open(file)?;
    let body = package.main_part()?;
    paragraphs(&mut package, &body)
}

/// Its body, with the text of the other parts as passed over.
pub fn read_whole(file: File) -> Result<Typed> {
    let mut package = Package::open(file)?;
    let body = package.main_part()?;
    let mut document = typed(&mut package, &body)?;
    for link in package.relationships(&body)? {
        let kind = OTHER_PARTS.iter().find(|(end, _)| link.kind.ends_with(end));
        if let Some((_, kind)) = kind.filter(|_| package.has(&link.part)) {
            document.passed_over.add(kind, &paragraphs(&mut package, &link.part)?);
        }
    }
    Ok(document)
}

/// Slides mark their text as Word does.
pub(super) fn paragraphs(package: &mut Package, part: &str) -> Result<String> {
    Ok(typed(package, part)?.without_cells())
}

fn typed(package: &mut Package, part: &str) -> Result<Typed> {
    let [mut text, mut hidden, mut deleted] = [const { String::new() }; 3];
    let (mut skipped, mut cells) = (0, 0);
    let (mut in_text, mut is_hidden, mut is_deleted) = (false, false, false);
    let end_lines = |text: &mut String, cells: usize, count: usize| {
        text.extend(std::iter::repeat_n(if cells > 0 { CELL_BREAK } else { '\n' }, count));
    };
    package.walk(part, |node| match node {
        Node::Open(name, _) if NOT_TEXT.contains(&name) => skipped += 1,
        Node::Close(name) if NOT_TEXT.contains(&name) => skipped -= 1,
        _ if skipped > 0 => {}
        Node::Open("r", _) => is_hidden = false,
        Node::Open("vanish", attributes) => {
            is_hidden =
                !matches!(attributes.prefixed("val").as_deref(), Some("0" | "false" | "off"))
        }
        Node::Open(name @ ("t" | "delText"), _) => (in_text, is_deleted) = (true, name != "t"),
        Node::Close("t" | "delText") => in_text = false,
        Node::Text(run) if in_text && is_deleted => deleted.extend([run, " "]),
        Node::Text(run) if in_text && is_hidden => hidden += run,
        Node::Text(run) if in_text && cells > 0 => text += &run.replace('\n', " "),
        Node::Text(run) if in_text => text += run,
        Node::Open("tab" | "ptab", _) => text.push('\t'),
        Node::Open("br" | "cr", _) => end_lines(&mut text, cells, 1),
        Node::Open("noBreakHyphen", _) => text.push('-'),
        Node::Open("p", _) if cells == 0 => text += "\n\n",
        Node::Close("p") => {
            end_lines(&mut text, cells, 2);
            hidden.push('\n');
        }
        Node::Open("tc", _) => cells += 1,
        Node::Close("tc") => {
            cells -= 1;
            // A table inside a cell is part of its text.
            if cells == 0 {
                text.truncate(text.trim_end_matches(CELL_BREAK).len());
                text.push(CELL_END);
            }
        }
        Node::Close("tr" | "tbl") => end_lines(&mut text, cells, 1),
        _ => {}
    })?;
    let mut document = Typed { text, ..Typed::default() };
    document.passed_over.add("hidden text", &hidden);
    document.passed_over.add("deleted text", &deleted);
    Ok(document)
}
