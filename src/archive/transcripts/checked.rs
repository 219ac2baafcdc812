//! The passages that someone has listened to and found right.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use crate::archive::{Archive, Recording, Viewer};
use crate::files::fingerprint;
use crate::text::{trimmed, without_possessive};
use crate::transcript::{Word, sentences, text_of};

/// The condition on `recordings` that some of the current transcript is checked.
pub(super) const HAS_CHECKS: &str = "key IN (
    SELECT recording FROM transcripts AS whole
    WHERE key IN (SELECT transcript FROM passages WHERE checked AND until IS NULL)
    AND key = (SELECT coalesce(base, transcript) FROM recordings AS own
        JOIN transcripts ON transcripts.key = transcript WHERE own.key = whole.recording))";

/// What the recogniser may learn from one recording, to hear others better.
pub struct CheckedText {
    pub recording: Recording,
    pub passages: Vec<String>,
    pub names: BTreeSet<String>,
}

impl Archive {
    /// The one way from transcripts to language models and the name list. It reads as the public,
    /// so that no restricted or sealed word shapes another recording.
    pub fn checked_texts(&self) -> Result<Vec<CheckedText>> {
        let lesson = |recording: Recording| {
            let mut checked = self.passages(&recording)?;
            checked.retain(|passage| passage.checked);
            let words: Vec<&[Word]> = checked.iter().map(|passage| &passage.words[..]).collect();
            let passages = words.iter().map(|words| text_of(words)).collect();
            Ok(CheckedText { recording, passages, names: names_in(&words) })
        };
        self.teachers()?.into_iter().map(lesson).collect()
    }

    /// Changes whenever the lessons may have, and is much quicker to learn.
    pub fn checked_mark(&self) -> Result<String> {
        let key = |recording: &Recording| recording.transcript_key().to_string();
        Ok(fingerprint(&self.teachers()?.iter().map(key).collect::<Vec<_>>()))
    }

    /// The names of the lessons that nobody has put on the list.
    pub fn learned_names(&self) -> Result<BTreeSet<String>> {
        let listed: HashSet<_> = self.names()?.iter().map(|name| name.to_lowercase()).collect();
        let names = self.checked_texts()?.into_iter().flat_map(|lesson| lesson.names);
        Ok(names.filter(|name| !listed.contains(&name.to_lowercase())).collect())
    }

    pub fn recordings_with_checks(&self) -> Result<Vec<Recording>> {
        self.find_recordings(Viewer::Staff, &format!("AND {HAS_CHECKS}"), [])
    }

    fn teachers(&self) -> Result<Vec<Recording>> {
        // In a restored copy, anything may have been closed since.
        let rest =
            format!("AND {HAS_CHECKS} AND NOT EXISTS (SELECT 1 FROM unconfirmed) ORDER BY key");
        self.find_recordings(Viewer::Public, &rest, [])
    }
}

/// Runs of words with capitals. A sentence's first word counts only if it has one elsewhere too.
fn names_in(passages: &[&[Word]]) -> BTreeSet<String> {
    fn bare(word: &Word) -> &str {
        without_possessive(trimmed(&word.text))
    }
    let has_capital = |word: &Word| {
        let text = bare(word);
        let is_pronoun = text.split(['\'', '’']).next() == Some("I");
        text.starts_with(char::is_uppercase)
            && !is_pronoun
            && !word.text.starts_with(['"', '“', '['])
    };
    let all = || passages.iter().flat_map(|words| sentences(words));
    let within = all().flat_map(|sentence| &sentence[1..]).filter(|word| has_capital(word));
    let known: HashSet<&str> = within.map(bare).collect();
    let is_name = |word: &Word| has_capital(word) && known.contains(bare(word));
    let joined = |word: &Word, next: &Word| {
        is_name(word) && is_name(next) && word.text.trim_end_matches('.').ends_with(bare(word))
    };
    let runs = all().flat_map(|sentence| sentence.chunk_by(joined)).filter(|run| is_name(&run[0]));
    runs.map(|run| run.iter().map(bare).collect::<Vec<_>>().join(" ")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transcript::spoken;

    #[test]
    fn names_are_runs_of_capitals_that_no_sentence_start_explains() {
        let text = "Then I met Ada Okonkwo's son in Leeds, Yorkshire. Leeds Mill shut. \
            Nobody said “Stop” and I'm glad.";
        let names: Vec<_> = names_in(&[&spoken(text, 0)]).into_iter().collect();
        assert_eq!(names, ["Ada Okonkwo", "Leeds", "Leeds Mill", "Yorkshire"]);
    }
}
