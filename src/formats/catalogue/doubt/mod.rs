//! Whether a cell may bear on who may hear its recording. It does, unless it is seen to describe.

mod prose;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::headings::{is_access, is_embargo, simplified};
use super::row::has_extension;
use super::{Column, Description, Field, Meaning, Meanings, heading_key};
use crate::date::{DateError, DateRange};
use crate::text::{folded, is_stop_word, tokens};
pub use prose::asks_for_care;
use prose::is_year_to_come;
use vocabulary::*;

/// A cell of so many words is read as prose.
const PROSE_WORDS: usize = 12;
const NOTHING: [&str; 5] = ["", "n a", "na", "unknown", "nd"];
const OPEN: [&str; 3] = ["public", "open access", "unrestricted"];

/// A cell that holds its row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Doubt {
    pub heading: String,
    pub cell: String,
    /// Staff have said which values of the column allow publishing, and this is not one.
    pub is_refusal: bool,
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        const SHOWN: usize = 200;
        let Self { heading, cell, is_refusal } = self;
        match &cell[..cell.floor_char_boundary(SHOWN)] {
            "" => write!(f, "its \"{heading}\" column is empty")?,
            start if start == cell => write!(f, "its \"{heading}\" column says \"{cell}\"")?,
            start => write!(f, "its \"{heading}\" column says \"{start}…\"")?,
        }
        f.write_str(if *is_refusal { ", which does not allow publishing" } else { "" })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Hearken reads it, and it holds nothing.
    Understood,
    /// Another column like `access`.
    Access,
    /// Named for leave to publish, which an empty cell may therefore lack.
    Permission,
    /// Named for what is kept back, so an empty cell keeps nothing back.
    Restriction,
    /// Named for some other standing, such as "Status".
    Status,
    Rights,
    Dates,
    /// A field of the record.
    Field,
    Describing,
    PartlyDescribing,
    Notes,
    Unknown,
}

/// Judges the cells of one column.
pub struct Judge<'a> {
    heading: &'a str,
    kind: Kind,
    meaning: Option<&'a Meaning>,
    /// The column is ticked for some rows, so the lack of a tick says something too.
    has_ticks: bool,
}

impl<'a> Judge<'a> {
    pub fn new(heading: &'a str, column: &Column, meanings: &'a Meanings) -> Self {
        let kind = match column {
            Column::Known(Field::Rights) => Kind::Rights,
            Column::Known(Field::Date | Field::Digitised) => Kind::Dates,
            Column::Known(Field::Clips) => Kind::Understood,
            Column::Known(_) => Kind::Field,
            Column::Other(heading) => kind_of(heading),
        };
        Self { heading, kind, meaning: meanings.of(heading), has_ticks: false }
    }

    pub fn having<'c>(self, mut cells: impl Iterator<Item = &'c str>) -> Self {
        let is_open = matches!(self.kind, Kind::Unknown | Kind::PartlyDescribing);
        Self { has_ticks: is_open && cells.any(|cell| is_yes_or_no(cell, &tokens(cell))), ..self }
    }

    pub fn doubt(&self, cell: &str) -> Option<Doubt> {
        let holds = match self.meaning {
            Some(Meaning::Allow(values)) => {
                let is_silent = cell.is_empty()
                    && matches!(
                        self.kind,
                        Kind::Restriction
                            | Kind::Understood
                            | Kind::Rights
                            | Kind::Dates
                            | Kind::Field
                            | Kind::Notes
                    );
                !is_silent && !values.iter().any(|value| is_same(value, cell))
            }
            // It reaches here only as the second of two such columns.
            Some(meaning) if meaning.is_field("access") => !OPEN.contains(&&*folded(cell)),
            Some(_) => false,
            None if cell.is_empty() => self.wants_a_value(),
            None => self.may_bear_on_access(cell),
        };
        let is_refusal = matches!(self.meaning, Some(Meaning::Allow(_)));
        holds.then(|| Doubt { heading: self.heading.into(), cell: cell.into(), is_refusal })
    }

    fn wants_a_value(&self) -> bool {
        self.kind == Kind::Permission || self.has_ticks
    }

    fn may_bear_on_access(&self, cell: &str) -> bool {
        let words = tokens(cell);
        let plain = words.join(" ");
        let is_bare_number = cell.bytes().all(|byte| byte.is_ascii_digit());
        let is_date_to_come = || DateRange::parse(cell) == Err(DateError::Future);
        // A label in capitals looks like a name, so no name excuses a word of restricting.
        let is_cautious = || {
            RESTRICTING.any_of(&words)
                || !is_name(cell)
                    && [&NEGATION, &RELEASING, &UNTIL].iter().any(|list| list.any_of(&words))
        };
        match self.kind {
            Kind::Understood => false,
            Kind::Access => !OPEN.contains(&&*plain) && !["open", "published"].contains(&&*plain),
            Kind::Permission => !OPEN.contains(&&*plain) && !self.is_about_another_thing(cell),
            Kind::Restriction | Kind::Status => !OPEN.contains(&&*plain),
            Kind::Dates => is_date_to_come() || asks_for_care(cell),
            Kind::Field => asks_for_care(cell),
            _ if is_link(cell) => false,
            Kind::Rights => !is_licence(cell),
            Kind::Describing | Kind::PartlyDescribing if is_bare_number => {
                let is_tick = self.kind == Kind::PartlyDescribing && is_yes_or_no(cell, &words);
                is_tick || is_year_to_come(cell) && DATE_HEADING.any_of(&self.words())
            }
            _ if is_yes_or_no(cell, &words) || is_date_to_come() || asks_for_care(cell) => true,
            Kind::Describing => false,
            Kind::PartlyDescribing => words.len() < PROSE_WORDS && is_cautious(),
            Kind::Notes | Kind::Unknown => {
                !NOTHING.contains(&&*plain) && !is_technical(cell, self.kind == Kind::Unknown)
            }
        }
    }

    fn words(&self) -> Vec<String> {
        words_of(self.heading)
    }

    /// Such as the file under "Access copy", or a past year under "Publication date".
    fn is_about_another_thing(&self, cell: &str) -> bool {
        is_link(cell) && (cell.contains("://") || FILE_HEADING.any_of(&self.words()))
            || is_past_date(cell) && DATE_HEADING.any_of(&self.words())
    }
}

