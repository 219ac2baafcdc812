//! What Spanish and Afrikaans numbers have in common: digits as they are grouped, and groups under scales.

use std::borrow::Cow;

use super::numbers::{self, Form, ONE};

pub const MILLION: u128 = 1_000_000;

/// A value, in the units of [`ONE`], and how many words it took.
pub type Amount = (u128, usize);

/// A language's number words.
pub struct Numerals {
    /// What may stand before a scale, at the start of some words.
    pub group: fn(&[&str]) -> Option<Amount>,
    /// A thousand and upwards.
    pub scale: fn(&str) -> Option<u128>,
    /// May stand between a scale and what follows it.
    pub and: Option<&'static str>,
    pub decimal_marks: &'static [&'static str],
    pub millions: &'static str,
}

/// "1.000" is a thousand and "3,5" is three and a half. Recognisers write the English way too, which
/// is left alone where it can mean nothing else.
pub fn with_english_marks(word: &str) -> Cow<'_, str> {
    if !word.contains(|c: char| c.is_ascii_digit()) {
        return word.into();
    }
    let digits = |c: &char| c.is_ascii_digit();
    let mark = |(at, c): (usize, char)| {
        if !matches!(c, '.' | ',') {
            return Some(c);
        }
        let before: String = word[..at].chars().rev().take_while(digits).collect();
        match (before.len(), word[at + 1..].chars().take_while(digits).count()) {
            (0, _) | (_, 0) => Some(c),
            (1..=3, 3) if before != "0" || word[..at].contains(['.', ',']) => None,
            _ => Some('.'),
        }
    };
    word.char_indices().filter_map(mark).collect::<String>().into()
}

/// "900 000" is one number.
fn in_digits(words: &[&str]) -> Option<Amount> {
    let is_digits = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
    let first = words.first().filter(|word| word.starts_with(|c: char| c.is_ascii_digit()))?;
    let groups = words[1..].iter().take(3).take_while(|word| word.len() == 3 && is_digits(word));
    let used = 1 + if first.len() <= 3 && is_digits(first) { groups.count() } else { 0 };
    let number = numbers::read(&[&words[..used].concat()]).filter(|n| n.form == Form::Cardinal)?;
    Some((number.value, used))
}

impl Numerals {
    /// The number that `words` begin with.
    pub fn read(&self, words: &[&str]) -> Option<Amount> {
        // Millions are counted by thousands too, so what is below a million is kept apart.
        let (mut millions, mut thousands, mut used) = (0, 0, 0);
        while used < words.len() {
            let at = used + usize::from(used > 0 && self.and == Some(words[used]));
            let group = self.group_at(&words[at..], used == 0);
            let (value, length) = group.unwrap_or((ONE, 0));
            match words.get(at + length).and_then(|word| (self.scale)(word)) {
                Some(1_000) if thousands == 0 && (group.is_some() || at == used) => {
                    thousands = value * 1_000
                }
                Some(scale @ MILLION..) if millions == 0 && (length > 0 || thousands > 0) => {
                    millions =
                        (std::mem::take(&mut thousands) + group.map_or(0, |_| value)) * scale;
                }
                None if group.is_some() && (used == 0 || value < 1_000 * ONE) => {
                    return Some((millions + thousands + value, at + length));
                }
                _ => break,
            }
            used = at + length + 1;
        }
        (used > 0).then_some((millions + thousands, used))
    }

    fn group_at(&self, words: &[&str], is_first: bool) -> Option<Amount> {
        let (whole, used) =
            in_digits(words).filter(|_| is_first).or_else(|| (self.group)(words))?;
        let mut rest = match words.get(used) {
            Some(mark) if self.decimal_marks.contains(mark) => &words[used + 1..],
            _ => &[],
        };
        let mut decimals = String::new();
        while let Some((value, length)) = (self.group)(rest).filter(|_| decimals.len() < 3) {
            decimals += &(value / ONE).to_string();
            rest = &rest[length..];
        }
        Some(match numbers::read(&[&format!("0.{decimals}")]).filter(|_| !decimals.is_empty()) {
            Some(fraction) => (whole + fraction.value, words.len() - rest.len()),
            None => (whole, used),
        })
    }

    /// In digits, but for millions, which people also search for as a word.
    pub fn written(&self, value: u128) -> String {
        if value >= MILLION * ONE && value.is_multiple_of(1_000 * ONE) {
            format!("{} {}", numbers::digits(value / MILLION), self.millions)
        } else {
            numbers::digits(value)
        }
    }
}

/// The place of a word in a list that has a space between each two.
pub fn place(word: &str, list: &str) -> Option<u128> {
    list.split(' ').position(|name| name == word).map(|at| at as u128)
}
