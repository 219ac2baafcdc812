//! JSON Lines: an object on each line, with `text` and perhaps `date`, `title` and `language`.

use std::io::{BufRead, BufReader, Read};

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value};

use super::{Document, stream};
use crate::text::{Language, clean};

const TEXT_FIELDS: [&str; 4] = ["text", "content", "body", "transcript"];
const DATE_FIELDS: [&str; 2] = ["date", "year"];

pub fn read(content: impl Read) -> impl Iterator<Item = Result<Document>> {
    let mut lines = Some(BufReader::with_capacity(1 << 16, stream::utf8(content)));
    let (mut line, mut number) = (Vec::new(), 0);
    std::iter::from_fn(move || {
        loop {
            number += 1;
            let document = match next_line(lines.as_mut()?, &mut line) {
                Ok(false) => return None,
                Ok(true) if line.trim_ascii().is_empty() => continue,
                Ok(true) => parse(&line),
                Err(error) => {
                    lines = None;
                    Err(error)
                }
            };
            let placed = document.map(|document| Document { line: Some(number), ..document });
            return Some(placed.with_context(|| format!("line {number}")));
        }
    })
}

fn next_line(lines: &mut impl BufRead, line: &mut Vec<u8>) -> Result<bool> {
    line.clear();
    let length = lines.take(stream::MAX_BYTES + 1).read_until(b'\n', line)?;
    stream::check_size(length as u64, stream::MAX_BYTES)?;
    Ok(length > 0)
}

pub fn parse(json: &[u8]) -> Result<Document> {
    let json = str::from_utf8(json).ok().context("it is not UTF-8 text; save the file as UTF-8")?;
    let fields: Map<String, Value> =
        serde_json::from_str(json).ok().context("it is not one whole JSON object")?;
    let field = |names: &[&str]| {
        names.iter().find_map(|name| {
            let mut named = fields.iter().filter(|(key, _)| key.trim().eq_ignore_ascii_case(name));
            named.find_map(|(_, value)| (!value.is_null()).then_some(value))
        })
    };
    let written = |value: &Value| value.as_str().map_or(value.to_string(), clean::line);
    let Some(Value::String(text)) = field(&TEXT_FIELDS) else {
        bail!("it has no \"text\" field that holds a string");
    };
    Ok(Document {
        title: field(&["title"]).map(written).unwrap_or_default(),
        date: field(&DATE_FIELDS).map(written).filter(|date| !date.is_empty()),
        language: field(&["language", "lang"]).and_then(|name| Language::named(name.as_str()?)),
        text: clean::paragraphs(text),
        line: None,
    })
}
