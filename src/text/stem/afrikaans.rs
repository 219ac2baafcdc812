//! A light stemmer for Afrikaans: plurals, diminutives, adjectives' endings and the participle's "ge-".
//! A stem need not be a word, so long as a word's forms agree on it.

const IRREGULAR: &str = "dae:dag kinders:kind lede:lid stede:stad skepe:skip paaie:pad tye:tyd \
    vrae:vraag verslae:verslag vroue:vrou vrouens:vrou mans:man seuns:seun broers:broer goeie:goed \
    nuwe:nuut oorloe:oorlog bedrae:bedrag gese:se gele:le lewens:lewe gebeure:gebeur";
/// "Ge-" comes after these in a verb that has one: "opgelei" is from "oplei".
const PARTICLES: [&str; 20] = [
    "", "aan", "af", "by", "deel", "deur", "goed", "in", "mee", "na", "oor", "op", "plaas", "saam",
    "terug", "toe", "uit", "vas", "voor", "weg",
];
/// Each with what it leaves. Longer ones come before those that end them.
const ENDINGS: [(&str, &str); 8] = [
    ("hede", "heid"),
    ("tuie", "tuig"),
    ("iee", "ie"),
    ("ye", "y"),
    ("djie", "d"),
    ("tjie", ""),
    ("mpie", "m"),
    ("uisie", "uis"),
];
/// After these, an "s" makes a plural. Elsewhere it is too often the word's own: "huis", "mens".
const BEFORE_PLURAL_S: [&str; 12] =
    ["ing", "er", "el", "ie", "em", "aar", "eur", "or", "um", "lm", "rm", "oen"];

pub fn stem(token: &str) -> String {
    let word = token.split_once('\'').map_or(token, |(word, _)| word);
    if !word.bytes().all(|letter| letter.is_ascii_lowercase()) {
        return word.into();
    }
    let mut irregular = IRREGULAR.split_whitespace().filter_map(|pair| pair.split_once(':'));
    let word = irregular.find(|(form, _)| *form == word).map_or(word, |(_, regular)| regular);
    let mut stem = without_ge(word);
    drop_plural_s(&mut stem);
    let replaced = ENDINGS.iter().find_map(|(ending, left)| {
        Some(stem.strip_suffix(ending)?.to_owned() + left).filter(|stem| stem.len() > 2)
    });
    if let Some(replaced) = replaced {
        stem = replaced;
    } else if stem.len() > 7
        && ["gste", "kste", "tste", "dste"].iter().any(|end| stem.ends_with(end))
    {
        stem.truncate(stem.len() - 3);
    } else {
        drop_e(&mut stem);
    }
    // These consonants are said only before an ending: "produk", "produkte"; "bepaal", "bepaalde".
    if let [.., _, _, b'k' | b'g' | b'p' | b's', b't'] | [.., _, _, _, _, b'l' | b'r', b'd'] =
        stem.as_bytes()
    {
        stem.pop();
    }
    // "Prosesse" must lose what "proses" does.
    if drop_plural_s(&mut stem) {
        drop_e(&mut stem);
    }
    stem
}

fn is_vowel(letter: u8) -> bool {
    b"aeiouy".contains(&letter)
}

fn without_ge(word: &str) -> String {
    let verb = PARTICLES.iter().find_map(|particle| {
        let verb = word.strip_prefix(particle)?.strip_prefix("ge")?;
        // No verb begins as the rest of "geel", "gelde" or "gemse" does.
        let begins_well = match *verb.as_bytes() {
            [b'e', ..] | [] | [_] | [_, _] => false,
            [b'l' | b'm' | b'n' | b'r', second, ..] => is_vowel(second),
            _ => verb.bytes().any(is_vowel),
        };
        begins_well.then(|| format!("{particle}{verb}"))
    });
    verb.unwrap_or_else(|| word.into())
}

fn drop_plural_s(stem: &mut String) -> bool {
    let is_plural = |rest: &str| {
        BEFORE_PLURAL_S.iter().any(|ending| rest.ends_with(ending))
            || matches!(*rest.as_bytes(), [.., before, b'e'] if !is_vowel(before))
    };
    stem.len() > 4 && stem.strip_suffix('s').is_some_and(is_plural) && stem.pop().is_some()
}

/// Respells what is left as a closed syllable: "bome" is from "boom", and "bomme" from "bom".
fn drop_e(stem: &mut String) {
    let [.., first, second, last, b'e'] = *stem.as_bytes() else { return };
    if is_vowel(last) {
        return;
    }
    stem.truncate(stem.len() - 2);
    if b"aeou".contains(&second) && !is_vowel(first) {
        stem.push(second.into());
    }
    if second != last {
        stem.push(if last == b'w' { 'f' } else { last.into() });
    }
}
