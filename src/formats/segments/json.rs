//! The JSON of Whisper, WhisperX and whisper.cpp, and Hearken's own, which is shaped like Whisper's.

use std::ops::Range;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::Regex;
use serde::Deserialize;

use super::{About, Detail, Item, Script, Segment, Written, ms_of, span};
use crate::transcript::{Alternative, Origin, WeightedModel};

#[derive(Deserialize)]
struct Transcript {
    name: Option<String>,
    duration: Option<f64>,
    language: Option<String>,
    recognizer: Option<String>,
    system: Option<String>,
    #[serde(default)]
    models: Vec<WeightedModel>,
    #[serde(alias = "transcription")]
    segments: Vec<Part>,
}

/// A segment, or one of its words.
#[derive(Deserialize)]
struct Part {
    start: Option<f64>,
    end: Option<f64>,
    /// whisper.cpp's times, in milliseconds.
    offsets: Option<Offsets>,
    #[serde(alias = "word")]
    text: String,
    speaker: Option<String>,
    words: Option<Vec<Part>>,
    tokens: Option<Vec<Piece>>,
    #[serde(alias = "probability", alias = "score", alias = "p")]
    confidence: Option<f32>,
    #[serde(default)]
    alternatives: Vec<Other>,
    #[serde(default)]
    unplaced: bool,
}

#[derive(Deserialize)]
struct Offsets {
    from: u32,
    to: u32,
}

/// whisper.cpp times its word pieces. Whisper only numbers them.
#[derive(Deserialize)]
#[serde(untagged)]
enum Piece {
    Timed(Box<Part>),
    Numbered(serde::de::IgnoredAny),
}

#[derive(Deserialize)]
struct Other {
    text: String,
    posterior: f32,
}

pub fn read(text: &str) -> Result<Vec<Script>> {
    // Python writes NaN, which JSON lacks, for a time that WhisperX could not find.
    static NAN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(\w":\s*)NaN\b"#).expect("a valid pattern"));
    let text = NAN.replace_all(text, "${1}null");
    let transcripts: Vec<Transcript> = (serde_json::Deserializer::from_str(&text).into_iter())
        .collect::<Result<_, _>>()
        .context("it is not a transcript in JSON")?;
    // A lone transcript goes by its file's name, which people can see and change.
    let several = transcripts.len() > 1;
    let script = |transcript: Transcript| {
        let Transcript { name, duration, language, recognizer, system, models, segments } =
            transcript;
        let segment = |(number, part): (usize, Part)| {
            part.segment().with_context(|| format!("segment {number}"))
        };
        let origin =
            |(recognizer, system)| Origin { recognizer, system, models, ..Origin::default() };
        Ok(Script {
            name: name.filter(|_| several),
            duration_ms: duration.map(ms_of).transpose()?,
            segments: (1..).zip(segments).map(segment).collect::<Result<_>>()?,
            about: About {
                header: language.map(|code| ("Language".into(), code)).into_iter().collect(),
                origin: recognizer.zip(system).map(origin),
                ..About::default()
            },
        })
    };
    transcripts.into_iter().map(script).collect()
}

impl Part {
    fn span_ms(&self) -> Result<Option<Range<u32>>> {
        match (&self.offsets, self.start.zip(self.end)) {
            (Some(Offsets { from, to }), _) => span(*from, *to).map(Some),
            (None, times) => times.map(|(start, end)| span(ms_of(start)?, ms_of(end)?)).transpose(),
        }
    }

    fn segment(&self) -> Result<Segment> {
        let pieces = self.tokens.iter().flatten().filter_map(|piece| match piece {
            Piece::Timed(part) => Some(&**part).filter(|part| !part.text.starts_with("[_")),
            Piece::Numbered(_) => None,
        });
        let mut parts: Vec<&Part> = self.words.iter().flatten().chain(pieces).collect();
        // Where words begin with a space, a part without one carries on the word before.
        let starts = parts.iter().filter(|part| part.text.starts_with(' ')).count();
        let spaced = starts > 0 && (self.words.is_none() || starts * 2 >= parts.len());
        let has_words = !parts.is_empty();
        parts.extend((!has_words).then_some(self));
        let mut words = Vec::<Written>::new();
        for part in parts {
            let span_ms = part.span_ms()?.filter(|_| has_words);
            for (number, text) in part.text.split_whitespace().enumerate() {
                match words
                    .last_mut()
                    .filter(|_| spaced && number == 0 && part.text.starts_with(text))
                {
                    Some(word) => {
                        word.text += text;
                        let ends = word.span_ms.as_mut().zip(span_ms.as_ref());
                        ends.into_iter().for_each(|(word, more)| word.end = word.end.max(more.end));
                    }
                    None => words.push(Written {
                        text: text.into(),
                        span_ms: span_ms.clone(),
                        optional: false,
                        detail: Some(Box::new(part.detail(self))),
                    }),
                }
            }
        }
        Ok(Segment {
            span_ms: self.span_ms()?,
            speaker: self.speaker.clone().unwrap_or_default(),
            items: words.into_iter().map(Item::Word).collect(),
            ..Segment::default()
        })
    }

    fn detail(&self, segment: &Part) -> Detail {
        let alternative = |Other { text, posterior }: &Other| Alternative {
            text: text.clone(),
            posterior: posterior.clamp(0.0, 1.0),
        };
        Detail {
            speaker: Some(self.speaker.clone().or(segment.speaker.clone()).unwrap_or_default()),
            confidence: self.confidence,
            alternatives: self.alternatives.iter().map(alternative).collect(),
            unplaced: self.unplaced,
        }
    }
}
