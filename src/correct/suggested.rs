//! Turning a visitor's suggestion into a correction.

use anyhow::{Result, bail, ensure};

use super::{Edit, Outcome};
use crate::archive::transcripts::suggestions::Suggestion;
use crate::archive::{Action, Archive, Passage, Refusal};
use crate::transcript::diff::merged;

/// A suggestion beside the transcript as it is now.
pub struct Proposal {
    pub suggestion: Suggestion,
    /// None if the transcript no longer has anything at that time.
    pub passage: Option<Passage>,
    /// The passage with the suggestion's changes, and with those made since. None if both changed the
    /// same words.
    pub text: Option<String>,
}

impl Proposal {
    pub fn of(archive: &Archive, suggestion: Suggestion) -> Result<Self> {
        let (_, now) = archive.correct(&suggestion.recording, Action::Accept, |correction| {
            correction.then_and_now(suggestion.passage)
        })?;
        let passage = now.into_iter().next();
        let text = passage.as_ref().and_then(|passage| {
            let current = passage.text();
            let [shown, suggested, current] = [&suggestion.shown, &suggestion.text, &current]
                .map(|text| text.split_whitespace().collect::<Vec<_>>());
            Some(merged(&shown, &suggested, &current, |a, b| a == b)?.join(" "))
        });
        Ok(Self { suggestion, passage, text })
    }

    pub fn start_ms(&self) -> u32 {
        self.passage.as_ref().map_or(0, |passage| passage.span_ms.start)
    }

    /// Accepts it as it stands.
    pub fn accept(&self, archive: &Archive) -> Result<()> {
        let (Some(passage), Some(text)) = (&self.passage, &self.text) else {
            bail!(Refusal::new(
                "those words have been changed since; edit the passage, or reject it"
            ));
        };
        self.accept_as(archive, passage.key, text)
    }

    /// Accepts it in an editor's own words for the passage that they were shown.
    pub fn accept_as(&self, archive: &Archive, passage: i64, text: &str) -> Result<()> {
        let is_unchanged = |now: &Passage| now.text().split(' ').eq(text.split_whitespace());
        ensure!(
            self.text.is_some() || !self.passage.as_ref().is_some_and(is_unchanged),
            Refusal::new("that would change nothing; make the change in the box, or reject it")
        );
        let edit = Edit { passage, text: Some(text.into()), ..Edit::default() };
        archive.correct(&self.suggestion.recording, Action::Accept, |correction| {
            correction.settle(&self.suggestion)?;
            match edit.apply(correction)? {
                Outcome::Saved(_) => Ok(()),
                Outcome::Clash { .. } => {
                    bail!(Refusal::new("someone has just changed that passage; look at it again"))
                }
            }
        })
    }
}
