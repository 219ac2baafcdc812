//! Finding a name in many transcripts, and putting it right where an editor agrees.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use anyhow::{Result, ensure};
use serde::Serialize;

use super::edit::{rewrite, tidy_line};
use crate::archive::{Action, Archive, Passage, Recording, Refusal, Selection, Viewer};
use crate::text::{counted, folded, trimmed, without_possessive};
use crate::transcript::{Word, sentences, text_of};

/// One look finds no more than this.
pub const MOST_PLACES: usize = 2_000;
const LONGEST: usize = 200;
const CONTEXT_WORDS: usize = 8;

pub struct Replacement {
    /// Each word as it was typed, and as it is compared.
    sought: Vec<(String, String)>,
    with: String,
}

pub enum Scope<'a> {
    Archive,
    Collection(&'a str),
    Recording(&'a Recording),
}

/// Where something was found. It is out of date once its passage changes.
#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    pub recording: String,
    passage: i64,
    word: usize,
}

pub type Mentions = (Recording, Vec<Mention>);

pub struct Mention {
    pub place: Place,
    pub start_ms: u32,
    pub end_ms: u32,
    pub before: String,
    pub old: String,
    pub new: String,
    pub after: String,
}

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Replaced {
    pub replaced: usize,
    pub recordings: usize,
    /// Places whose passage someone has changed since they were found.
    pub skipped: usize,
}

impl Replaced {
    pub fn summary(&self) -> String {
        let (places, recordings) =
            (counted(self.replaced, "place"), counted(self.recordings, "recording"));
        let done = format!("Replaced {places} in {recordings}.");
        match self.skipped {
            0 => done,
            skipped => format!(
                "{done} Left {} that had changed since the preview.",
                counted(skipped, "place")
            ),
        }
    }
}

impl Replacement {
    pub fn new(find: &str, with: &str) -> Result<Self> {
        let fits = [find, with].iter().all(|text| text.chars().nth(LONGEST).is_none());
        ensure!(fits, Refusal::new(format!("a name may have at most {LONGEST} characters")));
        let compared = |word: &str| (word.to_owned(), folded(word));
        let sought: Vec<_> = find.split_whitespace().map(compared).collect();
        let with = tidy_line(with);
        let has_words = sought.iter().any(|(_, word)| !word.is_empty()) && !with.is_empty();
        ensure!(has_words, Refusal::new("give the words to find, and those to put in their place"));
        Ok(Self { sought, with })
    }

    /// The first `most` places, by recording, and whether there are more.
    pub fn find(
        &self,
        archive: &Archive,
        scope: &Scope,
        most: usize,
    ) -> Result<(Vec<Mentions>, bool)> {
        let recordings = match scope {
            Scope::Recording(recording) => vec![(*recording).clone()],
            Scope::Collection(name) => {
                let chosen = archive.chosen(&[Selection::Collection(name.to_string())], false)?;
                let mut chosen = Vec::from_iter(chosen.into_iter().map(|(one, _)| one));
                chosen.sort_by(|a, b| a.order().cmp(&b.order()));
                chosen
            }
            Scope::Archive => archive.recordings(Viewer::Staff, 0..u32::MAX)?,
        };
        let (mut all, mut left) = (Vec::new(), most);
        for recording in recordings {
            let passages = archive.passages(&recording)?;
            let mut found: Vec<_> =
                passages.iter().flat_map(|passage| self.within(&recording.id, passage)).collect();
            let has_more = found.len() > left;
            found.truncate(left);
            left -= found.len();
            all.extend((!found.is_empty()).then_some((recording, found)));
            if has_more {
                return Ok((all, true));
            }
        }
        Ok((all, false))
    }

    /// Makes one new version of each recording.
    pub fn apply(&self, archive: &Archive, places: &[Place]) -> Result<Replaced> {
        let mut chosen = BTreeMap::<&str, BTreeMap<i64, Vec<usize>>>::new();
        for Place { recording, passage, word } in places {
            chosen.entry(recording).or_default().entry(*passage).or_default().push(*word);
        }
        let mut result = Replaced::default();
        for (id, passages) in chosen {
            let Some(recording) = archive.recording(Viewer::Staff, id)? else { continue };
            let replaced = archive.correct(&recording, Action::Replace, |correction| {
                let mut replaced = 0;
                for (key, words) in passages {
                    let (then, now) = correction.then_and_now(key)?;
                    let Some(now) = now.into_iter().next().filter(|now| now.text() == then.text())
                    else {
                        continue;
                    };
                    let mut found = self.within(id, &now);
                    found.retain(|found| words.contains(&found.place.word));
                    replaced += found.len();
                    let mut text: Vec<_> = now.words.iter().map(|word| word.text.clone()).collect();
                    for Mention { place, new, .. } in found.into_iter().rev() {
                        text.splice(place.word..place.word + self.sought.len(), [new]);
                    }
                    let (speaker, checked) = (now.speaker().map(Into::into), now.checked);
                    rewrite(correction, now, &text.join(" "), speaker, checked)?;
                }
                Ok(replaced)
            })?;
            result.replaced += replaced;
            result.recordings += usize::from(replaced > 0);
        }
        Ok(Replaced { skipped: places.len() - result.replaced, ..result })
    }

