//! How an English word roughly sounds, from its letters alone.
//!
//! A sound is one ASCII letter: five vowels, and consonants as written, with `C` for "ch", `S` for
//! "sh" and `T` for "th".

use std::sync::LazyLock;

use regex::Regex;

/// Spellings that mostly make a vowel long, or stress it.
const LONG_VOWELS: &str = r"e[aew]|ey\B|ie|o[ouw]|a[iuwy]|[aeiouy][^aeiouy]es?$|(ll|nn|tt)e$";
const SILENT_AT_START: [&str; 4] = ["kn", "wr", "gn", "ps"];
/// Longer spellings come before those that begin them.
const SPELLINGS: [(&str, &str); 34] = [
    ("tch", "C"),
    ("tth", "T"),
    ("sch", "sk"),
    ("chr", "kr"),
    ("ch", "C"),
    ("sh", "S"),
    ("ph", "f"),
    ("th", "T"),
    ("ck", "k"),
    ("qu", "kw"),
    ("wh", "w"),
    ("dg", "j"),
    ("tio", "So"),
    ("tia", "Sa"),
    ("cia", "Sa"),
    ("cio", "So"),
    ("sio", "So"),
    ("tur", "Cur"),
    ("igh", "i"),
    ("gh", ""),
    ("x", "ks"),
    ("q", "k"),
    ("ee", "i"),
    ("ea", "i"),
    ("ie", "i"),
    ("ey", "i"),
    ("oo", "u"),
    ("ew", "u"),
    ("ai", "e"),
    ("ay", "e"),
    ("au", "o"),
    ("aw", "o"),
    ("ow", "o"),
    ("ou", "o"),
];
/// Consonants that are easily taken for one another.
const CONFUSED: [&[u8]; 14] = [
    b"ptk", b"bdg", b"pb", b"td", b"kg", b"fv", b"fTs", b"sS", b"SCj", b"mn", b"lr", b"vb", b"Td",
    b"wv",
];

/// Nothing for a token that is not a word in the Latin alphabet.
pub fn sounds(token: &str) -> Option<String> {
    let word = token.replace('\'', "");
    if word.is_empty() || !word.bytes().all(|letter| letter.is_ascii_lowercase()) {
        return None;
    }
    let mut rest =
        &word[usize::from(SILENT_AT_START.iter().any(|start| word.starts_with(start)))..];
    let mut sounds = String::with_capacity(word.len() + 2);
    while !rest.is_empty() {
        let fits = |(spelling, _): &&(&str, &str)| {
            spelling.as_bytes()[0] == rest.as_bytes()[0] && rest.starts_with(spelling)
        };
        let (used, said) = match SPELLINGS.iter().find(fits) {
            Some((spelling, said)) => (spelling.len(), *said),
            None => (1, alone(&sounds, &rest[..1], &rest[1..])),
        };
        append(&mut sounds, said);
        rest = &rest[used..];
    }
    Some(sounds).filter(|sounds| !sounds.is_empty())
}

/// The same for two spellings of one name. [`sounds`] alone cannot tell Rose from Ross.
pub fn exact_sounds(token: &str) -> Option<String> {
    static LONG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(LONG_VOWELS).expect("it is a pattern"));
    let token = token.replace('z', "s");
    Some(sounds(&token)? + &":".repeat(LONG.find_iter(&token).count()))
}

/// A sound that comes twice is said once, also where two words meet.
pub fn append(sounds: &mut String, more: &str) {
    for sound in more.chars() {
        if !sounds.ends_with(sound) {
            sounds.push(sound);
        }
    }
}

fn alone<'a>(before: &str, letter: &'a str, after: &str) -> &'a str {
    let is_silent_e = || {
        let is_ending = after.is_empty()
            || (after == "s" && !before.ends_with(['s', 'S', 'C', 'j']))
            || (after == "d" && !before.ends_with(['t', 'd']));
        is_ending && before.bytes().any(is_vowel)
    };
    match letter {
        "c" if after.starts_with(['e', 'i', 'y']) => "s",
        "c" => "k",
        "g" if after.starts_with(['e', 'y']) && !before.is_empty() => "j",
        "e" if is_silent_e() => "",
        "y" if !before.is_empty() => "i",
        "h" if !before.is_empty() => "",
        "b" if after.is_empty() && before.ends_with('m') => "",
        "z" => "s",
        _ => letter,
    }
}

