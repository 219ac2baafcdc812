//! The two recognisers, and the languages that each knows.

use crate::text::Language;

const PARAKEET: &str = "bg cs da de el en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk";
/// What Whisper has besides those.
const ONLY_WHISPER: &str = "af am ar as az ba be bn bo br bs ca cy eu fa fo gl gu ha haw he hi ht \
    hy id is ja jv ka kk km kn ko la lb ln lo mg mi mk ml mn mr ms my ne nn no oc pa ps sa sd si sn \
    so sq sr su sw ta te tg th tk tl tr tt ur uz vi yi yo yue zh";
/// Languages that recognisers take for each other.
const CLOSE: &str = "af nl, ca es gl oc, gl pt, ca fr ht oc, de lb yi, da nn no sv, fo is nn, \
    bs hr sl sr, bg mk sr, be ru uk, cs sk, hi pa sd ur, id jv ms su, az tk tr, ba kk tt, fa tg, \
    as bn, lo th, yue zh";

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Serialize, serde::Deserialize,
)]
pub enum RecognizerKind {
    Parakeet,
    Whisper,
}

impl RecognizerKind {
    pub fn knows(self, language: Language) -> bool {
        lists(PARAKEET, language) || self == Self::Whisper && lists(ONLY_WHISPER, language)
    }

    /// Parakeet is the faster by far.
    pub fn best_for(language: Language) -> Self {
        if Self::Parakeet.knows(language) { Self::Parakeet } else { Self::Whisper }
    }

    /// From a [`super::Recognizer::name`].
    pub fn of(name: &str) -> Self {
        if name.starts_with("whisper") { Self::Whisper } else { Self::Parakeet }
    }
}

pub fn are_close(one: Language, other: Language) -> bool {
    CLOSE.split(',').any(|group| lists(group, one) && lists(group, other))
}

/// Whether it is close to a language that Parakeet lacks.
pub fn has_unknown_neighbour(language: Language) -> bool {
    let mut lacking = ONLY_WHISPER.split_whitespace().filter_map(Language::tagged);
    lacking.any(|other| are_close(language, other))
}

fn lists(tags: &str, language: Language) -> bool {
    tags.split_whitespace().any(|tag| tag == language.tag())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tag_is_a_language_under_that_tag() {
        for tag in [PARAKEET, ONLY_WHISPER, CLOSE].join(" ").replace(',', "").split_whitespace() {
            let language = Language::tagged(tag).filter(|&one| RecognizerKind::Whisper.knows(one));
            assert_eq!(language.map(Language::tag), Some(tag));
        }
    }
}
