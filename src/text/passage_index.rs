//! Written texts, cut into passages and indexed, for finding those on a subject.

use std::ops::Bound::Included;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use foldhash::HashMap;
use tantivy::collector::TopDocs;
use tantivy::query::{BooleanQuery, ConstScoreQuery, Query, RangeQuery, TermQuery};
use tantivy::schema::{
    FAST, Field, IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions, Value,
};
use tantivy::{Searcher, TantivyDocument, Term, doc};
use tempfile::TempDir;

use super::sentences::sentences;
use super::{Language, for_each_token, is_slur};
use crate::date::DateRange;

/// A passage is whole sentences, up to the first that brings it to this many terms.
const PASSAGE_TERMS: usize = 60;
/// Texts from this many years either side are of a recording's period. So are undated ones.
const PERIOD_YEARS: i64 = 10;
const UNDATED: i64 = 0;
const WRITER_MEMORY: usize = 200 << 20;

#[derive(Clone, Copy)]
struct Fields {
    terms: Field,
    words: Field,
    decade: Field,
    text: Field,
}

fn schema() -> (Fields, Schema) {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer("whitespace")
        .set_index_option(IndexRecordOption::WithFreqs);
    let mut schema = Schema::builder();
    let fields = Fields {
        terms: schema
            .add_text_field("terms", TextOptions::default().set_indexing_options(indexing)),
        words: schema.add_text_field("words", STORED),
        decade: schema.add_i64_field("decade", FAST),
        text: schema.add_u64_field("text", STORED),
    };
    (fields, schema.build())
}

pub struct PassageIndex {
    searcher: Searcher,
    fields: Fields,
    pub language: Language,
    pub folder: PathBuf,
    _temporary: Option<TempDir>,
}

/// Is given each text with its decade.
pub type TextSink<'a> = &'a mut dyn FnMut(Option<i16>, &str) -> Result<()>;

impl PassageIndex {
    pub fn open(folder: &Path, language: Language) -> Result<Self> {
        let index = tantivy::Index::open_in_dir(folder)?;
        let reader =
            index.reader_builder().reload_policy(tantivy::ReloadPolicy::Manual).try_into()?;
        let searcher = tantivy::IndexReader::searcher(&reader);
        Ok(Self { searcher, fields: schema().0, language, folder: folder.into(), _temporary: None })
    }

    /// Indexes what `texts` gives into an empty folder.
    pub fn write(
        folder: &Path,
        language: Language,
        texts: impl FnOnce(TextSink) -> Result<()>,
    ) -> Result<()> {
        let (fields, schema) = schema();
        let index = tantivy::Index::create_in_dir(folder, schema)?;
        let (mut writer, mut number) = (index.writer_with_num_threads(1, WRITER_MEMORY)?, 0_u64);
        let mut stems = HashMap::<String, Option<String>>::default();
        texts(&mut |decade, body| {
            number += 1;
            let (mut words, mut terms, mut count) = (String::new(), String::new(), 0);
            let mut sentences = sentences(body).peekable();
            while let Some(sentence) = sentences.next() {
                words.extend([sentence, "\n\n"]);
                for_each_token(sentence, |token| {
                    if !stems.contains_key(token) {
                        stems.insert(token.into(), term_of(token, language));
                    }
                    if let Some(term) = &stems[token] {
                        terms.extend([term, " "]);
                        count += 1;
                    }
                });
                if count >= PASSAGE_TERMS || sentences.peek().is_none() {
                    let [words, terms] = [&mut words, &mut terms].map(std::mem::take);
                    let decade = decade.map_or(UNDATED, i64::from);
                    writer.add_document(doc!(fields.terms => terms, fields.words => words, fields.decade => decade, fields.text => number))?;
                    count = 0;
                }
            }
            Ok(())
        })?;
        writer.commit()?;
        Ok(writer.wait_merging_threads()?)
    }

    pub fn temporary(
        language: Language,
        texts: impl FnOnce(TextSink) -> Result<()>,
    ) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        Self::write(folder.path(), language, texts)?;
        let opened = Self::open(folder.path(), language)?;
        Ok(Self { _temporary: Some(folder), ..opened })
    }

    pub fn is_intact(&self) -> bool {
        self.searcher.index().validate_checksum().is_ok_and(|damaged| damaged.is_empty())
    }

    pub fn terms(&self, text: &str) -> Vec<String> {
        let mut terms = Vec::new();
        for_each_token(text, |token| terms.extend(term_of(token, self.language)));
        terms
    }

    /// How many passages have a term, and BM25's weight for it.
    pub fn rarity(&self, term: &str) -> Result<(usize, f32)> {
        let having =
            self.searcher.doc_freq(&Term::from_field_text(self.fields.terms, term))? as usize;
        Ok((having, rarity(having, self.searcher.num_docs() as usize)))
    }

    /// The best passages for any of the terms, each with a number for the text that it is from.
    pub fn best(
        &self,
        terms: &[String],
        dates: Option<DateRange>,
        count: usize,
    ) -> Result<Vec<(u64, String)>> {
        if count == 0 {
            return Ok(Vec::new());
        }
        let found = self
            .searcher
            .search(&self.query(terms, dates), &TopDocs::with_limit(count).order_by_score())?;
        let read = |(_, address)| {
            let passage: TantivyDocument = self.searcher.doc(address)?;
            let words = passage.get_first(self.fields.words).and_then(|words| words.as_str());
            let text = passage.get_first(self.fields.text).and_then(|text| text.as_u64());
            text.zip(words.map(String::from)).context("every passage is stored")
        };
        found.into_iter().map(read).collect()
    }

    fn query(&self, terms: &[String], dates: Option<DateRange>) -> Box<dyn Query> {
        let term = |term: &String| -> Box<dyn Query> {
            Box::new(TermQuery::new(
                Term::from_field_text(self.fields.terms, term),
                IndexRecordOption::WithFreqs,
            ))
        };
        let any = Box::new(BooleanQuery::union(terms.iter().map(term).collect()));
        let Some(dates) = dates else { return any };
        let decades = |from, to| -> Box<dyn Query> {
            let [from, to] =
                [from, to].map(|year| Included(Term::from_field_i64(self.fields.decade, year)));
            Box::new(RangeQuery::new(from, to))
        };
        let from =
            dates.earliest.map_or(UNDATED, |day| (i64::from(day.year()) - PERIOD_YEARS) / 10 * 10);
        let period = vec![
            decades(from, i64::from(dates.latest.year()) + PERIOD_YEARS),
            decades(UNDATED, UNDATED),
        ];
        let period = ConstScoreQuery::new(Box::new(BooleanQuery::union(period)), 0.0);
        Box::new(BooleanQuery::intersection(vec![any, Box::new(period)]))
    }
}

fn term_of(token: &str, language: Language) -> Option<String> {
    language.term(token).filter(|_| !is_slur(token)).map(String::from)
}

/// BM25's weight for what is in `having` of so many texts.
pub fn rarity(having: usize, of: usize) -> f32 {
    let having = having.clamp(1, of.max(1)) as f32;
    (1.0 + (of as f32 - having + 0.5) / (having + 0.5)).ln()
}
