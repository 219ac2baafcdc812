//! Reading a date's text from left to right into [`Mention`]s.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::DateError;
use super::mention::{Bounds, Mention};

pub const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const ROMAN_MONTHS: &str = "i ii iii iv v vi vii viii ix x xi xii";
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Seasons run from the start of their meteorological dates to the end of their astronomical ones.
const SEASONS: [Bounds; 4] = [(3, 6), (6, 9), (9, 12), (12, 15)];
/// "Winter 1968" may be at either end of that year.
const EITHER_WINTER: Bounds = (1, 12);

#[derive(Default)]
pub struct Expression {
    pub mentions: Vec<Mention>,
    pub open_start: bool,
    pub open_end: bool,
    pub approximate: bool,
}

type Step = Result<(), DateError>;
type Rule = (Regex, fn(&mut Scanner, &Captures) -> Step);

/// The first rule that matches the start of the remaining text takes it.
static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let rule = |pattern: &str, action| -> Rule {
        (Regex::new(&format!("^(?-u:{pattern})")).expect("a valid pattern"), action)
    };
    vec![
        rule(r"[t ]\d{1,2}:\d\d(:\d\d(\.\d+)?)? ?([ap]\.?m\b|z\b|[+-]\d\d(:?\d\d)?\b)?", |_, _| {
            Ok(())
        }),
        rule(r"-|\.\.+|/|(to|through|thru|until|till)\b", |s, _| s.range()),
        rule(r"not? (before|earlier than|after|later than)\b", |s, c| {
            let is_earliest = c[1].starts_with(['b', 'e']);
            *if is_earliest { &mut s.found.open_end } else { &mut s.found.open_start } = true;
            s.bounds += 1;
            s.list()
        }),
        // A correction replaces what was written; a bulk date and "undated" add nothing to a range.
        rule(r"i\.? ?e\b", |s, _| {
            s.found.mentions.last_mut().into_iter().for_each(|last| last.years = None);
            Ok(())
        }),
        rule(r"bulk\b[ -~]*|undated$", |s, _| {
            s.divider = None;
            Ok(())
        }),
        rule(r"(\d{1,2})[-/. ]+(i[vx]|[vx]i{0,3}|i{1,3})[-/. ]+([12]\d{3})\b", |s, c| {
            let month = ROMAN_MONTHS.split(' ').position(|month| *month == c[2]).unwrap_or(12) + 1;
            s.numeric(&c[3], &month.to_string(), &c[1])
        }),
        rule(r"[;|&]|(and|or)\b", |s, _| s.list()),
        rule(r"[ ,.]|(a\.?d|c\.?e|century|cent|of|the|on|in|from|between|recorded)\b", |_, _| {
            Ok(())
        }),
        rule(r"([12][\dx]{3})[-/.]([\dx]{1,2})[-/.]([\dx]{1,2})", |s, c| {
            s.numeric(&c[1], &c[2], &c[3])
        }),
        rule(r"([12]\d{3})(\d\d)(\d\d)\b", |s, c| s.numeric(&c[1], &c[2], &c[3])),
        rule(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d\d)\b", |s, c| {
            s.day_and_month(&c[1], &c[2], &c[3])
        }),
        rule(r"(\d{1,2})[-/]([a-z]{3,9})[-/](\d{4}|\d\d)\b", |s, c| {
            let year = s.year(&c[3])?.to_string();
            s.numeric(&year, &month_named(&c[2])?.to_string(), &c[1])
        }),
        rule(r"([12]\d{3})[-/]([a-z]{3})[-/](\d{1,2})\b", |s, c| {
            s.numeric(&c[1], &month_named(&c[2])?.to_string(), &c[3])
        }),
        rule(r"(\d{1,2})[-/.]([12]\d{3})\b", |s, c| s.numeric(&c[2], &c[1], "xx")),
        rule(r"(0?[1-9]|1[0-2])/(3[2-9]|[4-9]\d)$", |s, c| {
            s.numeric(&s.year(&c[2])?.to_string(), &c[1], "xx")
        }),
        rule(r"([12]\d{3})s([1-4])\b", |s, c| {
            s.years(masked(&format!("{:x<4}", &c[1][..number(&c[2]) as usize])))
        }),
        rule(r"([12]\d{3})\.0\b", |s, c| s.years(masked(&c[1]))),
        rule(r"(\d{3}0|'?\d0)'?s\b", |s, c| s.decade(&c[1])),
        rule(r"([12][\dx]{3})([-/.])([\dx]{1,2})('?s)?\b", |s, c| {
            s.year_and_more(&c[1], &c[2], &c[3], c.get(4).is_some())
        }),
        rule(r"([12][\dx]{3})(-([a-z]{3})\b|\b)", |s, c| {
            s.years(masked(&c[1]))?;
            c.get(3).map_or(Ok(()), |word| s.word(word.as_str()))
        }),
        rule(r"\d{5}\b", |_, _| Err(DateError::DayNumber)),
        rule(r"(\d\d)(st|nd|rd|th)? ?c\b", |s, c| s.century(number(&c[1]))),
        rule(r"(\d{1,2})(st|nd|rd|th)\b", |s, c| {
            if s.of_centuries { s.century(number(&c[1])) } else { s.day(number(&c[1])) }
        }),
        rule(r"'(\d\d)\b", |s, c| s.year(&c[1]).and_then(|year| s.years((year, year)))),
        rule(r"\d{1,2}\b", |s, c| s.short_number(&c[0])),
        rule(r"(early|mid|late|pre|post)-|([a-z]{3})-(\d\d|\d{4})$", |s, c| {
            s.word(c.get(1).or(c.get(2)).map_or("", |word| word.as_str()))?;
            c.get(3)
                .map_or(Ok(()), |year| s.year(year.as_str()).and_then(|year| s.years((year, year))))
        }),
        rule(r"[a-z]+", |s, c| s.word(&c[0])),
    ]
});

