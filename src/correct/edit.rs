//! Changing the words, the speaker and the check mark of passages.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};
use unicode_normalization::UnicodeNormalization;

use crate::archive::{Action, Archive, Correction, Passage, Recording, Refusal};
use crate::transcript::{Word, clock, passages, retimed, span_ms};

const MOST_WORDS: usize = 1_000;
const MOST_CHARACTERS: usize = 10_000;
pub const LONGEST_SPEAKER: usize = 100;
/// A line with more words than this is divided as the machine's transcripts are.
const LONG_LINE: usize = 120;

/// What an editor wants of a passage. What is `None`, or as they were shown it, they leave alone.
#[derive(Debug, Clone, Default)]
pub struct Edit {
    /// The key of the passage that they were shown.
    pub passage: i64,
    /// Each line becomes a passage.
    pub text: Option<String>,
    /// Empty for none.
    pub speaker: Option<String>,
    pub checked: Option<bool>,
}

#[derive(Debug)]
pub enum Outcome {
    /// The passages that now stand for the one that was edited.
    Saved(Vec<Passage>),
    /// Nothing was saved, because someone else has changed it to `theirs`. `mine` has only what the
    /// edit changed; to save it over the first of theirs, give it that passage's key.
    Clash { mine: Edit, theirs: Vec<Passage> },
}

/// Makes one version of all the edits that do not clash, and gives the outcome of each.
pub fn save(archive: &Archive, recording: &Recording, edits: &[Edit]) -> Result<Vec<Outcome>> {
    let mut seen = HashSet::new();
    let once = edits.iter().all(|edit| seen.insert(edit.passage));
    ensure!(once, Refusal::new("one change cannot edit a passage twice"));
    archive.correct(recording, Action::Edit, |correction| {
        edits.iter().map(|e| e.apply(correction)).collect()
    })
}

impl Edit {
    pub(super) fn apply(&self, correction: &mut Correction) -> Result<Outcome> {
        let (then, mut now) = correction.then_and_now(self.passage)?;
        let text = self.text.as_deref().map(tidy_text).transpose()?;
        let speaker = self.speaker.as_deref().map(tidy_speaker).transpose()?;
        let text = text.filter(|text| *text != then.text());
        let speaker = speaker.filter(|name| name.as_deref() != then.speaker());
        let checked = self.checked.filter(|&checked| checked != then.checked);
        if text.is_none() && speaker.is_none() && checked.is_none() {
            return Ok(Outcome::Saved(now));
        }
        let clash = |theirs| {
            let speaker = self.speaker.clone().filter(|_| speaker.is_some());
            let mine = Self { passage: self.passage, text: text.clone(), speaker, checked };
            Ok(Outcome::Clash { mine, theirs })
        };
        let Some(current) = now.first() else { return clash(now) };
        // A check vouches for the words that were seen, so it depends on them as much as an edit.
        let words_clash = (text.is_some() || checked == Some(true))
            && current.text() != then.text()
            && text != Some(current.text());
        let speakers_clash = speaker.as_ref().is_some_and(|name| {
            current.speaker() != then.speaker() && current.speaker() != name.as_deref()
        });
        if words_clash || speakers_clash {
            return clash(now);
        }
        let current = now.remove(0);
        let text = text.unwrap_or_else(|| current.text());
        let speaker = speaker.unwrap_or_else(|| current.speaker().map(Arc::from));
        let checked =
            checked.unwrap_or(current.checked && (then.checked || text == current.text()));
        Ok(Outcome::Saved([rewrite(correction, current, &text, speaker, checked)?, now].concat()))
    }
}

pub(super) fn rewrite(
    correction: &mut Correction,
    current: Passage,
    text: &str,
    speaker: Option<Arc<str>>,
    checked: bool,
) -> Result<Vec<Passage>> {
    let room = correction.room_ms(&current.place)?;
    let room = if current.words.is_empty() { current.span_ms.start..room.end } else { room };
    let mut words = retimed(&current.words, text, room, &correction.sealed_ms);
    words.iter_mut().for_each(|word| word.speaker.clone_from(&speaker));
    let lines = lines_of(&words, text);
    let mut made = Vec::new();
    for (number, line) in lines.iter().enumerate() {
        let (own, whole) = (span_ms(line), &current.span_ms);
        let span_ms = match line {
            [] => whole.clone(),
            _ => Range {
                start: if number == 0 { own.start.min(whole.start) } else { own.start },
                end: if number + 1 == lines.len() { own.end.max(whole.end) } else { own.end },
            },
        };
        let mut passage = Passage { words: line.to_vec(), span_ms, checked, ..current.clone() };
        if number > 0 {
            passage.place = correction.place_after(&current.place, number)?;
        }
        if !passage.is_like(&current) {
            correction.put(&mut passage)?;
        }
        made.push(passage);
    }
    Ok(made)
}

