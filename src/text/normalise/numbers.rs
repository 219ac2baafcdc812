//! Numbers in words or digits, read as a value and written in one way.

const UNITS: [&str; 20] = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
];
const TENS: [&str; 8] =
    ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];
const SCALES: [(&str, u128); 5] = [
    ("hundred", 100),
    ("thousand", 1_000),
    ("million", MILLION),
    ("billion", 1_000 * MILLION),
    ("trillion", MILLION * MILLION),
];
const MILLION: u128 = 1_000_000;
const IRREGULAR_ORDINALS: [(&str, u128); 7] = [
    ("first", 1),
    ("second", 2),
    ("third", 3),
    ("fifth", 5),
    ("eighth", 8),
    ("ninth", 9),
    ("twelfth", 12),
];
const DECIMALS: usize = 6;
/// Values count in millionths, so that decimals are exact.
pub const ONE: u128 = 10_u128.pow(DECIMALS as u32);
/// Longer runs of digits are codes, not amounts.
const MAX_DIGITS: usize = 15;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Form {
    Cardinal,
    Ordinal,
    /// As in "the 1930s".
    Plural,
}

#[derive(Debug, Clone, Copy)]
pub struct Number {
    pub value: u128,
    pub form: Form,
    /// How many words it took.
    pub used: usize,
}

/// Whether a number can begin with this word.
pub fn may_begin(word: &str) -> bool {
    word == "a" || word.starts_with(|c: char| c.is_ascii_digit()) || named(word).is_some()
}

/// The number that `words` begin with.
pub fn read(words: &[&str]) -> Option<Number> {
    let first = group(words)?;
    year(first, words).or_else(|| Some(scaled(first, words)))
}

pub fn is_number_word(word: &str) -> bool {
    named(word).is_some()
}

/// The words that a token in digits is said with: "1941" has "nineteen", "forty" and "one".
pub fn number_parts(token: &str) -> Vec<&'static str> {
    fn say(whole: u128, words: &mut Vec<&'static str>) {
        match SCALES.iter().rfind(|(_, scale)| whole >= *scale) {
            Some((name, scale)) => {
                say(whole / scale, words);
                words.push(name);
                say(whole % scale, words);
            }
            None if whole >= 20 => {
                words.push(TENS[whole as usize / 10 - 2]);
                say(whole % 10, words);
            }
            None => words.extend((whole > 0).then(|| UNITS[whole as usize])),
        }
    }
    let mut words = Vec::new();
    let Some(Number { value, form, .. }) = in_digits(token) else { return words };
    match value / ONE {
        year @ (1100..2000 | 2010..2100) => {
            [year / 100, year % 100].into_iter().for_each(|half| say(half, &mut words))
        }
        whole => say(whole, &mut words),
    }
    if form != Form::Cardinal {
        words.pop();
    }
    words.sort_unstable();
    words.dedup();
    words
}

/// What one word means alone.
fn named(word: &str) -> Option<(u128, Form)> {
    let cardinal = |word: &str| {
        let place = |names: &[&str]| names.iter().position(|name| *name == word).map(|i| i as u128);
        (place(&UNITS).or_else(|| Some(place(&TENS)? * 10 + 20)))
            .or_else(|| SCALES.iter().find(|(name, _)| *name == word).map(|scale| scale.1))
    };
    let tens = |ending| cardinal(&format!("{}ty", word.strip_suffix(ending)?));
    let ordinal = || {
        let irregular = IRREGULAR_ORDINALS.iter().find(|(name, _)| *name == word);
        (irregular.map(|ordinal| ordinal.1).or_else(|| tens("tieth")))
            .or_else(|| cardinal(word.strip_suffix("th")?))
    };
    (cardinal(word).map(|value| (value, Form::Cardinal)))
        .or_else(|| Some((ordinal()?, Form::Ordinal)))
        .or_else(|| Some((tens("ties")?, Form::Plural)))
}

fn in_digits(word: &str) -> Option<Number> {
    let (digits, ending) =
        word.split_at(word.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(word.len()));
    let (whole, decimals) = digits.split_once('.').unwrap_or((digits, ""));
    let form = match ending {
        "" => Form::Cardinal,
        "st" | "nd" | "rd" | "th" if decimals.is_empty() => Form::Ordinal,
        "s" | "'s" if decimals.is_empty() && whole.ends_with('0') => Form::Plural,
        _ => return None,
    };
    let padded = whole.len() > 1 && whole.starts_with('0');
    if padded || !(1..=MAX_DIGITS).contains(&whole.len()) || decimals.len() > DECIMALS {
        return None;
    }
    Some(Number { value: format!("{whole}{decimals:0<DECIMALS$}").parse().ok()?, form, used: 1 })
}

fn below_hundred(words: &[&str]) -> Option<Number> {
    let (value, form) = named(words.first()?).filter(|(value, _)| *value < 100)?;
    let unit = words.get(1).and_then(|word| named(word));
    Some(match unit.filter(|(unit, _)| (1..10).contains(unit)) {
        Some((unit, last)) if value >= 20 && form == Form::Cardinal => {
            Number { value: (value + unit) * ONE, form: last, used: 2 }
        }
        _ => Number { value: value * ONE, form, used: 1 },
    })
}

fn scale(words: &[&str], at: usize) -> Option<(u128, Form)> {
    named(words.get(at)?).filter(|(value, _)| *value >= 100)
}