fn is_vowel(sound: u8) -> bool {
    b"aeiou".contains(&sound)
}

/// How unlikely one sound is to be heard as another, from 0 to 4.
pub fn swap_cost(said: u8, heard: u8) -> u8 {
    match () {
        () if said == heard => 0,
        () if is_vowel(said) && is_vowel(heard) => 1,
        () if CONFUSED.iter().any(|group| group.contains(&said) && group.contains(&heard)) => 2,
        () => 4,
    }
}

/// How unlikely a sound is to be lost or imagined, on the same scale.
pub fn gap_cost(sound: u8) -> u8 {
    if is_vowel(sound) || b"hwy".contains(&sound) { 2 } else { 3 }
}

/// The sounds of some words in a row.
pub fn sounds_of(text: &str) -> Option<String> {
    let mut all = String::new();
    for token in super::tokens(&super::plain_letters(text)) {
        append(&mut all, &sounds(&token)?);
    }
    Some(all).filter(|all| !all.is_empty())
}

/// Whether one token is a plural or an adjective of the other, which is no mistake for it.
pub fn is_form_of(one: &str, other: &str) -> bool {
    let shared = one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    let endings = [
        "", "s", "es", "a", "ae", "al", "an", "ans", "ed", "i", "ic", "ing", "um", "us", "on",
        "is", "n", "ns",
    ];
    [one, other].iter().all(|word| word.get(shared..).is_some_and(|rest| endings.contains(&rest)))
}

/// A name whose spelling does not tell how it is said.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Pronunciation {
    pub name: String,
    /// In ordinary spelling, with commas between ways of saying it.
    pub sounds: String,
}

impl Pronunciation {
    /// Each name with how it is said, word by word where the two have as many, and otherwise whole.
    pub fn pairs(&self) -> Vec<(&str, &str)> {
        let (mut pairs, names) = (Vec::new(), Vec::from_iter(self.name.split(' ')));
        for way in self.sounds.split([',', ';', '/']).map(str::trim).filter(|way| !way.is_empty()) {
            match Vec::from_iter(way.split_whitespace()) {
                words if words.len() == names.len() => {
                    pairs.extend(names.iter().map(|name| super::trimmed(name)).zip(words))
                }
                _ => pairs.push((&self.name, way)),
            }
        }
        pairs.retain(|(name, said)| !name.eq_ignore_ascii_case(said));
        pairs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_sound_agree() {
        for pair in [
            "knight night",
            "philip fillip",
            "stephen stefen",
            "lamb lam",
            "sell cell",
            "reed read",
            "quick kwik",
        ] {
            let (one, other) = pair.split_once(' ').unwrap();
            assert_eq!(sounds(one).unwrap(), sounds(other).unwrap(), "{pair}");
        }
        assert_ne!(sounds("ship"), sounds("sip"));
        assert_eq!([sounds("1941"), sounds("мир"), sounds("gh")], [None, None, None]);
    }

    #[test]
    fn two_spellings_of_a_name_sound_exactly_alike_and_two_names_do_not() {
        let same = "smith smyth clark clarke green greene kelly kelley jody jodi john jon \
            matthew mathew catherine katherine gonzalez gonzales shawn shaun";
        let different = "july julie mary marie rose ross wales walls dennis denise daniel danielle \
            louis louise julio julia dawn don jean jeanne";
        for (names, expected) in [(same, true), (different, false)] {
            for pair in Vec::from_iter(names.split(' ')).chunks(2) {
                assert_eq!(exact_sounds(pair[0]) == exact_sounds(pair[1]), expected, "{pair:?}");
            }
        }
    }
}
