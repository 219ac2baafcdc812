//! One date within an expression, such as either end of "June 1 - July 4, 2000".

use jiff::civil::Date;

use super::DateError;

/// The first and the last that a part may be.
pub type Bounds = (i16, i16);

#[derive(Default, Clone, Copy, PartialEq)]
pub struct Mention {
    pub years: Option<Bounds>,
    /// May run past 12, into the next year.
    pub months: Option<Bounds>,
    pub days: Option<Bounds>,
    /// Early, mid or late, as 0, 1 or 2.
    pub third: Option<i16>,
    /// A dash or "to" came before it.
    pub ends_range: bool,
}

impl Mention {
    /// Takes in `other` unless both have the same part, which makes them two dates.
    pub fn absorb(&mut self, other: Self) -> bool {
        let parts =
            |m: &Self| [m.years.is_some(), m.months.is_some(), m.days.is_some(), m.third.is_some()];
        let clash = parts(self).into_iter().zip(parts(&other)).any(|(a, b)| a && b);
        if !clash {
            self.years = self.years.or(other.years);
            self.months = self.months.or(other.months);
            self.days = self.days.or(other.days);
            self.third = self.third.or(other.third);
        }
        !clash
    }

    /// A date without its month or year takes them from the one before it, or else the one after.
    pub fn share_missing_parts(mentions: &mut [Self]) {
        let forwards = (1..mentions.len()).map(|i| (i, i - 1));
        let backwards = (1..mentions.len()).rev().map(|i| (i - 1, i));
        for (to, from) in forwards.chain(backwards) {
            let (forwards, from, to) = (from < to, mentions[from], &mut mentions[to]);
            // "28 Dec. - 3 Jan. 1969" starts in the year before.
            let crosses_new_year =
                from.ends_range && to.months > from.months && from.months.is_some();
            let step = i16::from(crosses_new_year && !forwards);
            to.years = to.years.or(from.years.map(|(first, last)| (first - step, last - step)));
            to.months = to.months.or(from.months.filter(|_| to.days.is_some()));
        }
    }

    /// The first and the last day that it may mean.
    pub fn days(&self) -> Result<(Date, Date), DateError> {
        let mut years = self.years.ok_or(DateError::NoYear)?;
        let (mut months, mut days) = (self.months.unwrap_or((1, 12)), self.days.unwrap_or((1, 31)));
        if self.days.is_some() && self.months.is_none() {
            return Err(DateError::Ambiguous("it has a day but no month".into()));
        }
        if let Some(third) = self.third {
            let part = match self.months {
                None if years.0 < years.1 => &mut years,
                Some((first, last)) if first == last => &mut days,
                _ => &mut months,
            };
            let length = part.1 - part.0 + 1;
            *part = (part.0 + length * third / 3, part.0 + (length * (third + 1) - 1) / 3);
        }
        let month = |year: i16, month: i16| {
            Date::new(year + (month - 1) / 12, ((month - 1) % 12 + 1) as i8, 1)
        };
        let span = || -> Result<_, jiff::Error> {
            let (first, last) = (month(years.0, months.0)?, month(years.1, months.1)?);
            let last_day = last.days_in_month().min(days.1 as i8);
            Ok((first.with().day(days.0 as i8).build()?, last.with().day(last_day).build()?))
        };
        span().map_err(|_| DateError::Impossible)
    }
}
