//! Afrikaans numbers, abbreviations and hesitations.

use super::Rewrite;
use super::amounts::{Amount, MILLION, Numerals, place};
use super::numbers::ONE;
use super::pieces::{Piece, phrase};

const BELOW_TWENTY: &str = "nul een twee drie vier vyf ses sewe agt nege tien elf twaalf dertien \
    veertien vyftien sestien sewentien agtien negentien";
const TENS: &str = "twintig dertig veertig vyftig sestig sewentig tagtig negentig";
/// The other words that numbers are made of, and other spellings.
const OTHER_PARTS: [(&str, &str); 8] = [
    ("honderd", "honderd"),
    ("duisend", "duisend"),
    ("miljoen", "miljoen"),
    ("miljard", "miljard"),
    ("en", "en"),
    ("ag", "agt"),
    ("neentien", "negentien"),
    ("neentig", "negentig"),
];
const IRREGULAR_ORDINALS: [(&str, &str); 5] = [
    ("eerste", "een"),
    ("derde", "drie"),
    ("agste", "agt"),
    ("sewende", "sewe"),
    ("negende", "nege"),
];

const NUMERALS: Numerals = Numerals {
    group,
    scale: |word| match word {
        "duisend" => Some(1_000),
        "miljoen" => Some(MILLION),
        "miljard" => Some(1_000 * MILLION),
        _ => None,
    },
    and: Some("en"),
    decimal_marks: &["komma"],
    millions: "miljoen",
};

pub fn read(pieces: &[Piece]) -> Rewrite {
    number(&phrase(pieces)).unwrap_or_else(|| Rewrite::new(1, in_full(&pieces[0].text)))
}

fn in_full(word: &str) -> &str {
    match word {
        "uh" | "um" | "uhm" | "mm" | "mmm" | "$" | "£" | "€" => "",
        "%" => "persent",
        "&" => "en",
        "°" => "grade",
        "mnr" => "meneer",
        "mev" => "mevrou",
        "mej" => "mejuffrou",
        "dr" => "dokter",
        "ds" => "dominee",
        "prof" => "professor",
        "genl" => "generaal",
        "bv" => "byvoorbeeld",
        "ens" => "ensovoorts",
        "km" => "kilometer",
        word => word,
    }
}

/// A number is written as one word or as several, so words are first taken apart.
fn number(words: &[&str]) -> Option<Rewrite> {
    // For each word: how many parts there are up to its end, and whether it is an ordinal.
    let (mut parts, mut ends) = (Vec::new(), Vec::new());
    for &word in words {
        let is_plain =
            ["n", "komma"].contains(&word) || word.starts_with(|c: char| c.is_ascii_digit());
        let cardinal = if is_plain { Some(vec![word]) } else { parts_of(word) };
        let is_ordinal = cardinal.is_none();
        let Some(more) = cardinal.or_else(|| ordinal_parts(word)) else { break };
        parts.extend(more);
        ends.push((parts.len(), is_ordinal));
        if is_ordinal {
            break;
        }
    }
    let (value, length) = year(&parts).or_else(|| NUMERALS.read(&parts))?;
    let last = ends.iter().position(|(end, _)| *end == length)?;
    let text = match (ends[last].1, value / ONE) {
        // Alone, "ag" is a sigh.
        (false, _) if words[0] == "ag" && last == 0 => return None,
        (false, _) => NUMERALS.written(value),
        (true, whole) if matches!(whole % 100, 2..=7 | 9..=19) => format!("{whole}de"),
        (true, whole) => format!("{whole}ste"),
    };
    Some(Rewrite::new(last + 1, text))
}

fn parts_of(word: &str) -> Option<Vec<&'static str>> {
    const LONGEST: usize = 80;
    if word.is_empty() || word.len() > LONGEST {
        return word.is_empty().then(Vec::new);
    }
    // Backwards, or "sestien" would be a six and a ten.
    let names = BELOW_TWENTY.rsplit(' ').chain(TENS.split(' ')).map(|name| (name, name));
    names.chain(OTHER_PARTS).find_map(|(spelling, name)| {
        let mut parts = parts_of(word.strip_prefix(spelling)?)?;
        parts.insert(0, name);
        Some(parts)
    })
}

fn ordinal_parts(word: &str) -> Option<Vec<&'static str>> {
    let irregular = IRREGULAR_ORDINALS.iter().find_map(|(ordinal, cardinal)| {
        parts_of(&format!("{}{cardinal}", word.strip_suffix(ordinal)?))
    });
    // "Eende" are ducks.
    let regular = || parts_of(word.strip_suffix("ste").or(word.strip_suffix("de"))?);
    irregular
        .or_else(|| regular().filter(|parts| !matches!(parts.last(), None | Some(&("een" | "en")))))
}

/// The units come first: "een-en-twintig".
fn below_hundred(words: &[&str]) -> Option<Amount> {
    let tens = |word: &str| place(word, TENS).map(|at| (at + 2) * 10);
    let small = place(words.first()?, BELOW_TWENTY);
    if let (Some(unit @ 1..10), ["en", word, ..]) = (small, &words[1..])
        && let Some(tens) = tens(word)
    {
        return Some(((tens + unit) * ONE, 3));
    }
    Some((small.or_else(|| tens(words[0]))? * ONE, 1))
}

fn group(words: &[&str]) -> Option<Amount> {
    let (count, used) = match words {
        ["n", "honderd" | "duisend" | "miljoen" | "miljard", ..] => (ONE, 1),
        ["honderd", ..] => (ONE, 0),
        _ => below_hundred(words)?,
    };
    if words.get(used) != Some(&"honderd") {
        return Some((count, used));
    }
    let from = used + 1 + usize::from(words.get(used + 1) == Some(&"en"));
    // "Tussen honderd en twee honderd" is two numbers.
    let belongs = |(_, length): &Amount| words.get(from + length) != Some(&"honderd");
    let rest = below_hundred(&words[from..]).filter(belongs);
    Some(rest.map_or((count * 100, used + 1), |(rest, length)| (count * 100 + rest, from + length)))
}

/// Said in two halves: "negentien agt-en-veertig".
fn year(words: &[&str]) -> Option<Amount> {
    let (century, used) =
        below_hundred(words).filter(|half| (13..=20).contains(&(half.0 / ONE)))?;
    let (rest, length) = below_hundred(&words[used..]).filter(|half| half.0 >= 10 * ONE)?;
    Some((century * 100 + rest, used + length))
}
