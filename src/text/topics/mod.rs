//! What is each part of a long recording about? Topics, found and named by their vocabulary alone.

mod divide;
mod title;

use std::ops::Range;

use foldhash::HashMap;
use serde::Serialize;

use super::{Language, tokens};
use crate::transcript::{Word, in_seconds, span_ms};

/// Anything shorter is quicker to skim than to choose from.
const LONG_MS: u32 = 10 * 60 * 1000;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Topic {
    pub title: String,
    #[serde(rename = "start", serialize_with = "in_seconds")]
    pub start_ms: u32,
    #[serde(rename = "end", serialize_with = "in_seconds")]
    pub end_ms: u32,
    #[serde(skip)]
    pub passages: Range<usize>,
    /// The number of the slide that it is, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slide: Option<usize>,
}

/// A word that is not a stop word.
#[derive(Clone, Copy)]
struct Use<'a> {
    /// Its stem's number.
    term: usize,
    word: &'a Word,
    /// The word before it, if that is in the same passage.
    after: Option<&'a Word>,
}

/// All the content words of a transcript.
struct Vocabulary<'a> {
    uses: Vec<Use<'a>>,
    /// Where each passage starts among them, and where the last one ends.
    starts: Vec<usize>,
    /// How often each term is used.
    totals: Vec<usize>,
}

impl<'a> Vocabulary<'a> {
    fn of(passages: &[&'a [Word]], language: Language) -> Self {
        let (mut numbers, mut known) = (HashMap::default(), HashMap::default());
        let mut number = |text: &str| {
            let tokens = tokens(text);
            let stem: String = tokens.iter().filter_map(|token| language.term(token)).collect();
            let next = numbers.len();
            (stem.len() > 1).then(|| *numbers.entry(stem).or_insert(next))
        };
        let (mut uses, mut starts) = (Vec::new(), vec![0]);
        for words in passages {
            for (at, word) in words.iter().enumerate() {
                let term = *known.entry(word.text.as_str()).or_insert_with(|| number(&word.text));
                uses.extend(term.map(|term| Use { term, word, after: words[..at].last() }));
            }
            starts.push(uses.len());
        }
        let mut totals = vec![0; numbers.len()];
        uses.iter().for_each(|used| totals[used.term] += 1);
        Self { uses, starts, totals }
    }

    fn within(&self, passages: Range<usize>) -> &[Use<'a>] {
        &self.uses[self.starts[passages.start]..self.starts[passages.end]]
    }
}

/// The topics of a transcript, which cover its passages in order. A short one has none, and no
/// transcript has just one.
pub fn topics(passages: &[&[Word]], language: Language) -> Vec<Topic> {
    let span = |passages: &[&[Word]]| {
        let spans = passages.iter().map(|words| span_ms(words));
        spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
    };
    if span(passages).len() < LONG_MS as usize {
        return Vec::new();
    }
    let vocabulary = Vocabulary::of(passages, language);
    let topic = |part: Range<usize>| {
        let Range { start, end } = span(&passages[part.clone()]);
        let title = title::title(&vocabulary, part.clone());
        Topic { title, start_ms: start, end_ms: end, passages: part, slide: None }
    };
    let parts = divide::divide(&vocabulary);
    if parts.len() > 1 { parts.into_iter().map(topic).collect() } else { Vec::new() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::transcript::spoken;

    /// Passages of 30 words, one in five of which is from `subject`.
    fn talk(subject: &[&str], passages: usize, random: &mut fastrand::Rng) -> Vec<String> {
        let mut word = |at: usize| match at % 5 {
            0 => subject[random.usize(..subject.len())].to_owned(),
            2 => format!("x{}", random.u32(..400)),
            _ => "the".into(),
        };
        (0..passages).map(|_| (0..30).map(&mut word).collect::<Vec<_>>().join(" ")).collect()
    }

    fn found(texts: &[String]) -> Vec<Topic> {
        let starts = (0..).step_by(15_000);
        let words: Vec<_> = texts.iter().zip(starts).map(|(text, at)| spoken(text, at)).collect();
        topics(&words.iter().map(Vec::as_slice).collect::<Vec<_>>(), Language::ENGLISH)
    }

    fn two_talks(first: &[&str], second: &[&str]) -> Vec<Topic> {
        let random = &mut fastrand::Rng::with_seed(1);
        found(&[talk(first, 30, random), talk(second, 45, random)].concat())
    }

    #[test]
    fn a_change_of_subject_starts_a_topic_that_its_own_words_name() {
        let topics = two_talks(&["cotton mill", "cotton mill", "looms"], &["Korea", "soldiers"]);
        let parts: Vec<_> = topics.iter().map(|one| (one.passages.clone(), one.start_ms)).collect();
        assert_eq!(parts, [(0..30, 0), (30..75, 450_000)]);
        assert!(topics[0].title.starts_with("Cotton mill, looms"), "{topics:?}");
        assert!(topics[1].title.contains("Korea") && !topics[1].title.contains("mill"));
    }

    #[test]
    fn no_title_has_a_slur_or_a_filler() {
        let topics = two_talks(
            &["Japs", "half-breed", "jap-held", "islands"],
            &["yeah", "um", "half breed", "harvest"],
        );
        assert!(topics[0].title == "Islands" && topics[1].title.contains("arvest"), "{topics:?}");
        let title = topics[1].title.to_lowercase();
        assert!(
            !["yeah", "um", "half", "breed"].iter().any(|word| title.contains(word)),
            "{title}"
        );
    }

    #[test]
    fn what_is_short_or_about_one_thing_is_left_whole() {
        let random = &mut fastrand::Rng::with_seed(1);
        assert_eq!(found(&talk(&["cotton", "looms"], 45, random)), []);
        assert_eq!(
            found(&[talk(&["cotton"], 18, random), talk(&["war"], 18, random)].concat()),
            []
        );
        assert_eq!(found(&vec!["the of".into(); 100]), []);
        assert_eq!(found(&[]), []);
    }

    proptest! {
        #![proptest_config(crate::seeded(8))]

        #[test]
        fn topics_cover_every_passage_once(lengths in prop::collection::vec(1..60_usize, 0..5)) {
            let random = &mut fastrand::Rng::with_seed(2);
            let subjects = ["cotton", "war", "school", "river"].into_iter().zip(lengths);
            let texts: Vec<_> = subjects.flat_map(|(word, length)| talk(&[word], length, random)).collect();
            let covered: Vec<_> = found(&texts).into_iter().flat_map(|topic| topic.passages).collect();
            prop_assert!(covered.is_empty() || covered.into_iter().eq(0..texts.len()));
        }
    }
}
