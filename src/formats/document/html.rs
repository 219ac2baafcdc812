//! The text of a web page, without its scripts and menus.

use std::sync::LazyLock;

use anyhow::Result;
use encoding_rs::{Encoding, UTF_8};
use html5gum::{DefaultEmitter, Token, Tokenizer};
use regex::bytes::Regex;

use super::{Raw, stream};

const UNSPOKEN: &str = "title script style noscript template iframe svg math nav footer select \
    button textarea";
const BLOCKS: &str = "address article aside blockquote body caption center dd details div dl dt \
    figcaption figure form h1 h2 h3 h4 h5 h6 header hr li main ol p pre section summary table td th \
    tr ul";
/// The standard looks no further for the page's encoding.
const PRESCAN_BYTES: usize = 1024;

#[derive(PartialEq)]
pub enum Syntax {
    Html,
    /// Here `<script/>` is a whole element, and not the start of one.
    Xml,
}

pub fn read(bytes: &[u8], syntax: Syntax) -> Result<Raw> {
    let html = stream::decode(bytes, declared_encoding(bytes).unwrap_or(UTF_8))?;
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(syntax == Syntax::Html && !html.starts_with("<?xml"));
    let listed = |list: &str, name: &[u8]| list.split(' ').any(|known| known.as_bytes() == name);

    let (mut page, mut preformatted) = (Raw::default(), false);
    // The unspoken element that the text is in, and how many of its kind are open.
    let (mut unspoken, mut depth) = (Vec::new(), 0);
    for Ok(token) in Tokenizer::new_with_emitter(html.as_str(), emitter) {
        match token {
            Token::StartTag(tag) if depth > 0 => {
                depth += usize::from(*tag.name == unspoken && !tag.self_closing);
            }
            Token::EndTag(tag) if depth > 0 => depth -= usize::from(*tag.name == unspoken),
            Token::StartTag(tag) if listed(UNSPOKEN, &tag.name) && !tag.self_closing => {
                (unspoken, depth) = (tag.name.to_vec(), 1);
            }
            Token::StartTag(tag) if tag.name == b"br" => page.text.push('\n'),
            Token::StartTag(tag) if listed(BLOCKS, &tag.name) => {
                preformatted |= tag.name == b"pre";
                page.text += "\n\n";
            }
            Token::EndTag(tag) if listed(BLOCKS, &tag.name) => {
                preformatted &= tag.name != b"pre";
                page.text += "\n\n";
            }
            Token::String(text) => {
                let text = String::from_utf8_lossy(&text);
                match depth {
                    0 if preformatted => page.text += &text,
                    0 => page.text += &text.replace(['\n', '\r'], " "),
                    _ if unspoken == b"title" => page.title += &text,
                    _ => {}
                }
            }
            _ => {}
        }
    }
    Ok(page)
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)<(?:meta[^>]*charset|\?xml[^>]*encoding)\s*=\s*["']?([\w-]+)"#)
            .expect("a valid pattern")
    });
    let found = DECLARATION.captures(&bytes[..bytes.len().min(PRESCAN_BYTES)])?;
    // A page in which this could be read is not UTF-16, whatever it says.
    Encoding::for_label_no_replacement(&found[1]).map(Encoding::output_encoding)
}
