//! The data and the outside tools that the benchmarks share.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The recordings of a set such as `historical`.
pub fn recordings(set: &str) -> Result<Vec<PathBuf>> {
    let folder = project("../shared/data/audio").join(set);
    let entries =
        std::fs::read_dir(&folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut files: Vec<PathBuf> = entries.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    files.retain(|file| {
        file.extension().is_some_and(|extension| {
            !["csv", "pdf", "rttm"].iter().any(|other| extension == *other)
        })
    });
    files.sort();
    Ok(files)
}

/// Runs a script of the project's, or of `../shared`, with the interpreter that `PYTHON` names.
pub fn python(script: &str) -> Command {
    let mut command = Command::new(std::env::var_os("PYTHON").unwrap_or("python3".into()));
    command.arg(project(script));
    command
}

/// The last line that a command prints, as JSON, or null if it prints nothing.
pub fn result_of(command: &mut Command) -> Result<Value> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(serde_json::from_str(String::from_utf8(output.stdout)?.lines().last().unwrap_or("null"))?)
}

/// "WER / TER" of a folder of transcripts.
pub fn score(transcripts: &Path) -> Result<String> {
    let references = project("../shared/data/audio/references");
    let scores = result_of(python("../shared/tools/score.py").arg(references).arg(transcripts))?;
    Ok(format!("{} / {}", scores["wer"], scores["ter"]))
}
