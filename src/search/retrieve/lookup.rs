//! Where the things that a query seeks were said, and which catalogue entries have them.

use anyhow::Result;
use tantivy::schema::Field;

use super::reading::Reading;
use crate::search::Match;
use crate::search::index::document::{CATALOGUE_STRETCH, NUMBER_PART, Text};
use crate::search::index::view::{Occurrence, settle};
use crate::search::query::request::{MAX_OCCURRENCES, Refused};
use crate::search::query::{Pattern, Query, Role, Sought};
use crate::text::normalise::is_number_word;

/// What "forty-one" counts for in a search for "forty".
const NUMBER_PART_WEIGHT: f32 = 0.3;

/// All that was found of one sought thing.
pub struct Occurrences {
    pub typed: String,
    pub role: Role,
    /// It was not typed but added.
    pub related: bool,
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
            }
            count += said.len();
            if count > MAX_OCCURRENCES {
                return Err(Refused::TooCommon.into());
            }
            found.push(Occurrences {
                typed: typed.clone(),
                role: *role,
                related: false,
                said,
                catalogued,
            });
        }
        Ok(found)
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
                return match self.language.term(token) {
                    Some(term) => self.find(fields.terms, &[term]),
                    None => self.find(fields.exact, &[token]),
                };
            }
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
