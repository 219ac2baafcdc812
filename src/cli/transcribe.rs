//! `hearken transcribe`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::console::{Console, printable};
use super::{Common, Outcome};
use crate::formats::transcript::Format;
use crate::ingest::{self, Report, Transcribed};

#[derive(Args)]
pub struct Transcribe {
    /// Recordings, or folders of them
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write each transcript to DIR/NAME.FORMAT instead of printing it
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The form of the transcripts
    #[arg(long, value_enum, ignore_case = true, default_value = "txt")]
    format: Format,
    /// Greedy decoding with no language model, which is also the default
    #[arg(long)]
    plain: bool,
}

impl Transcribe {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let (done, problems) = {
            let console = Console::new();
            let show = |event: ingest::Event| console.show(event);
            let report = Report::new(&show);
            let done = ingest::transcribe(
                &self.files,
                self.out.as_deref(),
                self.format,
                &common.engine()?,
                &report,
            )?;
            (done, report.into_problems())
        };
        // JSON and CTM name their recording themselves.
        let headed = done.len() > 1 && ![Format::Json, Format::Ctm].contains(&self.format);
        let shown = |result: &Transcribed| match &result.transcript {
            Some(text) if headed => format!("==> {} <==\n{text}\n", printable(&result.file)),
            Some(text) => text.clone(),
            None => printable(result.output.as_deref().unwrap_or_default()) + "\n",
        };
        common.print(&json!({"transcribed": done, "problems": problems}), || {
            done.iter().map(shown).collect()
        })?;
        Ok(Outcome::of(&problems))
    }
}
