//! Which decade does a text belong to?

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use regex::Regex;

use crate::date::{DateError, DateRange};

/// A date that spans more years than this says too little to choose a decade.
const MAX_SPAN_YEARS: i16 = 10;
/// A smaller number in a file's name is more likely to count something than to be a year.
const EARLIEST_NAMED_YEAR: i16 = 1700;

#[derive(Debug, Clone, PartialEq)]
pub struct Dating {
    pub typed: String,
    pub decade: Option<i16>,
}

/// A shelf, as someone names it: "1940s", "1940" or "undated".
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Decade(pub Option<i16>);

impl Decade {
    pub fn parse(typed: &str) -> Result<Self> {
        if typed.eq_ignore_ascii_case("undated") {
            return Ok(Self(None));
        }
        let decade = Dating::parse(typed)?.decade;
        decade.map(|decade| Self(Some(decade))).context("write it like 1940s, or undated")
    }
}

impl Dating {
    /// A range that crosses into another decade belongs to that of its middle.
    pub fn parse(typed: &str) -> Result<Self> {
        let range = match DateRange::parse(typed) {
            Ok(range) => range,
            // Whether the day or the month comes first makes no difference to the decade.
            Err(DateError::Ambiguous(_)) if let Some(year) = Self::from_name(typed) => {
                return Ok(Self { typed: typed.trim().into(), ..year });
            }
            Err(cause) => bail!("the date \"{:.40}\" {cause}", typed),
        };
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
        // 1939-45, but not the month in 1905-11.
        static SHORT_RANGE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"([0-9]{2})([0-9]{2})[-–](1[3-9]|[2-9][0-9])($|[^0-9-])")
                .expect("a valid pattern")
        });
        let name = SHORT_RANGE.replace(name, |range: &regex::Captures| {
            let (whole, [century, first, last, after]) = range.extract();
            if first < last {
                format!("{century}{first}-{century}{last}{after}")
            } else {
                whole.into()
            }
        });
        let mut years = Vec::new();
        for number in NUMBER.captures_iter(&name) {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_belongs_to_the_decade_of_its_middle() {
        for (typed, decade) in [
            ("1943-05-01", Some(1940)),
            ("03/04/1952", Some(1950)),
            ("196X", Some(1960)),
            ("[ca. 1950]", Some(1950)),
            ("1939-1945", Some(1940)),
            ("1900-1960", None),
            ("before 1950", None),
            ("n.d.", None),
        ] {
            assert_eq!(Dating::parse(typed).unwrap().decade, decade, "{typed}");
        }
    }

    #[test]
    fn names_give_years_but_other_numbers_do_not() {
        for (path, typed) in [
            ("1943-05-01 minutes.txt", Some("1943")),
            ("gazette_19430501_p2.pdf", Some("1943")),
            ("1950s_letters/box 12.txt", Some("1950s")),
            ("1950s/report1961.txt", Some("1961")),
            ("war 1939-1945.txt", Some("1939-1945")),
            ("minutes 1939-45.txt", Some("1939-1945")),
            ("minutes 1905-11.txt", Some("1905")),
            ("scan_1204.txt", None),
            ("pg19446.txt", None),
            ("2999.txt", None),
            ("1950/above/the-folder-given.txt", None),
        ] {
            let dating = Dating::from_path(Path::new(path), 1);
            assert_eq!(dating.as_ref().map(|dating| dating.typed.as_str()), typed, "{path}");
        }
    }
}
