//! `hearken transcribe --plain` beside Parakeet on ONNX Runtime, in turns on the same files.
//!
//! Hearken's time is the whole command's. The peer's leaves out starting Python and loading the model.

mod common;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use common::{python, recordings, result_of, score};

const ROUNDS: usize = 3;

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let (ours, theirs) = (scratch.path().join("hearken"), scratch.path().join("peer"));
    let clip = recordings("spanish")?.swap_remove(6);
    hearken(std::slice::from_ref(&clip), &ours)?;
    println!("A warm start and one short sentence: {:.2} s\n", hearken(&[clip], &ours)?.1);

    println!(
        "| Files | Hearken | Peer | Ratio | Hearken's WER / TER | Peer's |\n|---|---|---|---|---|---|"
    );
    for (name, files, has_references) in [
        ("historical", recordings("historical")?, true),
        ("worn", recordings("worn")?, true),
        ("One long file", vec![joined(&recordings("unreferenced")?, scratch.path())?], false),
        ("Many short files", [recordings("spanish")?, recordings("speakers")?].concat(), false),
    ] {
        let _ = (std::fs::remove_dir_all(&ours), std::fs::remove_dir_all(&theirs));
        let mut rounds = Vec::new();
        for _ in 0..ROUNDS {
            let peer =
                result_of(python("../shared/tools/peer.py").arg("onnx").arg(&theirs).args(&files))?;
            let (audio, took) = hearken(&files, &ours)?;
            rounds.push((
                audio / took,
                peer["times_real_time"].as_f64().context("the peer gave no speed")?,
            ));
        }
        rounds.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
        let (speed, peer) = rounds[ROUNDS / 2];
        let scores = if has_references {
            format!("{} | {}", score(&ours)?, score(&theirs)?)
        } else {
            "|".into()
        };
        println!("| {name} | {speed:.0} | {peer:.0} | {:.2} | {scores} |", speed / peer);
    }
    Ok(())
}

/// The seconds of audio, and the seconds that they took.
fn hearken(files: &[PathBuf], out: &Path) -> Result<(f64, f64)> {
    let start = Instant::now();
    let mut command = Command::new(env!("CARGO_BIN_EXE_hearken"));
    let result =
        result_of(command.args(["transcribe", "--plain", "--json", "--out"]).arg(out).args(files))?;
    let durations = result["transcribed"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|file| file["duration"].as_f64());
    Ok((durations.sum(), start.elapsed().as_secs_f64()))
}

fn joined(files: &[PathBuf], folder: &Path) -> Result<PathBuf> {
    let (mut ffmpeg, target) = (Command::new("ffmpeg"), folder.join("long.flac"));
    ffmpeg.args(files.iter().flat_map(|file| ["-i".as_ref(), file.as_os_str()]));
    result_of(
        ffmpeg.args(["-filter_complex", &format!("concat=n={}:v=0:a=1", files.len())]).arg(&target),
    )?;
    Ok(target)
}
