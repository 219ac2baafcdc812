//! `hearken eval`

mod search;
mod speakers;
mod tables;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use serde_json::json;

use super::console::{Console, printable};
use super::{Common, Outcome};
use crate::archive::Archive;
use crate::eval;
use crate::eval::{Files, Remark, Report, Rules, Study, Systems};
use crate::focus::{Models, caution_about_references};
use crate::ingest::import::check_reference;
use crate::library::names;
use crate::pipeline::Event;
use crate::text::{Language, counted};

#[derive(Subcommand)]
pub enum Eval {
    /// Give word and term error rates, for files or else for the archive
    Transcripts(Transcripts),
    /// Score the ranking that searches get, on a test collection in BEIR's layout
    Search(search::Search),
    /// Give the diarisation error rate of RTTM files
    Speakers(speakers::Speakers),
    /// Keep the reference transcripts that the archive is measured against
    #[command(subcommand)]
    References(References),
}

#[derive(Args)]
pub struct Transcripts {
    /// What was really said: a file or a folder of TRN, or of anything that `import` reads
    #[arg(long = "ref", value_name = "PATH", requires = "hyp")]
    references: Option<PathBuf>,
    /// What was recognised, matched by name. Give it twice to compare two systems
    #[arg(long, value_name = "PATH", requires = "references")]
    hyp: Vec<PathBuf>,
    /// A catalogue with the dates of the recordings, and their sound files beside it
    #[arg(long, value_name = "FILE", requires = "references")]
    catalogue: Option<PathBuf>,
    /// Leave out a reference that has no hypothesis, instead of counting it as all lost
    #[arg(long, requires = "references")]
    only_matched: bool,
    /// Which of the archive's transcripts to score: current, previous, or a system's label
    #[arg(long, value_name = "NAME", default_value = "current", conflicts_with = "references")]
    system: String,
    /// Which of the archive's transcripts to compare them with
    #[arg(long, value_name = "NAME", conflicts_with = "references")]
    against: Option<String>,
    /// Score by the rules of this language, whatever each recording's is
    #[arg(long)]
    language: Option<Language>,
    /// Compare words as they are written, apart from case, as sclite does
    #[arg(long, alias = "no-normalize")]
    no_normalise: bool,
    /// Take "gov-" to be right for "government", as `sclite -F` does
    #[arg(long, requires = "no_normalise")]
    fragments: bool,
    /// Give precision and recall for these words: a .txt list with one to a line, or a .csv or .xlsx column
    #[arg(long, value_name = "FILE", conflicts_with = "no_normalise")]
    keywords: Option<PathBuf>,
    /// Also write the figures to this file, for a spreadsheet
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum References {
    /// Store references, each named after its recording's file, identifier or ID
    Add {
        /// Files, or folders of them
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// The recording that the one file is of, whatever the file is called
        #[arg(long, value_name = "RECORDING")]
        recording: Option<String>,
        /// Take a reference although it does not seem to fit the sound
        #[arg(long)]
        force: bool,
    },
    /// Forget a recording's reference
    Remove {
        /// Its ID, identifier or file name
        recording: String,
    },
}

impl Eval {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        match self {
            Self::Transcripts(transcripts) => transcripts.run(common),
            Self::Search(search) => search.run(common),
            Self::Speakers(speakers) => speakers.run(common),
            Self::References(references) => references.run(common),
        }
    }
}

impl Transcripts {
    fn run(self, common: &Common) -> Result<Outcome> {
        ensure!(self.hyp.len() <= 2, "give --hyp once, or twice to compare two systems");
        let report = self.measure(common)?;
        show("error: ", &report.problems);
        show("", &report.missing);
        show("", &report.passed_over);
        report.caution.iter().for_each(|caution| eprintln!("{caution}"));
        if let Some(path) = &self.csv {
            crate::files::write_keeping(path, report.csv()?)?;
        }
        common.print(&report, || tables::describe(&report))?;
        Ok(Outcome::of(&report.problems))
    }

    fn measure(&self, common: &Common) -> Result<Report> {
        let wanted = self.references.is_none() || Archive::exists(&common.archive);
        let archive = wanted.then(|| common.open_archive()).transpose()?;
        let training = &mut |name: &str| Console::new().show(Event::Training(name));
        let models =
            archive.as_ref().map(|archive| Models::current(archive, training)).transpose()?;
        let keywords = self
            .keywords
            .as_ref()
            .map(|file| names::listed_in(file, &[]).with_context(|| file.display().to_string()));
        let lines = keywords.transpose()?.unwrap_or_default();
        let keywords = lines.iter().flat_map(|line| line.split([',', ';'])).map(str::trim);
        let keywords = Vec::from_iter(keywords.filter(|one| !one.is_empty()).map(String::from));
        let study = Study {
            keywords: &keywords,
            rules: Rules {
                normalise: !self.no_normalise,
                fragments: self.fragments,
                language: self.language,
                ..Rules::default()
            },
            fit: &|language, dates, text| models.as_ref()?.perplexity(language, dates, text),
        };
        if let Some(references) = &self.references {
            let catalogue = self.catalogue.as_deref();
            return study.of_files(
                references,
                &self.hyp,
                self.only_matched,
                catalogue,
                archive.as_ref(),
            );
        }
        let archive = archive.context("there is no archive")?;
        let (recordings, versions) = (archive.recordings_to_measure()?, archive.versions()?);
        ensure!(
            !recordings.is_empty(),
            "the archive has no references; add some with `hearken eval references add`, or mark passages as checked"
        );
        let version = |name: &String| eval::version_named(&versions, name);
        let systems =
            Systems(version(&self.system)?, self.against.as_ref().map(version).transpose()?);
        let caution = caution_about_references(&archive, systems.each())?;
        let report = Report { caution, ..study.of_archive(&archive, &recordings, &systems)? };
        if !report.left_out.is_empty() {
            eprintln!(
                "A recording that came with its transcript has no machine's to score until `hearken ingest --refresh`."
            );
        }
        Ok(report)
    }
}

impl References {
    fn run(self, common: &Common) -> Result<Outcome> {
        let archive = common.open_archive()?;
        match self {
            Self::Add { paths, recording, force } => {
                let recording = recording.map(|name| archive.loosely_named(&name)).transpose()?;
                let mut files = Files::default();
                paths.iter().try_for_each(|path| files.add_path(path))?;
                let added = eval::add_references(
                    &archive,
                    files,
                    recording.as_ref(),
                    |recording, script| check_reference(&archive, recording, script, force),
                )?;
                show("", &added.passed_over);
                show("error: ", &added.problems);
                common.print(&added, || added.summary() + "\n")?;
                Ok(Outcome::of(&added.problems))
            }
            Self::Remove { recording } => {
                let removed =
                    usize::from(archive.remove_reference(&archive.loosely_named(&recording)?)?);
                common.print(&json!({"removed": removed}), || {
                    format!("Removed {}.\n", counted(removed, "reference"))
                })?;
                Ok(Outcome::Clean)
            }
        }
    }
}

fn show(prefix: &str, remarks: &[Remark]) {
    for Remark { file, message } in remarks {
        eprintln!("{}", printable(&format!("{prefix}{file}: {message}")));
    }
}
