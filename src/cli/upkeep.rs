//! `hearken check`, `reindex`, `backup`, `completions` and `manual`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, CommandFactory};
use indicatif::HumanBytes;
use serde_json::json;

use super::console::{Console, printable, watching};
use super::restore::warn_if_unconfirmed;
use super::{Cli, Common, Outcome};
use crate::archive::Viewer;
use crate::export::back_up;
use crate::search::Index;
use crate::service;
use crate::text::counted;

#[derive(Args)]
pub struct Check {
    /// See only that the originals are there, without reading them through
    #[arg(long)]
    quick: bool,
}

impl Check {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        let (checked, problems) =
            watching(|report| service::check(&common.archive, self.quick, report))?;
        let mut result = json!(checked);
        result["problems"] = json!(problems);
        // A database that is too damaged to say is among the problems.
        let unconfirmed = warn_if_unconfirmed(&common.open_archive()?).unwrap_or(None);
        if let Some(copy) = &unconfirmed {
            result["unconfirmed"] = json!(copy);
        }
        common.print(&result, || {
            let repaired: String = checked
                .repaired
                .iter()
                .map(|what| format!("Made again: {}.\n", printable(what)))
                .collect();
            let verdict = match problems.len() {
                0 if unconfirmed.is_some() => {
                    "Nothing is damaged, but it is a copy that only staff can use".into()
                }
                0 => "All is well".into(),
                count => {
                    format!("{} cannot be mended from here (see above)", counted(count, "problem"))
                }
            };
            let [recordings, originals] =
                [counted(checked.recordings, "recording"), counted(checked.originals, "original")];
            format!("{repaired}Checked {recordings}, and the hashes of {originals}. {verdict}.\n")
        })?;
        Ok(Outcome::of(&problems))
    }
}

pub(super) fn reindex(common: &Common) -> Result<Outcome> {
    let (archive, console) = (common.open_archive()?, Console::new());
    let total = archive.totals(Viewer::Staff)?.recordings;
    Index::rebuild(&archive, &mut |done| {
        console.count(done.min(total), total, "recordings indexed")
    })?;
    drop(console);
    common.embed(&archive)?;
    common.print(&json!({"indexed": total}), || {
        format!("Indexed {}.\n", counted(total, "recording"))
    })?;
    Ok(Outcome::Clean)
}

pub(super) fn backup(target: &Path, common: &Common) -> Result<Outcome> {
    let done = back_up(&common.open_archive()?, target)?;
    common.print(&done, || {
        let (target, size) =
            (printable(&target.display().to_string()), HumanBytes(done.copied_bytes));
        format!(
            "Backed up the database and {} to {target}. New there: {} ({size}).\n",
            counted(done.files, "file"),
            done.copied
        )
    })?;
    for file in &done.damaged {
        super::console::warn(&format!(
            "{} is missing or damaged; the backup keeps any copy that it has",
            file.display()
        ));
    }
    Ok(Outcome::of(&done.damaged))
}

pub(super) fn completions(shell: clap_complete::Shell, common: &Common) -> Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "hearken", &mut script);
    print_text(&script, common)
}

pub(super) fn manual(out: Option<PathBuf>, common: &Common) -> Result<Outcome> {
    if let Some(out) = out {
        let written = std::fs::create_dir_all(&out)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &out));
        return written
            .with_context(|| format!("cannot write to {}", out.display()))
            .map(|()| Outcome::Clean);
    }
    let mut page = Vec::new();
    clap_mangen::Man::new(Cli::command()).render(&mut page)?;
    print_text(&page, common)
}

fn print_text(bytes: &[u8], common: &Common) -> Result<Outcome> {
    let text = String::from_utf8_lossy(bytes);
    common.print(&json!({"text": text}), || text.to_string()).map(|()| Outcome::Clean)
}
