//! `hearken correct`

mod history;
mod passages;
mod replace;
mod suggestions;

use anyhow::Result;
use clap::{Args, Subcommand};
use serde_json::json;

use super::console::printable;
use super::{Common, Outcome};
use crate::archive::{Archive, Recording};
use crate::correct::{rename_speaker, speakers};
use crate::text::counted;
use crate::transcript::diff::differences;

#[derive(Subcommand)]
pub enum Correct {
    /// Print passages, each with the number by which to edit it
    Show(passages::Show),
    /// Change one passage's words or speaker
    Edit(passages::Editing),
    /// Add speech that the transcript has nothing for
    Add(passages::Add),
    /// Mark passages as checked against the sound
    Check(passages::Check),
    /// List a recording's speakers
    Speakers(Named),
    /// Give a speaker another name throughout a recording
    RenameSpeaker {
        #[command(flatten)]
        named: Named,
        /// "" for the passages that have no speaker
        from: String,
        to: String,
    },
    /// Find a name in many transcripts and, with --apply, replace it
    Replace(replace::Replace),
    /// List who changed a transcript, when and how
    History(history::History),
    /// Take back one change, and leave those made after it
    Undo(history::Versioned),
    /// Go back to a version. Later ones stay in the history
    Restore(history::Versioned),
    /// Let visitors suggest corrections, and accept or reject them
    #[command(subcommand)]
    Suggestions(suggestions::Suggestions),
}

#[derive(Args)]
pub struct Named {
    /// A recording's ID, identifier or file name
    recording: String,
}

impl Named {
    fn open(&self, common: &Common) -> Result<(Archive, Recording)> {
        let archive = common.open_archive()?;
        let recording = archive.loosely_named(&self.recording)?;
        Ok((archive, recording))
    }
}

impl Correct {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        match self {
            Self::Show(show) => show.run(common)?,
            Self::Edit(editing) => editing.run(common)?,
            Self::Add(add) => add.run(common)?,
            Self::Check(check) => check.run(common)?,
            Self::Speakers(named) => {
                let (archive, recording) = named.open(common)?;
                let passages = archive.passages(&recording)?;
                let speakers = speakers(&passages);
                let line = |(name, &count)| {
                    format!("{}: {}\n", printable(name), counted(count, "passage"))
                };
                let lines = || speakers.iter().map(|(name, count)| line((*name, count))).collect();
                common.print(&json!({"speakers": speakers}), lines)?;
            }
            Self::RenameSpeaker { named, from, to } => {
                let (archive, recording) = named.open(common)?;
                let renamed = rename_speaker(&archive, &recording, &from, &to)?;
                let said = || format!("Changed the speaker of {}.\n", counted(renamed, "passage"));
                common.print(&json!({"renamed": renamed}), said)?;
            }
            Self::Replace(replace) => replace.run(common)?,
            Self::History(history) => history.run(common)?,
            Self::Undo(versioned) => versioned.undo(common)?,
            Self::Restore(versioned) => versioned.restore(common)?,
            Self::Suggestions(suggestions) => return suggestions.run(common),
        }
        Ok(Outcome::Clean)
    }
}

/// Both texts in one line, as `git diff --word-diff` writes them.
fn marked(old: &str, new: &str) -> String {
    let parts = differences(old, new).into_iter().flat_map(|part| {
        [("", part.kept, ""), ("[-", part.removed, "-]"), ("{+", part.added, "+}")]
    });
    let parts = parts.filter(|(_, text, _)| !text.is_empty());
    printable(
        &parts
            .map(|(open, text, close)| format!("{open}{text}{close}"))
            .collect::<Vec<_>>()
            .join(" "),
    )
}