impl Description {
    /// Those of its filled cells.
    pub fn doubts(&self, meanings: &Meanings) -> Vec<Doubt> {
        let judged = |column: Column| {
            let cell = Some(self.get(&column)).filter(|cell| !cell.is_empty())?;
            Judge::new(column.label(), &column, meanings).doubt(cell)
        };
        self.columns().filter_map(judged).collect()
    }
}

impl Doubt {
    /// For a cell that its catalogue left empty.
    pub fn of_blank(heading: &str, meanings: &Meanings) -> Option<Self> {
        Judge::new(heading, &Column::Other(heading.into()), meanings).doubt("")
    }

    /// Judges its cell anew, now that staff have said something of its column.
    pub fn again(self, meanings: &Meanings) -> Option<Self> {
        match meanings.of(&self.heading) {
            None => Some(Self { is_refusal: false, ..self }),
            Some(Meaning::Allow(_)) => {
                Judge::new(&self.heading, &Column::Other(self.heading.clone()), meanings)
                    .doubt(&self.cell)
            }
            Some(_) => None,
        }
    }

    pub fn is_about(&self, heading: &str) -> bool {
        heading_key(&self.heading) == heading_key(heading)
    }
}

/// "ReleaseForm" is two words.
fn words_of(heading: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in heading.chars() {
        let starts_word = letter.is_uppercase() && spaced.ends_with(char::is_lowercase);
        spaced.extend(starts_word.then_some(' ').into_iter().chain([letter]));
    }
    tokens(&spaced)
}

fn kind_of(heading: &str) -> Kind {
    let words = words_of(heading);
    let is_filler = |word: &&String| {
        is_stop_word(word)
            || word.starts_with(char::is_numeric)
            || ["dc", "dcterms", "de", "del", "du", "der"].contains(&word.as_str())
    };
    let describes = |word: &String| DESCRIBING.has(word);
    let is_layout =
        words.last().is_some_and(|word| ["template", "name", "title"].contains(&word.as_str()));
    let is_of_the_carrier =
        |word: &String| word == "condition" || TECHNICAL.has(word) || word == "physical";
    if is_embargo(heading) || simplified(heading) == "dateisapproximate" {
        Kind::Understood
    } else if heading.ends_with(" in the file") {
        Kind::Field
    } else if is_access(heading) {
        Kind::Access
    } else if words == ["state"] || words == ["level", "of", "description"] {
        Kind::PartlyDescribing
    } else if RESTRICTING.any_of(&words)
        || ALWAYS_RESTRICTING.any_of(&words)
        || RESTRICTION_HEADING.any_of(&words)
    {
        if words.iter().all(is_of_the_carrier) { Kind::Notes } else { Kind::Restriction }
    } else if RIGHTS_HEADING.any_of(&words) {
        if OWNER_HEADING.any_of(&words) { Kind::PartlyDescribing } else { Kind::Rights }
    } else if !is_layout && (RELEASING.any_of(&words) || ACCESS_HEADING.any_of(&words)) {
        let is_about_leave = RELEASING.any_of(&words) || words.iter().any(|word| word == "signed");
        if is_about_leave && !NOTES_HEADING.any_of(&words) {
            Kind::Permission
        } else {
            Kind::Status
        }
    } else if NOTES_HEADING.any_of(&words) || words.first().is_some_and(|word| word == "column") {
        Kind::Notes
    } else if !words.iter().any(describes) {
        Kind::Unknown
    } else if words.iter().filter(|word| !is_filler(word)).all(describes) {
        Kind::Describing
    } else {
        Kind::PartlyDescribing
    }
}

