//! XML, a step at a time or as a tree. Entities that a file defines for itself are never expanded.

use std::borrow::Cow;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::{Encoding, UTF_8};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

use super::document::stream::{self, MAX_BYTES};

pub const MAX_DEPTH: usize = 200;
/// In a tree. A PBCore record has about fifty.
const MAX_ELEMENTS: usize = 5_000_000;

/// A step through a file. Elements' names are without their prefix.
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

    /// The value of an attribute that has this name after any prefix, but has a prefix.
    pub fn prefixed(&self, name: &str) -> Option<String> {
        let is_it = |(known, _): &(String, String)| {
            known.split_once(':').is_some_and(|(_, own)| own == name)
        };
        self.all().into_iter().find(is_it).map(|(_, value)| value)
    }

    fn all(&self) -> Vec<(String, String)> {
        let mut attributes = self.0.attributes();
        let pairs = attributes.with_checks(false).flatten().filter_map(|attribute| {
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).ok()?;
            let name: &str = attribute.key.as_ref();
            Some((name.to_owned(), value.into_owned()))
        });
        pairs.collect()
    }
}

pub fn walk(xml: &str, mut visit: impl FnMut(Node) -> Result<()>) -> Result<()> {
    let (mut reader, mut depth) = (Reader::from_str(xml), 0);
    reader.config_mut().expand_empty_elements = true;
    loop {
        let event = match reader.read_event() {
            Ok(event) => event,
            Err(error) => {
                let before = xml.bytes().take(reader.error_position() as usize);
                bail!("line {} is not XML: {error}", before.filter(|&b| b == b'\n').count() + 1);
            }
        };
        match event {
            Event::Start(tag) => {
                depth += 1;
                ensure!(depth <= MAX_DEPTH, "it nests deeper than the limit of {MAX_DEPTH} levels");
                visit(Node::Open(tag.local_name().as_ref(), Attributes(&tag)))?;
            }
            Event::End(tag) => {
                depth -= 1;
                visit(Node::Close(tag.local_name().as_ref()))?;
            }
            Event::Text(text) => visit(Node::Text(&text))?,
            Event::CData(text) => visit(Node::Text(&text))?,
            Event::GeneralRef(name) => {
                visit(Node::Text(&escape::unescape(&format!("&{};", &*name)).unwrap_or_default()))?;
            }
            Event::Eof if depth > 0 => bail!("its XML is cut off"),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

#[derive(Debug, Default)]
pub struct Element {
    /// Without its prefix.
    pub name: String,
    pub attributes: Vec<(String, String)>,
    /// The text directly inside it, untrimmed.
    pub text: String,
    pub children: Vec<Element>,
}

impl Element {
    /// The root of a file, which is in the encoding that it marks or declares.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        stream::check_size(bytes.len() as u64, MAX_BYTES)?;
        let xml = stream::decode(bytes, declared_encoding(bytes).unwrap_or(UTF_8))?;
        let (mut open, mut elements) = (vec![Self::default()], 0);
        walk(&xml.replace("\r\n", "\n").replace('\r', "\n"), |node| {
            match node {
                Node::Open(name, attributes) => {
                    elements += 1;
                    ensure!(
                        elements <= MAX_ELEMENTS,
                        "it has more than the limit of {MAX_ELEMENTS} elements"
                    );
                    let attributes = attributes.all();
                    open.push(Self { name: name.into(), attributes, ..Self::default() });
                }
                Node::Text(text) => open.last_mut().expect("the file is open").text += text,
                Node::Close(_) => {
                    let closed = open.pop().expect("the reader matches tags");
                    open.last_mut().expect("the file is open").children.push(closed);
                }
            }
            Ok(())
        })?;
        open.remove(0).children.into_iter().next().context("it is not XML")
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    /// The trimmed text of the first child of that name, or nothing.
    pub fn text_of(&self, name: &str) -> &str {
        self.child(name).map_or("", |child| child.text.trim())
    }

    /// The outermost elements of that name at any depth, which may be this one.
    pub fn find(&self, name: &str) -> Vec<&Self> {
        if self.name == name {
            return vec![self];
        }
        self.children.iter().flat_map(|child| child.find(name)).collect()
    }
}

/// A declaration that can be read as ASCII is not in UTF-16, whatever it says.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let declaration = bytes.strip_prefix(b"<?xml")?.split(|&byte| byte == b'>').next()?;
    let (_, rest) = str::from_utf8(declaration).ok()?.split_once("encoding")?;
    Encoding::for_label(rest.split(['"', '\'']).nth(1)?.as_bytes()).map(Encoding::output_encoding)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tree_has_text_in_any_encoding_and_names_without_prefixes() {
        let root = Element::parse(
            b"<?xml version='1.0' encoding='ISO-8859-1'?><p:a xmlns:p='u'><p:b k='&lt;'> Caf\xe9 &amp; <![CDATA[<tea>]]></p:b></p:a>",
        )
        .unwrap();
        assert_eq!(root.text_of("b"), "Café & <tea>");
        assert_eq!(root.find("b")[0].attribute("k"), Some("<"));
    }

    #[test]
    fn entities_stay_unexpanded_and_faults_are_named() {
        let own = Element::parse(b"<!DOCTYPE a [<!ENTITY e 'boom'>]><a>x&e;</a>").unwrap();
        assert_eq!(own.text, "x");
        let cause = |xml: &str| Element::parse(xml.as_bytes()).unwrap_err().to_string();
        assert!(cause(&"<a>".repeat(100_000)).contains("limit of 200 levels"));
        assert!(cause("<a>\n<b></a>").starts_with("line 2 is not XML"));
        assert_eq!(cause("<a><b/>"), "its XML is cut off");
    }
}
