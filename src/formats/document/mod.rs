//! Documents, read for their running text.

mod json_lines;
pub(super) mod stream;

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::Result;
use flate2::bufread::MultiGzDecoder;

use crate::text::clean;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Document {
    /// The file's name, where the document has no title of its own.
    pub title: String,
    /// A date field, as it was typed. When a file was made says nothing about its text.
    pub date: Option<String>,
    /// Cleaned paragraphs, each on one line, with a blank line between them.
    pub text: String,
    /// Where it is in a file that holds many.
    pub line: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Format {
    Plain,
    JsonLines,
}

const EXTENSIONS: [(&str, Format); 5] = [
    ("txt", Format::Plain),
    ("text", Format::Plain),
    ("md", Format::Plain),
    ("jsonl", Format::JsonLines),
    ("ndjson", Format::JsonLines),
];

type Documents = Box<dyn Iterator<Item = Result<Document>> + Send>;

/// The documents in a file, one at a time. A bad one is an error, and those after it still come.
/// Errors do not name the file. An unknown extension means plain text.
pub fn read(path: &Path) -> Result<impl Iterator<Item = Result<Document>> + Send + use<>> {
    let Name { stem, format, gzipped } = Name::of(path);
    let file = BufReader::new(File::open(path)?);
    let content: Box<dyn std::io::Read + Send> =
        if gzipped { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    let documents: Documents = match format.unwrap_or(Format::Plain) {
        Format::JsonLines => Box::new(json_lines::read(content)),
        Format::Plain => {
            let text = clean::paragraphs(&stream::text(content)?);
            Box::new(std::iter::once(Ok(Document { text, ..Document::default() })))
        }
    };
    Ok(documents.map(move |document| {
        let document = document?;
        let title = if document.title.is_empty() { stem.clone() } else { document.title };
        Ok(Document { title, ..document })
    }))
}

/// Whether the file's name is that of a kind of document.
pub fn is_document(path: &Path) -> bool {
    Name::of(path).format.is_some()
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
            format: EXTENSIONS.iter().find(|(name, _)| has(&path, name)).map(|known| known.1),
            gzipped,
        }
    }
}
