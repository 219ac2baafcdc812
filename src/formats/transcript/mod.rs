//! Writing a transcript as text, captions, JSON, CTM, RTTM or a Word document.

mod captions;
mod cues;
mod docx;
mod provenance;
mod timed;

use clap::ValueEnum;

use crate::transcript::{Transcript, Word, passages, text_of, with_cuts_marked};
pub use captions::timecode;
pub(super) use docx::without_record;
pub use provenance::Provenance;
pub use timed::{ctm, json, word_json};

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Txt,
    Vtt,
    Srt,
    Json,
    Ctm,
    Rttm,
    Docx,
}

impl Format {
    /// Its extension, its name for people and its media type.
    fn facts(self) -> [&'static str; 3] {
        match self {
            Self::Txt => ["txt", "Text", "text/plain"],
            Self::Vtt => ["vtt", "WebVTT", "text/vtt"],
            Self::Srt => ["srt", "SRT", "application/x-subrip"],
            Self::Json => ["json", "JSON", "application/json"],
            Self::Ctm => ["ctm", "CTM", "text/plain"],
            Self::Rttm => ["rttm", "RTTM", "text/plain"],
            Self::Docx => [
                "docx",
                "Word",
                "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
            ],
        }
    }

    pub fn all() -> &'static [Self] {
        Self::value_variants()
    }

    pub fn with_extension(extension: &str) -> Option<Self> {
        Self::from_str(extension, true).ok()
    }

    pub fn extension(self) -> &'static str {
        self.facts()[0]
    }

    pub fn label(self) -> &'static str {
        self.facts()[1]
    }

    pub fn media_type(self) -> &'static str {
        self.facts()[2]
    }

    /// All but a Word document are UTF-8 text.
    pub fn write(self, provenance: &Provenance, transcript: &Transcript) -> Vec<u8> {
        let for_reading = || Transcript {
            words: with_cuts_marked(&transcript.words, &provenance.cuts_ms),
            origin: transcript.origin.clone(),
            ..*transcript
        };
        match self {
            Self::Txt => text(&for_reading().words).into(),
            Self::Vtt => captions::webvtt(provenance, &for_reading()).into(),
            Self::Srt => captions::srt(&for_reading()).into(),
            Self::Json => json(&provenance.name, transcript, &provenance.cuts_ms).into(),
            Self::Ctm => {
                let comments: String = provenance.cuts_ms.iter().map(timed::ctm_comment).collect();
                (comments + &ctm(&provenance.name, "1", &transcript.words)).into()
            }
            Self::Rttm => super::rttm::write(&provenance.name, &transcript.words).into(),
            Self::Docx => docx::write(provenance, &for_reading()).expect("memory can be written"),
        }
    }
}

fn text(words: &[Word]) -> String {
    let line = |(speaker, passage): (Option<&str>, _)| {
        one_line(&(speaker.map(label).unwrap_or_default() + &text_of(passage))) + "\n"
    };
    turns(words).map(line).collect()
}

/// The passages, each with its speaker if another spoke the one before.
fn turns(words: &[Word]) -> impl Iterator<Item = (Option<&str>, &[Word])> {
    let mut last = None;
    passages(words).map(move |passage| {
        let speaker = passage[0].speaker.as_deref();
        let before = std::mem::replace(&mut last, speaker);
        (speaker.filter(|_| before != speaker), passage)
    })
}

fn label(speaker: &str) -> String {
    format!("{speaker}: ")
}

fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || "\u{2028}\u{2029}".contains(c), " ")
}

/// NIST's fields hold no spaces.
pub(super) fn nist_field(text: &str) -> String {
    one_line(text).replace(char::is_whitespace, "_")
}

#[cfg(test)]
mod tests;
