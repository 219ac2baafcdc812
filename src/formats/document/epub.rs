//! An EPUB book's chapters, in reading order.

use std::collections::{HashMap, HashSet};
use std::fs::File;

use anyhow::{Context, Result, ensure};
use percent_encoding::percent_decode_str;

use super::package::{Node, Package};
use super::{Raw, html};

const ENCRYPTION: &str = "META-INF/encryption.xml";

pub fn read(file: File) -> Result<Raw> {
    let mut package = Package::open(file)?;
    let mut contents = None;
    package.walk("META-INF/container.xml", |node| {
        if let Node::Open("rootfile", attributes) = node {
            contents = contents.take().or(attributes.get("full-path"));
        }
    })?;
    let contents = resolve("", &contents.context("it does not list its contents")?);

    let (mut book, mut in_title) = (Raw::default(), false);
    let (mut chapters, mut spine) = (HashMap::new(), Vec::new());
    package.walk(&contents, |node| match node {
        Node::Open("title", _) => in_title = book.title.is_empty(),
        Node::Close("title") => in_title = false,
        Node::Text(text) if in_title => book.title += text,
        Node::Open("item", item) if item.get("media-type").is_some_and(|t| t.contains("html")) => {
            chapters.extend(item.get("id").zip(item.get("href")));
        }
        Node::Open("itemref", item) => spine.extend(item.get("idref")),
        _ => {}
    })?;

    let locked = encrypted_parts(&mut package)?;
    for href in spine.iter().filter_map(|id| chapters.remove(id)) {
        let part = resolve(&contents, &href);
        ensure!(!locked.contains(&part), "it is locked against copying (DRM)");
        let chapter = html::read(&package.bytes(&part)?, html::Syntax::Xml).context(part)?;
        book.text += &chapter.text;
        book.text += "\n\n";
    }
    Ok(book)
}

/// An open book may have some too: its fonts.
fn encrypted_parts(package: &mut Package) -> Result<HashSet<String>> {
    let mut parts = HashSet::new();
    if package.has(ENCRYPTION) {
        package.walk(ENCRYPTION, |node| {
            if let Node::Open("CipherReference", attributes) = node {
                parts.extend(attributes.get("URI").map(|href| resolve("", &href)));
            }
        })?;
    }
    Ok(parts)
}

/// The part that a link in the part `from` leads to.
fn resolve(from: &str, href: &str) -> String {
    let href = percent_decode_str(href).decode_utf8_lossy();
    let mut path: Vec<&str> = from.split('/').collect();
    path.pop();
    for step in href.split('/') {
        match step {
            "" => path.clear(),
            "." => {}
            ".." => drop(path.pop()),
            name => path.push(name),
        }
    }
    path.join("/")
}
