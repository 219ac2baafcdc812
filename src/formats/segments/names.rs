//! What people add to a recording's name in naming its transcript.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::name_key;

/// The names that a transcript may be for, likeliest first: `talk_transcript.en.vtt` gives
/// `talk_transcript.en`, `talk_transcript` and `talk`.
pub fn of_transcript(file: &Path) -> Vec<String> {
    static ADDED: LazyLock<Regex> = LazyLock::new(|| {
        let kind = "(?:transcript(?:ion)?|captions?|subtitles?|ohms|restricted)";
        let language = r"\.[a-z]{2,3}(?:-[a-z]{2,4})?";
        Regex::new(&format!(r"(?:[ ._-]+\(?{kind}\)?|{language})$|^{kind}[ ._-]+"))
            .expect("a valid pattern")
    });
    let shorter = |name: &String| ADDED.is_match(name).then(|| ADDED.replace(name, "").into());
    let stem = name_key(file.file_stem().unwrap_or_default());
    std::iter::successors(Some(stem), shorter).collect()
}