pub fn scan(text: &str, this_year: i16) -> Result<Expression, DateError> {
    let (text, doubtful) = tidied(text);
    let mut scanner = Scanner {
        this_year,
        of_centuries: text.contains("cent") || text.ends_with(" c."),
        ..Scanner::default()
    };
    scanner.found.approximate = doubtful;
    let mut rest = text.as_str();
    while !rest.is_empty() {
        let matched =
            RULES.iter().find_map(|(pattern, action)| Some((pattern.captures(rest)?, action)));
        let (captures, action) = matched.ok_or_else(|| DateError::Unreadable(rest.into()))?;
        action(&mut scanner, &captures)?;
        rest = &rest[captures[0].len()..];
    }
    scanner.finish()
}

/// The text with one spelling for dashes and unknown digits, and whether it had marks of doubt.
fn tidied(text: &str) -> (String, bool) {
    static UNDATED: LazyLock<Regex> = LazyLock::new(|| {
        let words = r"[ns]\.? ?d|n/a|none|un(dated|k|kn)|(date )?(unknown|not (dated|known|recorded))|no date|.*not identified|[ux0]{4}(-[ux0]{2}){0,2}";
        Regex::new(&format!(r"^\W*({words})?\W*$")).expect("a valid pattern")
    });
    static UNKNOWN_DIGITS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\b[12](\d\d[-_?]|\d[-_?]{2}|[\dux]{3}(-[\dux]{2}\b){0,2})")
            .expect("a valid pattern")
    });
    let text = text
        .to_lowercase()
        .replace(['–', '—', '‐', '‑', '−'], "-")
        .replace('’', "'")
        .replace('｜', "|");
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if UNDATED.is_match(&text) {
        return (String::new(), false);
    }
    let text = UNKNOWN_DIGITS.replace_all(&text, |found: &Captures| {
        let (year, rest) = found[0].split_at(found[0].ceil_char_boundary(4));
        year.replace(['-', '_', '?', 'u'], "x") + &rest.replace('u', "x")
    });
    let plain = text.replace(['?', '~', '%', '[', ']', '(', ')', '{', '}', '<', '>', '©'], "");
    (plain.trim().into(), text.contains(['?', '~', '%', '[']))
}

fn number(digits: &str) -> i16 {
    digits.parse().unwrap_or(0)
}

/// The bounds of a number in which `x` is any digit.
fn masked(digits: &str) -> Bounds {
    (number(&digits.replace('x', "0")), number(&digits.replace('x', "9")))
}

