//! How close `align` comes to known word times, and what three hours cost it.
//!
//!     cargo bench --bench align -- FOLDER [SET]
//!
//! FOLDER is made by `timed_speech.py`, and holds each recording's `transcribe --format json`.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use hearken::asr::align::align;
use hearken::formats::segments::read_existing;
use hearken::transcript::Word;

const CLOSE_MS: u32 = 300;
/// Each recording is edited in this many ways.
const EDITS: u64 = 20;

/// Words, each with its true start if it was said there.
type Text = Vec<(String, Option<u32>)>;

struct Recording {
    is_worn: bool,
    said: Text,
    heard: Vec<Word>,
}

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let folder = arguments.next().context("name the folder that timed_speech.py made")?;
    let recordings = read(Path::new(&folder), &arguments.next().unwrap_or("test".into()))?;
    println!(
        "| Sound | Text | Spoken words placed | Placed within 0.3 s | Unspoken words placed |"
    );
    println!("|---|---|--:|--:|--:|");
    for (sound, is_worn) in [("Clean", false), ("Worn", true)] {
        let (mut verbatim, mut loose, mut wrong) = <(Tally, Tally, Tally)>::default();
        for (at, recording) in recordings.iter().enumerate().filter(|(_, r)| r.is_worn == is_worn) {
            let other = &recordings[(at + 1) % recordings.len()].said;
            verbatim.add(&recording.said, &recording.heard);
            for seed in 0..EDITS {
                loose.add(&edited(&recording.said, other, seed), &recording.heard);
            }
            wrong.add(&unspoken(other), &recording.heard);
        }
        for (text, tally) in [("Verbatim", verbatim), ("Edited", loose), ("Another's", wrong)] {
            println!("| {sound} | {text} | {tally} |");
        }
    }
    three_hours(&recordings)
}

fn read(folder: &Path, set: &str) -> Result<Vec<Recording>> {
    let mut recordings = Vec::new();
    for file in hearken::files::walk(folder, |_| false) {
        let path = file?.path;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with(set) && name.ends_with(".truth") {
            let truth: Vec<(String, f64)> = serde_json::from_slice(&std::fs::read(&path)?)?;
            let said = truth.into_iter().map(|(word, start)| (word, Some((start * 1000.0) as u32)));
            let json = path.with_extension("json");
            let heard = read_existing(&json, &std::fs::read(&json)?)?[0].words().0;
            recordings.push(Recording {
                is_worn: name.contains("worn"),
                said: said.collect(),
                heard,
            });
        }
    }
    Ok(recordings)
}

fn unspoken(text: &[(String, Option<u32>)]) -> Text {
    text.iter().map(|(word, _)| (word.clone(), None)).collect()
}

/// Of the sentences, 15% are dropped, and others gain a heading, a note or a passage of `other`.
/// In a third, some words are replaced by others, and 6% of all words are dropped.
fn edited(said: &Text, other: &Text, seed: u64) -> Text {
    let (mut random, mut text) = (fastrand::Rng::with_seed(seed), Text::new());
    let borrowed = |random: &mut fastrand::Rng, count: usize| {
        unspoken(&other[random.usize(..other.len() - count)..][..count])
    };
    for sentence in said.split_inclusive(|(word, _)| word.ends_with(['.', '?', '!'])) {
        match random.u8(..20) {
            0..3 => continue,
            3..5 => text.extend(borrowed(&mut random, 3)),
            5..7 => text.extend(borrowed(&mut random, 40)),
            7..9 => text.push(("[laughs]".into(), None)),
            _ => {}
        }
        let mut sentence = sentence.to_vec();
        if random.u8(..3) == 0 {
            let start = random.usize(..sentence.len());
            let end = sentence.len().min(start + random.usize(2..10));
            let count = random.usize(2..10);
            sentence.splice(start..end, borrowed(&mut random, count));
        }
        text.extend(sentence.into_iter().filter(|_| random.u8(..100) >= 6));
    }
    text
}

#[derive(Default)]
struct Tally {
    /// Words that were said, and words that were not: how many of each, and how many placed.
    spoken: (usize, usize),
    unspoken: (usize, usize),
    close: usize,
}

impl Tally {
    fn add(&mut self, text: &Text, heard: &[Word]) {
        let written: Vec<&str> = text.iter().map(|(word, _)| word.as_str()).collect();
        for (place, (_, truth)) in align(&written, heard).iter().zip(text) {
            let start_ms = place.found().map(|found| found.span_ms.start);
            let counts = if truth.is_some() { &mut self.spoken } else { &mut self.unspoken };
            *counts = (counts.0 + 1, counts.1 + usize::from(start_ms.is_some()));
            self.close +=
                usize::from(start_ms.zip(*truth).is_some_and(|(a, b)| a.abs_diff(b) <= CLOSE_MS));
        }
    }
}

impl std::fmt::Display for Tally {
    /// A word that was placed but never said counts as too far out.
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let share = |part: usize, whole: usize| match whole {
            0 => "–".into(),
            _ => format!("{:.1}% of {whole}", 100.0 * part as f64 / whole as f64),
        };
        let Self { spoken, unspoken, close } = *self;
        let close = share(close, if spoken.0 > 0 { spoken.1 + unspoken.1 } else { 0 });
        write!(f, "{} | {close} | {}", share(spoken.1, spoken.0), share(unspoken.1, unspoken.0))
    }
}

/// The recordings' words are shuffled, a fifth misheard, and one planted every 0.4 s.
fn three_hours(recordings: &[Recording]) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1941);
    let all: Vec<&String> = recordings.iter().flat_map(|r| &r.said).map(|(word, _)| word).collect();
    for hours in [3, 30] {
        let mut any = || all[random.usize(..all.len())].clone();
        let mut plant =
            || -> Text { (0..hours * 9_000).map(|at| (any(), Some(at * 400))).collect() };
        let (said, other) = (plant(), plant());
        let word = |at: usize| {
            let (text, start_ms) =
                if random.u8(..5) == 0 { other[at].clone() } else { said[at].clone() };
            let start_ms = start_ms.unwrap_or(0);
            Word { text, start_ms, end_ms: start_ms + 350, confidence: 0.8, ..Word::default() }
        };
        let heard: Vec<Word> = (0..said.len()).map(word).collect();
        let unrelated = unspoken(&other.iter().rev().cloned().collect::<Text>());
        for (name, text) in [("edited", edited(&said, &unrelated, 0)), ("unrelated", unrelated)] {
            let (start, mut tally) = (Instant::now(), Tally::default());
            tally.add(&text, &heard);
            let status = std::fs::read_to_string("/proc/self/status")?;
            let peak =
                status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or_default();
            println!(
                "{hours} hours, {name}: {:.2?}, peak {} | {tally}",
                start.elapsed(),
                peak.trim()
            );
        }
    }
    Ok(())
}