fn is_same(one: &str, other: &str) -> bool {
    one.trim() == other || !folded(one).is_empty() && folded(one) == folded(other)
}

/// Ticks and crosses too, and a yes or no with a remark after it.
fn is_yes_or_no(cell: &str, words: &[String]) -> bool {
    let first = tokens(cell.split([',', ';', '(', ':']).next().unwrap_or(cell));
    let is_mark = words.is_empty() && !cell.chars().all(|sign| "-–—".contains(sign));
    is_mark
        || ["0", "1", "-1"].contains(&cell)
        || matches!(&first[..], [word] if YES_OR_NO.has(word))
}

fn is_link(cell: &str) -> bool {
    let is_one = |part: &str| {
        !part.contains(' ') && (part.contains("://") || has_extension(part) || part.contains('@'))
    };
    super::listed(cell).all(is_one) && cell.contains(char::is_alphanumeric)
}

/// Two or more words with capitals, as people, places and works have.
fn is_name(cell: &str) -> bool {
    let words: Vec<&str> =
        cell.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let is_proper = |word: &&str| word.starts_with(char::is_uppercase);
    words.iter().filter(|word| is_proper(word)).count() > 1
        && cell.contains(char::is_lowercase)
        && words.iter().all(|word| is_proper(word) || word.len() <= 3)
}

/// A year of two digits may be in either century.
fn is_past_date(cell: &str) -> bool {
    cell.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() >= 4)
        && matches!(DateRange::parse(cell), Ok(Some(_)))
}

/// Numbers, lengths, past dates, words about the carrier and, if it `may_be_code`, shelf marks.
fn is_technical(cell: &str, may_be_code: bool) -> bool {
    let parts: Vec<&str> =
        cell.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).collect();
    let has_digits = cell.contains(|c: char| c.is_ascii_digit());
    let is_code = |part: &str| {
        may_be_code && has_digits && part.len() <= 5 && part.chars().all(|c| c.is_ascii_uppercase())
    };
    let is_cautious = |word: &str| {
        [&RESTRICTING, &UNTIL, &RELEASING].iter().any(|list| list.has(word))
            || NEGATION.has(word) && !has_digits
    };
    let fits = |part: &&str| {
        let word = folded(part);
        let is_numbered = part.contains(|c: char| c.is_ascii_digit()) && part.is_ascii();
        let is_letter = part.len() == 1 && parts.len() > 1;
        !is_cautious(&word) && (is_numbered || is_letter || is_code(part) || TECHNICAL.has(&word))
    };
    let is_short_date = parts.len() == 3
        && !cell.contains(':')
        && parts.iter().all(|part| part.len() <= 2 && part.parse::<u8>().is_ok());
    let has_year_to_come =
        parts.iter().any(|part| is_year_to_come(part)) && !parts.iter().any(|part| is_code(part));
    !is_short_date && !has_year_to_come && (is_past_date(cell) || parts.iter().all(fits))
}

/// Each of its sentences names an owner or terms of reuse, and none keeps anything back.
fn is_licence(cell: &str) -> bool {
    static FORMULA: LazyLock<Regex> = LazyLock::new(|| {
        let formulas = [
            "no (known )?(copyright )?restrictions|no copyright|public domain|derechos reservados",
            "(educational|non-?commercial) use only|teaching and research|for more information",
            "for (any |all )?(other|further|commercial) (uses?|purposes)",
        ];
        Regex::new(&format!("(?i){}", formulas.join("|"))).expect("a valid pattern")
    });
    let (mut states_terms, rest) = (false, FORMULA.replace_all(cell, "copyright"));
    for sentence in rest.split([';', '\n']).flat_map(|part| part.split(". ")) {
        let words = tokens(sentence);
        let limits = [&RESTRICTING, &LIFETIME, &CONFINING];
        let is_statement = LICENSING.any_of(&words)
            || sentence.contains('©')
            || is_name(sentence) && !NEGATION.any_of(&words)
            || OPEN.contains(&&*words.join(" "));
        // An initial, a year or an address may stand between full stops.
        let is_scrap = words.len() < 2 && !NEGATION.any_of(&words) || is_link(sentence.trim());
        if !is_statement && !is_scrap
            || limits.iter().any(|list| list.any_of(&words))
            || words.iter().any(|word| is_year_to_come(word))
        {
            return false;
        }
        states_terms |= is_statement;
    }
    states_terms && !asks_for_care(&rest)
}
