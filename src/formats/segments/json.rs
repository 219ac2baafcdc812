//! The JSON that `hearken transcribe` writes, whose segments and words are shaped like Whisper's.

use std::ops::Range;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::{Item, Script, Segment, ms_of, span};

#[derive(Deserialize)]
struct Transcript {
    name: Option<String>,
    duration: Option<f64>,
    segments: Vec<Part>,
}

/// A segment, or one of its words.
#[derive(Deserialize)]
struct Part {
    start: Option<f64>,
    end: Option<f64>,
    #[serde(alias = "word")]
    text: String,
    speaker: Option<String>,
    words: Option<Vec<Part>>,
}

pub fn read(text: &str) -> Result<Vec<Script>> {
    let transcripts: Vec<Transcript> = (serde_json::Deserializer::from_str(text).into_iter())
        .collect::<Result<_, _>>()
        .context("it is not a transcript in JSON")?;
    // A lone transcript goes by its file's name, which people can see and change.
    let several = transcripts.len() > 1;
    let script = |Transcript { name, duration, segments }| {
        let segment = |(number, part): (usize, Part)| {
            part.segment().with_context(|| format!("segment {number}"))
        };
        Ok(Script {
            name: name.filter(|_| several),
            duration_ms: duration.map(ms_of).transpose()?,
            segments: (1..).zip(segments).map(segment).collect::<Result<_>>()?,
        })
    };
    transcripts.into_iter().map(script).collect()
}

impl Part {
    fn span_ms(&self) -> Result<Option<Range<u32>>> {
        self.start.zip(self.end).map(|(start, end)| span(ms_of(start)?, ms_of(end)?)).transpose()
    }

    fn segment(self) -> Result<Segment> {
        let mut items = Vec::new();
        for part in self.words.iter().flatten() {
            let span_ms = part.span_ms()?;
            items
                .extend(part.text.split_whitespace().map(|word| Item::word(word, span_ms.clone())));
        }
        if items.is_empty() {
            items.extend(Item::untimed(&self.text));
        }
        let span_ms = self.span_ms()?;
        Ok(Segment {
            span_ms,
            speaker: self.speaker.unwrap_or_default(),
            items,
            ..Segment::default()
        })
    }
}
