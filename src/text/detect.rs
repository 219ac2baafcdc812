//! Which language a text is in.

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
