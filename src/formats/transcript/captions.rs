//! WebVTT and SRT.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::cues::{Cue, cues};
use super::{Provenance, one_line};
use crate::transcript::Transcript;

pub fn webvtt(provenance: &Provenance, transcript: &Transcript) -> String {
    let escaped = |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let cue = |Cue { span_ms, speaker, lines }| {
        let voice = speaker.map(|name| format!("<v {}>", escaped(&one_line(name))));
        let (times, text) = (timing(span_ms, '.'), escaped(&lines.join("\n")));
        format!("\n{times}\n{}{text}\n", voice.unwrap_or_default())
    };
    let cues: String = cues(transcript, false).into_iter().map(cue).collect();
    format!("WEBVTT\n\n{}{cues}", provenance.fadgi_header(&transcript.origin))
}

pub fn srt(transcript: &Transcript) -> String {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(<)(/?\w)|(-)(->)|(\{)(\\)|(&)(#?\w+;)").expect("a valid pattern")
    });
    let cue = |(number, Cue { span_ms, lines, .. })| {
        // SRT has no escapes. An invisible word joiner keeps text from being read as a tag or as times.
        let text = lines.join("\n");
        let text = MARKUP.replace_all(&text, "$1$3$5$7\u{2060}$2$4$6$8");
        format!("{number}\n{}\n{text}\n\n", timing(span_ms, ','))
    };
    (1..).zip(cues(transcript, true)).map(cue).collect()
}

fn timing(span: Range<u32>, point: char) -> String {
    let [start, end] =
        [span.start, span.end].map(|ms| timecode(ms).replace('.', &point.to_string()));
    format!("{start} --> {end}")
}

/// Such as `01:04:07.250`.
pub fn timecode(ms: u32) -> String {
    format!("{:02}:{:02}:{:02}.{:03}", ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000)
}
