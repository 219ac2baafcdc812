//! The body of a Word document. Its headers, footers, notes and comments are other parts.

use std::fs::File;

use anyhow::Result;

use super::package::{Node, Package};

/// These hold a second copy of text that is elsewhere.
const COPIES: [&str; 2] = ["Fallback", "moveFrom"];

pub fn read(file: File) -> Result<String> {
    let mut package = Package::open(file)?;
    let body = package.main_part()?;
    paragraphs(&mut package, &body)
}

/// Slides mark their text as Word does.
pub(super) fn paragraphs(package: &mut Package, part: &str) -> Result<String> {
    let (mut text, mut in_text, mut copies) = (String::new(), false, 0);
    let mut is_hidden = false;
    package.walk(part, |node| match node {
        Node::Open(name, _) if COPIES.contains(&name) => copies += 1,
        Node::Close(name) if COPIES.contains(&name) => copies -= 1,
        _ if copies > 0 => {}
        Node::Open("r", _) => is_hidden = false,
        Node::Open("vanish", attributes) => {
            is_hidden =
                !matches!(attributes.prefixed("val").as_deref(), Some("0" | "false" | "off"))
        }
        Node::Open("t", _) => in_text = !is_hidden,
        Node::Close("t") => in_text = false,
        Node::Text(run) if in_text => text += run,
        Node::Open("tab" | "ptab", _) => text.push(' '),
        Node::Open("br" | "cr", _) => text.push('\n'),
        Node::Open("noBreakHyphen", _) => text.push('-'),
        Node::Open("p", _) | Node::Close("p") => text += "\n\n",
        _ => {}
    })?;
    Ok(text)
}
