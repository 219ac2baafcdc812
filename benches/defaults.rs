//! What users get: the whole `hearken transcribe`, by default and with `--plain`, by the outside scorer.
//!
//! The arguments are a folder of references, and then folders of recordings. The library has the dated text.

mod common;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use common::{project, result_of, scores};
use hearken::eval::Counts;

fn main() -> Result<()> {
    let arguments = std::env::args().skip(1).filter(|word| word != "--bench");
    let arguments: Vec<PathBuf> = arguments.map(Into::into).collect();
    let (references, sets) =
        arguments.split_first().context("see the top of benches/defaults.rs")?;
    let archive = tempfile::tempdir()?;
    result_of(hearken(archive.path()).args(["texts", "add"]).arg(project("../shared/data/text")))?;
    println!(
        "| Speech | System | Terms | Missed | Added | TER | WER |\n|---|---|--:|--:|--:|--:|--:|"
    );
    for set in sets {
        for (system, option) in [("`--plain`", Some("--plain")), ("Default", None)] {
            let out = tempfile::tempdir()?;
            let mut command = hearken(archive.path());
            result_of(command.args(["transcribe", "--out"]).args([out.path(), set]).args(option))?;
            let all: Counts = scores(references, out.path())?.iter().sum();
            let Counts { terms, lost_terms, invented_terms, .. } = all;
            let [ter, wer] = [all.ter(), all.wer()].map(Option::unwrap_or_default);
            let name = set.file_name().unwrap_or_default().display();
            println!(
                "| {name} | {system} | {terms} | {lost_terms} | {invented_terms} | {ter:.1} | {wer:.1} |"
            );
        }
    }
    Ok(())
}

fn hearken(archive: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hearken"));
    command.args(["--json", "--archive"]).arg(archive);
    command
}
