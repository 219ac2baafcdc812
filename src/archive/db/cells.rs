//! A cell of the database as JSON that anyone can read, and back.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};
use rusqlite::Row;
use rusqlite::types::{Value as Cell, ValueRef};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::archive::db::paths::stored;
use crate::archive::transcripts::words;
use crate::formats::transcript::word_json;
use crate::transcript::{Alternative, Word};

/// The way from `folder` down to `path`, if it only goes down.
pub fn within<'a>(folder: &Path, path: &'a Path) -> Option<&'a Path> {
    let rest = path.strip_prefix(folder).ok().filter(|rest| rest.file_name().is_some())?;
    rest.components().all(|part| matches!(part, Component::Normal(_))).then_some(rest)
}

pub fn to_json(row: &Row, column: &str, uploads: &Path) -> Result<Value> {
    Ok(match row.get_ref(column)? {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(text) => str::from_utf8(text)?.into(),
        ValueRef::Blob(_) if column == "timings" => {
            words::from_columns(row)?.iter().map(word_json).collect()
        }
        ValueRef::Blob(bytes) => match str::from_utf8(bytes) {
            Ok(text) => match within(uploads, text.as_ref()) {
                Some(path) => json!({"upload": path}),
                None => json!({"utf8": text}),
            },
            Err(_) => json!({"hex": hex::encode(bytes)}),
        },
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Bytes {
    Utf8(String),
    Hex(String),
    /// A path within the archive's own folder of uploads, which moves with it.
    Upload(PathBuf),
}

#[derive(Deserialize)]
struct Timing {
    start: f64,
    end: f64,
    confidence: f32,
    #[serde(default)]
    alternatives: Vec<Alternative>,
    #[serde(default)]
    unplaced: bool,
    #[serde(default)]
    filled: bool,
}

pub fn from_json(value: Value, uploads: &Path) -> Result<Cell> {
    Ok(match value {
        Value::Null => Cell::Null,
        Value::Bool(flag) => flag.into(),
        Value::Number(number) => number.as_i64().map_or(number.as_f64().into(), Cell::Integer),
        Value::String(text) => text.into(),
        Value::Object(_) => Cell::Blob(match serde_json::from_value(value)? {
            Bytes::Utf8(text) => text.into(),
            Bytes::Upload(path) => {
                let path = uploads.join(path);
                ensure!(within(uploads, &path).is_some(), "a path leads out of the uploads");
                stored(&path).into()
            }
            Bytes::Hex(digits) => hex::decode(digits)?,
        }),
        Value::Array(_) => {
            let word = |Timing { start, end, confidence, alternatives, unplaced, filled }| {
                let [start_ms, end_ms] = [start, end].map(|time| (time * 1000.0).round() as u32);
                Word {
                    start_ms,
                    end_ms,
                    confidence,
                    alternatives,
                    unplaced,
                    filled,
                    ..Word::default()
                }
            };
            let timings: Vec<Timing> = serde_json::from_value(value)?;
            words::to_columns(&timings.into_iter().map(word).collect::<Vec<_>>()).1.into()
        }
    })
}
