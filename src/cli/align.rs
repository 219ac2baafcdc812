//! `hearken align`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::console::{printable, watching};
use super::import::describe_fit;
use super::{AsrArgs, Common, Outcome};
use crate::formats::transcript::Format;
use crate::ingest::import::{Alignment, align_files};

#[derive(Args)]
pub struct Align {
    /// A recording, or a transcript of it that has word times
    audio: PathBuf,
    /// What was said, in any form that `import` reads
    text: PathBuf,
    /// The form of the result. JSON marks each word that could not be placed [default: json]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// Write the result to this file, or into this folder, instead of printing it
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    #[command(flatten)]
    asr: AsrArgs,
}

impl Align {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let request = Alignment {
            audio: &self.audio,
            text: &self.text,
            archive: &common.archive,
            format: self.format,
            out: self.out.as_deref(),
        };
        let engine = common.engine(&self.asr)?;
        let (aligned, problems) = watching(|report| align_files(&request, &engine, report))?;
        eprint!("{}", describe_fit(&self.text.display().to_string(), &aligned.fit));
        let mut result = json!(aligned);
        result["problems"] = json!(problems);
        let written = || printable(&aligned.output.unwrap_or_default()) + "\n";
        common.print(&result, || aligned.transcript.unwrap_or_else(written))?;
        Ok(Outcome::of(&problems))
    }
}