/// What may stand before "thousand": "3.5", "a", "three hundred and two", "two and a half".
fn group(words: &[&str]) -> Option<Number> {
    let one = |used| Number { value: ONE, form: Form::Cardinal, used };
    let mut number = match *words.first()? {
        "a" if scale(words, 1)?.1 == Form::Cardinal => one(1),
        "hundred" | "thousand" | "hundredth" | "thousandth" => one(0),
        word => in_digits(word).or_else(|| below_hundred(words))?,
    };
    if let (Form::Cardinal, Some((100, form))) = (number.form, scale(words, number.used)) {
        number = Number { value: number.value * 100, form, used: number.used + 1 };
        let from = after_and(words, number.used);
        // "Between one hundred and two hundred" is two numbers.
        let belongs = |rest: &Number| scale(words, from + rest.used).is_none_or(|s| s.0 > 100);
        if let (Form::Cardinal, Some(rest)) = (form, below_hundred(&words[from..]).filter(belongs))
        {
            number = Number { value: number.value + rest.value, used: from + rest.used, ..rest };
        }
    }
    match &words[number.used..] {
        _ if number.form != Form::Cardinal => {}
        ["and", "a", "half", ..] => {
            number = Number { value: number.value + ONE / 2, used: number.used + 3, ..number }
        }
        ["point", rest @ ..] => {
            let digits: Vec<u128> =
                rest.iter().map_while(|word| digit(word)).take(DECIMALS).collect();
            let places = std::iter::successors(Some(ONE / 10), |place| Some(place / 10));
            number.value +=
                digits.iter().zip(places).map(|(digit, place)| digit * place).sum::<u128>();
            number.used += if digits.is_empty() { 0 } else { 1 + digits.len() };
        }
        _ => {}
    }
    Some(number)
}

pub fn digit(word: &str) -> Option<u128> {
    let place = UNITS[..10].iter().position(|name| *name == word);
    place.map(|digit| digit as u128).or(["oh", "o"].contains(&word).then_some(0))
}

fn after_and(words: &[&str], at: usize) -> usize {
    at + usize::from(words.get(at) == Some(&"and"))
}

/// Adds up groups for as long as their scales fall.
fn scaled(first: Number, words: &[&str]) -> Number {
    let (mut total, mut group_at, mut next) = (Number { value: 0, ..first }, 0, Some(first));
    let mut last_scale = u128::MAX / ONE;
    while let Some(part) = next {
        let end = group_at + part.used;
        let (scale, form, used) = match scale(words, end) {
            Some((scale, form)) if part.form == Form::Cardinal => (scale, form, end + 1),
            _ => (1, part.form, end),
        };
        if part.value * scale >= last_scale * ONE {
            break;
        }
        total = Number { value: total.value + part.value * scale, form, used };
        (last_scale, group_at) = (scale, after_and(words, used));
        let goes_on = scale > 1 && form == Form::Cardinal;
        let in_words = words.get(group_at).and_then(|word| named(word)).is_some_and(|n| n.0 < 100);
        next = (goes_on && in_words).then(|| group(&words[group_at..])).flatten();
    }
    total
}

/// A number said in two halves: "nineteen forty-one", "nineteen oh five", "ten sixty-six".
fn year(century: Number, words: &[&str]) -> Option<Number> {
    let hundreds = named(words[0]).filter(|name| century.used == 1 && name.1 == Form::Cardinal)?.0;
    let rest = match words[1..] {
        ["oh" | "o", unit, ..] => Number { value: digit(unit)? * ONE, used: 2, ..century },
        ["hundreds", ..] if hundreds > 12 => Number { value: 0, form: Form::Plural, used: 1 },
        _ => below_hundred(&words[1..]).filter(|rest| rest.value >= 10 * ONE)?,
    };
    let time_of_day = hundreds <= 12 && rest.value < 60 * ONE;
    let is_year = (10..=20).contains(&hundreds) && !time_of_day && rest.form != Form::Ordinal;
    (is_year && scale(words, 1 + rest.used).is_none()).then_some(Number {
        value: century.value * 100 + rest.value,
        used: 1 + rest.used,
        ..rest
    })
}

impl Number {
    /// In digits, except for what people also search for as a word: "one", "second", "million".
    pub fn written(self) -> String {
        let whole = self.value / ONE;
        match (self.form, whole) {
            (Form::Cardinal, _) => cardinal(self.value),
            (Form::Plural, _) => format!("{whole}s"),
            (Form::Ordinal, 1..=3) => IRREGULAR_ORDINALS[whole as usize - 1].0.into(),
            (Form::Ordinal, _) => match (whole % 100 / 10, whole % 10) {
                (1, _) | (_, 0 | 4..) => format!("{whole}th"),
                (_, unit) => format!("{whole}{}", ["st", "nd", "rd"][unit as usize - 1]),
            },
        }
    }
}

pub fn cardinal(value: u128) -> String {
    let large = SCALES[2..].iter().rfind(|(_, scale)| value >= scale * ONE);
    match large.filter(|(_, scale)| value.is_multiple_of(scale * ONE / 1000)) {
        Some((name, scale)) => format!("{} {name}", cardinal(value / scale)),
        None if value == ONE => "one".into(),
        None => digits(value),
    }
}

pub fn digits(value: u128) -> String {
    let digits = format!("{}.{:0DECIMALS$}", value / ONE, value % ONE);
    digits.trim_end_matches('0').trim_end_matches('.').into()
}
