//! `hearken eval speakers`

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;

use super::{show, tables};
use crate::cli::{Common, Outcome};
use crate::eval::speakers::{self, Diarisation, Errors, Leniency};

#[derive(Args)]
pub struct Speakers {
    /// Who really spoke when: an RTTM file, or a folder of them
    #[arg(long = "ref", value_name = "PATH")]
    reference: PathBuf,
    /// Who was found to speak when, as from `hearken transcribe --format rttm`
    #[arg(long, value_name = "PATH")]
    hyp: PathBuf,
    /// The time left out around each end of a reference turn, half on each side, as in
    /// pyannote.metrics. NIST's 0.25 on each side is 0.5
    #[arg(long, value_name = "SECONDS", default_value_t = 0.25)]
    collar: f64,
    /// Also score where the reference has several people speaking at once
    #[arg(long)]
    overlap: bool,
}

impl Speakers {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let Self { reference, hyp, collar, overlap } = self;
        ensure!((0.0..=60.0).contains(&collar), "the collar must be from 0 to 60 seconds");
        let result = speakers::score(&reference, &hyp, Leniency { collar, overlap })?;
        show("error: ", &result.problems);
        show("", &result.missing);
        common.print(&result, || describe(&result))?;
        Ok(Outcome::of(&result.problems))
    }
}

fn describe(result: &Diarisation) -> String {
    let row = |name: &str, errors: &Errors, speakers: String| {
        let &Errors { speech, missed, false_alarm, confusion } = errors;
        let figures = [errors.rate(), speech, missed, false_alarm, confusion];
        [name.into()]
            .into_iter()
            .chain(figures.map(|one| format!("{one:.1}")))
            .chain([speakers])
            .collect()
    };
    let rows = result.recordings.iter().map(|one| {
        row(&one.name, &one.errors, format!("{} of {}", one.speakers_found, one.speakers))
    });
    tables::table(
        "Recording|DER %|Speech s|Missed s|False alarm s|Confusion s|Speakers found",
        rows.chain([row("All", &result.errors, String::new())]),
    )
}
