//! Search results, and their JSON form, which the command line and the API share.

use serde::{Serialize, Serializer};
use serde_json::json;

use super::Highlights;
use crate::archive::Recording;
use crate::transcript::{Word, seconds, span_ms, text_of};

/// Playing starts this long before a word, so that the listener catches it.
const LEAD_IN_MS: u32 = 1_000;

#[derive(Serialize)]
pub struct Results {
    pub total: usize,
    pub hits: Vec<Hit>,
}

pub struct Hit {
    pub recording: Recording,
    /// The whole passage.
    pub words: Vec<Word>,
    pub highlights: Highlights,
}

pub fn play_from_ms(word: &Word) -> u32 {
    word.start_ms.saturating_sub(LEAD_IN_MS)
}

impl Hit {
    /// The first word of the best match.
    pub fn word(&self) -> &Word {
        &self.words[self.highlights.first]
    }

    pub fn marked_words(&self) -> impl Iterator<Item = (&Word, bool)> {
        self.words.iter().zip(self.highlights.marked.iter().copied())
    }

    /// The path of the page that plays it.
    pub fn link(&self) -> String {
        format!("/recordings/{}?t={}", self.recording.id, seconds(play_from_ms(self.word())))
    }
}

impl Serialize for Hit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let marked: Vec<&Word> =
            self.marked_words().filter_map(|(word, marked)| marked.then_some(word)).collect();
        let timed =
            |word: &&Word| json!({"word": word.text, "start": word.start(), "end": word.end()});
        let passage = span_ms(&self.words);
        let end_ms = marked.iter().map(|word| word.end_ms).fold(self.word().end_ms, u32::max);
        json!({
            "recording": self.recording.id,
            "file": self.recording.file_name,
            "title": self.recording.title(),
            "speaker": self.recording.description.speaker,
            "date": self.recording.description.date,
            "start": self.word().start(),
            "end": seconds(end_ms),
            "text": text_of(&self.words),
            "match": "exact",
            "highlights": marked.iter().map(timed).collect::<Vec<_>>(),
            "passage_start": seconds(passage.start),
            "passage_end": seconds(passage.end),
            "link": self.link(),
        })
        .serialize(serializer)
    }
}
