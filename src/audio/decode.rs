//! A recording's samples as a stream.

use std::io::{self, Read};
use std::path::Path;

use anyhow::{Result, bail, ensure};

use super::ffmpeg::Ffmpeg;
use crate::files;
use crate::transcript::clock;

const MAX_CHANNELS: usize = 32;
const MAX_HOURS: u64 = 1000;

/// A hash of the sound as it is stored, which editing the file's tags does not change.
pub fn sound_hash(path: &Path) -> Result<String> {
    let mut ffmpeg = Ffmpeg::read(path, &["-c", "copy", "-f", "data"])?;
    let hash = files::sha256(ffmpeg.stdout())?;
    let rate = ffmpeg.finish()?.pcm_rate.unwrap_or_default();
    ensure!(hash != files::sha256(io::empty())?, "it holds no sound");
    // The same samples at a corrected rate are another sound.
    Ok(files::sha256((hash + &rate).as_bytes())?)
}

/// How a stream ended.
pub struct Decoded {
    pub duration_ms: u32,
    /// Set when some of the file could not be read.
    pub damage: Option<String>,
    pub sound_tracks: usize,
}

pub struct Decoder {
    ffmpeg: Ffmpeg,
    rate: usize,
    channels: usize,
    frames_read: u64,
    pub declared_duration_ms: Option<u32>,
}

impl Decoder {
    /// The channels are kept apart, because ffmpeg's own mix can cancel or drop speech.
    pub fn open(path: &Path, rate: usize) -> Result<Self> {
        // Sound that starts after the picture gets silence before it. Later jumps of the clock are
        // not followed, as that could drop sound.
        let resample = format!("aresample={rate}:async=1:first_pts=0:min_hard_comp=1e9");
        let output = ["-af", &resample, "-c:a", "pcm_f32le", "-flush_packets", "0", "-f", "wav"];
        let mut ffmpeg = Ffmpeg::read(path, &output)?;
        let Ok(channels) = read_wav_header(ffmpeg.stdout()) else {
            ffmpeg.finish()?;
            bail!("it holds no sound");
        };
        ensure!(
            (1..=MAX_CHANNELS).contains(&channels),
            "it has {channels} channels; the limit is {MAX_CHANNELS}"
        );
        Ok(Self {
            declared_duration_ms: ffmpeg.declared_duration_ms(),
            ffmpeg,
            rate,
            channels,
            frames_read: 0,
        })
    }

    pub fn channels(&self) -> usize {
        self.channels
    }

    /// Appends `frames` samples to each channel, or fewer at the end, and returns how many.
    pub fn read(&mut self, frames: usize, channels: &mut [Vec<f32>]) -> Result<usize> {
        let frame_size = self.channels * size_of::<f32>();
        let mut bytes = Vec::with_capacity(frames * frame_size);
        self.ffmpeg.stdout().take((frames * frame_size) as u64).read_to_end(&mut bytes)?;
        for (index, channel) in channels.iter_mut().enumerate() {
            channel.extend(bytes.chunks_exact(frame_size).map(|frame| {
                let sample = f32::from_le_bytes(frame.as_chunks().0[index]);
                // Floating-point files may pass full scale, but not by this much, and not with NaN.
                if sample.abs() < 1e6 { sample } else { 0.0 }
            }));
        }
        let count = bytes.len() / frame_size;
        self.frames_read += count as u64;
        ensure!(
            self.frames_read <= MAX_HOURS * 3600 * self.rate as u64,
            "it is longer than the limit of {MAX_HOURS} hours"
        );
        Ok(count)
    }

    /// Call this once [`Self::read`] has run out.
    pub fn finish(self) -> Result<Decoded> {
        let log = self.ffmpeg.finish()?;
        ensure!(self.frames_read > 0, "it holds no sound that can be decoded");
        let duration_ms = (self.frames_read * 1000 / self.rate as u64) as u32;
        // Lengths are rough, a video may outlast its sound, and stray tags cost a packet or two.
        let cut_short = log.duration_ms.filter(|&declared| {
            let allowance = if log.decoding_errors > 0 || log.corrupt_packets {
                500
            } else {
                1500 + declared / 100
            };
            !log.duration_is_a_guess
                && !log.has_picture
                && declared.saturating_sub(duration_ms) > allowance
        });
        let damage = match cut_short {
            Some(declared) => {
                Some(format!("only {} of its {} can be read", clock(duration_ms), clock(declared)))
            }
            None if log.decoding_errors > 2 => {
                Some(format!("{} pieces of it cannot be decoded", log.decoding_errors))
            }
            None if log.ended_early || log.corrupt_packets && log.duration_is_a_guess => {
                Some(format!("it is cut off at {}", clock(duration_ms)))
            }
            None => None,
        };
        Ok(Decoded { duration_ms, damage, sound_tracks: log.sound_tracks })
    }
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