/// A month or a day. Zeros and `xx` leave it unknown.
fn up_to(digits: &str, most: i16) -> Result<Option<Bounds>, DateError> {
    match masked(digits) {
        (0, 0 | 99) => Ok(None),
        (low, _) if low > most => Err(DateError::Impossible),
        (low, high) => Ok(Some((low.max(1), high.min(most)))),
    }
}

fn month_named(word: &str) -> Result<i16, DateError> {
    let found = (1..).zip(MONTHS).find(|(_, name)| word.len() >= 3 && name.starts_with(word));
    found.map(|(month, _)| month).ok_or_else(|| DateError::Unreadable(word.into()))
}

#[derive(Default)]
struct Scanner {
    found: Expression,
    this_year: i16,
    /// Ordinals are centuries, not days.
    of_centuries: bool,
    /// Whether the last thing read divides two dates, and if so whether as a range.
    divider: Option<bool>,
    /// "Before" or "after" leaves out the date itself.
    excluded: bool,
    /// How many words such as "before" and "after" there have been.
    bounds: u8,
}

impl Scanner {
    fn add(&mut self, mut mention: Mention) -> Step {
        let divider = self.divider.take();
        mention.ends_range = divider == Some(true);
        if divider.is_some()
            || !self.found.mentions.last_mut().is_some_and(|last| last.absorb(mention))
        {
            self.found.mentions.push(mention);
        }
        Ok(())
    }

    fn range(&mut self) -> Step {
        self.found.open_start |= self.found.mentions.is_empty();
        self.divider = Some(true);
        Ok(())
    }

    fn list(&mut self) -> Step {
        self.divider = Some(false);
        Ok(())
    }

    fn years(&mut self, years: Bounds) -> Step {
        if let Some(last) = self.found.mentions.last_mut()
            && last.months == Some(EITHER_WINTER)
            && last.years == Some((years.0 - 1, years.1 - 1))
        {
            (last.months, self.divider) = (Some(SEASONS[3]), None);
            return Ok(());
        }
        self.add(Mention { years: Some(years), ..Mention::default() })
    }

    fn months(&mut self, months: Bounds) -> Step {
        self.add(Mention { months: Some(months), ..Mention::default() })
    }

    fn day(&mut self, day: i16) -> Step {
        self.add(Mention { days: Some((day, day)), ..Mention::default() })
    }

    fn numeric(&mut self, year: &str, month: &str, day: &str) -> Step {
        let (months, days) = (up_to(month, 12)?, up_to(day, 31)?);
        self.add(Mention {
            years: Some(masked(year)),
            months,
            days: months.and(days),
            ..Mention::default()
        })
    }

    /// Two digits are a year of the 1900s, unless that year of this century has come too.
    fn year(&self, digits: &str) -> Result<i16, DateError> {
        match number(digits) {
            year if digits.len() == 4 => Ok(year),
            year if 2000 + year > self.this_year => Ok(1900 + year),
            _ => Err(DateError::Ambiguous(format!(
                "the year may be 19{digits} or 20{digits}; write it in full"
            ))),
        }
    }

    fn day_and_month(&mut self, first: &str, second: &str, year: &str) -> Step {
        let (a, b) = (number(first), number(second));
        if a > 31 && year.len() == 2 {
            return self.numeric(&self.year(first)?.to_string(), second, year);
        }
        if a != b && (1..=12).contains(&a) && (1..=12).contains(&b) {
            let year = self.year(year).map_or("YYYY".into(), |year| year.to_string());
            return Err(DateError::Ambiguous(format!(
                "either number may be the month; write {year}-{a:02}-{b:02} or {year}-{b:02}-{a:02}"
            )));
        }
        let (month, day) = if a > 12 || a == 0 { (second, first) } else { (first, second) };
        self.numeric(&self.year(year)?.to_string(), month, day)
    }

    fn decade(&mut self, digits: &str) -> Step {
        let start = self.year(digits.trim_start_matches('\''))?;
        match start {
            1900 => Err(DateError::Ambiguous(
                "it may be a decade or a century; write 190X or 19XX".into(),
            )),
            ..1900 if start % 100 == 0 => self.years((start, start + 99)),
            _ => self.years((start, start + 9)),
        }
    }

    fn century(&mut self, ordinal: i16) -> Step {
        self.years((ordinal * 100 - 99, ordinal * 100))
    }

