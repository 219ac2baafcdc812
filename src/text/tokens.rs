//! Splitting text into tokens.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The tokens of `text`: runs of letters and digits, in lower case and without accents.
///
/// An apostrophe inside a word stays, so that "we'll" is not "well". Commas between thousands go,
/// and so do the full stops of "U.S.".
pub fn tokens(text: &str) -> Vec<String> {
    let letters: Vec<char> =
        text.nfkd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase).collect();
    let at = |index: usize| letters.get(index).copied().unwrap_or(' ');
    let (mut tokens, mut token) = (Vec::new(), String::new());
    for index in 0..=letters.len() {
        let before = |distance| at(index.wrapping_sub(distance));
        let after = |distance| at(index + distance);
        let between = |kind: fn(char) -> bool| kind(before(1)) && kind(after(1));
        match at(index) {
            '\'' | '’' | '‘' | 'ʼ' if between(char::is_alphanumeric) => token.push('\''),
            c if c.is_alphanumeric() => token.push(c),
            '.' if between(char::is_numeric) => token.push('.'),
            '.' if between(char::is_alphabetic)
                && !before(2).is_alphanumeric()
                && !after(2).is_alphanumeric() => {}
            ',' if before(1).is_numeric()
                && (1..=3).all(|i| after(i).is_numeric())
                && !after(4).is_numeric() => {}
            _ if !token.is_empty() => tokens.push(std::mem::take(&mut token)),
            _ => {}
        }
    }
    tokens
}

/// `text` without what [`tokens`] ignores.
pub fn folded(text: &str) -> String {
    tokens(text).join(" ")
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
