//! How widely a recording may be heard, and the ways in which catalogues say so.

use std::fmt;

use jiff::civil::{Date, date};
use rusqlite::types::{FromSql, FromSqlResult, ToSql, ToSqlOutput, ValueRef};
use serde::{Serialize, Serializer};

use crate::archive::Refusal;
use crate::date::{DateError, DateRange};

const PUBLIC: [&str; 5] = ["public", "published", "open", "open access", "unrestricted"];
/// An account works from anywhere, so what is for a place is for staff.
const PRIVATE: [&str; 10] = [
    "private",
    "restricted",
    "closed",
    "staff",
    "confidential",
    "sealed",
    "embargoed",
    "reading room",
    "on site",
    "onsite",
];
const READERS: [&str; 5] =
    ["reader", "readers", "registered readers", "registered users", "researchers"];
const BEFORE_A_DATE: [&str; 9] = [
    "closed until",
    "closed till",
    "embargo until",
    "embargoed until",
    "restricted until",
    "sealed until",
    "open from",
    "opens on",
    "opens",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Staff only, because someone said so.
    Private,
    /// Staff only, because nobody has said otherwise.
    Unpublished,
    /// Staff and anyone else with an account. The public is not told that it exists.
    Readers,
    /// Everyone sees its catalogue entry, but only staff hear it. On this day it becomes public.
    Closed(Date),
    Public,
}

/// By the clock and time zone of this machine.
pub fn today() -> Date {
    jiff::ZonedDateTime::now().date()
}

/// The day on which something opens that is closed "until" this. A month or a year is closed to its end.
pub fn opening_day(typed: &str) -> Result<Date, Refusal> {
    let refuse = |why: &dyn fmt::Display| Refusal::new(format!("the date \"{typed}\" {why}"));
    let horizon = date(2999, 1, 1);
    match DateRange::parse_on(typed, horizon) {
        Err(why @ (DateError::Ambiguous(_) | DateError::Impossible)) => Err(refuse(&why)),
        Ok(Some(DateRange { earliest: Some(first), latest, approximate: false }))
            if latest < horizon =>
        {
            if first == latest {
                Ok(first)
            } else {
                latest.tomorrow().map_err(|why| refuse(&why))
            }
        }
        _ => Err(refuse(&"is not a day, a month or a year; write it like 2040-01-31")),
    }
}

impl Access {
    /// The meaning of a catalogue's `access` cell, or `None` if it is not understood.
    pub fn from_catalogue(cell: &str) -> Option<Self> {
        let cell = cell.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
        let cell = cell.trim_end_matches('.');
        if let Some(day) = BEFORE_A_DATE.iter().find_map(|words| cell.strip_prefix(words)) {
            return opening_day(day.trim_start_matches([':', ' '])).ok().map(Self::Closed);
        }
        let words = cell.replace(['-', '_'], " ");
        match words.trim_end_matches(" only") {
            _ if PUBLIC.contains(&words.as_str()) => Some(Self::Public),
            who if PRIVATE.contains(&who) => Some(Self::Private),
            who if READERS.contains(&who) => Some(Self::Readers),
            "unpublished" => Some(Self::Unpublished),
            _ => None,
        }
    }

    /// The same, where a closure that has ended is public.
    pub fn in_force(cell: &str) -> Option<Self> {
        Self::from_catalogue(cell).map(Self::today)
    }

    pub fn today(self) -> Self {
        if self.opens().is_some_and(|day| day <= today()) { Self::Public } else { self }
    }

    /// What [`Self::from_catalogue`] reads back.
    pub fn name(self) -> String {
        match self {
            Self::Private => "private".into(),
            Self::Unpublished => "unpublished".into(),
            Self::Readers => "readers only".into(),
            Self::Closed(until) => format!("closed until {until}"),
            Self::Public => "public".into(),
        }
    }

    pub fn opens(self) -> Option<Date> {
        if let Self::Closed(until) = self { Some(until) } else { None }
    }

    /// Whether someone chose to limit it. Nothing that is done in bulk widens such a recording.
    pub fn is_restriction(self) -> bool {
        !matches!(self, Self::Unpublished | Self::Public)
    }

    /// Allows nothing that either forbids, and forgets no restriction.
    pub fn narrowest(self, other: Self) -> Self {
        match (self, other) {
            (Self::Public, one) | (one, Self::Public) => one,
            (Self::Closed(one), Self::Closed(other)) => Self::Closed(one.max(other)),
            _ if self == other => self,
            _ => Self::Private,
        }
    }
}

impl Serialize for Access {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.name().serialize(serializer)
    }
}

impl ToSql for Access {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(self.name().into())
    }
}

impl FromSql for Access {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        Ok(match value.as_str()? {
            "public" => Self::Public,
            other => Self::from_catalogue(other).unwrap_or(Self::Private),
        })
    }
}

pub(super) fn check_to_come(day: Option<Date>) -> anyhow::Result<()> {
    match day.filter(|day| *day <= today()) {
        Some(day) => Err(Refusal::new(format!("{day} has come already")).into()),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::Access::*;
    use super::*;

    #[test]
    fn cells_are_understood_or_left_alone() {
        let closed = |year, month, day| Some(Closed(date(year, month, day)));
        for (cell, meaning) in [
            ("Open  Access", Some(Public)),
            ("Staff only.", Some(Private)),
            ("Readers-only", Some(Readers)),
            ("Reading room", Some(Private)),
            ("closed until 2030-01-01", closed(2030, 1, 1)),
            ("Embargoed until: 4 March 2041", closed(2041, 3, 4)),
            ("Closed until March 2041", closed(2041, 4, 1)),
            ("closed until 2100", closed(2101, 1, 1)),
            ("closed until 03/04/2041", None),
            ("closed until ca. 2040", None),
            ("closed until her death", None),
            ("closed until 2040 or her death", None),
            ("closed until", None),
            ("public, except side B", None),
        ] {
            assert_eq!(Access::from_catalogue(cell), meaning, "{cell}");
            assert_eq!(meaning.and_then(|one| Access::from_catalogue(&one.name())), meaning);
        }
    }

    #[test]
    fn the_narrowest_of_two_keeps_both_promises() {
        let (sooner, later) = (Closed(date(2030, 1, 1)), Closed(date(2040, 1, 1)));
        for (one, other, both) in [
            (sooner, later, later),
            (sooner, Readers, Private),
            (Readers, Unpublished, Private),
            (Public, Readers, Readers),
            (Public, Unpublished, Unpublished),
        ] {
            assert_eq!([one.narrowest(other), other.narrowest(one)], [both; 2]);
        }
    }
}
