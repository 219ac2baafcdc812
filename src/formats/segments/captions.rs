//! WebVTT and SRT. Both are cues under a line of times; all else is numbering, notes and styles.

use std::ops::Range;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex::{Captures, Regex};

use super::speakers::{Speakers, bracketed_name};
use super::{About, Detail, Item, Script, Segment, Written, ms_of, span};
use crate::formats::passed_over::PassedOver;

const MOST_HEADER_LINES: usize = 100;

struct Cue {
    span_ms: Range<u32>,
    /// A new voice starts a new line.
    lines: Vec<Line>,
}

#[derive(Default)]
struct Line {
    voice: String,
    /// Without tags.
    text: String,
    /// The times inside it, each with the number of words before it.
    stamps: Vec<(usize, u32)>,
}

pub fn read(text: &str) -> Result<Script> {
    let mut about = About::default();
    let mut cues = cues(text, &mut about)?;
    ensure!(
        !cues.is_empty() || text.trim().is_empty() || text.starts_with("WEBVTT"),
        "it has no line of times such as 00:00:01,000 --> 00:00:04,000"
    );
    let has_word_times = cues.iter().flat_map(|cue| &cue.lines).any(|line| !line.stamps.is_empty());
    if has_word_times {
        unroll(&mut cues);
    }
    take_name_lines(&mut cues);
    let lines = cues.iter().flat_map(|cue| &cue.lines);
    let speakers = Speakers::in_lines(lines.map(|line| line.text.as_str()));
    let segments = cues.iter().map(|cue| cue.segment(&speakers, has_word_times)).collect();
    Ok(Script { about, ..Script::of_segments(segments) })
}

impl Cue {
    fn segment(&self, speakers: &Speakers, has_word_times: bool) -> Segment {
        let (mut words, mut stamps) = (Vec::<Written>::new(), vec![(0, self.span_ms.start)]);
        let mut speaker = "";
        for line in &self.lines {
            let (name, speech) = speakers.split(&line.text);
            let name = if name.is_empty() { &line.voice } else { name };
            let (first, in_label) = (words.len(), count_words(&line.text) - count_words(speech));
            stamps.extend(
                line.stamps.iter().map(|&(n, ms)| (first + n.saturating_sub(in_label), ms)),
            );
            let word = |text: &str| Written { text: text.into(), ..Written::default() };
            words.extend(speech.split_whitespace().map(word));
            if speaker.is_empty() && first == 0 {
                speaker = name;
            } else if let Some(word) = words.get_mut(first).filter(|_| !name.is_empty()) {
                word.detail =
                    Some(Box::new(Detail { speaker: Some(name.into()), ..Detail::default() }));
            }
        }
        stamps.push((words.len(), self.span_ms.end));
        for pair in stamps.windows(2).filter(|pair| has_word_times && pair[0].0 + 1 == pair[1].0) {
            words[pair[0].0].span_ms = Some(pair[0].1..pair[1].1.max(pair[0].1));
        }
        Segment {
            span_ms: Some(self.span_ms.clone()),
            speaker: speaker.into(),
            items: words.into_iter().map(Item::Word).collect(),
            ..Segment::default()
        }
    }
}

fn count_words(text: &str) -> usize {
    text.split_whitespace().count()
}

/// Some meetings head each cue with `(Ann Reed)`. In fewer than most cues, such a line is a noise.
fn take_name_lines(cues: &mut [Cue]) {
    let name = |cue: &Cue| match &cue.lines[..] {
        [first, _, ..] => bracketed_name(&first.text).map(String::from),
        _ => None,
    };
    if cues.iter().filter_map(name).count() * 2 > cues.len().max(2) {
        for cue in cues {
            if let Some(voice) = name(cue) {
                cue.lines[0] = Line { voice, ..Line::default() };
            }
        }
    }
}

/// Captions that roll up, as YouTube's do, show each line again without its word times.
fn unroll(cues: &mut [Cue]) {
    let mut last = String::new();
    for cue in cues {
        cue.lines.retain(|line| !line.text.trim().is_empty());
        let is_again = |line: &Line| line.stamps.is_empty() && line.text.trim() == last;
        if cue.lines.first().is_some_and(is_again) {
            cue.lines.remove(0);
        }
        last = cue.lines.last().map_or(last, |line| line.text.trim().into());
    }
}

/// A `Name: value` line before the first cue, where FADGI and YouTube describe the file.
fn field(line: &str) -> Option<(String, String)> {
    let (name, value) = line.strip_prefix("NOTE ").unwrap_or(line).split_once(": ")?;
    let is_name = name.len() <= 40 && name.starts_with(|c: char| c.is_uppercase() || c == '_');
    is_name.then(|| (name.trim_start_matches('_').into(), value.trim().into()))
}

