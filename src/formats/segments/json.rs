//! The JSON of Whisper, WhisperX and whisper.cpp, and Hearken's own, which is shaped like Whisper's.

use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex::bytes::Regex;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{About, Detail, Item, Script, Segment, Written, ms_of, span};
use crate::formats::document::stream;
use crate::formats::passed_over::PassedOver;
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
    /// whisper.cpp may end a token or a segment in the middle of a character.
    #[serde(alias = "word", deserialize_with = "string_as_bytes")]
    text: Vec<u8>,
    speaker: Option<String>,
    words: Option<Vec<Part>>,
    tokens: Option<Vec<Token>>,
    #[serde(alias = "probability", alias = "score", alias = "p")]
    confidence: Option<f32>,
    #[serde(default)]
    alternatives: Vec<Other>,
    #[serde(default)]
    unplaced: bool,
    /// The recogniser's word, in a gap of a typed transcript.
    #[serde(default)]
    filled: bool,
}

#[derive(Deserialize)]
struct Offsets {
    from: u32,
    to: u32,
}

/// whisper.cpp times its word pieces. Whisper only numbers them.
struct Token(Option<Part>);

// `#[serde(untagged)]` would refuse a string that is not UTF-8.
impl<'de> Deserialize<'de> for Token {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = Token;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("a token")
            }

            fn visit_u64<E: de::Error>(self, _: u64) -> Result<Token, E> {
                Ok(Token(None))
            }

            fn visit_str<E: de::Error>(self, _: &str) -> Result<Token, E> {
                Ok(Token(None))
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Token, A::Error> {
                Part::deserialize(MapAccessDeserializer::new(map)).map(Some).map(Token)
            }
        }
        deserializer.deserialize_any(Either)
    }
}

fn string_as_bytes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    struct Bytes;
    impl Visitor<'_> for Bytes {
        type Value = Vec<u8>;

        fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
            out.write_str("a string")
        }

        fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
            Ok(bytes.into())
        }
    }
    deserializer.deserialize_bytes(Bytes)
}

#[derive(Deserialize)]
struct Other {
    text: String,
    posterior: f32,
}

pub fn read(bytes: &[u8]) -> Result<Vec<Script>> {
    // Python writes NaN, which JSON lacks, for a time that WhisperX could not find.
    static NAN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(\w":\s*)NaN\b"#).expect("a valid pattern"));
    let bytes = stream::bytes(stream::utf8(bytes))?;
    let text = NAN.replace_all(&bytes, b"${1}null");
    let transcripts: Vec<Transcript> = (serde_json::Deserializer::from_slice(&text).into_iter())
        .collect::<Result<_, _>>()
        .context("it is not a transcript in JSON")?;
    // A lone transcript goes by its file's name, which people can see and change.
    let several = transcripts.len() > 1;
    let script = |transcript: Transcript| {
        let Transcript { name, duration, language, recognizer, system, models, segments } =
            transcript;
        let mut passed_over = PassedOver::default();
        let segment = |(number, part): (usize, Part)| {
            part.segment(&mut passed_over).with_context(|| format!("segment {number}")).transpose()
        };
        let segments =
            (1..).zip(whole_characters(segments)).filter_map(segment).collect::<Result<_>>()?;
        let origin =
            |(recognizer, system)| Origin { recognizer, system, models, ..Origin::default() };
        Ok(Script {
            name: name.filter(|_| several),
            duration_ms: duration.map(ms_of).transpose()?,
            segments,
            about: About {
                header: language.map(|code| ("Language".into(), code)).into_iter().collect(),
                origin: recognizer.zip(system).map(origin),
                passed_over,
                ..About::default()
            },
        })
    };
    transcripts.into_iter().map(script).collect()
}

/// Joins each part that begins inside a character to the one before.
fn whole_characters(parts: impl IntoIterator<Item = Part>) -> Vec<Part> {
    let mut joined = Vec::<Part>::new();
    for part in parts {
        let goes_on = part.text.first().is_some_and(|byte| (0x80..0xc0).contains(byte));
        let Some(last) = joined.last_mut().filter(|_| goes_on) else {
            joined.push(part);
            continue;
        };
        last.text.extend(part.text);
        last.tokens.get_or_insert_default().extend(part.tokens.into_iter().flatten());
        if let Some((last, more)) = last.offsets.as_mut().zip(part.offsets) {
            last.to = last.to.max(more.to);
        }
    }
    joined
}

impl Part {
    fn text(&self) -> Result<&str> {
        str::from_utf8(&self.text).ok().context("it is not UTF-8 text; save the file as UTF-8")
    }

    fn span_ms(&self) -> Result<Option<Range<u32>>> {
        match (&self.offsets, self.start.zip(self.end)) {
            (Some(Offsets { from, to }), _) => span(*from, *to).map(Some),
            (None, times) => times.map(|(start, end)| span(ms_of(start)?, ms_of(end)?)).transpose(),
        }
    }

    /// None if it has only words that the recogniser filled in.
    fn segment(mut self, passed_over: &mut PassedOver) -> Result<Option<Segment>> {
        let tokens = self.tokens.take().into_iter().flatten().filter_map(|token| token.0);
        let mut tokens = whole_characters(tokens.filter(|token| !token.text.starts_with(b"[_")));
        // Some programs replace the halves of a character, which the segment's text still has.
        if tokens
            .iter()
            .any(|token| token.text().is_ok_and(|text| text.contains(char::REPLACEMENT_CHARACTER)))
        {
            tokens.clear();
        }
        let (filled, mut parts): (Vec<&Part>, Vec<&Part>) =
            self.words.iter().flatten().chain(&tokens).partition(|part| part.filled);
        let filled = filled.into_iter().map(Part::text).collect::<Result<Vec<_>>>()?;
        passed_over.add("words that the recogniser filled in", &filled.join(" "));
        if parts.is_empty() && !filled.is_empty() {
            return Ok(None);
        }
        // Where words begin with a space, a part without one carries on the word before.
        let starts = parts.iter().filter(|part| part.text.starts_with(b" ")).count();
        let spaced = starts > 0 && (self.words.is_none() || starts * 2 >= parts.len());
        let has_words = !parts.is_empty();
        parts.extend((!has_words).then_some(&self));
        let mut words = Vec::<Written>::new();
        for part in parts {
            let span_ms = part.span_ms()?.filter(|_| has_words);
            let whole = part.text()?;
            for (number, text) in whole.split_whitespace().enumerate() {
                match words.last_mut().filter(|_| spaced && number == 0 && whole.starts_with(text))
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
                        detail: Some(Box::new(part.detail(&self))),
                    }),
                }
            }
        }
        Ok(Some(Segment {
            span_ms: self.span_ms()?,
            speaker: self.speaker.clone().unwrap_or_default(),
            items: words.into_iter().map(Item::Word).collect(),
            ..Segment::default()
        }))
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
