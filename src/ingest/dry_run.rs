//! What an ingest would find, without reading any sound or changing anything.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::documents::Companions;
use super::{Findings, Request, catalogue, job, walk};
use crate::archive::Archive;
use crate::pipeline::Report;

#[derive(Debug, Default, Serialize)]
pub struct DryRun {
    pub catalogues: Vec<String>,
    pub files: usize,
    /// Files that the archive knows by their place. It may have the sound of others too.
    pub ingested_before: usize,
    /// Of the rest, those that would be public.
    pub to_publish: usize,
    pub files_without_rows: Vec<String>,
    /// Documents that are named as a recording's transcript. Whether they fit is not known yet.
    pub transcripts: usize,
    /// Those that would be attached, unless they turn out to be transcripts.
    pub documents: Vec<String>,
    /// The other documents and pictures.
    pub passed_over: Vec<String>,
    #[serde(flatten)]
    pub findings: Findings,
}

impl DryRun {
    /// With no catalogue at all, a file without a row is no surprise.
    pub fn unlisted(&self) -> &[String] {
        if self.catalogues.is_empty() { &[] } else { &self.files_without_rows }
    }

    pub fn is_clean(&self) -> bool {
        self.findings.lists().is_empty()
            && self.findings.held.is_empty()
            && self.unlisted().is_empty()
    }
}

pub fn dry_run(archive: &Path, request: &Request) -> Result<DryRun> {
    let (report, named) = (Report::new(&|_| ()), request.catalogue.as_deref());
    let found = walk::find_within(&request.bounds, &request.paths, Some(archive), named, &report);
    let archive = Archive::open_if_exists(archive)?;
    let pairing = catalogue::pair(&found, named, request.publish, archive.as_ref(), &report)?;
    let shown = |path: &PathBuf| path.display().to_string();
    let nearby = found.catalogues.iter().chain(&found.catalogues_above).filter(|_| named.is_none());
    let (transcripts, documents, strays) =
        found.sorted(&pairing.entries, &Companions::new(&found, named));
    let mut run = DryRun {
        transcripts: transcripts.len(),
        documents: documents.iter().map(shown).collect(),
        passed_over: strays.into_iter().map(shown).collect(),
        catalogues: request
            .catalogue
            .iter()
            .chain(nearby)
            .chain(&found.records)
            .map(shown)
            .collect(),
        files: found.files.len(),
        findings: pairing.findings,
        ..DryRun::default()
    };
    run.findings.other_problems.extend(report.into_problems());
    for (file, entry) in found.files.iter().zip(&pairing.entries) {
        let known = archive.as_ref().map(|archive| job::known(archive, file)).transpose()?;
        match known.flatten() {
            Some(_) => run.ingested_before += 1,
            None => run.to_publish += usize::from(entry.asks_to_publish()),
        }
        run.files_without_rows.extend(entry.description.is_none().then(|| shown(file)));
    }
    Ok(run)
}
