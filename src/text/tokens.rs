//! Splitting text into tokens.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

/// The tokens of `text`: runs of letters and digits, in lower case and without accents.
///
/// An apostrophe inside a word stays, so that "we'll" is not "well". Commas between thousands go,
/// and so do the full stops of "U.S.".
pub fn tokens(text: &str) -> Vec<String> {
    let mut tokens = Vec::new();
    for_each_token(text, |token| tokens.push(token.to_owned()));
    tokens
}

/// Lends `take` each of the [`tokens`] in turn, which saves an allocation for each.
pub fn for_each_token(text: &str, mut take: impl FnMut(&str)) {
    // Most words are tokens as they stand.
    if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return take(text);
    }
    let letters = plain_letters(text);
    let mut token = String::with_capacity(32);
    for (at, c) in letters.char_indices().chain([(letters.len(), ' ')]) {
        let before = |distance: usize| letters[..at].chars().nth_back(distance - 1).unwrap_or(' ');
        let after = |distance| letters[at..].chars().nth(distance).unwrap_or(' ');
        let between = |kind: fn(char) -> bool| kind(before(1)) && kind(after(1));
        match c {
            'a'..='z' => token.push(c),
            '\'' | '’' | '‘' | 'ʼ' if between(char::is_alphanumeric) => token.push('\''),
            c if (c.is_alphanumeric() && c != 'ʼ') || is_part_of_letter(c) => token.push(c),
            '.' if between(char::is_numeric) => token.push('.'),
            '.' if between(char::is_alphabetic)
                && !before(2).is_alphanumeric()
                && !after(2).is_alphanumeric() => {}
            ',' if before(1).is_numeric()
                && (1..=3).all(|i| after(i).is_numeric())
                && !after(4).is_numeric() => {}
            _ if !token.is_empty() => {
                take(&token);
                token.clear();
            }
            _ => {}
        }
    }
}

/// The vowels and other marks of South and Southeast Asian scripts, and the voicing of kana, are no accents.
fn is_part_of_letter(c: char) -> bool {
    matches!(c, '\u{900}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3099}' | '\u{309a}')
        && is_combining_mark(c)
}

/// Letters that Unicode does not take apart, as people type them without the right keyboard.
fn respelt(letter: char) -> Option<&'static str> {
    Some(match letter {
        'ß' => "ss",
        'æ' => "ae",
        'œ' => "oe",
        'ø' => "o",
        'ł' => "l",
        'đ' => "d",
        'ı' => "i",
        'ς' => "σ",
        _ => return None,
    })
}

/// `text` in lower case, without accents or ligatures.
pub fn plain_letters(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut letters = String::with_capacity(text.len());
    for c in text.chars() {
        decompose_compatible(c, |part| match part {
            _ if part.is_ascii() => letters.push(part.to_ascii_lowercase()),
            _ if is_combining_mark(part) && !is_part_of_letter(part) => {}
            _ => part.to_lowercase().for_each(|letter| match respelt(letter) {
                Some(plain) => letters += plain,
                None => letters.push(letter),
            }),
        });
    }
    letters
}

/// `text` without what [`tokens`] ignores.
pub fn folded(text: &str) -> String {
    tokens(text).join(" ")
}

/// A name without the differences that keyboards make. Accents stay, since they tell names apart.
pub fn comparable(name: &str) -> String {
    name.trim().to_lowercase().replace('’', "'")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn tokens_ignore_case_accents_and_punctuation() {
        for (text, expected) in [
            ("Mr. Bungle", "mr bungle"),
            ("? --Television. ?", "television"),
            ("the U.S.S.R. and the U.S.", "the ussr and the us"),
            ("We’ll see ‘Nixon's’ plan", "we'll see nixon's plan"),
            ("$1,000,000 or 3.5%, in 1941,1942", "1000000 or 3.5 in 1941 1942"),
            ("¿Qué PASÓ? twenty-first", "que paso twenty first"),
            ("the end.Then", "the end then"),
        ] {
            assert_eq!(folded(text), expected);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn folding_twice_changes_nothing(text in "[a-cA-CéÑ0-2 .,'’$-]{0,30}") {
            prop_assert_eq!(folded(&folded(&text)), folded(&text));
        }
    }
}
