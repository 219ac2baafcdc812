//! Search results, and their JSON form, which the command line and the API share.

use std::ops::Range;

use serde::{Serialize, Serializer};

use crate::archive::Recording;
use crate::search::{Facets, PaperHit};
use crate::transcript::{Word, seconds, span_ms, text_of};

/// Playing starts this long before a word, so that the listener catches it.
const LEAD_IN_MS: u32 = 1_000;

#[derive(Serialize)]
pub struct Results {
    /// How many hits there are in all. A hit is a passage.
    pub total: usize,
    /// How many of those are exact.
    pub exact: usize,
    /// The asked slice of all the hits, whatever their recordings.
    pub hits: Vec<Hit>,
    /// How many groups there are in all.
    pub recordings: usize,
    /// The asked slice of the groups.
    pub groups: Vec<Group>,
    /// How many slides and papers have what was sought, and the best few.
    pub documents_total: usize,
    pub documents: Vec<PaperHit>,
    pub facets: Facets,
    /// The related words that were looked for too.
    pub added_terms: Vec<String>,
    /// The query with its unknown words respelt.
    pub suggestion: Option<String>,
}

#[derive(Serialize)]
pub struct Group {
    #[serde(flatten)]
    pub recording: Recording,
    /// How many hits the recording has.
    pub total: usize,
    /// The best of them, best first.
    pub hits: Vec<Hit>,
    /// Its catalogue entry has words of the query.
    pub catalogue_match: bool,
}

/// In order from the surest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Match {
    Exact,
    /// The transcript has other words, but these may have been said.
    Possible,
    /// It is close in meaning, or has only words that were added to the query.
    Related,
}

impl Match {
    pub(in crate::search) const ALL: [Self; 3] = [Self::Exact, Self::Possible, Self::Related];
}

#[derive(Clone)]
pub struct Hit {
    pub recording: Recording,
    /// The passage's number in its transcript, from 0.
    pub passage: usize,
    /// The whole passage, and the next too if a phrase runs on into it.
    pub words: Vec<Word>,
    /// In order. There is at least one.
    pub highlights: Vec<Highlight>,
    /// That of its surest highlight.
    pub kind: Match,
    /// Which highlight to play.
    pub best: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Highlight {
    /// Within the hit's words.
    pub words: Range<usize>,
    pub kind: Match,
    /// The part of the query that it answers, as typed.
    pub asked: String,
    /// What the transcript has there.
    pub heard: String,
}

impl Highlight {
    /// So it is when the passage is close in meaning, or expansion added what was `asked` to it.
    pub fn is_whole_passage(&self) -> bool {
        self.kind == Match::Related && self.heard.is_empty()
    }
}

pub fn play_from_ms(word: &Word) -> u32 {
    word.start_ms.saturating_sub(LEAD_IN_MS)
}

impl Hit {
    /// The first word of the best match.
    pub fn word(&self) -> &Word {
        &self.words[self.highlights[self.best].words.start]
    }

    /// For a possible hit, what was asked for and what the transcript has instead.
    pub fn guess(&self) -> Option<&Highlight> {
        (self.kind == Match::Possible).then(|| &self.highlights[self.best])
    }

    /// For a hit by expansion, the word that was added to it.
    pub fn expansion(&self) -> Option<&Highlight> {
        Some(&self.highlights[self.best])
            .filter(|one| one.is_whole_passage() && !one.asked.is_empty())
    }

    pub fn marked_words(&self) -> impl Iterator<Item = (&Word, Option<Match>)> {
        self.words.iter().enumerate().map(|(at, word)| {
            let over = self.highlights.iter().filter(|highlight| highlight.words.contains(&at));
            (word, over.map(|highlight| highlight.kind).min())
        })
    }

    /// The path of the page that plays it.
    pub fn link(&self) -> String {
        format!("/recordings/{}?t={}", self.recording.id, seconds(play_from_ms(self.word())))
    }
}

/// A hit as programs get it. Times are seconds.
#[derive(Serialize)]
struct Written<'a> {
    recording: &'a str,
    file: &'a str,
    title: &'a str,
    speaker: &'a str,
    date: &'a str,
    start: f64,
    end: f64,
    text: String,
    r#match: Match,
    asked: Option<&'a str>,
    heard: Option<&'a str>,
    highlights: Vec<WrittenWord<'a>>,
    passage_start: f64,
    passage_end: f64,
    link: String,
}

#[derive(Serialize)]
struct WrittenWord<'a> {
    word: &'a str,
    start: f64,
    end: f64,
    r#match: Match,
}

impl Serialize for Hit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let marked = self.marked_words().filter_map(|(word, kind)| {
            Some(WrittenWord {
                word: &word.text,
                start: word.start(),
                end: word.end(),
                r#match: kind?,
            })
        });
        let (highlights, passage): (Vec<_>, _) = (marked.collect(), span_ms(&self.words));
        Written {
            recording: &self.recording.id,
            file: &self.recording.file_name,
            title: self.recording.title(),
            speaker: &self.recording.description.speaker,
            date: &self.recording.description.date,
            start: self.word().start(),
            end: highlights.iter().map(|word| word.end).fold(self.word().end(), f64::max),
            text: text_of(&self.words),
            r#match: self.kind,
            asked: self.guess().or(self.expansion()).map(|guess| guess.asked.as_str()),
            heard: self.guess().map(|guess| guess.heard.as_str()),
            highlights,
            passage_start: seconds(passage.start),
            passage_end: seconds(passage.end),
            link: self.link(),
        }
        .serialize(serializer)
    }
}
