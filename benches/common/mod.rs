//! The data and the outside tools that the benchmarks share.
#![allow(dead_code, reason = "each benchmark uses some of them")]

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use hearken::eval::Counts;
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

/// The files of dated text, in order of name.
pub fn texts() -> Result<Vec<PathBuf>> {
    let entries = std::fs::read_dir(project("../shared/data/text"))?;
    let mut files: Vec<PathBuf> = entries.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    files.retain(|file| hearken::formats::document::is_document(file));
    files.sort();
    Ok(files)
}

/// Runs a script of the project's, or of `../shared`, with the interpreter that `PYTHON` names.
pub fn python(script: &str) -> Command {
    let mut command = Command::new(std::env::var_os("PYTHON").unwrap_or("python3".into()));
    command.arg(project(script));
    command
}

fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

/// The last line that a command prints, as JSON, or null if it prints nothing.
pub fn result_of(command: &mut Command) -> Result<Value> {
    Ok(serde_json::from_str(output_of(command)?.lines().last().unwrap_or("null"))?)
}

/// The yardstick's counts for each transcript in a folder. It does not tell kinds of word error apart.
/// Speakers' labels are first taken out, since it would count them as words.
pub fn scores(references: &Path, transcripts: &Path) -> Result<Vec<Counts>> {
    let label = regex::Regex::new(r"(?m)^Speaker \d+: ")?;
    for entry in std::fs::read_dir(transcripts)? {
        let file = entry?.path();
        std::fs::write(&file, &*label.replace_all(&std::fs::read_to_string(&file)?, ""))?;
    }
    let output = output_of(python("../shared/tools/score.py").args([references, transcripts]))?;
    let counts = |line: &str| {
        let fields: Value = serde_json::from_str(&line[line.find('{').unwrap_or(0)..])?;
        let count = |name: &str| fields[name].as_u64().unwrap_or(0) as usize;
        Ok(Counts {
            words: count("words"),
            substitutions: count("word_errors"),
            terms: count("terms"),
            lost_terms: count("terms_missed"),
            invented_terms: count("terms_extra"),
            ..Counts::default()
        })
    };
    output.lines().filter(|line| !line.starts_with('{')).map(counts).collect()
}

/// "WER / TER" of a folder of transcripts of the shared recordings.
pub fn score(transcripts: &Path) -> Result<String> {
    let all: Counts =
        scores(&project("../shared/data/audio/references"), transcripts)?.iter().sum();
    Ok(format!("{:.1} / {:.1}", all.wer().unwrap_or(0.0), all.ter().unwrap_or(0.0)))
}
