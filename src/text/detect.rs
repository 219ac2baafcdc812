//! Which language a text is in.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::{Language, tokens};

/// A longer text is judged by this many stretches of so many bytes, evenly spaced.
const STRETCHES: usize = 8;
const STRETCH: usize = 400;
/// Letter counts are sure of too much below this many different words.
const FEWEST_WORDS: usize = 10;
/// Dutch has many of the stop words of Afrikaans, but not these.
const NOT_DUTCH: [&str; 10] = ["n", "nie", "ek", "jy", "hy", "sy", "hulle", "vir", "sal", "baie"];

impl Language {
    /// The language of most of `text`, or nothing if it does not show. It reads a few thousand bytes at most.
    pub fn of_text(text: &str) -> Option<Self> {
        let sample = sample(text);
        let guess = whatlang::detect(&sample)?;
        let by_letters = Self::named(guess.lang().code())?;
        let words = tokens(&sample);
        let different: HashSet<&String> = words.iter().collect();
        let by_words = by_stop_words(&words);
        let is_latin = guess.script() == whatlang::Script::Latin;
        let is_sure = guess.is_reliable() && (!is_latin || different.len() >= FEWEST_WORDS);
        let is_not_dutch = || words.iter().any(|word| NOT_DUTCH.contains(&word.as_str()));
        // Names and misheard words sway the letter counts, and neighbouring languages share stop words.
        match by_words {
            Some((Self::ENGLISH, share)) if !is_sure || share >= 0.25 => Some(Self::ENGLISH),
            Some((Self::AFRIKAANS, _)) if !is_sure && is_not_dutch() => Some(Self::AFRIKAANS),
            Some((language, _)) if language == by_letters => Some(language),
            _ => is_sure.then_some(by_letters),
        }
    }

    /// The language of one passage of a recording that is mostly in this one.
    pub fn or_that_of(self, text: &str) -> Self {
        self.shown_by(text).unwrap_or(self)
    }

    /// The language of each passage of a recording that is mostly in this one. A passage that is too short
    /// to tell is in one that another shows: by its stop words, and failing those by its letters.
    pub fn of_each(self, passages: &[String]) -> Vec<Self> {
        let shown = Vec::from_iter(passages.iter().map(|text| self.shown_by(text)));
        let heard = BTreeSet::from_iter(shown.iter().flatten().copied().chain([self]));
        let known = heard.iter().filter_map(|one| whatlang::Lang::from_code(one.iso_639_3()));
        let detector = whatlang::Detector::with_allowlist(known.collect());
        let guess = |text: &str| {
            let words = tokens(&without_names(text));
            let by_letters = || Self::named(detector.detect_lang(text)?.code());
            let by_letters = (heard.len() > 1).then(by_letters).flatten();
            let fit = |&one: &Self| {
                let stopped = words.iter().filter(|word| one.is_stop_word(word)).count();
                (stopped, Some(one) == by_letters, one == self)
            };
            heard.iter().copied().max_by_key(fit).unwrap_or(self)
        };
        passages
            .iter()
            .zip(shown)
            .map(|(text, shown)| shown.unwrap_or_else(|| guess(text)))
            .collect()
    }

    /// The language of such a passage, if it is long enough to tell. Stop words are quick to count, and keep
    /// it from passing for a neighbour of this language.
    pub fn shown_by(self, text: &str) -> Option<Self> {
        match by_stop_words(&tokens(text)) {
            Some((language, _)) if language == self => Some(self),
            _ => Self::of_text(&without_names(text)),
        }
    }
}

/// Los Angeles and Las Vegas make no passage Spanish. A text that is all in capitals stays whole.
fn without_names(text: &str) -> String {
    let is_name =
        |word: &str| word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
    let words = text.split_whitespace().enumerate().filter(|(at, word)| *at == 0 || !is_name(word));
    Vec::from_iter(words.map(|(_, word)| word)).join(" ")
}

/// The language whose stop words, which no other list has, far outnumber the others', and their share.
fn by_stop_words(words: &[String]) -> Option<(Language, f32)> {
    let mut counts = Language::WITH_RULES.map(|language| (0, language));
    for word in words {
        let mut having = counts.iter_mut().filter(|(_, language)| language.is_stop_word(word));
        if let (Some((count, _)), None) = (having.next(), having.next()) {
            *count += 1;
        }
    }
    counts.sort_unstable();
    let [_, (second, _), (most, language)] = counts;
    let share = most as f32 / words.len() as f32;
    (most >= 2 && most > 2 * second && share >= 0.12).then_some((language, share))
}

fn sample(text: &str) -> String {
    if text.len() <= STRETCHES * STRETCH {
        return text.into();
    }
    let stretch = |number| {
        let start = number * (text.len() / STRETCHES);
        &text[text.floor_char_boundary(start)..text.floor_char_boundary(start + STRETCH)]
    };
    (0..STRETCHES).map(stretch).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_or_two_tell_the_language() {
        for (text, expected) in [
            ("We left the harbour before the storm.", "en"),
            ("They sang La Bamba at the Plaza de Toros with all of their friends.", "en"),
            (
                "Mi abuelo trabajaba en las minas y los domingos tocaba jazz con el marketing manager.",
                "es",
            ),
            ("My oupa het op die plaas gewerk en ons het elke naweek vir hom gaan kuier.", "af"),
            (
                "Mijn grootvader werkte op de boerderij en wij gingen ieder weekend bij hem op bezoek, want hij was niet graag alleen.",
                "nl",
            ),
            (
                "Mon grand-père travaillait à la ferme et nous allions le voir tous les dimanches avec nos cousins.",
                "fr",
            ),
            (
                "Мой дедушка работал на заводе, и каждое воскресенье мы ездили к нему в гости всей семьёй.",
                "ru",
            ),
            ("祖父は毎日畑で働いていました。", "ja"),
        ] {
            assert_eq!(Language::of_text(text).map(Language::tag), Some(expected), "{text}");
        }
    }

    #[test]
    fn each_passage_has_its_language_and_a_short_one_the_likeliest_that_is_spoken() {
        let (tags, passages): (Vec<_>, Vec<_>) = [
            ("en", "Good morning."),
            ("en", "What did your father do when he came to the valley?"),
            ("es", "Sí, claro."),
            ("es", "Mi padre trabajaba en las minas y los domingos tocaba con sus hermanos."),
            ("es", "Muchos años."),
            ("en", "Picking peaches?"),
            ("en", "And then?"),
        ]
        .into_iter()
        .map(|(tag, text)| (tag, String::from(text)))
        .unzip();
        for main in [Language::SPANISH, Language::ENGLISH] {
            assert_eq!(
                Vec::from_iter(main.of_each(&passages).into_iter().map(Language::tag)),
                tags
            );
        }
    }

    #[test]
    fn names_from_another_language_change_nothing() {
        let passages = ["Los Angeles, Las Vegas, El Paso, Las Cruces.", "No, a carpenter."];
        assert_eq!(Language::ENGLISH.of_each(&passages.map(String::from)), [Language::ENGLISH; 2]);
    }

    #[test]
    fn too_little_tells_nothing() {
        for text in ["", "1941", "Pearl Harbor", "banana banana banana banana banana banana"] {
            assert_eq!(Language::of_text(text), None, "{text}");
        }
    }

    #[test]
    fn a_long_text_is_judged_by_all_of_it() {
        let preface = "This interview was recorded at the home of the speaker. ".repeat(60);
        let body =
            "Cuando éramos niños vivíamos cerca del río y todos trabajaban allí. ".repeat(600);
        assert_eq!(Language::of_text(&(preface + &body)), Some(Language::SPANISH));
    }
}
