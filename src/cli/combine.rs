//! `hearken combine`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;

use super::console::printable;
use super::{Common, Outcome};
use crate::files::write_keeping;
use crate::formats::transcript::Format;
use crate::ingest::combine::{combine, written};

#[derive(Args)]
pub struct Combine {
    /// Two or more CTM or JSON transcripts of the same speech
    #[arg(required = true, num_args = 2.., value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The form of the result [default: that of --out, or else of the first file]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// Write the result to this file instead of printing it
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Combine {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let of_file = |file: &PathBuf| Format::with_extension(file.extension()?.to_str()?);
        let asked = self.format.or(self.out.as_ref().and_then(of_file));
        let asked = asked.or((common.json && self.out.is_none()).then_some(Format::Json));
        let format = asked.or(of_file(&self.files[0])).unwrap_or(Format::Json);
        let result = written(combine(&self.files)?, format)?;
        let Some(out) = self.out else {
            ensure!(format != Format::Docx, "a Word document needs a file; name one with --out");
            return Ok(std::io::stdout().write_all(&result).map(|()| Outcome::Clean)?);
        };
        let target = out.canonicalize().ok();
        let is_input = self.files.iter().any(|file| file.canonicalize().ok() == target);
        ensure!(!is_input, "the result would overwrite {}", out.display());
        write_keeping(&out, result)?;
        let output = out.display().to_string();
        common.print(&json!({"output": output}), || printable(&output) + "\n")?;
        Ok(Outcome::Clean)
    }
}
