//! Visitors' suggestions.

use anyhow::Result;
use clap::{Args, Subcommand};
use serde_json::json;

use super::marked;
use crate::archive::Archive;
use crate::archive::transcripts::suggestions::Suggestion;
use crate::cli::console::printable;
use crate::cli::{Common, Outcome};
use crate::correct::Proposal;
use crate::text::counted;
use crate::transcript::{clock, seconds};

#[derive(Subcommand)]
pub enum Suggestions {
    /// Let anyone suggest a correction to words that they may see
    On,
    /// Take no more. This is how an archive starts
    Off,
    /// Print those that are waiting
    List,
    Accept(Numbers),
    Reject(Numbers),
}

#[derive(Args)]
pub struct Numbers {
    /// Their numbers from `correct suggestions list`
    #[arg(required = true)]
    numbers: Vec<i64>,
}

impl Suggestions {
    pub(in crate::cli) fn run(self, common: &Common) -> Result<Outcome> {
        let archive = &common.open_archive()?;
        match self {
            Self::On | Self::Off => {
                let open = matches!(self, Self::On);
                archive.take_suggestions(open)?;
                common.print(&json!({"open": open}), || format!("{}\n", state(open)))?;
            }
            Self::List => list(archive, common)?,
            Self::Accept(chosen) => {
                return chosen.settle(archive, common, "Accepted", |suggestion| {
                    Proposal::of(archive, suggestion)?.accept(archive)
                });
            }
            Self::Reject(chosen) => {
                return chosen
                    .settle(archive, common, "Rejected", |one| archive.reject_suggestion(&one));
            }
        }
        Ok(Outcome::Clean)
    }
}

fn state(open: bool) -> &'static str {
    if open { "Visitors may suggest corrections." } else { "Suggestions are off." }
}

fn list(archive: &Archive, common: &Common) -> Result<()> {
    let (open, (total, waiting)) =
        (archive.takes_suggestions()?, archive.suggestions(0..u32::MAX)?);
    let (mut all, mut lines) = (Vec::new(), String::new());
    for suggestion in waiting {
        let proposal = Proposal::of(archive, suggestion)?;
        let Suggestion { key, recording, shown, text, note, author, time, .. } =
            &proposal.suggestion;
        let (file, start_ms) = (&recording.file_name, proposal.start_ms());
        let heading =
            format!("{key}  {file} {}  from {author}, {time} UTC  {note}", clock(start_ms));
        lines += &format!("{}\n    {}\n", printable(heading.trim_end()), marked(shown, text));
        all.push(json!({
            "suggestion": key, "recording": recording.id, "file": file, "start": seconds(start_ms),
            "shown": shown, "text": text, "note": note, "author": author, "time": time,
            "fits": proposal.text.is_some(),
        }));
    }
    let json = json!({"open": open, "total": total, "suggestions": all});
    common.print(&json, || {
        format!("{lines}{} waiting. {}\n", counted(total, "suggestion"), state(open))
    })
}

impl Numbers {
    fn settle(
        &self,
        archive: &Archive,
        common: &Common,
        verb: &str,
        settle: impl Fn(Suggestion) -> Result<()>,
    ) -> Result<Outcome> {
        let mut problems = Vec::new();
        for &number in &self.numbers {
            if let Err(cause) = archive.suggestion(number).and_then(&settle) {
                eprintln!("error: {number}: {cause:#}");
                problems.push(json!({"suggestion": number, "message": format!("{cause:#}")}));
            }
        }
        let done = self.numbers.len() - problems.len();
        let json = json!({verb.to_lowercase(): done, "problems": problems});
        common.print(&json, || format!("{verb} {}.\n", counted(done, "suggestion")))?;
        Ok(Outcome::of(&problems))
    }
}
