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
    let (folder, name) = main.rsplit_once('/').unwrap_or(("", &main));
    let (mut targets, mut order) = (HashMap::new(), Vec::new());
    package.walk(&format!("{folder}/_rels/{name}.rels"), |node| {
        if let Node::Open("Relationship", attributes) = node {
            targets.extend(attributes.get("Id").zip(attributes.get("Target")));
        }
    })?;
    package.walk(&main, |node| {
        if let Node::Open("sldId", attributes) = node {
            order.extend(attributes.prefixed("id"));
        }
    })?;
    let slide = |id: &String| {
        let target = targets.get(id).context("one of its slides is missing")?;
        let part =
            target.strip_prefix('/').map_or_else(|| format!("{folder}/{target}"), String::from);
        let mut is_hidden = false;
        package.walk(&part, |node| {
            if let Node::Open("sld", attributes) = node {
                is_hidden = matches!(attributes.get("show").as_deref(), Some("0" | "false"));
            }
        })?;
        if is_hidden { Ok(String::new()) } else { paragraphs(&mut package, &part) }
    };
    order.iter().map(slide).collect()
}
