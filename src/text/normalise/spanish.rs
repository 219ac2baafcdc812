//! Spanish numbers, abbreviations and hesitations.

use super::Rewrite;
use super::amounts::{Amount, MILLION, Numerals, place};
use super::numbers::ONE;
use super::pieces::{Piece, phrase};

const BELOW_THIRTY: &str = "cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece \
    catorce quince dieciseis diecisiete dieciocho diecinueve veinte veintiuno veintidos veintitres \
    veinticuatro veinticinco veintiseis veintisiete veintiocho veintinueve";
const TENS: &str = "diez veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa";
/// Without the "-os" or "-as" that agrees with the noun.
const HUNDREDS: &str =
    "doscient trescient cuatrocient quinient seiscient setecient ochocient novecient";
const ORDINALS: [&str; 10] =
    ["primer", "segund", "tercer", "cuart", "quint", "sext", "septim", "octav", "noven", "decim"];

const NUMERALS: Numerals = Numerals {
    group,
    scale: |word| match word {
        "mil" => Some(1_000),
        "millon" | "millones" => Some(MILLION),
        _ => None,
    },
    and: None,
    decimal_marks: &["coma", "punto"],
    millions: "millones",
};

pub fn read(pieces: &[Piece]) -> Rewrite {
    let word = pieces[0].text.as_str();
    let words = phrase(pieces);
    if let ["por", "ciento" | "cien", ..] = words[..]
        && NUMERALS.read(&words[1..]).is_some_and(|(_, used)| used == 1)
        && (words[1] == "ciento" || words.len() == 2)
    {
        return Rewrite::new(2, "porciento");
    }
    match NUMERALS.read(&words) {
        // Alone, these are articles.
        Some((_, 1)) if ["un", "una"].contains(&word) => Rewrite::new(1, word),
        Some((value, used)) => Rewrite::new(used, NUMERALS.written(value)),
        None => Rewrite::new(1, ordinal(word).unwrap_or_else(|| in_full(word).into())),
    }
}

fn in_full(word: &str) -> &str {
    match word {
        "eh" | "ehm" | "em" | "mm" | "mmm" | "$" | "£" | "€" => "",
        "%" => "porciento",
        "&" => "y",
        "°" => "grados",
        "sr" => "senor",
        "sra" => "senora",
        "srta" => "senorita",
        "dr" => "doctor",
        "dra" => "doctora",
        "ud" => "usted",
        "uds" => "ustedes",
        "etc" => "etcetera",
        "km" => "kilometros",
        word => word,
    }
}

/// "1º", "2ª" and "3er", whose raised letters are plain ones in a token.
fn ordinal(word: &str) -> Option<String> {
    let (digits, ending) = word.split_at(word.find(|c: char| !c.is_ascii_digit())?);
    let name = ORDINALS.get(digits.parse::<usize>().ok()?.checked_sub(1)?)?;
    ["o", "a", "er"].contains(&ending).then(|| format!("{name}{}", ending.trim_end_matches("er")))
}

fn below_thirty(word: &str) -> Option<u128> {
    match word {
        "un" | "una" => Some(1),
        "veintiun" | "veintiuna" => Some(21),
        _ => place(word, BELOW_THIRTY),
    }
}

fn below_hundred(words: &[&str]) -> Option<Amount> {
    let tens = place(words.first()?, TENS).map(|at| (at + 1) * 10);
    let unit = match words[1..] {
        ["y", unit, ..] => below_thirty(unit).filter(|unit| (1..10).contains(unit)),
        _ => None,
    };
    match tens.zip(unit) {
        Some((tens, unit)) => Some(((tens + unit) * ONE, 3)),
        None => Some((tens.or_else(|| below_thirty(words[0]))? * ONE, 1)),
    }
}

fn group(words: &[&str]) -> Option<Amount> {
    let first = *words.first()?;
    let several = || place(first.strip_suffix("os").or(first.strip_suffix("as"))?, HUNDREDS);
    let hundreds = match first {
        "cien" => return Some((100 * ONE, 1)),
        "ciento" => 1,
        _ => match several() {
            Some(at) => at + 2,
            None => return below_hundred(words),
        },
    };
    let (rest, used) = below_hundred(&words[1..]).filter(|rest| rest.0 > 0).unwrap_or((0, 0));
    Some((hundreds * 100 * ONE + rest, 1 + used))
}