/// Whatever is not a cue goes into `about`.
fn cues(text: &str, about: &mut About) -> Result<Vec<Cue>> {
    let is_webvtt = text.starts_with("WEBVTT");
    let (mut cues, mut in_cue) = (Vec::<Cue>::new(), false);
    // The line before, and the first word since the last blank line.
    let (mut before, mut block) = ("", "");
    let mut lines = (1..).zip(text.lines()).peekable();
    while let Some((number, line)) = lines.next() {
        let before_times = lines.peek().is_some_and(|(_, next)| is_times(next));
        let opens_block = before.trim().is_empty();
        if opens_block {
            block = line.split_whitespace().next().unwrap_or_default();
        }
        let has_words = cues.last().is_some_and(|cue| !cue.lines.is_empty());
        let is_cue_number =
            line.trim().parse::<u32>().is_ok() && (before_times || opens_block && has_words);
        if is_times(line) {
            let span_ms = times(line).with_context(|| format!("line {number}"))?;
            let named = speaker_in_identifier(before).filter(|_| !in_cue);
            let voice = |name: &str| Line { voice: name.into(), ..Line::default() };
            cues.push(Cue { span_ms, lines: named.map(voice).into_iter().collect() });
            in_cue = true;
        } else if line.trim().is_empty() {
            // Only WebVTT has other things than speech after a blank line.
            in_cue &= !is_webvtt || (!line.is_empty() && !has_words);
        } else if let Some(cue) = cues.last_mut().filter(|_| in_cue && !is_cue_number) {
            cue.lines.extend(by_voice(line));
            note_unknown_tags(line, &mut about.passed_over);
        } else if let Some(field) =
            field(line).filter(|_| cues.is_empty() && about.header.len() < MOST_HEADER_LINES)
        {
            about.header.push(field);
        } else if ["WEBVTT", "NOTE"].contains(&block) {
            about.passed_over.add("notes", line.strip_prefix(block).unwrap_or(line));
        } else {
            let is_identifier = before_times
                && is_webvtt
                && opens_block
                && (!line.contains(' ') || speaker_in_identifier(line).is_some());
            if !is_cue_number && !is_identifier && !["STYLE", "REGION"].contains(&block) {
                about.passed_over.add("text without times", line);
            }
        }
        before = line;
    }
    Ok(cues)
}

/// Webex names a cue as in `12 "Ann Reed" (1234)`.
fn speaker_in_identifier(line: &str) -> Option<&str> {
    let (number, rest) = line.split_once(" \"")?;
    number.parse::<u32>().ok().and(Some(rest.rsplit_once('"')?.0))
}

/// Such as `<laughs>`, and ruby text.
fn note_unknown_tags(line: &str, passed_over: &mut PassedOver) {
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"<rt>[^<]*|<([A-Za-z]+)[^<>]*>").expect("a valid pattern"));
    const KNOWN: [&str; 10] = ["b", "i", "u", "c", "v", "lang", "ruby", "font", "br", "span"];
    for tag in TAG.captures_iter(line) {
        if tag.get(1).is_none_or(|name| !KNOWN.contains(&&*name.as_str().to_lowercase())) {
            passed_over.add("tags", &tag[0]);
        }
    }
}

fn by_voice(line: &str) -> Vec<Line> {
    static VOICE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"<v(?:\.[^\s>]*)?\s+([^<>]+)>").expect("a valid pattern"));
    static STAMP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"<(\d[\d:.]*)>").expect("a valid pattern"));
    let voices = VOICE.captures_iter(line).map(|voice| without_tags(voice[1].trim()));
    let line_of = |(voice, marked): (String, &str)| {
        let (mut words, mut stamps, mut in_word) = (0, Vec::new(), false);
        for (before, stamp) in STAMP.split(marked).zip(STAMP.captures_iter(marked)) {
            let before = without_tags(before);
            let goes_on = in_word && before.starts_with(|c: char| !c.is_whitespace());
            words += count_words(&before) - usize::from(goes_on);
            in_word = before.chars().next_back().map_or(in_word, |c| !c.is_whitespace());
            stamps.extend(time(&stamp[1]).ok().map(|ms| (words, ms)));
        }
        let text = without_tags(marked);
        let length = count_words(&text);
        stamps.retain(|(before, _)| *before <= length);
        Line { voice, text, stamps }
    };
    std::iter::once(String::new()).chain(voices).zip(VOICE.split(line)).map(line_of).collect()
}

fn is_times(line: &str) -> bool {
    line.split_once("-->").is_some_and(|(start, _)| {
        start.trim_start().starts_with(|c: char| c.is_ascii_digit()) && start.contains(':')
    })
}

fn time(text: &str) -> Result<u32> {
    let text = text.split_whitespace().next().unwrap_or_default();
    let parts: Option<Vec<f64>> =
        text.replace(',', ".").split(':').map(|part| part.parse().ok()).collect();
    match parts.as_deref() {
        Some([minutes, seconds]) => ms_of(minutes * 60.0 + seconds),
        Some([hours, minutes, seconds]) => ms_of((hours * 60.0 + minutes) * 60.0 + seconds),
        _ => anyhow::bail!("\"{text}\" is not a time such as 00:01:02.500"),
    }
}

fn times(line: &str) -> Result<Range<u32>> {
    let (start, end) = line.split_once("-->").unwrap_or_default();
    let (start, end) = (time(start)?, time(end)?);
    // OHMS ends the last cue at zero when it does not know the recording's length.
    span(start, if end == 0 { u32::MAX } else { end })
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
