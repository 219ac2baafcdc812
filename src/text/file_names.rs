//! When are two file names the same?

use std::ffi::OsStr;

use unicode_normalization::UnicodeNormalization;

/// What to compare a file's name by, or an identifier that may stand for one. Case makes no
/// difference, nor does Unicode form: macOS stores "é" decomposed, and keyboards type it composed.
pub fn name_key(name: impl AsRef<OsStr>) -> String {
    // By way of capitals, "ß" meets "ss" and a final sigma meets the other one.
    let folded =
        |c: char| c.to_lowercase().flat_map(char::to_uppercase).flat_map(char::to_lowercase);
    name.as_ref().to_string_lossy().nfd().flat_map(folded).nfc().collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn accents_tell_names_apart() {
        assert_eq!(name_key("JOSE\u{301}.MP3"), "josé.mp3");
        assert_ne!(name_key("Jose.mp3"), name_key("José.mp3"));
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn case_and_unicode_form_make_no_difference(name in "[a-cA-CéÅñßẞςΣσйЁ한が .\u{301}]{0,8}") {
            let forms = [name.nfc().collect(), name.nfd().collect(), name.to_uppercase(), name_key(&name)];
            for form in forms {
                prop_assert_eq!(name_key(form), name_key(&name));
            }
        }
    }
}
