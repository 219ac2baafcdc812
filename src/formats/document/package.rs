//! A zip file of XML parts, as Office documents and EPUB books are.

use std::borrow::Cow;
use std::fs::File;
use std::io::BufReader;

use anyhow::{Context, Result};
use encoding_rs::UTF_8;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};
use zip::ZipArchive;

use super::stream::{self, MAX_BYTES};

pub struct Package {
    zip: ZipArchive<BufReader<File>>,
    /// The limit is on all the parts that are read, together.
    unpacked: u64,
}

/// A step through an XML part. Names are without their prefix.
pub enum Node<'a> {
    Open(&'a str, Attributes<'a>),
    Text(&'a str),
    Close(&'a str),
}

pub struct Attributes<'a>(&'a BytesStart<'a>);

impl Attributes<'_> {
    pub fn get(&self, name: &str) -> Option<String> {
        let attribute = self.0.try_get_attribute(name).ok()??;
        attribute.normalized_value(XmlVersion::Implicit1_0).ok().map(Cow::into_owned)
    }
}

impl Package {
    pub fn open(file: File) -> Result<Self> {
        let zip = ZipArchive::new(BufReader::new(file))
            .ok()
            .context("it is damaged, needs a password, or is not what its name says")?;
        Ok(Self { zip, unpacked: 0 })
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

    /// Entities that a part defines for itself are not expanded.
    pub fn walk(&mut self, part: &str, mut visit: impl FnMut(Node)) -> Result<()> {
        let xml = stream::decode(&self.bytes(part)?, UTF_8)?;
        let mut reader = Reader::from_str(&xml);
        reader.config_mut().expand_empty_elements = true;
        loop {
            match reader.read_event().with_context(|| format!("its part {part} is damaged"))? {
                Event::Start(tag) => visit(Node::Open(tag.local_name().as_ref(), Attributes(&tag))),
                Event::End(tag) => visit(Node::Close(tag.local_name().as_ref())),
                Event::Text(text) => visit(Node::Text(&text)),
                Event::CData(text) => visit(Node::Text(&text)),
                Event::GeneralRef(name) => {
                    visit(Node::Text(
                        &escape::unescape(&format!("&{};", &*name)).unwrap_or_default(),
                    ));
                }
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }
}
