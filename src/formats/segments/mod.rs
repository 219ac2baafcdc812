//! Reading transcripts: plain text, captions, NIST's TRN, STM and CTM, JSON, OHMS, tables and documents.

mod captions;
mod existing;
mod json;
mod markup;
pub mod names;
mod nist;
mod ohms;
mod speakers;
mod turns;

use std::io::Read;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::document::stream;
use super::document::typed::{CELL_BREAK, CELL_END};
use super::ohms_index::Index;
use super::passed_over::PassedOver;
use crate::text::Language;
use crate::text::clean::PAGE_BREAK;
use crate::transcript::{Alternative, Origin, Word, passages, span_ms};
pub use existing::{IMPORTED, MAX_BYTES, may_be_transcript, read_existing};
pub use turns::table::is_transcript_table;

/// The extensions of transcripts to score, from the most to the least exactly timed.
pub const EXTENSIONS: [&str; 17] = [
    "json", "ctm", "stm", "vtt", "srt", "sbv", "trn", "ref", "hyp", "txt", "xml", "csv", "tsv",
    "xlsx", "docx", "rtf", "pdf",
];

/// What a file says was said in one recording.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Script {
    /// What the file calls it, in the formats that hold several recordings.
    pub name: Option<String>,
    pub duration_ms: Option<u32>,
    pub segments: Vec<Segment>,
    #[serde(skip)]
    pub about: About,
}

