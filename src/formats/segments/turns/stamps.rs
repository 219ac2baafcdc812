//! Time stamps as people and programs spell them. Whether one is a stamp or was said is not decided here.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// A file does not state its frame rate. Any usual one is within a fifth of a second of this.
const FRAME_MS: f64 = 40.0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Notation {
    /// `1:02`, `0:01:02.5`, `00.01.02`, `(1.02)`, `1'02"`
    #[default]
    Clock,
    /// `01:00:01:12`, whose last number counts frames.
    Timecode,
    /// `10:02 AM`
    TimeOfDay,
    /// `1 minute 2 seconds`, `1m2s`
    Spelled,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Stamp {
    pub start_ms: u32,
    pub end_ms: Option<u32>,
    pub notation: Notation,
}

/// What may be a stamp, in a line.
#[derive(Debug, Clone)]
pub struct Mention {
    pub stamp: Stamp,
    /// With its brackets.
    pub at: Range<usize>,
    /// The bracket that opens it, if that closes it too.
    pub bracket: Option<char>,
    /// It has hours, minutes and seconds.
    pub is_long: bool,
    /// Its first number is nought, as no time that is said is.
    pub is_from_zero: bool,
    /// Its first number has two digits.
    pub is_padded: bool,
}

impl Mention {
    /// Speech is not written so, at least where a turn begins.
    pub fn is_unspoken(&self) -> bool {
        match self.stamp.notation {
            Notation::Clock => self.is_from_zero || self.is_long || self.bracket.is_some(),
            Notation::Timecode => true,
            Notation::TimeOfDay => false,
            Notation::Spelled => self.is_from_zero,
        }
    }
}

static SPELLED_PART: LazyLock<Regex> = LazyLock::new(|| pattern(r"([0-9.]+) ?(\pL+)"));
static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    let long = r"[0-9]{1,2}[:;][0-9]{1,2}[:;][0-9]{1,2}(?:[:;][0-9]{2,3}|[.,][0-9]{1,7})?";
    let short = r"[0-9]{1,3}:[0-5][0-9](?:[.,][0-9]{1,3})?";
    let clock = format!(r"(?:{long}|{short}|0[0-9]\.[0-5][0-9]\.[0-5][0-9](?:\.[0-9]{{1,3}})?)");
    let unit = "(?:hours?|hrs?|horas?|heures?|stunden?|min(?:s|ut[eo][sn]?)?|se[ckg](?:s|[ou]nd[eo]?[sn]?)?|[hms])";
    let part = format!(r"[0-9]{{1,3}}(?:\.[0-9]{{1,3}})? ?{unit}");
    let spelled = format!(r"{part}(?:,? ?{part}){{0,2}}");
    let seconds = r"[0-9]{1,6}\.[0-9]{2,6}s?";
    let dash = r"(?: ?(?:-{1,2}>|[-–—→]) ?|\] ?\[)";
    let ways = [
        "((?:0?[1-9]|1[0-2])(?::[0-5][0-9]){1,2} ?(?:[AP]M|[ap]m))".into(),
        // Only long times can be told from speech with no dash between them.
        format!(r"({long})(?:,|[ \t]+)({long})"),
        format!(r"({clock})(?:(?:{dash}| to )({clock}))?"),
        format!(r"({seconds})(?:{dash}|\t)({seconds})"),
        // A copy of a web page has the time for screen readers, and then again for the eye.
        format!(r"({spelled})(?:{dash}({spelled})|{clock})?"),
        r"(?<dotted>[0-9]{1,3}\.[0-5][0-9])".into(),
    ];
    let primed = r#"(?<primed>[0-9]{1,3}['’′][0-5][0-9])(?:["”″]|'')"#;
    // f4 writes tenths as in #00:00:04-2#.
    pattern(&format!(r"(?-u:\b)(?:(?:{})(?:-[0-9]#|(?-u:\b))|{primed})", ways.join("|")))
});

fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

