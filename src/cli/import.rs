//! `hearken import`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::console::printable;
use super::{Common, Outcome};
use crate::archive::{Archive, Directory, Matching};
use crate::export::is_whole_archive;
use crate::ingest::import::{
    Fit, Imported, Importer, Indexed, Options, Stretch, last_import, release,
};
use crate::text::counted;

/// `--json` and the staff pages have them all.
const STRETCHES_SHOWN: usize = 20;

#[derive(Args)]
pub struct Import {
    /// Transcripts, or folders of them, named after their recordings' files or identifiers. Or
    /// the folder or zip file of `hearken export archive`
    #[arg(required_unless_present_any = ["flagged", "reviewed", "release"], value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The recording that it is for, whatever it is called
    #[arg(long, value_name = "ID")]
    recording: Option<String>,
    /// Import a transcript although it does not seem to fit the sound, or leaves out sealed passages
    #[arg(long)]
    force: bool,
    /// Import over a corrected transcript, which stays in the history
    #[arg(long)]
    replace_corrections: bool,
    /// List the imported transcripts that are flagged for review
    #[arg(long, conflicts_with_all = ["files", "recording"])]
    flagged: bool,
    /// Take the flag off this recording's transcript
    #[arg(long, value_name = "ID", conflicts_with_all = ["files", "recording"])]
    reviewed: Option<String>,
    /// Put the text that was not said, such as a cover page, back into this recording's transcript
    #[arg(long, value_name = "ID", conflicts_with_all = ["files", "recording"])]
    release: Option<String>,
    /// Release only this block of it
    #[arg(long, value_name = "NUMBER", requires = "release")]
    block: Option<usize>,
}

impl Import {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        if let [path] = self.files.as_slice()
            && is_whole_archive(path)
        {
            return super::export::import_archive(path, common);
        }
        let archive = common.open_archive()?;
        if let Some(name) = self.release {
            let count = release(
                &archive,
                Directory::of(&archive, Matching::Strict)?.find(&name)?,
                self.block,
            )?;
            common.embed(&archive)?;
            let text = || format!("Released {}.\n", counted(count, "block"));
            return common.print(&json!({"released": count}), text).map(|()| Outcome::Clean);
        }
        if let Some(name) = self.reviewed {
            archive.mark_reviewed(Directory::of(&archive, Matching::Strict)?.find(&name)?)?;
        }
        if self.files.is_empty() {
            return list_flagged(&archive, common);
        }
        let options = Options { force: self.force, replace_corrections: self.replace_corrections };
        let done = Importer::new(&archive, self.recording.as_deref(), options)?.paths(&self.files);
        common.embed(&archive)?;
        for (kind, remarks) in [("", &done.skipped), ("error: ", &done.problems)] {
            for remark in remarks {
                eprintln!("{kind}{}", printable(&format!("{}: {}", remark.file, remark.message)));
            }
        }
        common.print(&done, || {
            let described = |Imported { file, title, fit, .. }: &Imported| {
                describe_fit(&format!("{file} → {title}"), fit)
            };
            let indexed = |Indexed { file, title, points, .. }: &Indexed| {
                let points = counted(*points, "point");
                printable(&format!("{file} → {title}: an index of {points}, kept for staff")) + "\n"
            };
            let all: String = done
                .indexed
                .iter()
                .map(indexed)
                .chain(done.imported.iter().map(described))
                .collect();
            format!("{all}Imported {}.\n", counted(done.imported.len(), "transcript"))
        })?;
        Ok(Outcome::of(&done.problems))
    }
}

fn list_flagged(archive: &Archive, common: &Common) -> Result<Outcome> {
    let (mut flagged, mut text) = (Vec::new(), String::new());
    for recording in archive.flagged_recordings()? {
        let fit = last_import(archive, &recording)?.map(|(_, fit)| fit).unwrap_or_default();
        let (flags, unsaid) = (&fit.flags, &fit.unsaid);
        for flag in flags.iter().cloned().chain(kept_back(&fit)) {
            text +=
                &(printable(&format!("{}  {}: {flag}", recording.id, recording.title())) + "\n");
        }
        flagged
            .push(json!({"recording": recording.id, "file": recording.file_name, "flags": flags, "unsaid": unsaid}));
    }
    text += &format!("{} to review.\n", counted(flagged.len(), "transcript"));
    common.print(&json!({"flagged": flagged}), || text)?;
    Ok(Outcome::Clean)
}

fn kept_back(fit: &Fit) -> impl Iterator<Item = String> {
    let blocks = fit.kept_back().into_iter();
    blocks.map(|(number, block)| format!("kept for staff, block {number}: {}", block.text))
}

pub fn describe_fit(heading: &str, fit: &Fit) -> String {
    let mut lines = vec![format!("{heading}: {}", fit.summary())];
    lines.extend(fit.flags.iter().map(|flag| format!("  flagged for review: {flag}")));
    lines.extend(fit.passed_over.all().iter().map(|text| format!("  {}", text.summary())));
    lines.extend(kept_back(fit).map(|line| format!("  {line}")));
    for (kind, stretches) in [("not placed", &fit.unplaced), ("not in the text", &fit.left_out)] {
        let line =
            |s: &Stretch| format!("  {kind}, {} words at {}: {}", s.words, s.clock(), s.text);
        lines.extend(stretches.iter().take(STRETCHES_SHOWN).map(line));
        let more = stretches.len().saturating_sub(STRETCHES_SHOWN);
        lines.extend((more > 0).then(|| format!("  {kind}: {more} more, which --json lists")));
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
}
