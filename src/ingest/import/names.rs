//! Which recording a transcript's file name means.

use std::path::Path;

use crate::formats::catalogue::Description;
use crate::formats::segments::IMPORTED;
pub use crate::formats::segments::names::of_transcript;
use crate::text::name_key;

/// Lower for the formats with better times. None for a file that is in none of them.
pub fn rank(file: &Path) -> Option<usize> {
    let extension = file.extension()?;
    IMPORTED.iter().position(|(known, _)| extension.eq_ignore_ascii_case(known))
}

/// What a recording's file may be called in its transcript's name: `talk.mp3` or `talk`.
pub fn of_recording(file: &Path) -> [String; 2] {
    [file.file_name(), file.file_stem()].map(|name| name_key(name.unwrap_or_default()))
}

/// All that a recording may be called, in a file's name or inside one that holds several.
pub fn in_files(file: &Path, description: &Description) -> Vec<String> {
    let [name, stem] = of_recording(file);
    // CTM has no room for spaces in a name.
    let unspaced = stem.replace(' ', "_");
    let names = [name, stem, unspaced, name_key(&description.identifier)];
    names.into_iter().filter(|name| !name.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transcript_is_named_after_its_recording_in_the_usual_ways() {
        let recording = of_recording(Path::new("tapes/Talk.mp3"));
        let is_its =
            |name: &str| of_transcript(Path::new(name)).iter().any(|n| recording.contains(n));
        for name in [
            "talk.vtt",
            "TALK.en-GB.vtt",
            "talk.mp3.srt",
            "talk_transcript.docx",
            "talk - Transcript.en.pdf",
            "talk (transcript).txt",
            "transcript_talk.txt",
        ] {
            assert!(is_its(name), "{name}");
        }
        for name in ["talk2.vtt", "talk_release.pdf", "talk.info.json", "transcript.txt"] {
            assert!(!is_its(name), "{name}");
        }
    }
}
