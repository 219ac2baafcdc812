//! Timed words in two columns: their text, and for each its times, confidence and alternatives.
//!
//! Times are little-endian 32-bit milliseconds. A confidence is one byte, 255 for certainty. A byte
//! then counts the alternatives, and each of those is a posterior, a byte of length and its text.
//! The top two bits of the count mark words that are unplaced and filled. A speaker belongs to a whole passage.

use rusqlite::Row;

use crate::transcript::{Alternative, Word, text_of};

const UNPLACED: u8 = 0x80;
const FILLED: u8 = 0x40;
const COUNT: u8 = 0x3f;

pub fn to_columns(words: &[Word]) -> (String, Vec<u8>) {
    let byte = |share: f32| (share * 255.0).round() as u8;
    let mut timings = Vec::new();
    for word in words {
        timings.extend([word.start_ms, word.end_ms].into_iter().flat_map(u32::to_le_bytes));
        let fitting =
            word.alternatives.iter().filter(|other| other.text.len() <= 255).take(COUNT.into());
        let flags = (u8::from(word.unplaced) * UNPLACED) | (u8::from(word.filled) * FILLED);
        timings.extend([byte(word.confidence), fitting.clone().count() as u8 | flags]);
        for Alternative { text, posterior } in fitting {
            timings.extend([byte(*posterior), text.len() as u8].into_iter().chain(text.bytes()));
        }
    }
    (text_of(words), timings)
}

/// Reads a row's `text` and `timings`.
pub fn from_columns(row: &Row) -> rusqlite::Result<Vec<Word>> {
    let (text, timings): (String, Vec<u8>) = (row.get("text")?, row.get("timings")?);
    let mut rest = timings.as_slice();
    Ok(text.split(' ').map_while(|text| read_word(text, &mut rest)).collect())
}

fn read_word(text: &str, bytes: &mut &[u8]) -> Option<Word> {
    let share = |byte: u8| f32::from(byte) / 255.0;
    let [a, b, c, d, e, f, g, h, confidence, count] = *bytes.split_off(..10)?.as_array()?;
    let alternative = |_| {
        let [posterior, length] = *bytes.split_off(..2)?.as_array()?;
        let text = String::from_utf8_lossy(bytes.split_off(..length.into())?).into();
        Some(Alternative { text, posterior: share(posterior) })
    };
    Some(Word {
        text: text.into(),
        start_ms: u32::from_le_bytes([a, b, c, d]),
        end_ms: u32::from_le_bytes([e, f, g, h]),
        confidence: share(confidence),
        alternatives: (0..count & COUNT).map(alternative).collect::<Option<_>>()?,
        speaker: None,
        unplaced: count & UNPLACED != 0,
        filled: count & FILLED != 0,
    })
}
