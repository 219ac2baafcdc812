//! The formats that give each word's times: JSON and CTM.

use std::ops::Range;

use serde_json::{Value, json};

use super::nist_field;
use crate::text::trimmed;
use crate::transcript::{
    Alternative, CUT_MARK, Origin, Transcript, Word, passages, seconds, span_ms, text_of,
};

pub fn word_json(word: &Word) -> Value {
    let rounded = |share: f32| (f64::from(share) * 1000.0).round() / 1000.0;
    let mut fields = json!({"word": word.text, "start": word.start(), "end": word.end(), "confidence": rounded(word.confidence)});
    let other =
        |other: &Alternative| json!({"text": other.text, "posterior": rounded(other.posterior)});
    if !word.alternatives.is_empty() {
        fields["alternatives"] = word.alternatives.iter().map(other).collect();
    }
    if word.unplaced {
        fields["unplaced"] = true.into();
    }
    if word.filled {
        fields["filled"] = true.into();
    }
    fields
}

/// On one line, in the shape that Whisper's readers know.
pub fn json(name: &str, transcript: &Transcript, cuts_ms: &[Range<u32>]) -> String {
    let segment = |words: &[Word]| {
        let span = span_ms(words);
        let timed: Vec<_> = words.iter().map(word_json).collect();
        let mut fields = json!({"start": seconds(span.start), "end": seconds(span.end), "text": text_of(words), "words": timed});
        if let Some(speaker) = words[0].speaker.as_deref() {
            fields["speaker"] = speaker.into();
        }
        fields
    };
    let segments: Vec<_> = passages(&transcript.words).map(segment).collect();
    let duration = seconds(transcript.duration_ms);
    let Origin { recognizer, system, models, language, .. } = &transcript.origin;
    let mut whole = json!({"name": name, "language": language, "recognizer": recognizer, "system": system, "models": models, "duration": duration, "segments": segments});
    if !cuts_ms.is_empty() {
        let span = |cut: &Range<u32>| json!({"start": seconds(cut.start), "end": seconds(cut.end)});
        whole["sealed"] = cuts_ms.iter().map(span).collect();
    }
    format!("{whole}\n")
}

pub(super) fn ctm_comment(cut_ms: &Range<u32>) -> String {
    format!(";; {CUT_MARK} from {} to {}\n", seconds(cut_ms.start), seconds(cut_ms.end))
}

/// NIST's format: sorted by time, with fields that hold no spaces and words without punctuation.
pub fn ctm(name: &str, channel: &str, words: &[Word]) -> String {
    // A line that starts with semicolons is a comment.
    let name = nist_field(&name.replace(';', "_"));
    let mut words: Vec<&Word> =
        words.iter().filter(|word| !trimmed(&word.text).is_empty()).collect();
    words.sort_by_key(|word| word.start_ms);
    let line = |word: &Word| {
        let (start, length) = (word.start(), seconds(word.end_ms.saturating_sub(word.start_ms)));
        let text = nist_field(trimmed(&word.text));
        format!("{name} {channel} {start:.3} {length:.3} {text} {:.3}\n", word.confidence)
    };
    words.into_iter().map(line).collect()
}