/// What a file holds besides speech. Scoring has no use for it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct About {
    /// Such as `Language` and `en`.
    pub header: Vec<(String, String)>,
    pub chapters: Vec<Chapter>,
    pub index: Option<Index>,
    pub passed_over: PassedOver,
    /// Its times were typed: good enough to guide an alignment, but not to score by.
    pub has_rough_times: bool,
    /// What made it, if Hearken did.
    pub origin: Option<Origin>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Chapter {
    pub start_ms: u32,
    pub title: String,
    pub synopsis: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    pub span_ms: Option<Range<u32>>,
    /// In lower case. Only STM and CTM have channels.
    pub channel: String,
    pub speaker: String,
    /// Whatever is recognised here is neither right nor wrong.
    pub unscored: bool,
    /// A typist's title or heading, which nobody said.
    #[serde(skip)]
    pub is_heading: bool,
    pub items: Vec<Item>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Item {
    Word(Written),
    /// Any one of these, of which one may be empty.
    Choice(Vec<Vec<Item>>),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Written {
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub span_ms: Option<Range<u32>>,
    /// Leaving it out is no error.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
    #[serde(skip)]
    pub detail: Option<Box<Detail>>,
}

/// What some formats say of a word besides its time.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Detail {
    /// Who speaks from this word on. It is empty where nobody is named.
    pub speaker: Option<String>,
    pub confidence: Option<f32>,
    pub alternatives: Vec<Alternative>,
    pub unplaced: bool,
}

/// The recordings in a file, of which there is at least one, with only what can be scored. Its
/// extension tells the format, and an unknown one means text.
pub fn read(name: &Path, content: impl Read) -> Result<Vec<Script>> {
    let (extension, content) = (extension_of(name), stream::bytes(content)?);
    let is_other_document = ["doc", "odt", "html", "xls", "ods"].contains(&&*extension);
    let mut scripts =
        match is_other_document || IMPORTED.iter().any(|(known, _)| *known == extension) {
            true => existing::read_up_to(usize::MAX, &extension, &content)?,
            false => parse(&extension, &stream::text(&content[..])?)?,
        };
    scripts.iter_mut().for_each(Script::keep_what_can_be_scored);
    Ok(scripts)
}

fn extension_of(name: &Path) -> String {
    name.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// With one kind of line break, and without the unseen marks of direction that programs put round names.
fn with_plain_lines(text: &str) -> String {
    let is_mark = |c| matches!(c, '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace(is_mark, "");
    let broken = |line: &str| {
        let line_break = if line.contains(CELL_END) { CELL_BREAK } else { '\n' };
        line.replace(
            ['\x0b', '\u{85}', '\u{2028}', '\u{2029}'],
            line_break.encode_utf8(&mut [0; 4]),
        )
    };
    text.split_inclusive('\n').map(broken).collect()
}

fn parse(extension: &str, text: &str) -> Result<Vec<Script>> {
    let text = with_plain_lines(text);
    let scripts = match extension {
        "ctm" => nist::ctm(&text)?,
        "stm" => nist::stm(&text)?,
        "trn" => nist::trn(&text)?,
        "vtt" | "srt" => vec![captions::read(&text)?],
        _ if text.starts_with("WEBVTT") => vec![captions::read(&text)?],
        _ if nist::looks_like_trn(&text) => nist::trn(&text)?,
        _ if text.contains(PAGE_BREAK) => vec![turns::read_pages(&text)],
        _ if turns::table::is_tabbed(&text) => {
            vec![turns::table::read(text.as_bytes(), usize::MAX)?]
        }
        _ => vec![turns::read(&text)],
    };
    Ok(if scripts.is_empty() { vec![Script::default()] } else { scripts })
}

impl Item {
    fn word(text: &str, span_ms: Option<Range<u32>>) -> Self {
        Self::Word(Written { text: text.into(), span_ms, ..Written::default() })
    }

    fn untimed(text: &str) -> impl Iterator<Item = Self> {
        text.split_whitespace().map(|word| Self::word(word, None))
    }
}

impl Script {
    /// What its words seem to be in, or else what its header says. A translation's header names the
    /// language that was spoken.
    pub fn language(&self) -> Option<Language> {
        let stated =
            self.about.header.iter().find(|(name, _)| name.eq_ignore_ascii_case("language"));
        Language::of_text(&self.text()).or_else(|| Language::named(&stated?.1))
    }

    /// Every word of `text`, with no markup.
    pub fn of_text(text: &str) -> Self {
        Self::of_segments(vec![Segment {
            items: Item::untimed(text).collect(),
            ..Segment::default()
        }])
    }

    pub fn of_words(words: &[Word]) -> Self {
        let item = |word: &Word| Item::word(&word.text, Some(word.start_ms..word.end_ms));
        let segment = |words: &[Word]| Segment {
            span_ms: Some(span_ms(words)),
            items: words.iter().map(item).collect(),
            ..Segment::default()
        };
        Self::of_segments(passages(words).map(segment).collect())
    }

    pub fn of_segments(segments: Vec<Segment>) -> Self {
        Self { segments, ..Self::default() }
    }

    pub fn has_words(&self) -> bool {
        self.segments.iter().any(|segment| !segment.items.is_empty())
    }

    /// It is an OHMS index with no transcript.
    pub fn is_only_index(&self) -> bool {
        self.about.index.is_some() && !self.has_words()
    }

    fn keep_what_can_be_scored(&mut self) {
        let headings = self.segments.extract_if(.., |segment| segment.is_heading).collect();
        self.about.passed_over.add("headings", &Self::of_segments(headings).text());
        if self.about.has_rough_times {
            self.segments.iter_mut().for_each(|segment| segment.span_ms = None);
        }
    }

    /// A line for each segment, with the first of any alternatives.
    pub fn text(&self) -> String {
        let line = |segment: &Segment| {
            let words = first_reading(&segment.items).into_iter().map(|word| word.text.as_str());
            words.collect::<Vec<_>>().join(" ") + "\n"
        };
        self.segments.iter().map(line).collect()
    }
}

fn first_reading(items: &[Item]) -> Vec<&Written> {
    let words = items.iter().flat_map(|item| match item {
        Item::Word(word) => vec![word],
        Item::Choice(choice) => choice.first().map_or(Vec::new(), |first| first_reading(first)),
    });
    words.collect()
}

fn ms_of(seconds: f64) -> Result<u32> {
    let ms = (seconds * 1000.0).round();
    ensure!((0.0..=f64::from(u32::MAX)).contains(&ms), "{seconds} is not a time in seconds");
    Ok(ms as u32)
}

fn span(start_ms: u32, end_ms: u32) -> Result<Range<u32>> {
    (start_ms <= end_ms).then_some(start_ms..end_ms).context("it ends before it starts")
}

#[cfg(test)]
mod tests;
