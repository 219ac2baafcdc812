//! Making sense of what ffmpeg says.

use std::io::{BufRead, BufReader, Read};
use std::sync::mpsc::Sender;

use super::formats;

/// Filters that log the time of the first sample to pass through them, in samples.
pub const LOG_FIRST_SAMPLE: &str =
    "ametadata=add:key=first:value=1:enable='eq(n,0)',ametadata=print:key=first";

/// What ffmpeg reported while it ran.
#[derive(Default, Clone)]
pub struct Log {
    pub duration_ms: Option<u32>,
    pub duration_is_a_guess: bool,
    pub has_picture: bool,
    pub corrupt_packets: bool,
    pub decoding_errors: usize,
    pub ended_early: bool,
    /// For each sound track, its rate if its samples are stored bare and so say nothing of it themselves.
    pub pcm_rates: Vec<Option<String>>,
    /// Where the file's clock starts, in seconds.
    pub start: f64,
    /// From [`LOG_FIRST_SAMPLE`].
    pub first_sample: Option<i64>,
    is_writing: bool,
    opened: bool,
    described: bool,
    foreign_format: Option<String>,
    first_error: Option<String>,
}

impl Log {
    /// Sends what is known when the output begins, or at the end if it never does.
    pub fn read(stderr: impl Read, opening: Sender<Self>) -> Self {
        let (mut log, mut opening) = (Self::default(), Some(opening));
        for line in BufReader::new(stderr).split(b'\n').map_while(Result::ok) {
            log.note(String::from_utf8_lossy(&line).trim_end());
            if let Some(opening) = opening.take_if(|_| log.is_writing) {
                let _ = opening.send(log.clone());
            }
        }
        let _ = opening.map(|opening| opening.send(log.clone()));
        log
    }

    /// Lines look like `[mp3 @ 0x55d0] [error] Header missing`, with or without the first part.
    fn note(&mut self, line: &str) {
        if let Some(info) = line.strip_prefix("[info] ") {
            self.opened |= info.starts_with("Input #0");
            self.described |= info.starts_with("Output #0") || info.starts_with("Stream mapping");
            self.is_writing |= info.starts_with("Output #0");
            if info.trim_start().starts_with("Stream #0:") && !self.described {
                if info.contains(": Audio:") {
                    let rate = info.split(", ").find(|part| part.ends_with(" Hz"));
                    let is_bare = info.contains(": Audio: pcm_");
                    self.pcm_rates.push(rate.filter(|_| is_bare).map(Into::into));
                }
                self.has_picture |= info.contains(": Video:") && !info.contains("(attached pic)");
            }
            if let Some(duration) = info.strip_prefix("  Duration: ") {
                self.duration_ms =
                    self.duration_ms.or_else(|| parse_clock(duration.split(',').next()?));
                let start = duration.split(", ").find_map(|part| part.strip_prefix("start: "));
                self.start = start.and_then(|start| start.parse().ok()).unwrap_or(self.start);
            }
        } else if line.starts_with("[Parsed_ametadata") {
            // The filters start afresh at each change of format, and log again.
            let time = line.split(' ').find_map(|part| part.strip_prefix("pts:")?.parse().ok());
            self.first_sample = self.first_sample.or(time);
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

    pub fn sound_tracks(&self) -> usize {
        self.pcm_rates.len()
    }

    pub fn cause_of_failure(&self) -> String {
        let detail = self.first_error.as_deref().unwrap_or("ffmpeg was stopped");
        match &self.foreign_format {
            Some(format) => formats::refusal(format),
            None if self.first_error.is_none() => detail.into(),
            None if !self.opened && detail.contains("seek") => {
                "not audio, or too damaged to open".into()
            }
            None if !self.opened => format!("not audio, or too damaged to open ({detail})"),
            None if self.sound_tracks() == 0 => "it has no sound track".into(),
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
