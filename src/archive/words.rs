//! Timed words in two columns: their text, and for each a start, an end and a confidence.
//!
//! Times are little-endian 32-bit milliseconds. A confidence is one byte, 255 for certainty.

use rusqlite::Row;

use crate::transcript::{Word, text_of};

pub fn to_columns(words: &[Word]) -> (String, Vec<u8>) {
    let timing = |word: &Word| {
        let times = [word.start_ms, word.end_ms].into_iter().flat_map(u32::to_le_bytes);
        times.chain([(word.confidence * 255.0).round() as u8])
    };
    (text_of(words), words.iter().flat_map(timing).collect())
}

/// Reads a row's `text` and `timings`.
pub fn from_columns(row: &Row) -> rusqlite::Result<Vec<Word>> {
    let (text, timings): (String, Vec<u8>) = (row.get("text")?, row.get("timings")?);
    let word = |(text, &[a, b, c, d, e, f, g, h, confidence]): (&str, &[u8; 9])| Word {
        text: text.into(),
        start_ms: u32::from_le_bytes([a, b, c, d]),
        end_ms: u32::from_le_bytes([e, f, g, h]),
        confidence: f32::from(confidence) / 255.0,
    };
    Ok(text.split(' ').zip(timings.as_chunks().0).map(word).collect())
}
