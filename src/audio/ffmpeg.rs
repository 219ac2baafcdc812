//! Running ffmpeg on one local media file, and making sense of what it says.

use std::ffi::OsString;
use std::fs::File;
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

/// Containers that hold their own sound. Playlists and scripts (hls, dash, concat and the like)
/// name other files and addresses, and must stay off this list.
const CONTAINERS: &str = "wav,w64,aiff,caf,au,flac,mp3,ogg,mov,asf,aac,ac3,eac3,dts,amr,ape,wv,tta,shn,\
    nistsphere,voc,dsf,dss,oma,rm,matroska,avi,mpeg,mpegts,mxf,flv,dv";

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

/// What ffmpeg reported while it ran.
#[derive(Default)]
pub struct Log {
    pub duration_ms: Option<u32>,
    pub duration_is_a_guess: bool,
    pub has_picture: bool,
    pub corrupt_packets: bool,
    pub decoding_errors: usize,
    pub ended_early: bool,
    pub sound_tracks: usize,
    /// Of the first track, if its samples are stored bare and so say nothing of it themselves.
    pub pcm_rate: Option<String>,
    opened: bool,
    described: bool,
    foreign_format: Option<String>,
    first_error: Option<String>,
}

impl Log {
    fn read(stderr: impl Read, duration: Sender<Option<u32>>) -> Self {
        let (mut log, mut duration) = (Self::default(), Some(duration));
        for line in BufReader::new(stderr).split(b'\n').map_while(Result::ok) {
            log.note(String::from_utf8_lossy(&line).trim_end());
            if let Some(duration) = duration.take_if(|_| log.sound_tracks > 0) {
                let _ = duration.send(log.duration_ms);
            }
        }
        log
    }

    /// Lines look like `[mp3 @ 0x55d0] [error] Header missing`, with or without the first part.
    fn note(&mut self, line: &str) {
        if let Some(info) = line.strip_prefix("[info] ") {
            self.opened |= info.starts_with("Input #0");
            self.described |= info.starts_with("Output #0") || info.starts_with("Stream mapping");
            if info.trim_start().starts_with("Stream #0:") && !self.described {
                if self.sound_tracks == 0 && info.contains(": Audio: pcm_") {
                    self.pcm_rate =
                        info.split(", ").find(|part| part.ends_with(" Hz")).map(Into::into);
                }
                self.sound_tracks += usize::from(info.contains(": Audio:"));
                self.has_picture |= info.contains(": Video:") && !info.contains("(attached pic)");
            }
            if let Some(duration) = info.strip_prefix("  Duration: ") {
                self.duration_ms =
                    self.duration_ms.or_else(|| parse_clock(duration.split(',').next()?));
            }
        } else if let Some((_, warning)) = line.split_once("[warning] ") {
            self.duration_is_a_guess |= warning.starts_with("Estimating duration");
            self.corrupt_packets |= warning.starts_with("Packet corrupt");
        } else if let Some((source, error)) =
            line.split_once("[error] ").or(line.split_once("[fatal] "))
        {
            if error.starts_with("Format not on whitelist") {
                self.foreign_format = source.split(['[', ' ']).nth(1).map(String::from);
            }
            self.ended_early |= error.starts_with("File ended prematurely");
            // ffmpeg 5 and 6, and 7 on.
            let failures =
                ["Error while decoding", "Decoding error", "Error submitting packet to decoder"];
            self.decoding_errors +=
                usize::from(failures.iter().any(|failure| error.starts_with(failure)));
            self.first_error
                .get_or_insert_with(|| error.rsplit(": ").next().unwrap_or(error).into());
        }
    }

    fn cause_of_failure(&self) -> String {
        let detail = self.first_error.as_deref().unwrap_or("ffmpeg was stopped");
        match &self.foreign_format {
            Some(format) if ["hls", "concat", "dash", "imf"].contains(&format.as_str()) => {
                format!("a playlist ({format}), not a recording")
            }
            Some(format) => format!("not an audio or video format that Hearken reads ({format})"),
            None if self.first_error.is_none() => detail.into(),
            None if !self.opened && detail.contains("seek") => {
                "not audio, or too damaged to open".into()
            }
            None if !self.opened => format!("not audio, or too damaged to open ({detail})"),
            None if self.sound_tracks == 0 => "it has no sound track".into(),
            None => format!("ffmpeg failed ({detail})"),
        }
    }
}

fn parse_clock(clock: &str) -> Option<u32> {
    let seconds = clock
        .split(':')
        .try_fold(0.0, |total, part| Some(total * 60.0 + part.parse::<f64>().ok()?))?;
    Some((seconds * 1000.0).round() as u32)
}

/// A running ffmpeg, which is killed if it is dropped unfinished.
pub struct Ffmpeg {
    child: Child,
    log: Option<JoinHandle<Log>>,
    duration: Receiver<Option<u32>>,
}

impl Ffmpeg {
    /// Sends the first sound track of `path` to [`Self::stdout`], as `output` describes.
    pub fn read(path: &Path, output: &[&str]) -> Result<Self> {
        Self::open(path, &[&["-map_metadata", "-1"], output].concat())
    }

    /// Sends the tags of `path` and of its first sound track, and none of the sound.
    pub fn read_tags(path: &Path) -> Result<Self> {
        Self::open(path, &["-c", "copy", "-t", "0", "-f", "ffmetadata"])
    }

    fn open(path: &Path, output: &[&str]) -> Result<Self> {
        let metadata = path.metadata().context("cannot read it")?;
        ensure!(!metadata.is_dir(), "it is a folder");
        ensure!(metadata.is_file(), "it is not an ordinary file");
        ensure!(metadata.len() > 0, "the file is empty");
        File::open(path).context("cannot read it")?;
        let mut command = Self::command();
        command.args(["-nostdin", "-protocol_whitelist", "file", "-format_whitelist", CONTAINERS]);
        command.args(["-threads", "1", "-i"]).arg(file_url(path));
        command.args(["-map", "0:a:0", "-map_chapters", "-1"]).args(output).arg("pipe:1");
        Self::spawn(command.stdin(Stdio::null()))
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
            other => other.context("cannot start ffmpeg")?,
        };
        let stderr = child.stderr.take().expect("stderr is piped");
        let (sender, duration) = mpsc::channel();
        Ok(Self { child, duration, log: Some(std::thread::spawn(|| Log::read(stderr, sender))) })
    }

    /// What the file claims, or ffmpeg guesses. It is logged before any output, and told once.
    pub fn declared_duration_ms(&self) -> Option<u32> {
        self.duration.recv_timeout(Duration::from_secs(1)).ok()?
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
