//! Where the things that a query seeks were said, and which catalogue entries have them.

use anyhow::Result;
use tantivy::schema::Field;

use super::reading::Reading;
use crate::search::Match;
use crate::search::index::document::{CATALOGUE_STRETCH, NUMBER_PART, Text, guest_term};
use crate::search::index::view::{Occurrence, settle};
use crate::search::query::request::{MAX_OCCURRENCES, Refused};
use crate::search::query::{Pattern, Query, Role, Sought};
use crate::text::normalise::is_number_word;

/// What "forty-one" counts for in a search for "forty".
const NUMBER_PART_WEIGHT: f32 = 0.3;
/// Puts the Afrikaans "die" and the Spanish "son" after the English words.
pub const STOP_WORD_WEIGHT: f32 = 0.01;

/// All that was found of one sought thing.
pub struct Occurrences {
    pub typed: String,
    pub role: Role,
    /// It was not typed but added.
    pub related: bool,
    /// It is a lone stop word, which may mean more in another language.
    pub is_filler: bool,
    pub said: Vec<Occurrence>,
    pub catalogued: Vec<Occurrence>,
}

impl Occurrences {
    pub fn kind(&self, is_sure: bool) -> Match {
        match (self.related, is_sure) {
            (true, _) => Match::Related,
            (_, true) => Match::Exact,
            _ => Match::Possible,
        }
    }
}

impl Reading<'_> {
    /// One for each of the query's sought things.
    pub fn look_up(&self, query: &Query) -> Result<Vec<Occurrences>> {
        let (mut found, mut count) = (Vec::new(), 0);
        for (Sought { typed, pattern, part }, role) in &query.sought {
            let mut catalogued = self.occurrences(self.fields.catalogue, pattern)?;
            catalogued.retain(|one| part.is_none_or(|part| one.at / CATALOGUE_STRETCH == part));
            let mut said = Vec::new();
            if part.is_none() {
                said = self.occurrences(self.fields.said, pattern)?;
                self.add_number_parts(typed, pattern, &mut said)?;
                self.add_guests_stop_word(query, pattern, &mut said)?;
            }
            count += said.len();
            if count > MAX_OCCURRENCES {
                return Err(Refused::TooCommon.into());
            }
            found.push(Occurrences {
                typed: typed.clone(),
                role: *role,
                related: false,
                is_filler: (self.languages.len() > 1 || !self.guests.is_empty())
                    && query.is_one_stop_word(pattern),
                said,
                catalogued,
            });
        }
        Ok(found)
    }

    /// As anywhere else, stop words of a guest passage are passed over among other words, and are a phrase by themselves.
    fn add_guests_stop_word(
        &self,
        query: &Query,
        pattern: &Pattern,
        said: &mut Vec<Occurrence>,
    ) -> Result<()> {
        let Pattern::Word(token) = pattern else { return Ok(()) };
        let words = if query.loose.contains(token) {
            &query.loose[..]
        } else {
            std::slice::from_ref(token)
        };
        if self.are_guests_stop_words(words) {
            let weight = if words.len() == 1 { STOP_WORD_WEIGHT } else { 1.0 };
            let found = self.find(self.fields.said.exact, words)?;
            said.extend(found.into_iter().map(|one| Occurrence { weight, ..one }));
            settle(said);
        }
        Ok(())
    }

    fn add_number_parts(
        &self,
        typed: &str,
        pattern: &Pattern,
        said: &mut Vec<Occurrence>,
    ) -> Result<()> {
        let word = typed.to_lowercase();
        if matches!(pattern, Pattern::Word(_)) && is_number_word(&word) {
            let parts = self.find(self.fields.said.terms, &[format!("{NUMBER_PART}{word}")])?;
            said.extend(
                parts.into_iter().map(|part| Occurrence { weight: NUMBER_PART_WEIGHT, ..part }),
            );
            settle(said);
        }
        Ok(())
    }

    pub fn occurrences(&self, fields: Text<Field>, pattern: &Pattern) -> Result<Vec<Occurrence>> {
        let mut found = Vec::new();
        match pattern {
            Pattern::Phrase(tokens) => return self.find(fields.exact, tokens),
            Pattern::Word(token) => {
                found = match self.language.term(token) {
                    Some(term) => self.find(fields.terms, &[term])?,
                    None => self.find(fields.exact, &[token])?,
                };
                let in_guests = self.in_guests(fields, token)?;
                if in_guests.is_empty() {
                    return Ok(found);
                }
                found.extend(in_guests);
            }
            Pattern::GuestWord(token) => found = self.in_guests(fields, token)?,
            Pattern::Prefix(prefix) => {
                let mut tokens = self.completions(fields.exact, prefix)?;
                tokens.extend(self.language.respelt_beginning(prefix));
                for token in tokens.iter().filter(|token| !self.language.is_stop_word(token)) {
                    found.extend(self.find(fields.exact, &[token])?);
                }
            }
            Pattern::Near(members, distance) => {
                let mut members = members.iter().map(|member| self.occurrences(fields, member));
                found = members.next().transpose()?.unwrap_or_default();
                while let Some(member) = (!found.is_empty()).then(|| members.next()).flatten() {
                    let member = member?;
                    found = near(&found, &member, *distance)
                        .chain(near(&member, &found, *distance))
                        .collect();
                    settle(&mut found);
                }
            }
        }
        settle(&mut found);
        Ok(found)
    }

    fn in_guests(&self, fields: Text<Field>, token: &str) -> Result<Vec<Occurrence>> {
        let terms = self.guests().filter_map(|guest| guest_term(guest, token));
        Ok(terms.map(|term| self.find(fields.terms, &[term])).collect::<Result<Vec<_>>>()?.concat())
    }

    pub fn are_guests_stop_words(&self, words: &[String]) -> bool {
        self.guests().any(|guest| words.iter().all(|word| guest_term(guest, word).is_none()))
    }

    /// Whether a guest passage has the token in any of its forms.
    pub fn guests_have(&self, token: &str) -> Result<bool> {
        Ok(!self.in_guests(self.fields.said, token)?.is_empty())
    }
}

/// Those of `these` that have at most `distance` tokens between them and one of `others`.
pub fn near<'a>(
    these: &'a [Occurrence],
    mut others: &'a [Occurrence],
    distance: u32,
) -> impl Iterator<Item = Occurrence> + 'a {
    these.iter().copied().filter(move |this| {
        while others
            .first()
            .is_some_and(|other| (other.document, other.end() + distance) < this.place())
        {
            others = &others[1..];
        }
        let reach = (this.document, this.end() + distance);
        others.iter().take_while(|other| other.place() <= reach).any(|other| other.at != this.at)
    })
}
