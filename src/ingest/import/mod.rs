//! Taking in transcripts that people already have. One that does not fit its recording is refused.

mod beside;
mod complete;
mod exported;
mod fit;
mod importer;
mod names;
pub(super) mod refit;
mod standalone;
mod timing;
mod unheard;
mod unsaid;

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::archive::{Archive, Import, Recording};
use crate::files::sha256;
use crate::formats::document::stream;
use crate::formats::segments::{IMPORTED, MAX_BYTES, Script, read_existing};
use crate::text::name_key;
pub(crate) use beside::SidecarFiles;
pub(super) use beside::transcripts_among;
use exported::is_cut;
pub use fit::{Fit, Stretch, Timing};
pub use importer::{Imported, Importer, Imports, Indexed};
pub use refit::{refit, release, unjudged_text};
pub use standalone::{Aligned, Alignment, align_files};
pub(super) use timing::has_word_times;

#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    /// Take a transcript although it does not seem to fit the sound, or leaves out sealed passages.
    pub force: bool,
    /// The corrected transcript stays in the history.
    pub replace_corrections: bool,
}

/// A file that may hold a transcript.
struct Offer {
    path: PathBuf,
    sha256: String,
    content: Vec<u8>,
}

impl Offer {
    fn new(path: &Path, content: Vec<u8>) -> Result<Self> {
        Ok(Self { path: path.into(), sha256: sha256(content.as_slice())?, content })
    }

    fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).context("cannot read it")?;
        Self::new(path, stream::bytes(stream::Limited::new(file, MAX_BYTES))?)
    }

    fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into()
    }

    fn scripts(&self) -> Result<Vec<Script>> {
        read_existing(&self.path, &self.content)
    }

    /// Its only script, or else the one that has one of the `names`.
    fn script_for(&self, names: &[String]) -> Result<Script> {
        let mut scripts = self.scripts()?;
        let count = scripts.len();
        let is_named = |name: &String| names.contains(&name_key(name));
        scripts.retain(|script| count == 1 || script.name.as_ref().is_some_and(is_named));
        scripts.pop().with_context(|| format!("it holds {count} recordings, but not this one"))
    }

    /// The public may see it, so it does not name the file.
    fn source(&self) -> String {
        format!("imported from {}", names::rank(&self.path).map_or("a file", |at| IMPORTED[at].1))
    }

    fn record(&self, outcome: Result<&Fit, &anyhow::Error>) -> Result<Import> {
        Ok(Import {
            file_name: self.file_name(),
            sha256: self.sha256.clone(),
            refusal: outcome.err().map(|cause| format!("{cause:#}")),
            report: serde_json::to_string(&outcome.ok())?,
            flagged: outcome.is_ok_and(|fit| !fit.flags.is_empty()),
            ..Import::default()
        })
    }

    fn import(
        &self,
        script: &Script,
        archive: &Archive,
        recording: &Recording,
        options: Options,
    ) -> Result<Fit> {
        ensure!(
            options.force || !is_cut(&self.content, script),
            "it leaves out sealed passages, as a public export does, so their words would be lost"
        );
        let heard = refit::heard_in(archive, recording)?;
        let mut timed = timing::time(script, &self.source(), Some(&heard), recording.duration_ms)?;
        timed.complete(script, &heard, &archive.stretches(recording)?);
        let timing::Timed { transcript, mut fit, misfit, .. } = timed;
        if let Some(reason) = misfit {
            ensure!(options.force, "it does not fit {}: {reason}", recording.file_name);
            fit.flags.insert(0, format!("it was imported although {reason}"));
        }
        let record = self.record(Ok(&fit))?;
        if !archive.import_transcript(
            recording,
            &transcript,
            &record,
            options.replace_corrections,
        )? {
            bail!("{} has corrections, which this would replace", recording.file_name);
        }
        Ok(fit)
    }

    /// Stores the script's index, and returns its number of points. None if it has none, if the
    /// recording has it already, or if it comes with another recording's transcript.
    fn keep_index(
        &self,
        script: &Script,
        archive: &Archive,
        recording: &Recording,
        options: Options,
    ) -> Result<Option<usize>> {
        let Some(index) = &script.about.index else { return Ok(None) };
        let is_known = archive.ohms_index(recording)?.is_some_and(|stored| stored.index == *index);
        let is_doubted = script.has_words() && !options.force;
        if is_known || is_doubted && fitted(script, "", archive, recording)?.misfit.is_some() {
            return Ok(None);
        }
        archive.add_index(recording, &self.file_name(), &self.sha256, index)?;
        Ok(Some(index.points.len()))
    }
}

/// A script timed by what was heard in the recording.
fn fitted(
    script: &Script,
    source: &str,
    archive: &Archive,
    recording: &Recording,
) -> Result<timing::Timed> {
    let heard = refit::heard_in(archive, recording)?;
    timing::time(script, source, Some(&heard), recording.duration_ms)
}

/// Refuses as a reference what would be refused as a transcript. `force` takes any that has words.
pub fn check_reference(
    archive: &Archive,
    recording: &Recording,
    script: &Script,
    force: bool,
) -> Result<()> {
    let misfit = fitted(script, "", archive, recording)?.misfit;
    ensure!(
        force || !is_cut(&[], script),
        "it leaves out sealed passages, as a public export does"
    );
    match misfit.filter(|_| !force) {
        Some(reason) => bail!("it does not fit {}: {reason}", recording.file_name),
        None => Ok(()),
    }
}

/// The last transcript that a recording took, and how it fitted.
pub fn last_import(archive: &Archive, recording: &Recording) -> Result<Option<(Import, Fit)>> {
    let taken = archive.imports(recording)?.into_iter().find(|import| import.refusal.is_none());
    taken.map(|import| Ok((import.clone(), serde_json::from_str(&import.report)?))).transpose()
}
