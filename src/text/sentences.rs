//! Where sentences end, in running text and word by word.

pub const TERMINATORS: [char; 9] = ['.', '?', '!', '…', '。', '？', '！', '؟', '।'];
const CLOSERS: [char; 8] = ['"', '\'', ')', ']', '”', '’', '»', '_'];

/// The sentences of `text`, trimmed. A blank line always ends one, and a single line break never.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let text = rest.trim_start();
        let sentence;
        (sentence, rest) = text.split_at(first_sentence_length(text));
        (!text.is_empty()).then(|| sentence.trim_end())
    })
}

/// Whether `text` ends in a terminator, inside any quotes and brackets. It may be an abbreviation's.
pub fn is_terminated(text: &str) -> bool {
    text.trim_end_matches(|c| c == ' ' || CLOSERS.contains(&c)).ends_with(TERMINATORS)
}

/// Whether a sentence ends with this written word, whatever follows it. An ellipsis only interrupts.
pub fn ends_sentence(word: &str) -> bool {
    let word = word.trim_end_matches(CLOSERS);
    let Some(before) = word.strip_suffix('.') else {
        return is_terminated(word) && !word.ends_with('…');
    };
    match last_token(before).as_str() {
        // In speech these are the pronoun and the Spanish titles, not an initial and "Senior".
        "i" => !before.contains('.'),
        "sr" | "sra" => false,
        token => !is_abbreviation(token) && !before.ends_with('.'),
    }
}

/// Whether a full stop after this lower-case token leaves the sentence open.
pub fn is_abbreviation(token: &str) -> bool {
    const SHORTENED: &str = "mr mrs ms messrs mme mlle dr prof rev hon st mt ft gen col lt lieut \
        capt maj sgt cpl pvt adm cmdr gov sen rep pres supt vs viz cf approx dept ave blvd vol pp \
        jan feb aug sept oct nov dec";
    static WORDS: std::sync::LazyLock<foldhash::HashSet<&str>> =
        std::sync::LazyLock::new(|| SHORTENED.split(' ').collect());
    let mut letters = token.chars();
    let is_initial = letters.next().is_some_and(char::is_alphabetic) && letters.next().is_none();
    is_initial || WORDS.contains(token)
}

fn first_sentence_length(text: &str) -> usize {
    let end = text.bytes().enumerate().find_map(|(at, byte)| match byte {
        b'\n' | b'\r' => starts_with_blank_line(&text[at..]).then_some(at),
        b'.' | b'?' | b'!' => {
            let after = text[at + 1..].trim_start_matches(CLOSERS);
            let end = text.len() - after.len();
            let ends = after.starts_with(char::is_whitespace)
                && !goes_on(&text[..at], &text[at..end], after.trim_start());
            ends.then_some(end)
        }
        _ => None,
    });
    end.unwrap_or(text.len())
}

fn starts_with_blank_line(text: &str) -> bool {
    let next_line = text.strip_prefix("\r\n").unwrap_or(&text[1..]);
    next_line.trim_start_matches([' ', '\t', '\u{a0}', '\u{c}']).starts_with(['\n', '\r'])
}

/// Whether the sentence runs past `mark`: a stop, with any quotes and brackets that it closes.
fn goes_on(before: &str, mark: &str, after: &str) -> bool {
    // As in `"Why?" he asked` and `well... perhaps`.
    let interrupts = mark.len() > 1 || before.ends_with('.');
    if interrupts || mark != "." {
        return interrupts && after.starts_with(char::is_lowercase);
    }
    match last_token(before).as_str() {
        "no" | "nos" => after.starts_with(char::is_numeric),
        "etc" | "jr" | "sr" | "co" | "inc" | "ltd" | "corp" => {
            !after.starts_with(char::is_uppercase)
        }
        word => is_abbreviation(word),
    }
}

fn last_token(text: &str) -> String {
    let in_word = |c: char| c.is_alphanumeric() || c == '\'' || c == '’';
    text[text.trim_end_matches(in_word).len()..].trim_start_matches(CLOSERS).to_lowercase()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn sentences_end_at_stops_and_blank_lines() {
        for (text, expected) in [
            ("It rained. Did it? Yes!", "It rained.|Did it?|Yes!"),
            (
                "Mr. J. Smith of the U.S. Navy came. We didn't. So.",
                "Mr. J. Smith of the U.S. Navy came.|We didn't.|So.",
            ),
            ("A heading\r\n \r\nOne line\r\nand the next.", "A heading|One line\r\nand the next."),
            ("Ask Mr.\n\nSmith", "Ask Mr.|Smith"),
            ("“Why?” he asked. \"Go.\" She went.", "“Why?” he asked.|\"Go.\"|She went."),
            ("Take No. 5 at 3.5 knots. No. Stop", "Take No. 5 at 3.5 knots.|No.|Stop"),
            ("well... perhaps. all in lower case", "well... perhaps.|all in lower case"),
            ("Oats, rye, etc. are dear, etc. Sell", "Oats, rye, etc. are dear, etc.|Sell"),
            (" \n\n ", ""),
        ] {
            assert_eq!(sentences(text).collect::<Vec<_>>().join("|"), expected);
        }
    }

    #[test]
    fn a_word_ends_a_sentence_unless_its_stop_is_its_own() {
        for word in ["rained.", "didn't.", "I.", "3.5.", "Why?", "go.”", "(so!)", "好。"] {
            assert!(is_terminated(word) && ends_sentence(word), "{word}");
        }
        for word in ["Mr.", "(Dec.", "Sra.", "F.", "U.S.", "F.B.I.", "p.m.", "well...", "well…"] {
            assert!(is_terminated(word) && !ends_sentence(word), "{word}");
        }
        for word in ["rained", "rained,", "3.5", "”", ""] {
            assert!(!is_terminated(word) && !ends_sentence(word), "{word}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn only_white_space_is_lost(text in "[aBé1 .?\"’\r\n]{0,30}") {
            let words: Vec<_> = sentences(&text).flat_map(str::split_whitespace).collect();
            prop_assert_eq!(words, text.split_whitespace().collect::<Vec<_>>());
        }
    }
}
