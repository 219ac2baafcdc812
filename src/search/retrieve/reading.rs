//! The recordings of a view that are in one language. A query is looked up in each such part.
//!
//! All languages share the index's fields, so a lookup passes over the documents of the others. Word
//! weights are set against the whole view, which lets the parts' scores be compared.

use std::ops::Deref;

use anyhow::Result;
use tantivy::postings::{Postings, SegmentPostings};
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocSet, TERMINATED, Term};

use crate::search::index::view::{Document, Occurrence, View};
use crate::text::Language;

#[derive(Clone, Copy)]
pub struct Reading<'a> {
    view: &'a View,
    pub language: Language,
}

impl Deref for Reading<'_> {
    type Target = View;

    fn deref(&self) -> &View {
        self.view
    }
}

impl View {
    pub fn reading(&self, language: Language) -> Reading<'_> {
        Reading { view: self, language: language.treated_as() }
    }

    pub fn readings(&self) -> impl Iterator<Item = Reading<'_>> {
        self.languages.iter().map(|&language| self.reading(language))
    }

    pub fn paper_readings(&self) -> impl Iterator<Item = Reading<'_>> {
        let languages: std::collections::BTreeSet<_> =
            self.papers.values().map(|one| one.language).collect();
        languages.into_iter().map(|language| self.reading(language))
    }
}

impl Reading<'_> {
    /// Each with its number.
    pub fn documents(&self) -> impl Iterator<Item = (u32, &Document)> {
        self.visible().filter(|(_, document)| document.language == self.language)
    }

    /// The other languages that passages of its documents are in.
    pub fn guests(&self) -> impl Iterator<Item = Language> {
        self.view.guests.iter().filter(|(host, _)| *host == self.language).map(|(_, guest)| *guest)
    }

    fn has(&self, document: u32) -> bool {
        let recorded = self.documents[document as usize].as_ref().map(|one| one.language);
        recorded.or_else(|| Some(self.papers.get(&document)?.language)) == Some(self.language)
    }

    /// Where one term follows another, as many as there are.
    pub fn find(&self, field: Field, terms: &[impl AsRef<str>]) -> Result<Vec<Occurrence>> {
        let (mut found, mut starts, mut positions) = (Vec::new(), Vec::new(), Vec::new());
        if let [term] = terms {
            found.reserve(self.count(field, term.as_ref())?);
        }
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
                if self.has(document) {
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
        self.count_up_to(field, term, usize::MAX)
    }

    pub fn has_term(&self, field: Field, term: &str) -> Result<bool> {
        Ok(self.count_up_to(field, term, 1)? > 0)
    }

    fn count_up_to(&self, field: Field, term: &str, enough: usize) -> Result<usize> {
        let (term, mut count) = (Term::from_field_text(field, term), 0);
        for (first, segment) in self.segments() {
            let postings = segment
                .inverted_index(field)?
                .read_postings(&term, IndexRecordOption::WithFreqs)?;
            let Some(mut postings) = postings else { continue };
            while postings.doc() != TERMINATED && count < enough {
                if self.has(first + postings.doc()) {
                    count += postings.term_freq() as usize;
                }
                postings.advance();
            }
        }
        Ok(count)
    }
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
