//! The index as one viewer sees it. Every lookup goes through here and passes over what they may not
//! see, so nothing hidden is counted, suggested or even weighed.

use anyhow::{Context, Result};
use foldhash::HashMap;
use tantivy::schema::{Field, Value};
use tantivy::termdict::{TermDictionary, TermStreamer};
use tantivy::{Searcher, SegmentReader, TantivyDocument};
use tantivy_fst::Automaton;

use super::document::Fields;
use super::facets::Cards;
use super::nearly::Nearly;
use crate::archive::Recording;
use crate::text::Language;

/// A place where something was said. Lists of them are in order.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Occurrence {
    pub document: u32,
    /// The position of its first token.
    pub at: u32,
    pub tokens: u16,
    /// Whether the transcript has the very thing.
    pub sure: bool,
    /// What it counts for in ranking, up to 1.
    pub weight: f32,
}

impl Occurrence {
    pub fn place(&self) -> (u32, u32) {
        (self.document, self.at)
    }

    pub fn end(&self) -> u32 {
        self.at + u32::from(self.tokens)
    }
}

/// Puts occurrences in order, and keeps the best at each place.
pub fn settle(occurrences: &mut Vec<Occurrence>) {
    occurrences.sort_by(|a, b| {
        a.place()
            .cmp(&b.place())
            .then_with(|| b.sure.cmp(&a.sure).then(b.weight.total_cmp(&a.weight)))
    });
    occurrences.dedup_by_key(|occurrence| occurrence.place());
}

/// Those of `occurrences` that are in one document.
pub fn within(occurrences: &[Occurrence], document: u32) -> &[Occurrence] {
    let rest = &occurrences[occurrences.partition_point(|one| one.document < document)..];
    &rest[..rest.partition_point(|one| one.document == document)]
}

pub struct Document {
    /// Its place in the view's recordings.
    pub recording: usize,
    /// The position at which each passage starts, and then the end of the last.
    pub starts: Box<[u32]>,
    pub tokens: u32,
    /// Whose rules it was indexed by.
    pub language: Language,
    /// Tells its words from any others, in any copy of the archive.
    pub digest: String,
}

impl Document {
    pub fn passage_at(&self, position: u32) -> usize {
        // Passages are much of a length, so a guess is close, and touches less memory than halving does.
        let mut passage =
            (u64::from(position) * self.passages() as u64 / u64::from(self.tokens)) as usize;
        while self.starts[passage] > position {
            passage -= 1;
        }
        passage + self.starts[passage + 1..].iter().take_while(|&&start| start <= position).count()
    }

    pub fn passages(&self) -> usize {
        self.starts.len() - 1
    }
}

pub struct View {
    searcher: Searcher,
    pub fields: Fields,
    /// In order of date, undated ones last.
    pub recordings: Vec<Recording>,
    pub cards: Cards,
    /// Numbered on through the segments. Nothing stands for one that is hidden or out of date.
    pub documents: Vec<Option<Document>>,
    /// Those of the documents, or the default one if there are none.
    pub languages: Vec<Language>,
    pub passages: usize,
    pub tokens: u64,
}

impl View {
    pub fn new(searcher: Searcher, fields: Fields, recordings: Vec<Recording>) -> Result<Self> {
        let numbers: HashMap<i64, usize> =
            recordings.iter().map(Recording::transcript_key).zip(0..).collect();
        let (mut documents, mut voices) = (Vec::new(), HashMap::default());
        for segment in searcher.segment_readers() {
            let store = segment.get_store_reader(1)?;
            for number in 0..segment.max_doc() {
                let stored: TantivyDocument = store.get(number)?;
                let transcript =
                    stored.get_first(fields.transcript).and_then(|value| value.as_i64());
                let lengths = stored.get_first(fields.lengths).and_then(|value| value.as_bytes());
                let (transcript, lengths) =
                    transcript.zip(lengths).context("the search index is damaged")?;
                let tag = stored.get_first(fields.language).and_then(|value| value.as_str());
                let language = tag.and_then(Language::tagged).unwrap_or_default();
                let ends = lengths.as_chunks().0.iter().scan(0, |end, length| {
                    *end += u32::from_le_bytes(*length);
                    Some(*end)
                });
                let visible = numbers.get(&transcript).filter(|_| !segment.is_deleted(number));
                if let Some((&recording, stored)) = visible.zip(stored.get_first(fields.voices)) {
                    voices.insert(
                        recording,
                        serde_json::from_slice(stored.as_bytes().unwrap_or_default())?,
                    );
                }
                documents.push(visible.map(|&recording| Document {
                    recording,
                    starts: [0].into_iter().chain(ends.clone()).collect(),
                    tokens: ends.last().unwrap_or(0),
                    language,
                    digest: format!(
                        "{}/{transcript}/{language}/{:x}",
                        recordings[recording].id,
                        crc32fast::hash(lengths)
                    ),
                }));
            }
        }
        let passages = documents.iter().flatten().map(Document::passages).sum();
        let tokens = documents.iter().flatten().map(|document| u64::from(document.tokens)).sum();
        let mut languages: Vec<_> = documents.iter().flatten().map(|one| one.language).collect();
        languages.sort_unstable();
        languages.dedup();
        languages.resize(languages.len().max(1), Language::default());
        Ok(Self {
            languages,
            searcher,
            fields,
            cards: Cards::of(&recordings, voices),
            recordings,
            documents,
            passages,
            tokens,
        })
    }

    /// Each with its number.
    pub fn visible(&self) -> impl Iterator<Item = (u32, &Document)> {
        (0..)
            .zip(&self.documents)
            .filter_map(|(number, document)| Some((number, document.as_ref()?)))
    }

    /// The document of an occurrence that this view found.
    pub fn document(&self, number: u32) -> &Document {
        self.documents[number as usize].as_ref().expect("only visible documents are found")
    }

    /// Each with the number of its first document.
    pub fn segments(&self) -> impl Iterator<Item = (u32, &SegmentReader)> {
        self.searcher.segment_readers().iter().scan(0, |next, segment| {
            *next += segment.max_doc();
            Some((*next - segment.max_doc(), segment))
        })
    }

    /// The terms that begin with `prefix`, in order. Some may be only in hidden recordings.
    pub fn completions(&self, field: Field, prefix: &str) -> Result<Vec<String>> {
        // No byte of UTF-8 is as high as this.
        let end = [prefix.as_bytes(), &[u8::MAX]].concat();
        self.terms(field, |terms| listed(terms.range().ge(prefix).lt(&end).into_stream()?))
    }

    /// As with [`Self::completions`], only looking one up tells whether the viewer may know of it.
    pub fn terms_like(&self, field: Field, nearly: &Nearly) -> Result<Vec<String>> {
        self.terms(field, |terms| listed(terms.search(nearly).into_stream()?))
    }

    fn terms(
        &self,
        field: Field,
        choose: impl Fn(&TermDictionary) -> Result<Vec<String>>,
    ) -> Result<Vec<String>> {
        let mut terms = Vec::new();
        for (_, segment) in self.segments() {
            terms.extend(choose(segment.inverted_index(field)?.terms())?);
        }
        terms.sort_unstable();
        terms.dedup();
        Ok(terms)
    }
}

fn listed<A: Automaton<State: Clone>>(mut stream: TermStreamer<A>) -> Result<Vec<String>> {
    let mut terms = Vec::new();
    while stream.advance() {
        terms.push(std::str::from_utf8(stream.key())?.to_owned());
    }
    Ok(terms)
}
