//! When was it recorded? Dates as archivists write them, read as the range of days they may mean.

mod mention;
mod scan;

use jiff::civil::Date;
use serde::Serialize;

use mention::Mention;
use scan::Expression;
pub use scan::MONTHS;

const MAX_LENGTH: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, serde::Deserialize)]
pub struct DateRange {
    /// Unknown in a date such as "before 1950".
    pub earliest: Option<Date>,
    /// Never in the future.
    pub latest: Date,
    /// The date is a guess or spans years, so the recording is only possibly from any one of them.
    pub approximate: bool,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DateError {
    #[error("is ambiguous: {0}")]
    Ambiguous(String),
    #[error("is not in the calendar")]
    Impossible,
    #[error("has no year")]
    NoYear,
    #[error("is in the future")]
    Future,
    #[error("ends before it starts")]
    Backwards,
    #[error("is longer than {MAX_LENGTH} characters")]
    TooLong,
    #[error("looks like a spreadsheet's day number; format that column as text or as dates")]
    DayNumber,
    #[error(
        "is not understood at \"{0}\"; write it like 1952-03-04, March 1952, ca. 1950 or 1940s"
    )]
    Unreadable(String),
}

pub fn this_year() -> i16 {
    jiff::ZonedDateTime::now().year()
}

impl DateRange {
    /// `None` for an empty text, or one that says the date is unknown.
    pub fn parse(text: &str) -> Result<Option<Self>, DateError> {
        Self::parse_on(text, jiff::ZonedDateTime::now().date())
    }

    pub fn parse_on(text: &str, today: Date) -> Result<Option<Self>, DateError> {
        if text.chars().count() > MAX_LENGTH {
            return Err(DateError::TooLong);
        }
        let Expression { mut mentions, open_start, open_end, approximate } =
            scan::scan(text, today.year())?;
        if mentions.is_empty() {
            return Ok(None);
        }
        Mention::share_missing_parts(&mut mentions);
        let spans = mentions.iter().map(Mention::days).collect::<Result<Vec<_>, _>>()?;
        if (1..spans.len()).any(|i| mentions[i].ends_range && spans[i].1 < spans[i - 1].0) {
            return Err(DateError::Backwards);
        }
        let (first, last) = spans
            .into_iter()
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .ok_or(DateError::NoYear)?;
        if first > today && !open_start {
            return Err(DateError::Future);
        }
        Ok(Some(Self {
            earliest: (!open_start).then_some(first),
            latest: if open_end { today } else { last.min(today) },
            approximate: approximate || open_start || open_end || first.year() != last.year(),
        }))
    }

    /// The decade, such as 1940, when the whole range is within one.
    pub fn decade(&self) -> Option<i16> {
        let decade = self.earliest?.year() / 10;
        (decade == self.latest.year() / 10).then_some(decade * 10)
    }
}

#[cfg(test)]
mod tests;
