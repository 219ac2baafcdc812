//! Finding a recording by a name that a file gives it: its ID, identifier or file name.

use std::collections::HashMap;

use anyhow::{Result, bail};

use crate::archive::{Archive, Recording, Viewer};
use crate::text::name_key;

#[derive(Debug, thiserror::Error)]
#[error("no recording has the ID, identifier or file \"{0}\"; `hearken status` lists them")]
pub(super) struct UnknownName(pub String);

/// Some programs name a transcript `tape.mp3.txt`.
const MEDIA: [&str; 16] = [
    "aac", "aif", "aiff", "flac", "m4a", "mkv", "mov", "mp2", "mp3", "mp4", "ogg", "opus", "sph",
    "wav", "webm", "wma",
];

/// A name without what makes no difference: case, Unicode form, a sound file's extension, and the underscores
/// that stand for spaces in CTM.
pub fn loose_key(name: &str) -> String {
    let name = name_key(name.trim());
    let stem = name.rsplit_once('.').filter(|(_, extension)| MEDIA.contains(extension));
    stem.map_or(name.as_str(), |(stem, _)| stem).replace(char::is_whitespace, "_")
}

/// The last part of a path from any system, without its extension.
pub fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// How closely a name must fit.
#[derive(Clone, Copy)]
pub enum Matching {
    /// Apart from case and Unicode form. It tells `talk.wav` from `talk.mp3`.
    Strict,
    /// By [`loose_key`].
    Loose,
}

impl Matching {
    fn key(self, name: &str) -> String {
        match self {
            Self::Strict => name_key(name),
            Self::Loose => loose_key(name),
        }
    }
}

/// The archive's recordings, for staff, by all that they may be called.
pub struct Directory {
    recordings: Vec<Recording>,
    by_name: HashMap<String, Vec<usize>>,
    matching: Matching,
}

impl Directory {
    pub fn of(archive: &Archive, matching: Matching) -> Result<Self> {
        Ok(Self::new(archive.recordings(Viewer::Staff, 0..u32::MAX)?, matching))
    }

    pub fn new(recordings: Vec<Recording>, matching: Matching) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (at, Recording { id, file_name, description, .. }) in recordings.iter().enumerate() {
            // CTM has no room for spaces in a name.
            let unspaced = stem(file_name).replace(' ', "_");
            let names = [id, &description.identifier, file_name, stem(file_name), &unspaced];
            for name in names.into_iter().filter(|name| !name.is_empty()) {
                let named = by_name.entry(matching.key(name)).or_default();
                named.extend((named.last() != Some(&at)).then_some(at));
            }
        }
        Self { recordings, by_name, matching }
    }

    pub fn knows(&self, name: &str) -> bool {
        self.by_name.contains_key(&self.matching.key(name))
    }

    pub fn find(&self, name: &str) -> Result<&Recording> {
        self.find_first(&[name.into()])
    }

    /// The recording that has the first of these names that any has.
    pub fn find_first(&self, names: &[String]) -> Result<&Recording> {
        let found = names.iter().find_map(|name| self.by_name.get(&self.matching.key(name)));
        let name = names.last().map_or("", String::as_str);
        match found.map_or(&[][..], Vec::as_slice) {
            [] => bail!("no recording has the ID, identifier or file name \"{name}\""),
            [only] => Ok(&self.recordings[*only]),
            several => {
                let ids: Vec<&str> = several.iter().map(|&at| &*self.recordings[at].id).collect();
                let advice = match self.matching {
                    Matching::Strict => "choose one by its ID",
                    Matching::Loose => "use an ID for the name",
                };
                bail!("\"{name}\" fits several recordings; {advice}: {}", ids.join(", "))
            }
        }
    }
}

impl Archive {
    /// A recording as any command names it, or as loosely as a transcript's file may.
    pub fn loosely_named(&self, name: &str) -> Result<Recording> {
        match self.named(name) {
            Err(error) if error.is::<UnknownName>() => {
                Directory::of(self, Matching::Loose)?.find(name).cloned()
            }
            other => other,
        }
    }
}
