//! The body of a Word document. Its headers, footers, notes and comments are other parts.

use std::fs::File;

use anyhow::{Context, Result};

use super::package::{Node, Package};

/// These hold a second copy of text that is elsewhere.
const COPIES: [&str; 2] = ["Fallback", "moveFrom"];

pub fn read(file: File) -> Result<String> {
    let mut package = Package::open(file)?;
    let mut body = None;
    package.walk("_rels/.rels", |node| {
        if let Node::Open("Relationship", attributes) = node
            && attributes.get("Type").is_some_and(|kind| kind.ends_with("/officeDocument"))
        {
            body = attributes.get("Target");
        }
    })?;
    paragraphs(&mut package, body.context("it has no body")?.trim_start_matches('/'))
}

fn paragraphs(package: &mut Package, part: &str) -> Result<String> {
    let (mut text, mut in_text, mut copies) = (String::new(), false, 0);
    package.walk(part, |node| match node {
        Node::Open(name, _) if COPIES.contains(&name) => copies += 1,
        Node::Close(name) if COPIES.contains(&name) => copies -= 1,
        _ if copies > 0 => {}
        Node::Open("t", _) => in_text = true,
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
