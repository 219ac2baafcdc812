//! The samples of one sound track.

use std::io::{self, Read};

use anyhow::{Result, bail, ensure};

use super::ffmpeg::{Ffmpeg, Source};
use super::log::{LOG_FIRST_SAMPLE, Log};

const MAX_CHANNELS: usize = 32;
/// A track that starts no more milliseconds than this from nought starts at nought.
const ON_TIME_MS: i64 = 1;
/// A jump of a track's clock by so many seconds is a gap in its sound. A smaller one is a rough
/// time stamp, and a larger one a clock that was set anew.
const SHORTEST_GAP: f32 = 0.2;
const LONGEST_GAP: &str = "600";

/// What a track's start is measured from.
#[derive(Clone, Copy, PartialEq)]
pub enum Clock {
    /// ffmpeg's, which in a broadcast stream starts with the track that is being read.
    Own,
    /// The file's, which all its tracks share.
    Shared,
}

pub struct Track {
    ffmpeg: Ffmpeg,
    pub channels: usize,
    /// The frames of silence that are still to come before its sound.
    lead: usize,
}

impl Track {
    /// With what ffmpeg said of the file, which is worth having even if this track cannot be read.
    pub fn open(source: &Source, number: usize, rate: usize, clock: Clock) -> (Result<Self>, Log) {
        let mut opening = Log::default();
        let mut open = || {
            let filters = format!("aresample={rate}:osf=flt,{},{LOG_FIRST_SAMPLE}", gaps_filled());
            let mut output = vec!["-af", &filters, "-c:a", "pcm_f32le", "-flush_packets", "0"];
            // ffmpeg would otherwise close any gap of over ten seconds in a broadcast stream.
            output.extend(["-dts_delta_threshold", LONGEST_GAP]);
            output.extend((clock == Clock::Shared).then_some("-copyts"));
            let mut ffmpeg = Ffmpeg::read(source, number, &[&output[..], &["-f", "wav"]].concat())?;
            let channels = read_wav_header(ffmpeg.stdout());
            opening = ffmpeg.opening();
            let Ok(channels) = channels else {
                ffmpeg.finish()?;
                bail!("it holds no sound");
            };
            ensure!(
                (1..=MAX_CHANNELS).contains(&channels),
                "it has {channels} channels; the limit is {MAX_CHANNELS}"
            );
            let origin = if clock == Clock::Shared { opening.start * rate as f64 } else { 0.0 };
            let start = opening.first_sample.map_or(0, |first| first.saturating_sub(origin as i64));
            Self { ffmpeg, channels, lead: 0 }.starting_at(start, rate)
        };
        (open(), opening)
    }

    /// Sound that starts after the picture gets silence before it, and what is before the start of the
    /// file's clock is not part of it.
    fn starting_at(mut self, frame: i64, rate: usize) -> Result<Self> {
        let on_time = ON_TIME_MS * rate as i64 / 1000;
        if frame > on_time {
            self.lead = frame as usize;
        } else if frame < -on_time {
            let early = frame.unsigned_abs().saturating_mul(self.frame_size() as u64);
            io::copy(&mut self.ffmpeg.stdout().take(early), &mut io::sink())?;
        }
        Ok(self)
    }

    fn frame_size(&self) -> usize {
        self.channels * size_of::<f32>()
    }

    /// Appends `frames` samples to each of its channels, or fewer at the end, and returns how many.
    pub fn read(&mut self, frames: usize, channels: &mut [Vec<f32>]) -> Result<usize> {
        let (frame_size, silent) = (self.frame_size(), self.lead.min(frames));
        self.lead -= silent;
        let mut bytes = Vec::with_capacity(frames * frame_size);
        bytes.resize(silent * frame_size, 0);
        self.ffmpeg
            .stdout()
            .take(((frames - silent) * frame_size) as u64)
            .read_to_end(&mut bytes)?;
        for (index, channel) in channels.iter_mut().enumerate() {
            channel.extend(bytes.chunks_exact(frame_size).map(|frame| {
                let sample = f32::from_le_bytes(frame.as_chunks().0[index]);
                // Floating-point files may pass full scale, but not by this much, and not with NaN.
                if sample.abs() < 1e6 { sample } else { 0.0 }
            }));
        }
        Ok(bytes.len() / frame_size)
    }

    pub fn finish(self) -> Result<Log> {
        self.ffmpeg.finish()
    }
}

/// Filters that put silence in a track's gaps. `aresample` alone would also follow a clock that
/// drifts or steps back, and so drop sound. It is therefore given a clock that counts the samples
/// and the gaps. A jump must hold for two frames, as one frame at a change of rate is stamped wrongly.
fn gaps_filled() -> String {
    let steps = [
        // How far the track's clock is ahead of its samples: now, and one and two frames ago.
        "st(3,ld(2));st(2,ld(1));st(1,PTS-STARTPTS-N)",
        // The jump, less any step back that it only undoes. Variable 0 sums the gaps.
        "st(4,min(ld(1),ld(2))-max(ld(3),ld(0)))",
        &format!("st(0,ld(0)+if(between(ld(4),{SHORTEST_GAP}*SR,{LONGEST_GAP}*SR),ld(4)))"),
        "STARTPTS+N+ld(0)",
    ];
    format!("asetpts='{}',aresample=async=1", steps.join(";"))
}

/// Reads up to the first sample, and returns the number of channels.
fn read_wav_header(stream: &mut impl Read) -> io::Result<usize> {
    stream.read_exact(&mut [0; 12])?;
    let mut channels = 0;
    loop {
        let (mut name, mut size) = ([0; 4], [0; 4]);
        stream.read_exact(&mut name)?;
        stream.read_exact(&mut size)?;
        if &name == b"data" {
            return Ok(channels);
        }
        let mut chunk = vec![0; u32::from_le_bytes(size).next_multiple_of(2) as usize];
        stream.read_exact(&mut chunk)?;
        if let (b"fmt ", [_, _, low, high, ..]) = (&name, chunk.as_slice()) {
            channels = u16::from_le_bytes([*low, *high]).into();
        }
    }
}