    fn within(&self, recording: &str, passage: &Passage) -> Vec<Mention> {
        let (all, length) = (&passage.words, self.sought.len());
        let (mut found, mut start) = (Vec::new(), 0);
        for sentence in sentences(all) {
            let (mut at, end) = (start, start + sentence.len());
            while at + length <= end {
                let words = &all[at..at + length];
                let new = self.rewritten(words, &all[..at], at == start);
                let Some(new) = new.filter(|new| *new != text_of(words) && !self.is_done(all, at))
                else {
                    at += 1;
                    continue;
                };
                found.push(Mention {
                    place: Place { recording: recording.into(), passage: passage.key, word: at },
                    start_ms: words[0].start_ms,
                    end_ms: words[length - 1].end_ms,
                    before: text_of(&all[at.saturating_sub(CONTEXT_WORDS)..at]),
                    old: text_of(words),
                    new,
                    after: text_of(&all[at + length..all.len().min(at + length + CONTEXT_WORDS)]),
                });
                at += length;
            }
            start = end;
        }
        found
    }

    /// Whether the word at `at` is part of a longer new name already, as "Orr" is of "Zoë Orr".
    fn is_done(&self, words: &[Word], at: usize) -> bool {
        let new: Vec<&str> = self.with.split(' ').map(trimmed).collect();
        let Some(slack) = new.len().checked_sub(self.sought.len()) else { return false };
        let is_new = |words: &[Word]| {
            words.iter().map(|word| without_possessive(trimmed(&word.text))).eq(new.iter().copied())
        };
        (at.saturating_sub(slack)..=at)
            .filter_map(|from| words.get(from..from + new.len()))
            .any(is_new)
    }

    /// What `words` become, with their punctuation and possessive, if they are what is sought.
    fn rewritten(&self, words: &[Word], earlier: &[Word], begins_sentence: bool) -> Option<String> {
        let mut ends = ("", "");
        for (number, (word, (typed, sought))) in words.iter().zip(&self.sought).enumerate() {
            let is_last = number + 1 == words.len();
            let whole = trimmed(&word.text);
            let stems = [whole, if is_last { without_possessive(whole) } else { whole }];
            let stem = stems.into_iter().find(|stem| folded(stem) == *sought)?;
            let (lead, trail) = word.text.split_once(stem)?;
            let own = typed.split_once(trimmed(typed)).map_or("", |(_, trail)| trail);
            // Within a name there may be a title's or an initial's stop, and the marks that were typed.
            if number > 0 && !typed.starts_with(lead)
                || !is_last && !["", ".", own].contains(&trail)
            {
                return None;
            }
            ends =
                (if number == 0 { lead } else { ends.0 }, trail.strip_prefix(own).unwrap_or(trail));
        }
        let (lead, trail) = ends;
        let mut new = self.with.clone();
        if begins_sentence && trimmed(&words[0].text).starts_with(char::is_uppercase) {
            let first = new.remove(0);
            new = first.to_uppercase().chain(new.chars()).collect();
        }
        let trail = trail.strip_prefix('.').filter(|_| new.ends_with('.')).unwrap_or(trail);
        let in_quotes = earlier.iter().chain(words).any(|word| word.text.starts_with(['\'', '‘']));
        // "Jones' farm" becomes "Orr's farm".
        let trail = match trail.split_inclusive(['\'', '’']).next() {
            Some(mark @ ("'" | "’"))
                if !trail[mark.len()..].starts_with(['s', 'S'])
                    && !in_quotes
                    && !new.ends_with('s') =>
            {
                trail.replacen(mark, &format!("{mark}s"), 1)
            }
            _ => trail.into(),
        };
        Some(format!("{lead}{new}{trail}"))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}-{}-{}", self.recording, self.passage, self.word)
    }
}

impl FromStr for Place {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let read = || {
            let (rest, word) = text.rsplit_once('-')?;
            let (recording, passage) = rest.rsplit_once('-')?;
            let (passage, word) = (passage.parse().ok()?, word.parse().ok()?);
            Some(Self { recording: recording.into(), passage, word })
        };
        read().ok_or_else(|| Refusal::new(format!("\"{text:.60}\" is not a place from a preview")))
    }
}
