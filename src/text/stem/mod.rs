//! The one form that stands for all of a word's.

mod afrikaans;

use std::borrow::Cow;

use frostem::{Algorithm, Stemmer};

use super::Language;

/// Tokens have no accents, and Snowball knows these Spanish endings only with theirs. Others, such as
/// "-erá" and "-ió", are as often the ends of nouns ("primera", "radio"), and stay as they are.
const ACCENTED: [(&str, &str); 11] = [
    ("logia", "logía"),
    ("logias", "logías"),
    ("iamos", "íamos"),
    ("abamos", "ábamos"),
    ("aramos", "áramos"),
    ("ieramos", "iéramos"),
    ("ia", "ía"),
    ("ias", "ías"),
    ("ian", "ían"),
    ("eran", "erán"),
    ("iran", "irán"),
];

impl Language {
    /// The index term for a token: its stem, or nothing for a stop word.
    pub fn term(self, token: &str) -> Option<Cow<'_, str>> {
        (!self.is_stop_word(token)).then(|| self.stem(token))
    }

    /// A language without a stemmer keeps each form apart.
    pub fn stem(self, token: &str) -> Cow<'_, str> {
        match self {
            Self::ENGLISH => Stemmer::new(Algorithm::English).stem(token),
            Self::SPANISH => spanish(token).into(),
            Self::AFRIKAANS => afrikaans::stem(token).into(),
            _ => token.into(),
        }
    }
}

fn spanish(token: &str) -> String {
    let restored = ACCENTED.iter().find_map(|(plain, accented)| {
        Some(token.strip_suffix(plain).filter(|_| !token.ends_with("ieran"))?.to_owned() + accented)
    });
    let mut stem =
        Stemmer::new(Algorithm::Spanish).stem(restored.as_deref().unwrap_or(token)).into_owned();
    // What is left of "-ió".
    if stem.len() > 3 && stem.ends_with('i') {
        stem.pop();
    }
    stem
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The forms between two bars have one term, which no others have.
    fn assert_families(language: Language, families: &str) {
        let mut seen = Vec::new();
        for family in families.split('|') {
            let tokens = language.normalised(family);
            let mut terms: Vec<_> =
                tokens.iter().map(|token| language.stem(token).into_owned()).collect();
            terms.dedup();
            assert!(terms.len() == 1 && !seen.contains(&terms), "{family}: {terms:?}");
            seen.push(terms);
        }
    }

    #[test]
    fn spanish_forms_meet_with_or_without_accents() {
        assert_families(
            Language::SPANISH,
            "canción cancion canciones CANCIÓN | comer comió comio comía comíamos comerían comieran \
             | trabajar trabajábamos trabajabamos trabajó | radio radios | niño nino niñas \
             | revolución revoluciones | biología biologias | país pais países | primero primera",
        );
    }

    #[test]
    fn afrikaans_forms_meet() {
        assert_families(
            Language::AFRIKAANS,
            "boom bome boompie | bom bomme | huis huise huisie huisies | werk gewerk | oplei opgelei \
             | brief briewe | moontlikheid moontlikhede | produk produkte | foto foto's | proses prosesse \
             | kind kinders | dag dae | geld gelde | ekonomie ekonomieë | regering regerings | sê gesê \
             | belangrik belangrike belangrikste | mens mense | man manne | maan | tafel tafels tafeltjie",
        );
    }

    #[test]
    fn a_stop_word_is_one_only_in_its_own_language() {
        let stopped = |language: Language| {
            let words = ["die", "son", "sin", "pan", "the", "was", "once"].into_iter();
            words.filter(|word| language.term(word).is_none()).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(stopped(Language::ENGLISH), "the was once");
        assert_eq!(stopped(Language::SPANISH), "son sin");
        assert_eq!(stopped(Language::AFRIKAANS), "die was");
        assert_eq!(stopped(Language::OTHER), "");
    }
}
