//! What staff have said that columns mean.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Field;
use super::headings::simplified;
use crate::text::plain_letters;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Meaning {
    /// One of [`Meaning::fields`].
    Field(String),
    /// Visitors see it, and it has no bearing on access.
    Public,
    /// Only staff see it, and it has no bearing on access.
    Staff,
    /// A row is held unless its cell is one of these.
    Allow(Vec<String>),
}

impl Meaning {
    /// The names of all that a column can be read as.
    pub fn fields() -> impl Iterator<Item = &'static str> {
        ["file", "access"].into_iter().chain(Field::ALL.iter().map(|field| field.name()))
    }

    /// Takes any of the field's headings.
    pub fn field(name: &str) -> Option<Self> {
        let own = Self::fields().find(|own| own.eq_ignore_ascii_case(name.trim()));
        own.or(Field::headed(name).map(Field::name)).map(|name| Self::Field(name.into()))
    }

    pub fn is_field(&self, name: &str) -> bool {
        matches!(self, Self::Field(own) if own == name)
    }
}

impl fmt::Display for Meaning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Field(name) => write!(f, "the field {name}"),
            Self::Public => write!(f, "a public field"),
            Self::Staff => write!(f, "a staff field"),
            Self::Allow(values) => {
                let quoted: Vec<_> = values.iter().map(|value| format!("\"{value}\"")).collect();
                write!(f, "a restriction, where only {} allows publishing", quoted.join(" or "))
            }
        }
    }
}

/// The same for every way in which a heading is typed.
pub fn heading_key(heading: &str) -> String {
    let key = simplified(&plain_letters(heading));
    if key.is_empty() { heading.trim().into() } else { key }
}

#[derive(Debug, Clone, Default)]
pub struct Meanings(BTreeMap<String, Meaning>);

impl Meanings {
    pub fn of(&self, heading: &str) -> Option<&Meaning> {
        (!self.0.is_empty()).then(|| self.0.get(&heading_key(heading))).flatten()
    }
}

impl FromIterator<(String, Meaning)> for Meanings {
    fn from_iter<I: IntoIterator<Item = (String, Meaning)>>(said: I) -> Self {
        Self(said.into_iter().map(|(heading, meaning)| (heading_key(&heading), meaning)).collect())
    }
}
