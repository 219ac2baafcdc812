//! The transcript and the index in an OHMS file. Version 6 holds WebVTT; earlier ones hold lines of
//! text, and say which word had been reached at each minute.

use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex::Regex;

use super::prose::Speakers;
use super::{Chapter, Script, Segment, captions};
use crate::formats::xml::Element;

pub fn read(bytes: &[u8]) -> Result<Script> {
    let root = Element::parse(bytes)?;
    let record = root.child("record").context("it is not an OHMS record")?;
    let mut script = match record.text_of("vtt_transcript") {
        "" => synced(record.child("transcript").map_or("", |e| &e.text), record.text_of("sync")),
        webvtt => captions::read(webvtt).context("in its WebVTT")?,
    };
    ensure!(!script.segments.is_empty(), "this OHMS record has no transcript");
    let chapter = |point: &Element| {
        Some(Chapter {
            start_ms: point.text_of("time").parse::<u32>().ok()?.checked_mul(1000)?,
            title: point.text_of("title").into(),
            synopsis: point.text_of("synopsis").into(),
        })
    };
    script.about.chapters = record.find("point").into_iter().filter_map(chapter).collect();
    let names = ["file_name", "accession"].map(|name| record.text_of(name));
    script.name = names.into_iter().find(|name| !name.is_empty()).map(String::from);
    Ok(script)
}

/// `sync` is such as `1:|8(3)|17(7)`: the minutes between points, then a line and a word for each.
fn synced(text: &str, sync: &str) -> Script {
    static NOTES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s)\[\[footnotes\]\].*|\[\[footnote\]\][^\[]*\[\[/footnote\]\]")
            .expect("a valid pattern")
    });
    let (minutes, points) = sync.split_once(':').unwrap_or_default();
    let step_ms = (minutes.parse::<f64>().unwrap_or(1.0) * 60_000.0) as u32;
    let point = |text: &str| {
        let (line, word) = text.trim().strip_suffix(')')?.split_once('(')?;
        Some((line.parse::<usize>().ok()?, word.parse::<usize>().ok()?))
    };
    let mut points = points.split('|').filter_map(point).peekable();
    let (is_synced, text) = (points.peek().is_some(), NOTES.replace_all(text, ""));
    let speakers = Speakers::in_lines(text.lines());
    let (mut segments, mut start_ms) = (Vec::new(), 0u32);
    for (number, line) in (1..).zip(text.lines()) {
        let Segment { mut speaker, items, .. } = speakers.segment(line);
        let in_label = line.split_whitespace().count() - items.len();
        let (mut items, mut done) = (items.into_iter(), in_label);
        loop {
            let is_last = points.peek().is_none();
            let reached = points.next_if(|(line, _)| *line <= number);
            let count = reached.map_or(usize::MAX, |(_, word)| word.saturating_sub(done));
            let end_ms = if is_last { u32::MAX } else { start_ms.saturating_add(step_ms) };
            segments.push(Segment {
                span_ms: is_synced.then_some(start_ms..end_ms),
                speaker: std::mem::take(&mut speaker),
                items: items.by_ref().take(count).collect(),
                ..Segment::default()
            });
            if reached.is_none() {
                break;
            }
            (done, start_ms) = (done + count, end_ms);
        }
    }
    segments.retain(|segment| !segment.items.is_empty() || !segment.speaker.is_empty());
    Script::of_segments(segments)
}
