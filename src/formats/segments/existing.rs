//! A transcript that someone already has, in any form, read as the words of one recording.

use std::io::{Seek, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::{Script, extension_of, first_reading, json, ohms, parse, turns, with_plain_lines};
use crate::formats::document::typed::Typed;
use crate::formats::document::{docx, pdf, rtf, stream};
use crate::formats::transcript::without_record;
use crate::text::clean;
use crate::transcript::Word;

/// Each extension with the name of its format, from the most to the least exactly timed.
pub const IMPORTED: [(&str, &str); 15] = [
    ("json", "JSON"),
    ("ctm", "CTM"),
    ("vtt", "WebVTT"),
    ("srt", "SRT"),
    ("sbv", "SBV"),
    ("xml", "OHMS"),
    ("stm", "STM"),
    ("csv", "a table"),
    ("tsv", "a table"),
    ("xlsx", "a table"),
    ("docx", "a Word document"),
    ("rtf", "RTF"),
    ("txt", "text"),
    ("md", "Markdown"),
    ("pdf", "a PDF"),
];
pub const MAX_BYTES: u64 = 100 << 20;
/// Over a hundred hours of speech.
pub(super) const MAX_WORDS: usize = 1_000_000;
/// What WebVTT's header calls cues that are not speech.
const NOT_SPEECH: [&str; 4] = ["chapters", "metadata", "audio description", "descriptions"];
/// On one channel of a CTM file, a pause this long lets the other speak.
const TURN_MS: u32 = 1_000;

/// The recordings in a file, of which there is at least one. Its extension tells the format.
pub fn read_existing(name: &Path, content: &[u8]) -> Result<Vec<Script>> {
    stream::check_size(content.len() as u64, MAX_BYTES)?;
    read_up_to(MAX_WORDS, &extension_of(name), content)
}

/// Whether a file that was found in a folder is worth offering. A table may be a catalogue.
pub fn may_be_transcript(file: &Path) -> bool {
    match &*extension_of(file) {
        "csv" | "tsv" | "xlsx" => turns::table::is_transcript_table(file),
        extension => IMPORTED.iter().any(|(known, _)| *known == extension),
    }
}

pub(super) fn read_up_to(max_words: usize, extension: &str, content: &[u8]) -> Result<Vec<Script>> {
    let on_disk = || {
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(content)?;
        file.rewind().map(|()| file)
    };
    let limited = |text: String| {
        let is_long = text.split_whitespace().nth(max_words).is_some();
        ensure!(!is_long, "it has more than the limit of {max_words} words");
        Ok(text)
    };
    let document = |Typed { text, mut passed_over }| {
        let text = limited(text)?;
        let speech = without_record(&text);
        passed_over.add("the record above the speech", &text[..text.len() - speech.len()]);
        anyhow::Ok(vec![turns::read_document(Typed { text: speech.into(), passed_over })])
    };
    let scripts = match extension {
        "xml" => ohms::read(content)?,
        "json" => json::read(content)?,
        "csv" | "tsv" | "xlsx" => vec![turns::table::read(content, max_words)?],
        "docx" => document(docx::read_whole(on_disk()?.into_file())?)?,
        "rtf" => document(rtf::read(content)?)?,
        "pdf" => vec![turns::read_pages(&limited(pdf::read(on_disk()?.path())?)?)],
        "ctm" => parse(extension, &stream::text(content)?)?,
        "vtt" | "srt" | "sbv" | "stm" | "txt" | "md" => {
            parse(extension, &limited(stream::text(content)?)?)?
        }
        _ => bail!(
            "a transcript must be WebVTT, SRT, SBV, JSON, OHMS XML, CTM, STM, CSV, TSV, XLSX, DOCX, RTF, text, Markdown or PDF"
        ),
    };
    for (name, value) in scripts.iter().flat_map(|script| &script.about.header) {
        let is_kind = ["Type", "Kind"].contains(&name.as_str());
        ensure!(
            !is_kind || !NOT_SPEECH.contains(&value.to_lowercase().as_str()),
            "its header says that it holds {value}, not speech"
        );
    }
    Ok(if scripts.is_empty() { vec![Script::default()] } else { scripts })
}

impl Script {
    /// Its words, and for each the times of its cue. A word with no time of its own is unplaced.
    /// A speaker goes on until another is named.
    pub fn words(&self) -> (Vec<Word>, Vec<Option<Range<u32>>>) {
        let named = |name: &str| {
            Some(Arc::<str>::from(clean::line(&with_plain_lines(name)))).filter(|n| !n.is_empty())
        };
        // Only CTM has channels but no segments.
        let by_channel = self.segments.len() > 1
            && self.segments.iter().all(|s| !s.channel.is_empty() && s.span_ms.is_none());
        let (mut words, mut speaker) = (Vec::new(), None);
        for segment in self.segments.iter().filter(|segment| !segment.unscored) {
            let channel = || named(&format!("Channel {}", segment.channel.to_uppercase()));
            speaker = if by_channel { channel() } else { named(&segment.speaker).or(speaker) };
            for written in first_reading(&segment.items) {
                let detail = written.detail.as_deref().cloned().unwrap_or_default();
                speaker = detail.speaker.map_or(speaker, |name| named(&name));
                let span_ms = written.span_ms.clone().unwrap_or_default();
                let word = |text: &str| Word {
                    text: text.into(),
                    start_ms: span_ms.start,
                    end_ms: span_ms.end,
                    confidence: detail
                        .confidence
                        .filter(|c| (0.0..=1.0).contains(c))
                        .unwrap_or(1.0),
                    alternatives: detail.alternatives.clone(),
                    speaker: speaker.clone(),
                    unplaced: detail.unplaced || written.span_ms.is_none(),
                    ..Word::default()
                };
                let text = clean::line(&written.text);
                words.extend(
                    text.split_whitespace().map(|text| (word(text), segment.span_ms.clone())),
                );
            }
        }
        if by_channel {
            let goes_on = |a: &Word, b: &Word| {
                a.speaker == b.speaker && b.start_ms < a.end_ms.saturating_add(TURN_MS)
            };
            let mut turns: Vec<_> = words.chunk_by(|a, b| goes_on(&a.0, &b.0)).collect();
            turns.sort_by_key(|turn| turn[0].0.start_ms);
            words = turns.concat();
        }
        words.into_iter().unzip()
    }
}