/// All that may be stamps in a line, from left to right.
pub fn mentions(line: &str) -> impl Iterator<Item = Mention> {
    MENTION.captures_iter(line).filter_map(|found| mention(line, &found))
}

/// The stamp that is all of a table's cell.
pub fn whole(cell: &str) -> Option<Stamp> {
    mentions(cell).next().filter(|found| found.at == (0..cell.len())).map(|found| found.stamp)
}

fn mention(line: &str, found: &Captures) -> Option<Mention> {
    let mut times = found.iter().skip(1).flatten().map(|time| time.as_str());
    let (first, is_dotted) = (times.next()?, found.name("dotted").is_some());
    let first: &str = &match is_dotted || found.name("primed").is_some() {
        true => first.replace(|c: char| !c.is_ascii_digit(), ":"),
        false => first.into(),
    };
    let (start_ms, notation) = time(first)?;
    let end_ms = times.next().and_then(time).map(|(ms, _)| ms).filter(|ms| *ms >= start_ms);
    let whole = found.get(0)?;
    let mut at = whole.start()..whole.end() - usize::from(whole.as_str().ends_with('#'));
    let (before, after) = (line[..at.start].trim_end(), line[at.end..].trim_start());
    let brackets = ["[]", "()", "{}", "<>", "##"].map(|pair| pair.split_at(1));
    let pair =
        brackets.iter().find(|(open, close)| before.ends_with(open) && after.starts_with(close));
    if pair.is_some() {
        at = before.len() - 1..line.len() - after.len() + 1;
    } else if is_dotted {
        // Without brackets it is a number.
        return None;
    }
    let digits = first.split(|c: char| !c.is_ascii_digit()).next()?;
    let is_fraction = notation == Notation::Spelled && first[digits.len()..].starts_with('.');
    Some(Mention {
        stamp: Stamp { start_ms, end_ms, notation },
        at,
        bracket: pair.and_then(|(open, _)| open.chars().next()),
        is_long: first.matches([':', ';']).count() > 1,
        is_from_zero: digits.bytes().all(|digit| digit == b'0') && !is_fraction,
        is_padded: digits.len() == 2,
    })
}

fn time(text: &str) -> Option<(u32, Notation)> {
    let number = |digits: &str| digits.trim().replace(',', ".").parse::<f64>().ok();
    let of_clock =
        |parts: &[&str]| parts.iter().try_fold(0.0, |sum, part| Some(sum * 60.0 + number(part)?));
    let is_dotted = !text.contains(':') && text.matches('.').count() > 1;
    let parts = Vec::from_iter(match is_dotted {
        true => text.splitn(3, &['.'][..]),
        false => text.splitn(4, &[':', ';'][..]),
    });
    let (seconds, notation) = match parts[..] {
        [_, _, ..] if text.ends_with(['m', 'M']) => {
            let (hour, minute) = (number(parts[0])?, number(parts[1].get(..2)?)?);
            let afternoon = if text.contains(['p', 'P']) { 12.0 } else { 0.0 };
            (((hour % 12.0 + afternoon) * 60.0 + minute) * 60.0, Notation::TimeOfDay)
        }
        _ if text.ends_with(char::is_alphabetic) => {
            let part = |part: Captures| {
                let unit = part[2].starts_with('m').then_some(60.0);
                let is_hours = part[2].starts_with('h') || part[2].starts_with("st");
                Some(number(&part[1])? * unit.unwrap_or(if is_hours { 3600.0 } else { 1.0 }))
            };
            (SPELLED_PART.captures_iter(text).map(part).sum::<Option<f64>>()?, Notation::Spelled)
        }
        [_, _, _, frames] if frames.len() == 2 => {
            let rest = (number(frames)? * FRAME_MS).min(999.0);
            (of_clock(&parts[..3])? + rest / 1000.0, Notation::Timecode)
        }
        [_, _, _, ms] => (of_clock(&parts[..3])? + number(ms)? / 1000.0, Notation::Clock),
        _ => (of_clock(&parts)?, Notation::Clock),
    };
    Some(((seconds * 1000.0).round() as u32, notation))
}
