//! A recording's samples as a stream: every channel of every sound track, side by side.

use std::path::Path;

use anyhow::{Result, ensure};

use super::ffmpeg::Source;
use super::log::Log;
use super::overrun::Overrun;
use super::track::{Clock, Track};
use crate::transcript::clock;

/// Each takes a process.
const MAX_TRACKS: usize = 64;
const MAX_HOURS: u64 = 1000;

/// How a stream ended.
pub struct Decoded {
    pub duration_ms: u32,
    /// Set when some of the file could not be read.
    pub damage: Option<String>,
    /// What else staff should know of how it was read.
    pub notes: Vec<String>,
}

pub struct Decoder {
    tracks: Vec<Track>,
    /// Why other tracks could not be opened.
    faults: Vec<String>,
    overrun: Option<Overrun>,
    rate: usize,
    frames_read: u64,
    /// What the file claims, or ffmpeg guesses.
    pub declared_duration_ms: Option<u32>,
}

pub(super) fn check_track_count(count: usize) -> Result<usize> {
    ensure!(count <= MAX_TRACKS, "it has {count} sound tracks; the limit is {MAX_TRACKS}");
    Ok(count)
}

impl Decoder {
    /// The channels are kept apart, because ffmpeg's own mix can cancel or drop speech.
    pub fn open(path: &Path, rate: usize) -> Result<Self> {
        let source = Source::whole(path)?;
        // Opening the first track tells how many there are, so an ordinary file takes one process.
        let (first, opening) = Track::open(&source, 0, rate, Clock::Own);
        let mut opened = vec![first];
        if let count @ 2.. = check_track_count(opening.sound_tracks())? {
            opened = (0..count).map(|at| Track::open(&source, at, rate, Clock::Shared).0).collect();
        }
        if opened.iter().all(Result::is_err) {
            opened.swap_remove(0)?;
        }
        let (mut tracks, mut faults) = (Vec::new(), Vec::new());
        for (number, track) in (1..).zip(opened) {
            match track {
                Ok(track) => tracks.push(track),
                Err(cause) => faults.push(format!("sound track {number} is left out: {cause:#}")),
            }
        }
        let (overrun, declared_duration_ms) = (source.overrun, opening.duration_ms);
        Ok(Self { tracks, faults, overrun, rate, frames_read: 0, declared_duration_ms })
    }

    pub fn channels(&self) -> usize {
        self.tracks.iter().map(|track| track.channels).sum()
    }

    /// Appends `frames` samples to each channel, or fewer at the end, and returns how many. A track
    /// that ends before another goes on as silence.
    pub fn read(&mut self, frames: usize, channels: &mut [Vec<f32>]) -> Result<usize> {
        let (before, mut count, mut rest) = (channels[0].len(), 0, &mut *channels);
        for track in &mut self.tracks {
            let own = rest.split_off_mut(..track.channels).unwrap_or_default();
            count = count.max(track.read(frames, own)?);
        }
        channels.iter_mut().for_each(|channel| channel.resize(before + count, 0.0));
        self.frames_read += count as u64;
        ensure!(
            self.frames_read <= MAX_HOURS * 3600 * self.rate as u64,
            "it is longer than the limit of {MAX_HOURS} hours"
        );
        Ok(count)
    }

    /// Reads it through.
    pub fn length_ms(mut self) -> Result<u32> {
        while self.read(self.rate, &mut vec![Vec::new(); self.channels()])? > 0 {}
        Ok(self.finish()?.duration_ms)
    }

    /// Call this once [`Self::read`] has run out.
    pub fn finish(self) -> Result<Decoded> {
        let (mut logs, mut failures) = (Vec::new(), Vec::new());
        for track in self.tracks {
            match track.finish() {
                Ok(log) => logs.push(log),
                Err(cause) => failures.push(cause),
            }
        }
        if logs.is_empty() {
            return Err(failures.swap_remove(0));
        }
        ensure!(self.frames_read > 0, "it holds no sound that can be decoded");
        let duration_ms = (self.frames_read * 1000 / self.rate as u64) as u32;
        let failed =
            failures.first().map(|cause| format!("one of its sound tracks fails: {cause}"));
        let loss = self.overrun.as_ref().and_then(|overrun| overrun.loss);
        let lost = loss.map(|cause| format!("{cause}, so it ends at {}", clock(duration_ms)));
        let damage = logs.iter().find_map(|log| damage(log, duration_ms)).or(failed).or(lost);

        let mut notes = self.faults;
        if logs.len() > 1 {
            notes.push(format!("it has {} sound tracks, which are heard together", logs.len()));
        }
        if self.overrun.is_some() && loss.is_none() {
            let length = clock(duration_ms);
            notes.push(format!("its header understates its length; all {length} of it is read"));
        }
        Ok(Decoded { duration_ms, damage, notes })
    }
}

/// What is wrong with a track, in a file whose longest track gave so much sound.
fn damage(log: &Log, duration_ms: u32) -> Option<String> {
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
    match cut_short {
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
    }
}
