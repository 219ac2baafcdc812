//! What someone typed, as words and quoted phrases. Nothing is a syntax error.

use tantivy::Term;
use tantivy::query::{BooleanQuery, BoostQuery, Occur, PhraseQuery, TermQuery};
use tantivy::schema::{Field, IndexRecordOption};

use super::MAX_DEPTH;
use super::index::Fields;
use crate::text;
use crate::text::normalise::normalised;

const MAX_CHARACTERS: usize = 1_000;
const MAX_WORDS: usize = 100;
/// How much the very form that was typed adds to a match of its stem.
const SAME_FORM_BOOST: f32 = 0.25;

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
}

#[derive(Debug, Default, PartialEq)]
pub struct Query {
    /// Each must occur, word for word.
    pub(super) phrases: Vec<Vec<String>>,
    /// The tokens outside quotes. A passage ranks by how many of their terms it has.
    pub(super) loose: Vec<String>,
}

impl Query {
    pub fn parse(typed: &str) -> Result<Self, Refused> {
        if typed.chars().count() > MAX_CHARACTERS {
            return Err(Refused::TooLong);
        }
        if text::tokens(typed).len() > MAX_WORDS {
            return Err(Refused::TooManyWords);
        }
        let mut query = Self::default();
        let parts: Vec<&str> = typed.split(['"', '“', '”', '„', '«', '»']).collect();
        for (index, tokens) in parts.iter().map(|part| normalised(part)).enumerate() {
            let quoted = index % 2 == 1 && index + 1 < parts.len();
            if quoted && !tokens.is_empty() {
                query.phrases.push(tokens)
            } else {
                query.loose.extend(tokens)
            }
        }
        // "To be or not to be" has no terms, so it can only mean those words in that order.
        if query.phrases.is_empty() && !query.loose.is_empty() && query.terms().is_empty() {
            query.phrases.push(std::mem::take(&mut query.loose));
        }
        Ok(query)
    }

    /// The distinct terms of the loose words.
    pub(super) fn terms(&self) -> Vec<String> {
        let mut terms: Vec<String> =
            self.loose.iter().filter_map(|token| text::term(token)).map(Into::into).collect();
        terms.sort_unstable();
        terms.dedup();
        terms
    }

    pub(super) fn for_index(&self, fields: &Fields) -> BooleanQuery {
        let mut clauses: Vec<_> = self
            .phrases
            .iter()
            .map(|phrase| (Occur::Must, in_order(fields.exact, phrase)))
            .collect();
        clauses.extend(
            self.terms().into_iter().map(|term| (Occur::Should, in_order(fields.terms, &[term]))),
        );
        for token in self.loose.iter().filter(|token| !text::is_stop_word(token)) {
            let same_form = in_order(fields.exact, std::slice::from_ref(token));
            clauses.push((Occur::Should, Box::new(BoostQuery::new(same_form, SAME_FORM_BOOST))));
        }
        if self.loose.len() > 1 {
            clauses.push((Occur::Should, in_order(fields.exact, &self.loose)));
        }
        BooleanQuery::new(clauses)
    }
}

fn in_order(field: Field, tokens: &[String]) -> Box<dyn tantivy::query::Query> {
    let term = |token: &String| Term::from_field_text(field, token);
    match tokens {
        [token] => Box::new(TermQuery::new(term(token), IndexRecordOption::WithFreqs)),
        _ => Box::new(PhraseQuery::new(tokens.iter().map(term).collect())),
    }
}
