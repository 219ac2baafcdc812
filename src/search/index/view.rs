//! The index as one viewer sees it. Every lookup goes through here and passes over what they may not
//! see, so nothing hidden is counted, suggested or even weighed.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;
use tantivy::index::SegmentId;
use tantivy::schema::Field;
use tantivy::termdict::{TermDictionary, TermStreamer};
use tantivy::{Searcher, SegmentReader};
use tantivy_fst::Automaton;

use super::document::Fields;
use super::starts::Starts;
use super::stored::{Source, Stored};
use crate::archive;
use crate::archive::{Archive, Recording, Viewer};
use crate::search::rank::facets::Cards;
use crate::text::Language;
use crate::text::nearly::Nearly;
use crate::text::sound::Pronunciation;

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
    pub starts: Starts,
    /// Whose rules it was indexed by.
    pub language: Language,
    /// Tells its words from any others, in any copy of the archive.
    pub digest: Arc<str>,
}

impl Document {
    pub fn passages(&self) -> usize {
        self.starts.passages()
    }
}

/// Slides or a paper.
pub struct Paper {
    pub document: archive::Document,
    /// Of its lines.
    pub starts: Starts,
    pub language: Language,
}

pub struct View {
    searcher: Searcher,
    stored: HashMap<SegmentId, Arc<[Stored]>>,
    /// The archive's, when its recordings were read.
    pub revision: i64,
    /// By their numbers among the documents.
    pub papers: HashMap<u32, Paper>,
    pub paper_lines: usize,
    pub pronunciations: Vec<Pronunciation>,
    pub fields: Fields,
    /// In order of date, undated ones last.
    pub recordings: Vec<Arc<Recording>>,
    pub cards: Cards,
    /// Numbered on through the segments. Nothing stands for one that is hidden or out of date.
    pub documents: Vec<Option<Document>>,
    /// Those of the documents, or the default one if there are none.
    pub languages: Vec<Language>,
    /// Each language of a document, with each other that its passages are in.
    pub guests: BTreeSet<(Language, Language)>,
    pub passages: usize,
    pub tokens: u64,
}

impl View {
    /// Only what has changed since an `earlier` view for the same viewer is read.
    pub fn new(
        searcher: Searcher,
        fields: Fields,
        archive: &Archive,
        viewer: Viewer,
        earlier: Option<&Self>,
    ) -> Result<Self> {
        let revision = archive.revision()?;
        let recordings = match earlier {
            None => archive.listed(viewer)?.into_iter().map(Arc::new).collect(),
            Some(earlier) => {
                let changed = archive.changed_since(viewer, earlier.revision)?;
                let keys: foldhash::HashSet<i64> = changed.keys.into_iter().collect();
                let kept =
                    earlier.recordings.iter().filter(|one| !keys.contains(&one.key())).cloned();
                let mut all: Vec<_> =
                    kept.chain(changed.listed.into_iter().map(Arc::new)).collect();
                all.sort_by(|a, b| a.order().cmp(&b.order()));
                all
            }
        };
        let numbers: HashMap<i64, usize> =
            recordings.iter().map(|one| one.transcript_key()).zip(0..).collect();
        let mut readable: HashMap<_, _> =
            archive.all_documents(viewer)?.into_iter().map(|one| (one.key, one)).collect();
        let (mut documents, mut voices) = (Vec::new(), HashMap::default());
        let (mut stored, mut papers) = (HashMap::default(), HashMap::default());
        let mut guests = BTreeSet::new();
        for segment in searcher.segment_readers() {
            let known =
                earlier.and_then(|earlier| earlier.stored.get(&segment.segment_id()).cloned());
            let all = known.map_or_else(|| Stored::all_in(segment, &fields), Ok)?;
            for (
                number,
                Stored { source, starts, language, guests: others, voices: own, digest },
            ) in (0..).zip(all.iter())
            {
                let (starts, language) = (starts.clone(), *language);
                let recording = match *source {
                    _ if segment.is_deleted(number) => None,
                    Source::Transcript(key) => numbers.get(&key).copied(),
                    Source::Paper(key) => {
                        let paper = readable.remove(&key).map(|document| Paper {
                            document,
                            starts: starts.clone(),
                            language,
                        });
                        papers.extend(paper.map(|paper| (documents.len() as u32, paper)));
                        None
                    }
                };
                voices.extend(recording.zip(own.clone()));
                guests.extend(
                    others.iter().filter_map(|&guest| recording.and(Some((language, guest)))),
                );
                documents.push(recording.map(|recording| Document {
                    recording,
                    starts,
                    language,
                    digest: digest.clone(),
                }));
            }
            stored.insert(segment.segment_id(), all);
        }
        let passages = documents.iter().flatten().map(Document::passages).sum();
        let tokens =
            documents.iter().flatten().map(|document| u64::from(document.starts.tokens())).sum();
        let mut languages: Vec<_> = documents.iter().flatten().map(|one| one.language).collect();
        languages.sort_unstable();
        languages.dedup();
        languages.resize(languages.len().max(1), Language::default());
        Ok(Self {
            languages,
            guests,
            searcher,
            stored,
            revision,
            paper_lines: papers.values().map(|paper: &Paper| paper.starts.passages()).sum(),
            papers,
            pronunciations: archive.pronunciations()?,
            fields,
            cards: Cards::of(
                &recordings,
                documents.iter().flatten().map(|one| one.recording),
                voices,
            ),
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
