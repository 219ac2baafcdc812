//! Which decade does a text belong to?

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use regex::Regex;

use crate::date::DateRange;

/// A date that spans more years than this says too little to choose a decade.
const MAX_SPAN_YEARS: i16 = 10;
/// A smaller number in a file's name is more likely to count something than to be a year.
const EARLIEST_NAMED_YEAR: i16 = 1700;

#[derive(Debug, Clone, PartialEq)]
pub struct Dating {
    pub typed: String,
    pub decade: Option<i16>,
}

impl Dating {
    /// A range that crosses into another decade belongs to that of its middle.
    pub fn parse(typed: &str) -> Result<Self> {
        let range =
            DateRange::parse(typed).map_err(|cause| anyhow!("the date \"{typed}\" {cause}"))?;
        let decade = range.and_then(|range| {
            let (first, last) = (range.earliest?.year(), range.latest.year());
            (last - first <= MAX_SPAN_YEARS).then_some((first + last) / 2 / 10 * 10)
        });
        Ok(Self { typed: typed.trim().into(), decade })
    }

    /// The date in a file's name, or else in that of the nearest of the `folders` above it.
    pub fn from_path(path: &Path, folders: usize) -> Option<Self> {
        let names = path.iter().rev().take(folders + 1);
        names.map(|name| name.to_string_lossy()).find_map(|name| Self::from_name(&name))
    }

    /// Several years in a name are taken as a range, which may be too long to choose a decade.
    fn from_name(name: &str) -> Option<Self> {
        static NUMBER: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"([0-9]+)('?[sS](?:\b|_))?").expect("a valid pattern"));
        let mut years = Vec::new();
        for number in NUMBER.captures_iter(name) {
            let digits = &number[1];
            if matches!(digits.len(), 4 | 8) && matches!(DateRange::parse(digits), Ok(Some(_))) {
                let year: i16 = digits[..4].parse().ok()?;
                years.extend(
                    (year >= EARLIEST_NAMED_YEAR).then_some((year, number.get(2).is_some())),
                );
            }
        }
        let typed = match (years.iter().min()?, years.iter().max()?) {
            ((first, _), (last, _)) if first < last => format!("{first}-{last}"),
            (_, (year, true)) if year % 10 == 0 => format!("{year}s"),
            (_, (year, _)) => year.to_string(),
        };
        Self::parse(&typed).ok()
    }
}
