//! `hearken transcribe`, plain and with the shared text in the library, beside Parakeet on ONNX Runtime, in turns on the same files.
//!
//! Hearken's time is the whole command's. The peer's leaves out starting Python and loading the model.

mod common;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use common::{project, python, recordings, result_of, score};

const ROUNDS: usize = 3;

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let [plain, focused, theirs, archive] =
        ["plain", "focused", "peer", "archive"].map(|name| scratch.path().join(name));
    let text = project("../shared/data/text");
    result_of(command(&archive).args(["texts", "add"]).arg(text))?;
    let hearken = |files: &[PathBuf], out: &Path| {
        let mut command = command(&archive);
        command.args(["transcribe", "--out"]).arg(out).args(files);
        timed(command.args((out == plain).then_some("--plain")))
    };
    let clip = [recordings("spanish")?.swap_remove(6)];
    hearken(&clip, &focused)?;
    let starts = (hearken(&clip, &plain)?.1, hearken(&clip, &focused)?.1);
    println!(
        "A warm start and one short sentence: {:.2} s plain, {:.2} s default\n",
        starts.0, starts.1
    );

    println!(
        "| Files | Peer | Plain | Ratio | Default | Ratio | WER / TER: peer | Plain | Default |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    let talk = std::env::var_os("TALK").map(|talk| Path::new(&talk).join("talk/court-b.flac"));
    let sets = [
        ("historical", recordings("historical")?, true),
        ("worn", recordings("worn")?, true),
        ("One long file", vec![joined(&recordings("unreferenced")?, scratch.path())?], false),
        ("Many short files", [recordings("spanish")?, recordings("speakers")?].concat(), false),
    ];
    let talk = talk.map(|file| ("Court testimony", vec![file], false));
    for (name, files, has_references) in sets.into_iter().chain(talk) {
        let _ = [&plain, &focused, &theirs].map(std::fs::remove_dir_all);
        let mut rounds = Vec::new();
        for _ in 0..ROUNDS {
            let peer =
                result_of(python("../shared/tools/peer.py").arg("onnx").arg(&theirs).args(&files))?;
            let peer = peer["times_real_time"].as_f64().context("the peer gave no speed")?;
            let speed = |out| hearken(&files, out).map(|(audio, took)| audio / took);
            rounds.push((peer, speed(&plain)?, speed(&focused)?));
        }
        rounds.sort_by(|a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
        let (peer, plain_speed, speed) = rounds[ROUNDS / 2];
        print!(
            "| {name} | {peer:.0} | {plain_speed:.0} | {:.2} | {speed:.0} | {:.2} |",
            plain_speed / peer,
            speed / peer
        );
        for transcripts in [&theirs, &plain, &focused] {
            print!(" {} |", if has_references { score(transcripts)? } else { String::new() });
        }
        println!();
    }
    Ok(())
}

fn command(archive: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hearken"));
    command.args(["--json", "--archive"]).arg(archive);
    command
}

/// The seconds of audio, and the seconds that they took.
fn timed(transcribe: &mut Command) -> Result<(f64, f64)> {
    let start = Instant::now();
    let result = result_of(transcribe)?;
    let files = result["transcribed"].as_array().into_iter().flatten();
    Ok((files.filter_map(|file| file["duration"].as_f64()).sum(), start.elapsed().as_secs_f64()))
}

fn joined(files: &[PathBuf], folder: &Path) -> Result<PathBuf> {
    let (mut ffmpeg, target) = (Command::new("ffmpeg"), folder.join("long.flac"));
    ffmpeg.args(files.iter().flat_map(|file| ["-i".as_ref(), file.as_os_str()]));
    result_of(
        ffmpeg.args(["-filter_complex", &format!("concat=n={}:v=0:a=1", files.len())]).arg(&target),
    )?;
    Ok(target)
}
