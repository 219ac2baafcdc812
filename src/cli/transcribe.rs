//! `hearken transcribe`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::Args;
use serde_json::json;

use super::console::{printable, watching};
use super::{AsrArgs, Common, Outcome};
use crate::date::DateRange;
use crate::formats::transcript::Format;
use crate::ingest::{self, Attachment, Transcribed, Transcription};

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
    /// A catalogue to use instead of each folder's catalogue.csv
    #[arg(long, value_name = "FILE")]
    catalogue: Option<PathBuf>,
    /// When they were recorded, such as 1941-12-08, "ca. 1950" or 1960s
    #[arg(long, value_name = "DATE")]
    date: Option<String>,
    /// Slides or a paper that goes with them, besides any that lies beside each. May be repeated
    #[arg(long, value_name = "FILE", conflicts_with = "plain")]
    attach: Vec<PathBuf>,
    /// One greedy pass, with no language model
    #[arg(long, conflicts_with = "thorough")]
    plain: bool,
    /// How many people are heard in each recording, if that is known
    #[arg(long, value_name = "N", conflicts_with = "plain")]
    speakers: Option<NonZeroUsize>,
    #[command(flatten)]
    asr: AsrArgs,
}

impl Transcribe {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let date = self.date.unwrap_or_default();
        let request = Transcription {
            paths: &self.files,
            catalogue: self.catalogue.as_deref(),
            dates: DateRange::parse(&date)
                .map_err(|error| anyhow!("the date \"{date}\" {error}"))?,
            archive: &common.archive,
            plain: self.plain,
            attachments: &Vec::from_iter(self.attach.iter().map(|path| Attachment::at(path))),
            speakers: self.speakers,
            out: self.out.as_deref(),
            format: self.format,
        };
        let engine = common.engine(&self.asr)?;
        let (done, problems) = watching(|report| ingest::transcribe(&request, &engine, report))?;
        // JSON, CTM and RTTM name their recording themselves.
        let headed =
            done.len() > 1 && ![Format::Json, Format::Ctm, Format::Rttm].contains(&self.format);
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
