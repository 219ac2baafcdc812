//! Running ffmpeg on one local media file.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread::JoinHandle;

use anyhow::{Context, Result, bail, ensure};

use super::formats::SELF_CONTAINED;
use super::log::Log;
use super::overrun::Overrun;
use crate::fault::MachineFailure;

#[derive(Debug, thiserror::Error)]
#[error(
    "ffmpeg is not installed, and Hearken needs it to read recordings. Install it with: {}",
    install_command()
)]
pub struct MissingFfmpeg;

fn install_command() -> &'static str {
    let by_manager = [
        ("/usr/bin/dnf", "sudo dnf install ffmpeg-free"),
        ("/usr/bin/pacman", "sudo pacman -S ffmpeg"),
        ("/usr/bin/zypper", "sudo zypper install ffmpeg"),
        ("/sbin/apk", "sudo apk add ffmpeg"),
    ];
    match std::env::consts::OS {
        "macos" => "brew install ffmpeg",
        "windows" => "winget install ffmpeg",
        _ => (by_manager.iter().find(|(manager, _)| Path::new(manager).exists()))
            .map_or("sudo apt-get install ffmpeg", |(_, command)| command),
    }
}

/// Fails if there is no ffmpeg, so that nobody waits for a model to download before hearing that.
pub fn require_ffmpeg() -> Result<()> {
    Ffmpeg::spawn(Command::new("ffmpeg").arg("-version")).map(drop)
}

/// A media file that is ready to be read.
pub struct Source<'a> {
    path: &'a Path,
    pub overrun: Option<Overrun>,
}

impl<'a> Source<'a> {
    /// All its sound, whatever its header says.
    pub fn whole(path: &'a Path) -> Result<Self> {
        let source = Self::as_declared(path)?;
        let overrun = File::open(path).and_then(Overrun::find).context("cannot read it")?;
        Ok(Self { overrun, ..source })
    }

    pub fn as_declared(path: &'a Path) -> Result<Self> {
        let metadata = path.metadata().context("cannot read it")?;
        ensure!(!metadata.is_dir(), "it is a folder");
        ensure!(metadata.is_file(), "it is not an ordinary file");
        ensure!(metadata.len() > 0, "the file is empty");
        File::open(path).context("cannot read it")?;
        Ok(Self { path, overrun: None })
    }
}

/// A running ffmpeg, which is killed if it is dropped unfinished.
pub struct Ffmpeg {
    child: Child,
    log: Option<JoinHandle<Log>>,
    opening: Receiver<Log>,
    /// The thread that sends it a file with a mended header.
    feeder: Option<JoinHandle<io::Result<u64>>>,
}

impl Ffmpeg {
    /// Sends a sound track, counted from 0, to [`Self::stdout`], as `output` describes.
    pub fn read(source: &Source, track: usize, output: &[&str]) -> Result<Self> {
        Self::open(source, track, &[&["-map_metadata", "-1"], output].concat())
    }

    /// Sends the tags of `path` and of its first sound track, and none of the sound.
    pub fn read_tags(path: &Path) -> Result<Self> {
        Self::open(&Source::as_declared(path)?, 0, &["-c", "copy", "-t", "0", "-f", "ffmetadata"])
    }

    fn open(source: &Source, track: usize, output: &[&str]) -> Result<Self> {
        let mended = source.overrun.as_ref().map(|overrun| overrun.mended(source.path));
        let mended = mended.transpose().context("cannot read it")?;
        let (protocol, url, stdin) = match mended {
            Some(_) => ("pipe", "pipe:0".into(), Stdio::piped()),
            None => ("file", file_url(source.path), Stdio::null()),
        };
        let mut command = Self::command();
        command.args(["-nostdin", "-protocol_whitelist", protocol]);
        command.args(["-format_whitelist", SELF_CONTAINED, "-threads", "1", "-i"]).arg(url);
        command.args(["-map", &format!("0:a:{track}"), "-map_chapters", "-1"]);
        let mut ffmpeg = Self::spawn(command.args(output).arg("pipe:1").stdin(stdin))?;
        ffmpeg.feeder = (mended.zip(ffmpeg.child.stdin.take())).map(|(mut file, mut stdin)| {
            std::thread::spawn(move || io::copy(&mut file, &mut stdin))
        });
        Ok(ffmpeg)
    }

    /// Writes `path` from what is sent to [`Self::stdin`].
    pub fn write(input: &[&str], output: &[&str], path: &Path) -> Result<Self> {
        let mut command = Self::command();
        command.args(input).args(["-i", "pipe:0", "-y"]).args(output).arg(file_url(path));
        Self::spawn(command.stdin(Stdio::piped()))
    }

    fn command() -> Command {
        let mut command = Command::new("ffmpeg");
        command.args([
            "-hide_banner",
            "-nostats",
            "-loglevel",
            "repeat+level+info",
            "-filter_threads",
            "1",
        ]);
        command.env("AV_LOG_FORCE_NOCOLOR", "1");
        command
    }

    fn spawn(command: &mut Command) -> Result<Self> {
        let mut child = match command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn() {
            Err(error) if error.kind() == ErrorKind::NotFound => bail!(MissingFfmpeg),
            other => other.context("cannot start ffmpeg").map_err(MachineFailure::new)?,
        };
        let stderr = child.stderr.take().expect("stderr is piped");
        let (sender, opening) = mpsc::channel();
        let log = Some(std::thread::spawn(|| Log::read(stderr, sender)));
        Ok(Self { child, log, opening, feeder: None })
    }

    /// What it has said by the time that its output begins. This is told once.
    pub fn opening(&self) -> Log {
        self.opening.recv().unwrap_or_default()
    }

    pub fn stdout(&mut self) -> &mut ChildStdout {
        self.child.stdout.as_mut().expect("stdout is piped")
    }

    pub fn stdin(&mut self) -> &mut ChildStdin {
        self.child.stdin.as_mut().expect("stdin is piped when writing")
    }

    pub fn finish(mut self) -> Result<Log> {
        let status = self.child.wait()?;
        let log = self.log.take().and_then(|log| log.join().ok()).unwrap_or_default();
        ensure!(status.success(), "{}", log.cause_of_failure());
        // To ffmpeg, a file that could not be read to its end looks like a shorter one.
        if let Some(Ok(Err(error))) = self.feeder.take().map(JoinHandle::join) {
            ensure!(error.kind() == ErrorKind::BrokenPipe, "cannot read it: {error}");
        }
        Ok(log)
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Keeps a name such as `-i` or `http:x` from being read as anything but a file's.
fn file_url(path: &Path) -> OsString {
    let mut url = OsString::from("file:");
    url.push(path);
    url
}
