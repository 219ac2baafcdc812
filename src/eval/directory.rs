//! Finding things by name, however the name was written.

use std::collections::HashMap;

use anyhow::{Result, bail};

use crate::archive::Recording;
use crate::text::name_key;

/// Some programs name a transcript `tape.mp3.txt`.
const MEDIA: [&str; 16] = [
    "aac", "aif", "aiff", "flac", "m4a", "mkv", "mov", "mp2", "mp3", "mp4", "ogg", "opus", "sph",
    "wav", "webm", "wma",
];

/// A name without what makes no difference: case, Unicode form, a sound file's extension, and the underscores
/// that stand for spaces in CTM.
pub fn key(name: &str) -> String {
    let name = name_key(name.trim());
    let stem = name.rsplit_once('.').filter(|(_, extension)| MEDIA.contains(extension));
    stem.map_or(name.as_str(), |(stem, _)| stem).replace(char::is_whitespace, "_")
}

/// The last part of a path from any system, without its extension.
pub fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// Recordings by ID, identifier and file name.
pub struct Directory<'a>(HashMap<String, Vec<&'a Recording>>);

impl<'a> Directory<'a> {
    pub fn new(recordings: &'a [Recording]) -> Self {
        let mut by_key = HashMap::<_, Vec<&Recording>>::new();
        for recording in recordings {
            let names = [
                &recording.id,
                &recording.description.identifier,
                &recording.file_name,
                stem(&recording.file_name),
            ];
            for name in names.into_iter().filter(|name| !name.is_empty()) {
                let found = by_key.entry(key(name)).or_default();
                if found.last().is_none_or(|last| last.id != recording.id) {
                    found.push(recording);
                }
            }
        }
        Self(by_key)
    }

    pub fn knows(&self, name: &str) -> bool {
        self.0.contains_key(&key(name))
    }

    pub fn find(&self, name: &str) -> Result<&'a Recording> {
        match self.0.get(&key(name)).map_or(&[][..], Vec::as_slice) {
            [] => bail!("no recording has the ID, identifier or file name \"{name}\""),
            [recording] => Ok(recording),
            several => {
                let ids: Vec<&str> =
                    several.iter().map(|recording| recording.id.as_str()).collect();
                bail!(
                    "\"{name}\" fits several recordings; use an ID for the name: {}",
                    ids.join(", ")
                )
            }
        }
    }
}
