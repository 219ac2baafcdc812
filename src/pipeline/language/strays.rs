//! Windows in a language that Parakeet lacks, after the opening by which it was chosen. Whisper hears those.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::rules::Judge;
use super::{Choice, ask_whisper};
use crate::asr::{
    GreedyPass, Preprocessing, RecognizerKind, WindowHypothesis, has_unknown_neighbour, receive,
};
use crate::audio::Window;
use crate::pipeline::{AsrOptions, Engine, Report};
use crate::text::Language;
use crate::transcript::{Word, clock, text_of};

/// Less text says nothing of its language. Where Parakeet is lost it runs words together.
const FEWEST_LETTERS: usize = 70;
/// Parakeet's mean confidence is below this where it is lost.
const LOST: f32 = 0.5;

pub struct Strays<'a> {
    /// That of the recording, if Parakeet hears it.
    language: Option<Language>,
    /// The user has chosen neither the recogniser nor the language.
    is_open: bool,
    engine: &'a Engine,
    report: &'a Report<'a>,
    /// By the language that Whisper heard them in, or under none if it was unsure or could not be asked.
    found: BTreeMap<Option<Language>, Vec<Range<u32>>>,
}

/// Whether Parakeet wrote them as it writes a language that it lacks, in a recording that is in `language`.
fn are_stray(words: &[Word], language: Language) -> bool {
    let confidence: f32 = words.iter().map(|word| word.confidence).sum();
    let is_lost = confidence < LOST * words.len() as f32;
    let is_suspect = |read| !RecognizerKind::Parakeet.knows(read) || has_unknown_neighbour(read);
    words.iter().map(|word| word.text.chars().count()).sum::<usize>() >= FEWEST_LETTERS
        && match Language::of_text(&text_of(words)) {
            Some(read) if read == language => false,
            Some(read) => {
                is_lost
                    || ![Language::ENGLISH, Language::SPANISH].contains(&read) && is_suspect(read)
            }
            None => is_lost,
        }
}

impl<'a> Strays<'a> {
    pub fn new(
        choice: &Choice,
        options: AsrOptions,
        engine: &'a Engine,
        report: &'a Report,
    ) -> Self {
        let language = choice.language.filter(|_| choice.kind == RecognizerKind::Parakeet);
        let is_open = options.recognizer.is_none() && options.language.is_none();
        Self { language, is_open, engine, report, found: BTreeMap::new() }
    }

    /// What Parakeet `heard` in a window, or else what Whisper does. It goes by the `greedy` words, as
    /// beam search is surer of nonsense.
    pub fn check(
        &mut self,
        window: Arc<Window>,
        greedy: &[Word],
        heard: WindowHypothesis,
    ) -> WindowHypothesis {
        if !self.language.is_some_and(|language| are_stray(greedy, language)) {
            return heard;
        }
        let ask = |judge| {
            let odds = ask_whisper(judge, std::slice::from_ref(&window), self.engine, self.report);
            odds.map(|odds| odds.lacked_by_parakeet(judge))
        };
        let better = match self.is_open.then(|| ask(Judge::Scout)) {
            Some(Ok(None)) => return heard,
            Some(Ok(Some(_))) => ask(Judge::Transcriber).ok().flatten(),
            None | Some(Err(_)) => None,
        };
        let better =
            better.and_then(|language| Some((language, self.by_whisper(window, language)?)));
        let (language, better) = better.unzip();
        self.found.entry(language).or_default().push(heard.span_ms.clone());
        better.unwrap_or(heard)
    }

    fn by_whisper(&self, window: Arc<Window>, language: Language) -> Option<WindowHypothesis> {
        let reply = (self.engine.whisper(language, self.report).ok()?)
            .submit(move |whisper| GreedyPass::new(whisper, &window, Preprocessing::None).plain());
        receive(reply).ok().filter(|heard| !heard.words.is_empty())
    }

    pub fn notes(self) -> Vec<String> {
        let note = |(language, spans): (Option<Language>, Vec<Range<u32>>)| {
            let length = clock(spans.iter().map(|span| span.end - span.start).sum::<u32>());
            let finding = match language {
                Some(other) => format!("sounds like {}, so Whisper transcribed that", other.name()),
                None => format!(
                    "may not be {}; --recogniser whisper follows changes of language",
                    self.language.unwrap_or_default().name()
                ),
            };
            format!("{length} of it, from {} on, {finding}", clock(spans[0].start))
        };
        self.found.into_iter().map(note).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::spoken;

    #[test]
    fn dutch_within_english_is_suspect_and_english_within_dutch_is_not() {
        let english =
            "We left the harbour before the storm, and all of the boats came back with us.";
        let dutch = "Mijn grootvader werkte op de boerderij en wij gingen ieder weekend bij hem op \
            bezoek, want hij was niet graag alleen.";
        for (language, expected) in [("en", [false, true]), ("nl", [false, false])] {
            let found =
                [english, dutch].map(|text| are_stray(&spoken(text, 0), language.parse().unwrap()));
            assert_eq!(found, expected, "{language}");
        }
    }
}
