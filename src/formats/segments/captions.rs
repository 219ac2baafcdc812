//! WebVTT and SRT. Both are cues under a line of times; all else is numbering, notes and styles.

use std::ops::Range;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex::{Captures, Regex};

use super::prose::Speakers;
use super::{Item, Script, Segment, ms_of, span};

struct Cue {
    span_ms: Range<u32>,
    voice: String,
    lines: Vec<String>,
}

pub fn read(text: &str) -> Result<Script> {
    let cues = cues(text)?;
    ensure!(
        !cues.is_empty() || text.trim().is_empty() || text.starts_with("WEBVTT"),
        "it has no line of times such as 00:00:01,000 --> 00:00:04,000"
    );
    let speakers = Speakers::in_lines(cues.iter().flat_map(|cue| &cue.lines).map(String::as_str));
    let segment = |cue: &Cue| {
        let (names, speech): (Vec<_>, Vec<_>) =
            cue.lines.iter().map(|line| speakers.split(line)).unzip();
        Segment {
            span_ms: Some(cue.span_ms.clone()),
            speaker: names.into_iter().find(|name| !name.is_empty()).unwrap_or(&cue.voice).into(),
            items: speech.into_iter().flat_map(Item::untimed).collect(),
            ..Segment::default()
        }
    };
    Ok(Script::of_segments(cues.iter().map(segment).collect()))
}

fn cues(text: &str) -> Result<Vec<Cue>> {
    static VOICE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"<v(?:\.[^\s>]*)?\s+([^>]+)>").expect("a valid pattern"));
    let is_webvtt = text.starts_with("WEBVTT");
    let (mut cues, mut in_cue) = (Vec::<Cue>::new(), false);
    let mut lines = (1..).zip(text.lines()).peekable();
    while let Some((number, line)) = lines.next() {
        let before_times = lines.peek().is_some_and(|(_, next)| is_times(next));
        if is_times(line) {
            let span_ms = times(line).with_context(|| format!("line {number}"))?;
            cues.push(Cue { span_ms, voice: String::new(), lines: Vec::new() });
            in_cue = true;
        } else if line.trim().is_empty() {
            // Only WebVTT has other things than speech after a blank line.
            in_cue &= !is_webvtt
                || (!line.is_empty() && cues.last().is_some_and(|cue| cue.lines.is_empty()));
        } else if let Some(cue) = cues.last_mut().filter(|_| in_cue)
            && !(before_times && line.trim().parse::<u32>().is_ok())
        {
            if let Some(voice) = VOICE.captures(line).filter(|_| cue.voice.is_empty()) {
                cue.voice = without_tags(voice[1].trim());
            }
            cue.lines.push(without_tags(line));
        }
    }
    Ok(cues)
}

fn is_times(line: &str) -> bool {
    line.split_once("-->").is_some_and(|(start, _)| {
        start.trim_start().starts_with(|c: char| c.is_ascii_digit()) && start.contains(':')
    })
}

fn times(line: &str) -> Result<Range<u32>> {
    let time = |text: &str| {
        let text = text.split_whitespace().next().unwrap_or_default();
        let parts: Option<Vec<f64>> =
            text.replace(',', ".").split(':').map(|part| part.parse().ok()).collect();
        match parts.as_deref() {
            Some([minutes, seconds]) => ms_of(minutes * 60.0 + seconds),
            Some([hours, minutes, seconds]) => ms_of((hours * 60.0 + minutes) * 60.0 + seconds),
            _ => anyhow::bail!("\"{text}\" is not a time such as 00:01:02.500"),
        }
    };
    let (start, end) = line.split_once("-->").unwrap_or_default();
    span(time(start)?, time(end)?)
}

/// Ruby text is a gloss, so it goes with its tags.
fn without_tags(line: &str) -> String {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"<rt>[^<]*|</?[A-Za-z0-9][^<>]*>|\{\\[^{}]*\}|&(#?\w+);")
            .expect("a valid pattern")
    });
    let replacement = |found: &Captures| match found.get(1).map(|name| name.as_str()) {
        None if found[0].starts_with("<br") => " ".into(),
        None => String::new(),
        Some(name) => entity(name).map_or_else(|| found[0].into(), String::from),
    };
    MARKUP.replace_all(line, replacement).into()
}

fn entity(name: &str) -> Option<char> {
    Some(match name {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" => '"',
        "apos" | "rsquo" => '\'',
        "nbsp" | "lrm" | "rlm" => ' ',
        _ => char::from_u32(match name.strip_prefix("#x") {
            Some(hex) => u32::from_str_radix(hex, 16).ok()?,
            None => name.strip_prefix('#')?.parse().ok()?,
        })?,
    })
}
