//! What a search asks for, and the limits on that.

use serde::{Deserialize, Serialize};

pub const DEFAULT_LIMIT: usize = 20;
pub const MAX_LIMIT: usize = 1_000;
/// The furthest that one may page into the results.
pub const MAX_DEPTH: usize = 10_000;
pub const MAX_CHARACTERS: usize = 1_000;
pub const MAX_WORDS: usize = 100;
/// Bounds a search's memory. "The" is said about six million times in 10,000 hours.
pub(in crate::search) const MAX_OCCURRENCES: usize = 20_000_000;

#[derive(Debug, thiserror::Error)]
pub enum Refused {
    #[error("a search may have at most {MAX_CHARACTERS} characters")]
    TooLong,
    #[error("a search may have at most {MAX_WORDS} words")]
    TooManyWords,
    #[error(
        "only the first {MAX_DEPTH} results can be shown; search for something more particular"
    )]
    TooDeep,
    #[error("the limit may be at most {MAX_LIMIT}")]
    TooManyAtOnce,
    #[error("those words are said more than {MAX_OCCURRENCES} times; leave out the commonest")]
    TooCommon,
}

#[derive(Debug, Clone)]
pub struct Request {
    /// As typed. A blank one matches every recording, with no hits, which is how to browse.
    pub query: String,
    pub filters: Filters,
    pub sort: Sort,
    /// With `limit`, the slice to give of the groups, and also of the list of all hits.
    pub offset: usize,
    pub limit: usize,
    /// The most hits to give in each group.
    pub hits_each: usize,
    /// Whether to find what may have been said.
    pub possible: bool,
    /// Whether to add words that go with the query's in the best passages.
    pub related: bool,
    /// Whether meaning counts too: it ranks the hits, and finds passages that have none of the words.
    pub meaning: bool,
}

/// A recording must pass each filter that is set, by having any one of its values.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Filters {
    /// Years, both included. A recording passes if it may be from between them.
    pub from: Option<i16>,
    pub to: Option<i16>,
    /// Each by its first year.
    pub decades: Vec<i16>,
    pub speakers: Vec<String>,
    pub collections: Vec<String>,
    pub languages: Vec<String>,
    /// An ID.
    pub recording: Option<String>,
}

/// Undated recordings come last in both orders of date.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Sort {
    #[default]
    Relevance,
    Oldest,
    Newest,
}

impl Default for Request {
    fn default() -> Self {
        Self {
            query: String::new(),
            filters: Filters::default(),
            sort: Sort::default(),
            offset: 0,
            limit: DEFAULT_LIMIT,
            hits_each: 3,
            possible: true,
            related: false,
            meaning: true,
        }
    }
}

impl Request {
    pub fn new(query: &str) -> Self {
        Self { query: query.into(), ..Self::default() }
    }

    /// Pages of `limit` count from 1.
    pub fn page(self, page: usize) -> Self {
        Self { offset: page.saturating_sub(1).saturating_mul(self.limit), ..self }
    }

    pub(in crate::search) fn check_slice(&self) -> Result<(), Refused> {
        let is_browsing = self.query.trim().is_empty();
        if self.limit > MAX_LIMIT || self.hits_each > MAX_LIMIT {
            Err(Refused::TooManyAtOnce)
        } else if self.offset.saturating_add(self.limit) > MAX_DEPTH && !is_browsing {
            Err(Refused::TooDeep)
        } else {
            Ok(())
        }
    }
}
