//! Noticing another language after the opening, by which the recogniser was chosen.

use crate::asr::{RecognizerKind, WindowHypothesis, has_unknown_neighbour};
use crate::text::Language;
use crate::transcript::{clock, text_of};

/// Fewer words say nothing of their language.
const FEWEST_WORDS: usize = 15;
/// Parakeet's mean confidence is below this where it is lost.
const LOST: f32 = 0.5;

/// A warning, if Parakeet wrote some of a recording in `language` as it writes a language that it lacks.
pub fn warning(heard: &[WindowHypothesis], language: Language) -> Option<String> {
    let is_stray = |WindowHypothesis { words, .. }: &&WindowHypothesis| {
        let confidence: f32 = words.iter().map(|word| word.confidence).sum();
        let is_lost = confidence < LOST * words.len() as f32;
        let is_suspect =
            |read| !RecognizerKind::Parakeet.knows(read) || has_unknown_neighbour(read);
        words.len() >= FEWEST_WORDS
            && match Language::of_text(&text_of(words)) {
                Some(read) if read == language => false,
                Some(read) => is_lost || read != Language::SPANISH && is_suspect(read),
                None => is_lost,
            }
    };
    let strays: Vec<&WindowHypothesis> = heard.iter().filter(is_stray).collect();
    let length: u32 = strays.iter().map(|stray| stray.span_ms.end - stray.span_ms.start).sum();
    Some(format!(
        "{} of it, from {} on, may not be {}; --recogniser whisper follows changes of language",
        clock(length),
        clock(strays.first()?.span_ms.start),
        language.name()
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::spoken;

    #[test]
    fn dutch_within_english_is_pointed_out() {
        let english =
            "We left the harbour before the storm, and all of the boats came back with us.";
        let dutch = "Mijn grootvader werkte op de boerderij en wij gingen ieder weekend bij hem op \
            bezoek, want hij was niet graag alleen.";
        let heard = [(english, 0), (dutch, 30_000)].map(|(text, start)| WindowHypothesis {
            span_ms: start..start + 30_000,
            words: spoken(text, start),
        });
        assert_eq!(warning(&heard[..1], Language::ENGLISH), None);
        let warning = warning(&heard, Language::ENGLISH).unwrap();
        assert!(warning.starts_with("0:30 of it, from 0:30 on, may not be English"), "{warning}");
    }
}