/// There is always one, if only an empty one.
fn lines_of<'a>(mut words: &'a [Word], text: &str) -> Vec<&'a [Word]> {
    let mut lines = Vec::new();
    for length in text.split('\n').map(|line| line.split_whitespace().count()) {
        let line = words.split_off(..length).unwrap_or_default();
        if length > LONG_LINE { lines.extend(passages(line)) } else { lines.push(line) }
    }
    lines
}

/// Adds speech that the transcript has nothing for, from `start_ms` on.
pub fn add_passage(
    archive: &Archive,
    recording: &Recording,
    start_ms: u32,
    text: &str,
    speaker: &str,
) -> Result<Vec<Passage>> {
    let (text, speaker) = (tidy_text(text)?, tidy_speaker(speaker)?);
    ensure!(!text.is_empty(), Refusal::new("there are no words to add"));
    let too_late =
        || Refusal::new(format!("the recording ends at {}", clock(recording.duration_ms)));
    ensure!(start_ms < recording.duration_ms, too_late());
    archive.correct(recording, Action::Edit, |correction| {
        let before = correction.passages()?.into_iter().rfind(|one| one.span_ms.start <= start_ms);
        let place = correction.place_after(&before.map(|one| one.place).unwrap_or_default(), 0)?;
        let empty = Passage { place, span_ms: start_ms..start_ms, ..Passage::default() };
        rewrite(correction, empty, &text, speaker, false)
    })
}

/// Each speaker, with the number of their passages.
pub fn speakers(passages: &[Passage]) -> BTreeMap<&str, usize> {
    let mut speakers = BTreeMap::new();
    for speaker in passages.iter().filter_map(Passage::speaker) {
        *speakers.entry(speaker).or_default() += 1;
    }
    speakers
}

/// An empty `from` stands for no speaker. Gives the number of passages that were changed.
pub fn rename_speaker(
    archive: &Archive,
    recording: &Recording,
    from: &str,
    to: &str,
) -> Result<usize> {
    let to = tidy_speaker(to)?;
    ensure!(to.is_some(), Refusal::new("give the speaker a new name"));
    archive.correct(recording, Action::Rename, |correction| {
        let mut theirs = correction.passages()?;
        theirs.retain(|one| !one.words.is_empty() && one.speaker().unwrap_or_default() == from);
        let unknown = || Refusal::new(format!("no passage has the speaker \"{from}\""));
        ensure!(!theirs.is_empty(), unknown());
        theirs.retain(|passage| passage.speaker() != to.as_deref());
        for passage in &mut theirs {
            passage.words.iter_mut().for_each(|word| word.speaker.clone_from(&to));
            correction.put(passage)?;
        }
        Ok(theirs.len())
    })
}

/// With single spaces, and without the control characters that come with pasted text.
pub(super) fn tidy_line(line: &str) -> String {
    let line: String = line.nfc().map(|c| if c.is_control() { ' ' } else { c }).collect();
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn tidy_text(text: &str) -> Result<String> {
    let fits = text.chars().nth(MOST_CHARACTERS).is_none()
        && text.split_whitespace().nth(MOST_WORDS).is_none();
    let limit = format!("a passage may have {MOST_WORDS} words and {MOST_CHARACTERS} characters");
    ensure!(fits, Refusal::new(limit));
    Ok(text.lines().map(tidy_line).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"))
}

fn tidy_speaker(name: &str) -> Result<Option<Arc<str>>> {
    let too_long = format!("a speaker's name may have at most {LONGEST_SPEAKER} characters");
    ensure!(name.chars().nth(LONGEST_SPEAKER).is_none(), Refusal::new(too_long));
    Ok(Some(tidy_line(name)).filter(|name| !name.is_empty()).map(Arc::from))
}
