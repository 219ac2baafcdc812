//! The index as one viewer sees it. Every lookup goes through here and passes over what they may not
//! see, so nothing hidden is counted, suggested or even weighed.

use anyhow::{Context, Result};
use foldhash::HashMap;
use tantivy::postings::{Postings, SegmentPostings};
use tantivy::schema::{Field, IndexRecordOption, Value};
use tantivy::termdict::{TermDictionary, TermStreamer};
use tantivy::{DocSet, Searcher, SegmentReader, TERMINATED, TantivyDocument, Term};
use tantivy_fst::Automaton;

use super::document::Fields;
use super::facets::Cards;
use super::nearly::Nearly;
use crate::archive::Recording;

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
    pub passages: usize,
    pub tokens: u64,
}

impl View {
    pub fn new(searcher: Searcher, fields: Fields, recordings: Vec<Recording>) -> Result<Self> {
        let numbers: HashMap<i64, usize> =
            recordings.iter().map(Recording::transcript_key).zip(0..).collect();
        let mut documents = Vec::new();
        for segment in searcher.segment_readers() {
            let store = segment.get_store_reader(1)?;
            for number in 0..segment.max_doc() {
                let stored: TantivyDocument = store.get(number)?;
                let transcript =
                    stored.get_first(fields.transcript).and_then(|value| value.as_i64());
                let lengths = stored.get_first(fields.lengths).and_then(|value| value.as_bytes());
                let (transcript, lengths) =
                    transcript.zip(lengths).context("the search index is damaged")?;
                let ends = lengths.as_chunks().0.iter().scan(0, |end, length| {
                    *end += u32::from_le_bytes(*length);
                    Some(*end)
                });
                let visible = numbers.get(&transcript).filter(|_| !segment.is_deleted(number));
                documents.push(visible.map(|&recording| Document {
                    recording,
                    starts: [0].into_iter().chain(ends.clone()).collect(),
                    tokens: ends.last().unwrap_or(0),
                    digest: format!(
                        "{}/{transcript}/{:x}",
                        recordings[recording].id,
                        crc32fast::hash(lengths)
                    ),
                }));
            }
        }
        let passages = documents.iter().flatten().map(Document::passages).sum();
        let tokens = documents.iter().flatten().map(|document| u64::from(document.tokens)).sum();
        Ok(Self {
            searcher,
            fields,
            cards: Cards::of(&recordings),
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
    fn segments(&self) -> impl Iterator<Item = (u32, &SegmentReader)> {
        self.searcher.segment_readers().iter().scan(0, |next, segment| {
            *next += segment.max_doc();
            Some((*next - segment.max_doc(), segment))
        })
    }

    /// Where one term follows another, as many as there are.
    pub fn find(&self, field: Field, terms: &[impl AsRef<str>]) -> Result<Vec<Occurrence>> {
        let (mut found, mut starts, mut positions) = (Vec::new(), Vec::new(), Vec::new());
        for (first, segment) in self.segments() {
            let index = segment.inverted_index(field)?;
            let mut lists: Vec<(u32, SegmentPostings)> = Vec::new();
            for (offset, term) in (0..).zip(terms) {
                let term = Term::from_field_text(field, term.as_ref());
                let postings =
                    index.read_postings(&term, IndexRecordOption::WithFreqsAndPositions)?;
                lists.push((offset, postings.unwrap_or_else(SegmentPostings::empty)));
            }
            while let Some(number) = next_shared(&mut lists) {
                let document = first + number;
                if self.documents[document as usize].is_some() {
                    lists.sort_by_key(|(_, postings)| postings.term_freq());
                    // The rarest first, so that the positions of common words are seldom read.
                    let (offset, rarest) = &mut lists[0];
                    rarest.positions(&mut positions);
                    starts.clear();
                    starts.extend(positions.iter().filter_map(|at| at.checked_sub(*offset)));
                    for (offset, postings) in &mut lists[1..] {
                        if !starts.is_empty() {
                            postings.positions(&mut positions);
                            let mut later = positions.iter().peekable();
                            starts.retain(|start| {
                                while later.next_if(|&&at| at < start + *offset).is_some() {}
                                later.peek() == Some(&&(start + *offset))
                            });
                        }
                    }
                    let tokens = terms.len() as u16;
                    found.extend(starts.iter().map(|&at| Occurrence {
                        document,
                        at,
                        tokens,
                        sure: true,
                        weight: 1.0,
                    }));
                }
                lists[0].1.advance();
            }
        }
        Ok(found)
    }

    /// How often a term occurs, which is quicker to learn than where.
    pub fn count(&self, field: Field, term: &str) -> Result<usize> {
        let (term, mut count) = (Term::from_field_text(field, term), 0);
        for (first, segment) in self.segments() {
            let postings = segment
                .inverted_index(field)?
                .read_postings(&term, IndexRecordOption::WithFreqs)?;
            let Some(mut postings) = postings else { continue };
            while postings.doc() != TERMINATED {
                if self.documents[(first + postings.doc()) as usize].is_some() {
                    count += postings.term_freq() as usize;
                }
                postings.advance();
            }
        }
        Ok(count)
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

/// Moves every list on to the first document that they all have.
fn next_shared(lists: &mut [(u32, SegmentPostings)]) -> Option<u32> {
    loop {
        let furthest = lists
            .iter()
            .map(|(_, postings)| postings.doc())
            .max()
            .filter(|&last| last != TERMINATED)?;
        if lists.iter_mut().all(|(_, postings)| postings.seek(furthest) == furthest) {
            return Some(furthest);
        }
    }
}
