//! Documents, read for their running text.

mod companion;
pub(super) mod docx;
mod epub;
mod html;
pub mod json_lines;
mod package;
mod paged;
pub mod pdf;
mod pptx;
pub(super) mod rtf;
pub mod stream;
pub(super) mod typed;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use regex::Regex;

use crate::text::{Language, clean};
pub use companion::Companion;
pub use paged::Paged;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Document {
    /// The file's name, where the document has no title of its own.
    pub title: String,
    /// A date field, as it was typed. When a file was made says nothing about its text.
    pub date: Option<String>,
    /// From a language field.
    pub language: Option<Language>,
    /// Cleaned paragraphs, each on one line, with a blank line between them.
    pub text: String,
    /// Where it is in a file that holds many.
    pub line: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Format {
    Plain,
    JsonLines,
    /// Read as JSON Lines, but only when named: in a folder it is likely to be something else.
    Json,
    Html,
    Pdf,
    Docx,
    Pptx,
    Epub,
    /// Its markup would pass for words.
    Unread,
}

const EXTENSIONS: [(&str, Format); 9] = [
    ("txt text md", Format::Plain),
    ("jsonl ndjson", Format::JsonLines),
    ("json", Format::Json),
    ("html htm xhtml", Format::Html),
    ("pdf", Format::Pdf),
    ("docx", Format::Docx),
    ("pptx", Format::Pptx),
    ("epub", Format::Epub),
    ("doc rtf odt xml csv tsv xlsx ppt zip tar tgz", Format::Unread),
];

type Documents = Box<dyn Iterator<Item = Result<Document>> + Send>;

/// The documents in a file, one at a time. A bad one is an error, and those after it still come.
/// Errors do not name the file. An unknown extension means plain text.
pub fn read(path: &Path) -> Result<impl Iterator<Item = Result<Document>> + Send + use<>> {
    let Name { stem, format, gzipped } = Name::of(path);
    let file = File::open(path)?;
    let streamed =
        !matches!(format, Some(Format::Pdf | Format::Docx | Format::Pptx | Format::Epub));
    ensure!(streamed || !gzipped, "it is gzipped; unpack it first");
    let content = |file| -> Result<Box<dyn Read + Send>> {
        Ok(if gzipped { Box::new(stream::gunzip(file)?) } else { Box::new(file) })
    };
    let one = |raw: Raw| -> Documents {
        let text = clean::paragraphs(without_gutenberg_notices(&raw.text));
        let document = Document { title: clean::line(&raw.title), text, ..Document::default() };
        Box::new(std::iter::once(Ok(document)))
    };
    let untitled = |text| one(Raw { title: String::new(), text });
    let documents = match format.unwrap_or(Format::Plain) {
        Format::JsonLines | Format::Json => Box::new(json_lines::read(content(file)?)),
        Format::Plain => untitled(stream::text(content(file)?)?),
        Format::Html => one(html::read(&stream::bytes(content(file)?)?, html::Syntax::Html)?),
        Format::Pdf => untitled(pdf::read(path)?),
        Format::Docx => untitled(docx::read(file)?),
        Format::Pptx => untitled(pptx::read(file)?.concat()),
        Format::Epub => one(epub::read(file)?),
        Format::Unread => bail!("save it as plain text, PDF, DOCX, PPTX, HTML, EPUB or JSON Lines"),
    };
    Ok(documents.map(move |document| {
        let document = document?;
        let title = if document.title.is_empty() { stem.clone() } else { document.title };
        Ok(Document { title, ..document })
    }))
}

/// Whether a file that was found in a folder is worth reading, by its name.
pub fn is_document(path: &Path) -> bool {
    !matches!(Name::of(path).format, None | Some(Format::Json | Format::Unread))
}

/// A document's lines, before cleaning.
#[derive(Default)]
struct Raw {
    title: String,
    text: String,
}

/// Project Gutenberg wraps each old book in pages of modern licence.
fn without_gutenberg_notices(text: &str) -> &str {
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\*\*\* ?(START|END) OF TH(E|IS) PROJECT GUTENBERG[^*]*\*\*\*")
            .expect("a valid pattern")
    });
    let mut parts = MARKER.split(text).skip(1);
    parts.next().filter(|_| parts.next().is_some()).unwrap_or(text)
}

struct Name {
    stem: String,
    format: Option<Format>,
    gzipped: bool,
}

impl Name {
    fn of(path: &Path) -> Self {
        let has = |path: &Path, wanted: &str| {
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
        };
        let gzipped = has(path, "gz");
        let path = if gzipped { path.with_extension("") } else { path.into() };
        Self {
            stem: path.file_stem().unwrap_or_default().to_string_lossy().into(),
            format: EXTENSIONS
                .iter()
                .find(|(names, _)| names.split(' ').any(|name| has(&path, name)))
                .map(|known| known.1),
            gzipped,
        }
    }
}
