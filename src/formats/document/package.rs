//! A zip file of XML parts, as Office documents and EPUB books are.

use std::fs::File;
use std::io::BufReader;

use anyhow::{Context, Result};
use encoding_rs::UTF_8;
use zip::ZipArchive;

use super::stream::{self, MAX_BYTES};
use crate::formats::xml;
pub use crate::formats::xml::Node;

pub struct Package {
    zip: ZipArchive<BufReader<File>>,
    /// The limit is on all the parts that are read, together.
    unpacked: u64,
}

pub struct Relationship {
    pub id: String,
    pub kind: String,
    pub part: String,
}

impl Package {
    pub fn open(file: File) -> Result<Self> {
        let zip = ZipArchive::new(BufReader::new(file))
            .ok()
            .context("it is damaged, needs a password, or is not what its name says")?;
        Ok(Self { zip, unpacked: 0 })
    }

    /// Of an Office document.
    pub fn main_part(&mut self) -> Result<String> {
        let mut links = self.links("", "_rels/.rels")?.into_iter();
        Ok(links
            .find(|link| link.kind.ends_with("/officeDocument"))
            .context("it has no body")?
            .part)
    }

    /// Those from one part of an Office document to others.
    pub fn relationships(&mut self, part: &str) -> Result<Vec<Relationship>> {
        let (folder, name) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
        let list = format!("{folder}_rels/{name}.rels");
        if self.has(&list) { self.links(folder, &list) } else { Ok(Vec::new()) }
    }

    fn links(&mut self, folder: &str, list: &str) -> Result<Vec<Relationship>> {
        let mut links = Vec::new();
        self.walk(list, |node| {
            if let Node::Open("Relationship", attributes) = node {
                let [id, kind, target] =
                    ["Id", "Type", "Target"].map(|name| attributes.get(name).unwrap_or_default());
                let part = target
                    .strip_prefix('/')
                    .map_or_else(|| format!("{folder}{target}"), String::from);
                links.push(Relationship { id, kind, part });
            }
        })?;
        Ok(links)
    }

    pub fn has(&self, part: &str) -> bool {
        self.zip.index_for_name(part).is_some()
    }

    pub fn bytes(&mut self, part: &str) -> Result<Vec<u8>> {
        let entry =
            self.zip.by_name(part).with_context(|| format!("cannot read its part {part}"))?;
        // The size that the zip file states allows a quick refusal, but may be a lie.
        stream::check_size(self.unpacked.saturating_add(entry.size()), MAX_BYTES)?;
        let bytes = stream::bytes(entry)?;
        self.unpacked += bytes.len() as u64;
        Ok(bytes)
    }

    pub fn walk(&mut self, part: &str, mut visit: impl FnMut(Node)) -> Result<()> {
        let walked = xml::walk(&stream::decode(&self.bytes(part)?, UTF_8)?, |node| {
            visit(node);
            Ok(())
        });
        walked.with_context(|| format!("its part {part} is damaged"))
    }
}
