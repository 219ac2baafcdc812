//! The library's paragraphs that are most like a stretch of speech, and the words that they share.

use std::ops::Bound::Included;

use anyhow::{Context, Result};
use foldhash::{HashMap, HashSet};
use tantivy::collector::TopDocs;
use tantivy::query::{BooleanQuery, ConstScoreQuery, Query, RangeQuery, TermQuery};
use tantivy::schema::{
    FAST, Field, IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions, Value,
};
use tantivy::{Searcher, TantivyDocument, Term, doc};
use tempfile::TempDir;

use crate::archive::Archive;
use crate::date::DateRange;
use crate::search::rank::rarity;
use crate::text::{Language, is_slur};

/// Texts are cut into paragraphs of this many terms.
const PARAGRAPH_TERMS: usize = 60;
/// The rarest terms of the speech are the query, and the best paragraphs its neighbours.
const QUERY_TERMS: usize = 12;
const NEIGHBOURS: usize = 10;
/// A term is added if neighbours from this many texts have it, so that no one text gives itself away.
const FEWEST_TEXTS: usize = 3;
const MOST_ADDED: usize = 5;
/// Texts from this many years either side are of a recording's period. So are undated ones.
const PERIOD_YEARS: i64 = 10;
const UNDATED: i64 = 0;
const WRITER_MEMORY: usize = 200 << 20;

pub struct Library {
    searcher: Searcher,
    language: Language,
    terms: Field,
    decade: Field,
    text: Field,
    _folder: TempDir,
}

fn terms_of<'a>(
    tokens: impl IntoIterator<Item = &'a String>,
    language: Language,
) -> impl Iterator<Item = String> {
    let inoffensive = tokens.into_iter().filter(|token| !is_slur(token));
    inoffensive.filter_map(move |token| language.term(token)).map(String::from)
}

impl Library {
    /// Of its texts in one language.
    pub fn index(
        archive: &Archive,
        language: Language,
        allowed: &dyn Fn(&str) -> String,
    ) -> Result<Self> {
        let indexing = TextFieldIndexing::default()
            .set_tokenizer("whitespace")
            .set_index_option(IndexRecordOption::WithFreqs);
        let mut schema = Schema::builder();
        let terms = schema.add_text_field(
            "terms",
            TextOptions::default().set_indexing_options(indexing).set_stored(),
        );
        let (decade, text) =
            (schema.add_i64_field("decade", FAST), schema.add_u64_field("text", STORED));
        let folder = tempfile::tempdir()?;
        let index = tantivy::Index::create_in_dir(&folder, schema.build())?;
        let (mut writer, mut number) = (index.writer_with_num_threads(1, WRITER_MEMORY)?, 0_u64);
        for shelf in archive.shelves()?.iter().filter(|shelf| shelf.language == language) {
            let period = shelf.decade.map_or(UNDATED, i64::from);
            archive.each_text(shelf, |body| {
                number += 1;
                for paragraph in terms_of(&language.normalised(&allowed(body)), language)
                    .collect::<Vec<_>>()
                    .chunks(PARAGRAPH_TERMS)
                {
                    writer.add_document(
                        doc!(terms => paragraph.join(" "), decade => period, text => number),
                    )?;
                }
                Ok(())
            })?;
        }
        writer.commit()?;
        writer.wait_merging_threads()?;
        Ok(Self {
            searcher: index.reader()?.searcher(),
            language,
            terms,
            decade,
            text,
            _folder: folder,
        })
    }

    /// Terms that the speech lacks, each with the share of its neighbours that have it.
    pub fn missing_terms(
        &self,
        speech: &[Vec<String>],
        dates: Option<DateRange>,
    ) -> Result<Vec<(String, f32)>> {
        let said: HashSet<String> = terms_of(speech.iter().flatten(), self.language).collect();
        let sought = self.most_telling(said.iter().map(|term| (term.clone(), 1.0)), QUERY_TERMS)?;
        let mut sources: HashMap<String, HashSet<u64>> = HashMap::default();
        let best = TopDocs::with_limit(NEIGHBOURS).order_by_score();
        for (_, address) in self.searcher.search(&self.query(&sought, dates), &best)? {
            let paragraph: TantivyDocument = self.searcher.doc(address)?;
            let terms = paragraph.get_first(self.terms).and_then(|terms| terms.as_str());
            let text = paragraph.get_first(self.text).and_then(|text| text.as_u64());
            let (terms, text) = terms.zip(text).context("every paragraph is stored")?;
            for term in terms.split(' ').filter(|term| !said.contains(*term)) {
                sources.entry(term.into()).or_default().insert(text);
            }
        }
        let shared = sources.into_iter().filter(|(_, texts)| texts.len() >= FEWEST_TEXTS);
        self.most_telling(
            shared.map(|(term, texts)| (term, texts.len() as f32 / NEIGHBOURS as f32)),
            MOST_ADDED,
        )
    }

    /// The `count` terms that are in the library and have the most weight for their rarity.
    fn most_telling(
        &self,
        terms: impl Iterator<Item = (String, f32)>,
        count: usize,
    ) -> Result<Vec<(String, f32)>> {
        let mut scored = Vec::new();
        for (term, weight) in terms {
            let having =
                self.searcher.doc_freq(&Term::from_field_text(self.terms, &term))? as usize;
            if having >= FEWEST_TEXTS {
                scored.push((
                    weight * rarity(having, self.searcher.num_docs() as usize).powi(2),
                    term,
                    weight,
                ));
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
        Ok(scored.into_iter().take(count).map(|(_, term, weight)| (term, weight)).collect())
    }

    fn query(&self, terms: &[(String, f32)], dates: Option<DateRange>) -> Box<dyn Query> {
        let term = |(term, _): &(String, f32)| -> Box<dyn Query> {
            Box::new(TermQuery::new(
                Term::from_field_text(self.terms, term),
                IndexRecordOption::WithFreqs,
            ))
        };
        let any = Box::new(BooleanQuery::union(terms.iter().map(term).collect()));
        let Some(dates) = dates else { return any };
        let decades = |from, to| -> Box<dyn Query> {
            let [from, to] =
                [from, to].map(|year| Included(Term::from_field_i64(self.decade, year)));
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
