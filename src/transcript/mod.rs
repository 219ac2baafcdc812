//! What was said, and when? The types that every other module shares.

mod cuts;
pub mod diff;
mod origin;
mod passages;
mod retime;
mod speakers;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::text::sentences::ends_sentence;
pub use cuts::{CUT_MARK, with_cuts_marked};
pub use origin::{Kind, Origin, WeightedModel};
pub use passages::{passages, sentences};
pub use retime::retimed;
pub use speakers::{Turn, is_anonymous, number_speakers, turns};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Word {
    /// As written, with its case and punctuation. It holds no white space.
    pub text: String,
    pub start_ms: u32,
    pub end_ms: u32,
    /// From 0 to 1.
    pub confidence: f32,
    /// What else may have been said at this time, likeliest first.
    pub alternatives: Vec<Alternative>,
    pub speaker: Option<Arc<str>>,
    /// It was not found in the sound, so its time is a guess.
    pub unplaced: bool,
    /// It is of a passage that the machine put in where a typed or corrected transcript had nothing.
    #[serde(default)]
    pub filled: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Alternative {
    /// One word, or several with a space between them.
    pub text: String,
    pub posterior: f32,
}

impl Word {
    pub fn start(&self) -> f64 {
        seconds(self.start_ms)
    }

    pub fn end(&self) -> f64 {
        seconds(self.end_ms)
    }

    /// The recogniser gave it less than even odds.
    pub fn is_doubtful(&self) -> bool {
        self.confidence < 0.5
    }

    pub fn ends_sentence(&self) -> bool {
        ends_sentence(&self.text)
    }

    /// Negative where there is a gap between them.
    pub fn overlap_ms(&self, other: &Self) -> i64 {
        i64::from(self.end_ms.min(other.end_ms)) - i64::from(self.start_ms.max(other.start_ms))
    }

    /// The words of `text`, which share out its time.
    pub fn rewritten(&self, text: &str) -> Vec<Self> {
        let (count, length) =
            (text.split(' ').count() as u32, self.end_ms.saturating_sub(self.start_ms));
        let word = |(at, text): (u32, &str)| Self {
            text: text.into(),
            start_ms: self.start_ms + length * at / count,
            end_ms: self.start_ms + length * (at + 1) / count,
            alternatives: Vec::new(),
            ..self.clone()
        };
        (0..).zip(text.split(' ')).map(word).collect()
    }

    /// Its start as a player shows it.
    pub fn clock(&self) -> String {
        clock(self.start_ms)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Transcript {
    pub origin: Origin,
    pub duration_ms: u32,
    /// In order of time, except that sentences spoken at once on two channels follow each other.
    pub words: Vec<Word>,
}

pub fn text_of(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}

/// From the start of the earliest word to the end of the latest.
pub fn span_ms(words: &[Word]) -> std::ops::Range<u32> {
    let start = words.iter().map(|word| word.start_ms).min();
    start.unwrap_or(0)..words.iter().map(|word| word.end_ms).max().unwrap_or(0)
}

pub fn seconds(ms: impl Into<u64>) -> f64 {
    ms.into() as f64 / 1000.0
}

/// For a field of milliseconds that JSON gives as seconds.
pub fn in_seconds<S: serde::Serializer>(ms: &u32, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_f64(seconds(*ms))
}

/// Reads what [`in_seconds`] wrote.
pub fn from_seconds<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    Ok((f64::deserialize(deserializer)? * 1000.0).round() as u32)
}

/// A time as a player shows it: `4:07` or `1:04:07`.
pub fn clock(ms: impl Into<u64>) -> String {
    let seconds = ms.into() / 1000;
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

/// A time as it is typed, to the millisecond.
pub fn exact_clock(ms: u32) -> String {
    let time = format!("{}.{:03}", clock(ms), ms % 1000);
    time.trim_end_matches('0').trim_end_matches('.').into()
}

/// A moment in a recording, given as seconds or as a player shows it.
pub fn moment_ms(asked: &str) -> Option<u32> {
    let part = |part: &str| part.parse::<f64>().ok().filter(|part| (0.0..1e7).contains(part));
    let seconds = asked
        .trim()
        .splitn(3, ':')
        .try_fold(0.0, |total, next| Some(total * 60.0 + part(next)?))?;
    Some((seconds * 1000.0_f64).round() as u32)
}

/// The words of `text`, one every 400 ms from `start_ms` on.
#[cfg(test)]
pub(crate) fn spoken(text: &str, start_ms: u32) -> Vec<Word> {
    let word = |(text, start_ms): (&str, u32)| Word {
        text: text.into(),
        start_ms,
        end_ms: start_ms + 300,
        confidence: 0.9,
        ..Word::default()
    };
    text.split_whitespace().zip((start_ms..).step_by(400)).map(word).collect()
}
