//! What users get: the whole `hearken transcribe`, by default and with parts left out, by the outside scorer.
//!
//! The arguments are a folder of references, and then folders of recordings. The library has the dated text.

mod common;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use common::{project, result_of, scores};
use hearken::eval::Counts;

fn main() -> Result<()> {
    let arguments = std::env::args().skip(1).filter(|word| word != "--bench");
    let arguments: Vec<PathBuf> = arguments.map(Into::into).collect();
    let (references, sets) =
        arguments.split_first().context("see the top of benches/defaults.rs")?;
    let (library, empty) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let (library, empty) = (library.path(), empty.path());
    result_of(hearken(library).args(["texts", "add"]).arg(project("../shared/data/text")))?;
    let no_model = format!("--language-model={}", empty.display());
    let systems = [
        ("`--plain`", library, Some("--plain")),
        ("No neural model", library, Some(no_model.as_str())),
        ("No library", empty, None),
        ("Default", library, None),
    ];
    println!("| Speech | System | Terms | Missed | Added | TER | WER | Seconds |");
    println!("|---|---|--:|--:|--:|--:|--:|--:|");
    for set in sets {
        for (system, archive, option) in systems {
            let (out, began) = (tempfile::tempdir()?, Instant::now());
            let mut command = hearken(archive);
            result_of(command.args(["transcribe", "--out"]).args([out.path(), set]).args(option))?;
            let seconds = began.elapsed().as_secs_f32();
            let all: Counts = scores(references, out.path())?.iter().sum();
            let Counts { terms, lost_terms, invented_terms, .. } = all;
            let [ter, wer] = [all.ter(), all.wer()].map(Option::unwrap_or_default);
            let name = set.file_name().unwrap_or_default().display();
            println!(
                "| {name} | {system} | {terms} | {lost_terms} | {invented_terms} | {ter:.1} | {wer:.1} | {seconds:.0} |"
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
