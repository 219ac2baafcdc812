//! Writing a transcript as text, captions, JSON or CTM.

use std::ops::Range;

use serde_json::json;

use crate::text::trimmed;
use crate::transcript::{
    Alternative, Origin, Transcript, Word, passages, seconds, sentences, span_ms, text_of,
};

/// Captions have at most two lines of this many characters, and last at most this long.
const LINE_LENGTH: usize = 42;
const LONGEST_CUE_MS: u32 = 7_000;

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Txt,
    Vtt,
    Srt,
    Json,
    Ctm,
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Txt => "txt",
            Self::Vtt => "vtt",
            Self::Srt => "srt",
            Self::Json => "json",
            Self::Ctm => "ctm",
        }
    }

    /// `name` identifies the recording, in the formats that do so.
    pub fn write(self, name: &str, transcript: &Transcript) -> String {
        let words = &transcript.words;
        match self {
            Self::Txt => passages(words).map(|passage| text_of(passage) + "\n").collect(),
            Self::Vtt => {
                let cue = |(span, text): &(_, String)| {
                    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
                    format!("\n{}\n{text}\n", timing(span, '.'))
                };
                std::iter::once("WEBVTT\n".into()).chain(cues(words).iter().map(cue)).collect()
            }
            Self::Srt => {
                let cue = |(number, (span, text))| {
                    format!("{number}\n{}\n{text}\n\n", timing(&span, ','))
                };
                (1..).zip(cues(words)).map(cue).collect()
            }
            Self::Json => json(name, transcript),
            Self::Ctm => ctm(name, words),
        }
    }
}

fn cues(words: &[Word]) -> Vec<(Range<u32>, String)> {
    let mut cues = Vec::new();
    for mut rest in sentences(words) {
        while !rest.is_empty() {
            // Even shares, so that no cue is left with one stray word.
            let length = text_of(rest).chars().count();
            let share = length.div_ceil(length.div_ceil(2 * LINE_LENGTH - 12));
            let fits = |&count: &usize| {
                let cue = &rest[..count];
                text_of(&cue[..count - 1]).chars().count() < share
                    && span_ms(cue).len() <= LONGEST_CUE_MS as usize
                    && two_lines(cue).lines().all(|line| line.chars().count() <= LINE_LENGTH)
            };
            let (cue, after) = rest.split_at((2..=rest.len()).take_while(fits).last().unwrap_or(1));
            cues.push((span_ms(cue), two_lines(cue)));
            rest = after;
        }
    }
    cues.sort_by_key(|(span, _)| span.start);
    cues
}

fn two_lines(words: &[Word]) -> String {
    let width = |words| text_of(words).chars().count();
    let evenest = (1..words.len()).min_by_key(|&at| width(&words[..at]).max(width(&words[at..])));
    match evenest.filter(|_| width(words) > LINE_LENGTH) {
        Some(at) => format!("{}\n{}", text_of(&words[..at]), text_of(&words[at..])),
        None => text_of(words),
    }
}

fn timing(span: &Range<u32>, point: char) -> String {
    let time = |ms: u32| {
        format!(
            "{:02}:{:02}:{:02}{point}{:03}",
            ms / 3_600_000,
            ms / 60_000 % 60,
            ms / 1000 % 60,
            ms % 1000
        )
    };
    format!("{} --> {}", time(span.start), time(span.end))
}

fn json(name: &str, transcript: &Transcript) -> String {
    let rounded = |share: f32| (f64::from(share) * 1000.0).round() / 1000.0;
    let word = |word: &Word| {
        let mut fields = json!({"word": word.text, "start": word.start(), "end": word.end(), "confidence": rounded(word.confidence)});
        let other = |other: &Alternative| json!({"text": other.text, "posterior": rounded(other.posterior)});
        if !word.alternatives.is_empty() {
            fields["alternatives"] = word.alternatives.iter().map(other).collect();
        }
        fields
    };
    let segment = |words: &[Word]| {
        let span = span_ms(words);
        let timed: Vec<_> = words.iter().map(word).collect();
        json!({"start": seconds(span.start), "end": seconds(span.end), "text": text_of(words), "words": timed})
    };
    let segments: Vec<_> = passages(&transcript.words).map(segment).collect();
    let duration = seconds(transcript.duration_ms);
    let Origin { recognizer, system, models, .. } = &transcript.origin;
    format!(
        "{}\n",
        json!({"name": name, "recognizer": recognizer, "system": system, "models": models, "duration": duration, "segments": segments})
    )
}

/// NIST's format: sorted by time, with fields that hold no spaces and words without punctuation.
fn ctm(name: &str, words: &[Word]) -> String {
    let name = name.replace(char::is_whitespace, "_");
    let mut words: Vec<&Word> = words.iter().collect();
    words.sort_by_key(|word| word.start_ms);
    let line = |word: &Word| {
        let (start, length) = (word.start(), seconds(word.end_ms - word.start_ms));
        format!("{name} 1 {start:.3} {length:.3} {} {:.3}\n", trimmed(&word.text), word.confidence)
    };
    words.into_iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::transcript::spoken;

    fn written(format: Format) -> String {
        let words = spoken("R&D <now>. Yes.", 3_599_900);
        format.write(
            "tape 1",
            &Transcript { origin: Origin::plain("r"), duration_ms: 3_700_000, words },
        )
    }

    #[test]
    fn each_format_follows_its_own_rules() {
        assert_eq!(written(Format::Txt), "R&D <now>. Yes.\n");
        assert!(
            written(Format::Vtt)
                .starts_with("WEBVTT\n\n00:59:59.900 --> 01:00:00.600\nR&amp;D &lt;now&gt;.\n\n")
        );
        assert!(written(Format::Srt).ends_with("\n\n2\n01:00:00,700 --> 01:00:01,000\nYes.\n\n"));
        assert!(written(Format::Ctm).ends_with("\ntape_1 1 3600.700 0.300 Yes 0.900\n"));
        let json: serde_json::Value = serde_json::from_str(&written(Format::Json)).unwrap();
        assert_eq!(
            json["segments"][0]["words"][2],
            json!({"word": "Yes.", "start": 3600.7, "end": 3601.0, "confidence": 0.9})
        );
    }

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn captions_keep_every_word_in_short_lines(text in "([a-z]{1,14} ){1,80}") {
            let cues = cues(&spoken(&text, 0));
            let lines: Vec<&str> = cues.iter().flat_map(|(_, text)| text.lines()).collect();
            prop_assert!(lines.iter().all(|line| line.len() <= LINE_LENGTH) && lines.len() <= 2 * cues.len());
            prop_assert_eq!(lines.join(" "), text.trim());
        }
    }
}
