//! What a file says about itself, in Broadcast WAV, ID3 or other tags.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use anyhow::Result;

use super::ffmpeg::Ffmpeg;

const MAX_BYTES: u64 = 1 << 20;

/// By ffmpeg's names for them, in lower case. The file's own come before its sound track's.
pub fn tags(path: &Path) -> Result<HashMap<String, String>> {
    let mut ffmpeg = Ffmpeg::read_tags(path)?;
    let mut bytes = Vec::new();
    ffmpeg.stdout().take(MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(parse(&String::from_utf8_lossy(&bytes)))
}

/// Each line is `name=value`, and a backslash takes the next character as it is.
fn parse(text: &str) -> HashMap<String, String> {
    let (mut tags, mut name, mut word) = (HashMap::new(), None::<String>, String::new());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => word.extend(characters.next()),
            '=' if name.is_none() => name = Some(std::mem::take(&mut word).to_lowercase()),
            '\n' => {
                let value = std::mem::take(&mut word).trim().replace("\r\n", "\n");
                if let Some(name) = name.take() {
                    tags.entry(name).or_insert(value);
                }
            }
            other => word.push(other),
        }
    }
    tags
}
