//! What a transcript's file says about itself.

use std::ops::Range;

use super::one_line;
use crate::transcript::{Kind, Origin};

/// Whatever is empty is left out.
#[derive(Debug, Clone, Default)]
pub struct Provenance {
    /// Names the recording in JSON and CTM.
    pub name: String,
    pub title: String,
    /// ISO 639-3 codes.
    pub languages: Vec<String>,
    /// A country's code and an institution, such as "GB, Town Archive".
    pub responsible_party: String,
    /// Each with its kind.
    pub identifiers: Vec<(String, &'static str)>,
    pub originating_file: String,
    /// Anything else that a reader should know, under its heading.
    pub notes: Vec<(&'static str, String)>,
    /// The sealed spans whose words it lacks, in order.
    pub cuts_ms: Vec<Range<u32>>,
}

impl Provenance {
    /// The elements of FADGI's Guidelines for Embedding Metadata in WebVTT Files, in their order.
    /// They stand in a comment, where WebVTT's grammar allows them.
    pub(super) fn fadgi_header(&self, origin: &Origin) -> String {
        let mut elements = vec![("Type".to_owned(), "caption".to_owned())];
        let mut add = |name: &str, value: &str| elements.push((name.into(), value.into()));
        self.languages.iter().for_each(|code| add("Language", code));
        add("Responsible Party", &self.responsible_party);
        for (identifier, kind) in self.identifiers.iter().filter(|(id, _)| !id.is_empty()) {
            add("Media Identifier", &format!("{identifier}, {kind}"));
        }
        add("Originating File", &self.originating_file);
        add("File Creator", concat!("Hearken ", env!("CARGO_PKG_VERSION")));
        add("File Creation Date", &jiff::ZonedDateTime::now().date().to_string());
        add("Title", &self.title);
        add("Origin History", &history(origin));
        self.notes.iter().for_each(|(name, note)| add(&format!("_{name}"), note));
        let line = |(name, value): &(String, String)| {
            // An arrow would end the comment, and a comment has no escapes.
            format!("{name}: {}\n", one_line(value).replace("-->", "→"))
        };
        let filled = elements.iter().filter(|(_, value)| !value.is_empty());
        format!("NOTE\n{}", filled.map(line).collect::<String>())
    }
}

/// How the words came to be written down.
pub fn history(origin: &Origin) -> String {
    let made = match origin.recognizer.as_str() {
        "" => format!("Imported ({})", origin.system),
        recognizer => format!("Machine transcript by {recognizer}"),
    };
    match origin.kind {
        Kind::Machine => made + ", not checked",
        Kind::Imported => made,
        Kind::Corrected => made + ", corrected or checked in whole or part",
    }
}
