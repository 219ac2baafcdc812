//! The transcript and the index in an OHMS file. Version 6 holds WebVTT; earlier ones hold lines of
//! text, and say which word had been reached at each minute.

use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex::Regex;

use super::speakers::Speakers;
use super::{About, Script, Segment, captions};
use crate::formats::ohms_index::{Index, transcript_text};
use crate::formats::xml::Element;

/// A script for each record that has a transcript or an index.
pub fn read(bytes: &[u8]) -> Result<Vec<Script>> {
    let root = Element::parse(bytes)?;
    root.child("record").context("it is not an OHMS record")?;
    let mut scripts = root.all("record").map(script).collect::<Result<Vec<_>>>()?;
    scripts.retain(|script| !script.segments.is_empty() || script.about.index.is_some());
    ensure!(!scripts.is_empty(), "this OHMS record has no transcript and no index");
    Ok(scripts)
}

fn script(record: &Element) -> Result<Script> {
    let text = transcript_text(record, "transcript");
    let mut script = captions::read(record.text_of("vtt_transcript")).context("in its WebVTT")?;
    if script.segments.is_empty() {
        let untimed = script.about.passed_over;
        script = synced(text, record.text_of("sync"));
        script.about.passed_over.append(&untimed);
    } else {
        script.about.passed_over.add("the older transcript beside its WebVTT", text);
    }
    script.about.index = Index::of(record);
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
    static TAGS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\[\[/?\w+\]\]").expect("a valid pattern"));
    let (minutes, points) = sync.split_once(':').unwrap_or_default();
    let step_ms = (minutes.parse::<f64>().unwrap_or(1.0) * 60_000.0) as u32;
    let point = |text: &str| {
        let (line, word) = text.trim().strip_suffix(')')?.split_once('(')?;
        Some((line.parse::<usize>().ok()?, word.parse::<usize>().ok()?))
    };
    let mut points = points.split('|').filter_map(point).peekable();
    let mut about = About { has_rough_times: true, ..About::default() };
    for note in NOTES.find_iter(text).filter(|note| note.as_str().starts_with("[[footnotes]]")) {
        about.passed_over.add("footnotes", &TAGS.replace_all(note.as_str(), "\n"));
    }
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
    Script { about, ..Script::of_segments(segments) }
}