    /// `1969-07` is a month, `1968-21` a season in EDTF, and `1939-45` a run of years.
    /// `2015-21` may be either.
    fn year_and_more(&mut self, year: &str, divider: &str, more: &str, is_decade: bool) -> Step {
        let (start, code) = (number(year), number(more));
        let end = start - start % 100 + code;
        let next_year = divider == "/" && more.len() == 2 && (start + 1) % 100 == code;
        if code <= 12 && !next_year && !is_decade {
            return self.numeric(year, more, "xx");
        }
        let likely_years = end > start && end <= self.this_year && (code > 24 || end - start <= 10);
        if likely_years && divider == "-" && !is_decade && (21..=24).contains(&code) {
            let season = ["Spring", "Summer", "Autumn", "Winter"][code as usize - 21];
            return Err(DateError::Ambiguous(format!(
                "it may be a season or a span of years; write {season} {start} or {start}-{end}"
            )));
        }
        let months = match code {
            _ if likely_years || next_year || is_decade => None,
            21..=28 => Some(SEASONS[(code as usize - 21) % 4]),
            29..=32 => Some(SEASONS[(code as usize - 27) % 4]),
            33..=36 => Some((3 * (code - 33) + 1, 3 * (code - 32))),
            37..=39 => Some((4 * (code - 37) + 1, 4 * (code - 36))),
            40..=41 => Some((6 * (code - 40) + 1, 6 * (code - 39))),
            _ => None,
        };
        self.years(masked(year))?;
        if let Some(months) = months {
            return self.months(months);
        }
        self.range()?;
        let end = if next_year { start + 1 } else { end };
        self.years((end, if is_decade { end + 9 } else { end }))
    }

    /// A day if it can be one, and otherwise a year.
    fn short_number(&mut self, digits: &str) -> Step {
        let value = number(digits);
        let has_day = self.divider.is_none()
            && self.found.mentions.last().is_some_and(|last| last.days.is_some());
        let lacks_year = self.found.mentions.iter().all(|mention| mention.years.is_none());
        if value > 31 || digits.len() == 2 && has_day && lacks_year {
            let year = self.year(digits)?;
            return self.years((year, year));
        }
        self.day(value)
    }

    fn word(&mut self, word: &str) -> Step {
        let third = |third| Mention { third: Some(third), ..Mention::default() };
        let has_date = self.found.mentions.iter().any(|mention| mention.years.is_some());
        self.bounds += u8::from(["before", "after", "pre", "post"].contains(&word));
        match word {
            "c" | "ca" | "circa" | "about" | "around" | "approx" | "approximately" | "est"
            | "estimated" | "possibly" | "probably" | "perhaps" => self.found.approximate = true,
            "before" | "pre" | "prior" | "earlier" => {
                (self.found.open_start, self.excluded) = (true, !has_date)
            }
            "after" | "post" | "later" => (self.found.open_end, self.excluded) = (true, !has_date),
            "present" | "unknown" | "since" | "onwards" if has_date || word == "since" => {
                self.found.open_end = true
            }
            "early" => self.add(third(0))?,
            "mid" | "middle" => self.add(third(1))?,
            "late" => self.add(third(2))?,
            "christmas" => self.months((12, 12))?,
            "spring" => self.months(SEASONS[0])?,
            "summer" => self.months(SEASONS[1])?,
            "autumn" | "fall" => self.months(SEASONS[2])?,
            "winter" => self.months(EITHER_WINTER)?,
            _ if word.len() >= 3 && WEEKDAYS.iter().any(|name| name.starts_with(word)) => {}
            _ => month_named(word).and_then(|month| self.months((month, month)))?,
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Expression, DateError> {
        self.found.open_end |= self.divider == Some(true);
        // "After 1945, before 1950" is closed at both ends.
        if self.found.open_start && self.found.open_end && self.bounds == 2 {
            (self.found.open_start, self.found.open_end) = (false, false);
        }
        if let ([only], true) = (self.found.mentions.as_mut_slice(), self.excluded) {
            let (first, last) = only.days()?;
            let day = if self.found.open_start { first.yesterday() } else { last.tomorrow() };
            let day = day.map_err(|_| DateError::Impossible)?;
            let [years, months, days] =
                [day.year(), day.month().into(), day.day().into()].map(|n| Some((n, n)));
            *only = Mention { years, months, days, ..Mention::default() };
        }
        Ok(self.found)
    }
}
