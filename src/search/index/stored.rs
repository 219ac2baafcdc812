//! What the index stores beside the terms of a document. A segment never changes, so it is read once.

use std::sync::Arc;

use anyhow::{Context, Result};
use tantivy::schema::Value;
use tantivy::{SegmentReader, TantivyDocument};

use super::document::Fields;
use super::starts::Starts;
use crate::search::retrieve::voices::Voices;
use crate::text::Language;

pub struct Stored {
    pub source: Source,
    /// Of its passages or lines.
    pub starts: Starts,
    pub language: Language,
    /// The other languages that its passages are in.
    pub guests: Vec<Language>,
    pub voices: Option<Arc<Voices>>,
    /// Tells its words from any others, in any copy of the archive.
    pub digest: Arc<str>,
}

/// By its key.
#[derive(Clone, Copy)]
pub enum Source {
    Transcript(i64),
    Paper(i64),
}

impl Stored {
    pub fn read(stored: &TantivyDocument, fields: &Fields) -> Result<Self> {
        let number = |field| stored.get_first(field).and_then(|value| value.as_i64());
        let bytes = |field| stored.get_first(field).and_then(|value| value.as_bytes());
        let text = |field| stored.get_first(field).and_then(|value| value.as_str());
        let source = number(fields.transcript)
            .map(Source::Transcript)
            .or(number(fields.paper).map(Source::Paper));
        let (source, lengths) =
            source.zip(bytes(fields.lengths)).context("the search index is damaged")?;
        let mut languages =
            stored.get_all(fields.language).filter_map(|tag| Language::tagged(tag.as_str()?));
        Ok(Self {
            source,
            starts: Starts::of(lengths.as_chunks().0.iter().copied().map(u32::from_le_bytes)),
            language: languages.next().unwrap_or_default(),
            guests: languages.collect(),
            voices: bytes(fields.voices).map(serde_json::from_slice).transpose()?.map(Arc::new),
            digest: text(fields.digest).unwrap_or_default().into(),
        })
    }

    pub fn all_in(segment: &SegmentReader, fields: &Fields) -> Result<Arc<[Self]>> {
        let store = segment.get_store_reader(1)?;
        (0..segment.max_doc()).map(|number| Self::read(&store.get(number)?, fields)).collect()
    }
}
