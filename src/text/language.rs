//! Which language, however a catalogue, a file or a person names it.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use foldhash::HashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::folded;

/// ISO 639-2's library codes, and other names that ISO 639-3's tables lack.
const OTHER_NAMES: &str = "alb:sq arm:hy baq:eu bur:my chi:zh cze:cs dut:nl fre:fr geo:ka ger:de \
    gre:el ice:is mac:mk mao:mi may:ms per:fa rum:ro slo:sk tib:bo wel:cy iw:he jw:jv cmn:zh arb:ar \
    pes:fa nob:no nb:no castilian:es castellano:es spaans:es ingles:en engels:en flemish:nl greek:el \
    mandarin:zh farsi:fa cantonese:yue sotho:st sepedi:nso tagalog:tl";

/// Codes for no one language, and what people put in a cell that happens to be a rare one's code.
const NO_LANGUAGE: [&str; 11] =
    ["und", "mul", "mis", "zxx", "tbd", "tba", "tbc", "unk", "nil", "mix", "var"];

/// A language without its region or script: the primary subtag of BCP 47.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Language(isolang::Language);

#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not the name or the ISO 639 code of a language")]
pub struct UnknownLanguage(String);

impl Language {
    pub const ENGLISH: Self = Self(isolang::Language::Eng);
    pub const SPANISH: Self = Self(isolang::Language::Spa);
    pub const AFRIKAANS: Self = Self(isolang::Language::Afr);
    /// Stands for all those that have no stop list, stemmer or normaliser of their own.
    pub const OTHER: Self = Self(isolang::Language::Und);
    pub const WITH_RULES: [Self; 3] = [Self::ENGLISH, Self::SPANISH, Self::AFRIKAANS];

    /// Itself, or [`Self::OTHER`].
    pub fn treated_as(self) -> Self {
        if Self::WITH_RULES.contains(&self) { self } else { Self::OTHER }
    }

    /// From `es`, `spa`, `es-MX`, `Spanish`, `español` or `Spanish (Mexico)`. Codes for no one
    /// language, such as `und` and `mul`, give nothing.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.split('(').next()?.trim().to_lowercase();
        if let Some(usual) =
            Self::WITH_RULES.iter().find(|one| one.name().eq_ignore_ascii_case(&name))
        {
            return Some(*usual);
        }
        let code = name.split(['-', '_']).next()?;
        let other = || {
            let code = folded(code);
            let mut pairs = OTHER_NAMES.split_whitespace().filter_map(|pair| pair.split_once(':'));
            Some(Self::tagged(pairs.find(|(other, _)| *other == code)?.1)?.0)
        };
        // "En" and "Eng" are codes before they are names.
        let found = other()
            .or_else(|| isolang::Language::from_639_1(code))
            .or_else(|| isolang::Language::from_639_3(code).filter(|one| one.to_639_1().is_some()))
            .or_else(|| by_name(&name))
            .or_else(|| isolang::Language::from_639_3(code))?;
        (!NO_LANGUAGE.contains(&found.to_639_3())).then_some(Self(found))
    }

    /// Those that a catalogue's cell names, in its order: `English; Spanish`, `eng/spa`, `Afrikaans and Zulu`.
    pub fn all_named(cell: &str) -> Vec<Self> {
        let names = cell.split([';', '|', ',', '/', '&', '+']).flat_map(|part| part.split(" and "));
        let mut all = Vec::new();
        for language in names.filter_map(Self::named) {
            if !all.contains(&language) {
                all.push(language);
            }
        }
        all
    }

    /// The English names of a cell's languages, or as it was typed where that is no language.
    pub fn usual_names(cell: &str) -> impl Iterator<Item = &str> {
        cell.split([';', '|']).map(str::trim).filter(|part| !part.is_empty()).flat_map(|part| {
            let known: Vec<&str> = Self::all_named(part).into_iter().map(Self::name).collect();
            if known.is_empty() { vec![part] } else { known }
        })
    }

    /// The reverse of [`Self::tag`], which is quicker than [`Self::named`] and takes nothing for a name.
    pub fn tagged(tag: &str) -> Option<Self> {
        isolang::Language::from_639_1(tag).or_else(|| isolang::Language::from_639_3(tag)).map(Self)
    }

    /// For `lang` attributes, and as it is stored: two letters, or three where it has no two.
    pub fn tag(self) -> &'static str {
        self.0.to_639_1().unwrap_or(self.0.to_639_3())
    }

    pub fn iso_639_3(self) -> &'static str {
        self.0.to_639_3()
    }

    /// In English.
    pub fn name(self) -> &'static str {
        self.0.to_name()
    }
}

/// In English or in the language itself.
fn by_name(name: &str) -> Option<isolang::Language> {
    static NAMES: LazyLock<HashMap<String, isolang::Language>> = LazyLock::new(|| {
        // Of those that share a name, the last stays, so the widely spoken ones go last.
        let mut all: Vec<_> = isolang::languages().collect();
        all.sort_by_key(|one| one.to_639_1().is_some());
        let own = all.iter().filter_map(|&one| Some((one.to_autonym()?, one)));
        let english = all.iter().map(|&one| (one.to_name(), one));
        own.chain(english).map(|(name, one)| (folded(name), one)).collect()
    });
    NAMES.get(&folded(name)).copied().filter(|_| name.contains(char::is_alphabetic))
}

/// What is assumed where nothing tells.
impl Default for Language {
    fn default() -> Self {
        Self::ENGLISH
    }
}

impl Ord for Language {
    fn cmp(&self, other: &Self) -> Ordering {
        self.tag().cmp(other.tag())
    }
}

impl PartialOrd for Language {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Its tag.
impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.tag())
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.tag())
    }
}

impl FromStr for Language {
    type Err = UnknownLanguage;

    fn from_str(name: &str) -> Result<Self, UnknownLanguage> {
        Self::named(name).ok_or_else(|| UnknownLanguage(name.into()))
    }
}

impl Serialize for Language {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.tag())
    }
}

impl<'de> Deserialize<'de> for Language {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_language_is_known_by_any_name_or_code() {
        for name in ["es", "SPA", "es-MX", "es_419", " Spanish ", "español", "Espanol", "Castilian"]
        {
            assert_eq!(Language::named(name), Some(Language::SPANISH), "{name}");
        }
        for name in ["", "und", "mul", "zxx", "TBD", "Élfique", "mostly song", "n/a", "?"] {
            assert_eq!(Language::named(name), None, "{name}");
        }
        let cell = "English (US); welsh, AF | es-MX/ger and isiZulu; Élfique; eng; 中文; Swahili";
        let tags: Vec<_> = Language::all_named(cell).into_iter().map(Language::tag).collect();
        assert_eq!(tags, ["en", "cy", "af", "es", "de", "zu", "zh", "sw"]);
    }
}
