//! Numbers in their settings: money, times of day and dates.

use super::Rewrite;
use super::numbers::{self, Form, Number, ONE, cardinal};
use super::pieces::{Piece, phrase};
use super::words::month;

pub fn read(before: Option<&Piece>, pieces: &[Piece]) -> Option<Rewrite> {
    match pieces[0].text.as_str() {
        "$" => money(pieces, "dollar", "cent"),
        "£" => money(pieces, "pound", "pence"),
        "€" => money(pieces, "euro", "cent"),
        "and" if before.is_some_and(|word| word.text.starts_with("dollar")) => {
            let words = phrase(pieces);
            let unit = words.get(1 + numbers::read(&words[1..])?.used)?;
            ["cent", "cents"].contains(unit).then(|| Rewrite::new(1, ""))
        }
        word if numbers::may_begin(word) => clock(pieces).or_else(|| plain(before, pieces)),
        _ => None,
    }
}

/// The plain number in a date: the token "21st" after "march" may have been written "21".
pub fn day_of_month(before: &str, token: &str) -> Option<String> {
    month(before).filter(|name| *name == before)?;
    let day = numbers::read(&[token]).filter(|number| number.form == Form::Ordinal)?;
    Some(cardinal(day.value))
}

/// The sign is written first and said last.
fn money(pieces: &[Piece], unit: &str, hundredth: &str) -> Option<Rewrite> {
    let words = phrase(pieces);
    let Number { value, used, .. } = numbers::read(&words[1..])?;
    let said_twice = words.get(1 + used).is_some_and(|word| word.trim_end_matches('s') == unit);
    let (whole, change) = (value - value % ONE, value % ONE * 100);
    let text = match (whole, change) {
        (_, 0) => format!("{} {unit}", cardinal(whole)),
        (0, _) => format!("{} {hundredth}", cardinal(change)),
        _ => format!("{} {unit} {} {hundredth}", cardinal(whole), cardinal(change)),
    };
    Some(Rewrite::new(1 + used + usize::from(said_twice), text))
}

/// "10:05" as it is said.
fn clock(pieces: &[Piece]) -> Option<Rewrite> {
    let [hour, minutes, rest @ ..] = pieces else { return None };
    if hour.mark != Some(':') || hour.word != minutes.word || minutes.text.len() != 2 {
        return None;
    }
    let hours = hour.text.parse::<u8>().ok().filter(|hours| *hours <= 24)?;
    let (hour, minutes) = (cardinal(u128::from(hours) * ONE), &minutes.text);
    let next = |at: usize| rest.get(at).map_or("", |piece| &piece.text);
    let qualified = matches!((next(0), next(1)), ("am" | "pm" | "o'clock", _) | ("a" | "p", "m"));
    let text = match minutes.parse::<u8>().ok()? {
        _ if hours > 12 => format!("{hour}{minutes}"),
        0 if qualified => hour,
        0 => format!("{hour} o'clock"),
        _ => format!("{hour} {minutes}"),
    };
    Some(Rewrite::new(2, text))
}

fn plain(before: Option<&Piece>, pieces: &[Piece]) -> Option<Rewrite> {
    let words = phrase(pieces);
    let mut number = numbers::read(&words)?;
    let is_up_to = |most| {
        let whole = number.form == Form::Cardinal && number.value.is_multiple_of(ONE);
        whole && (1..=most).contains(&(number.value / ONE))
    };
    if let ["oh" | "o", unit, ..] = words[number.used..]
        && let Some(minutes) = numbers::digit(unit).filter(|_| is_up_to(12))
    {
        return Some(Rewrite::new(number.used + 2, format!("{} 0{minutes}", number.written())));
    }
    // "December 7" is said "December seventh", but "we may one day" is no date.
    let is_verb = |word: &Piece| word.text == "may" && words[0] == "one";
    let is_month = |word: &Piece| match month(&word.text) {
        Some(name) => word.mark.is_none() || (word.mark == Some('.') && name != word.text),
        None => false,
    };
    if is_up_to(31) && before.is_some_and(|word| is_month(word) && !is_verb(word)) {
        number.form = Form::Ordinal;
    }
    Some(Rewrite::new(number.used, number.written()))
}
