//! The slides of a PowerPoint file, in the order of the show. Speaker's notes are other parts.

use std::collections::HashMap;
use std::fs::File;

use anyhow::{Context, Result};

use super::docx::paragraphs;
use super::package::{Node, Package};

/// The text of each. A hidden slide keeps its number, and has none.
pub fn read(file: File) -> Result<Vec<String>> {
    let mut package = Package::open(file)?;
    let main = package.main_part()?;
    let links = package.relationships(&main)?.into_iter();
    let (parts, mut order) =
        (HashMap::<_, _>::from_iter(links.map(|link| (link.id, link.part))), Vec::new());
    package.walk(&main, |node| {
        if let Node::Open("sldId", attributes) = node {
            order.extend(attributes.prefixed("id"));
        }
    })?;
    let slide = |id: &String| {
        let part = parts.get(id).context("one of its slides is missing")?;
        let mut is_hidden = false;
        package.walk(part, |node| {
            if let Node::Open("sld", attributes) = node {
                is_hidden = matches!(attributes.get("show").as_deref(), Some("0" | "false"));
            }
        })?;
        if is_hidden { Ok(String::new()) } else { paragraphs(&mut package, part) }
    };
    order.iter().map(slide).collect()
}
