//! Knowing a recording by its sound as it is stored, which editing the file's tags does not change.

use std::io;
use std::path::Path;

use anyhow::{Result, ensure};

use super::decode::check_track_count;
use super::ffmpeg::{Ffmpeg, Source};
use crate::files::sha256;

pub struct SoundHashes {
    /// Of every track, to its true end.
    pub whole: String,
    /// Of the first track as far as the header says, where that is not all. Archives of format 1
    /// know the file by this.
    pub partial: Option<String>,
}

/// For a file that is to be looked up in an archive, use `Archive::sound_hash` instead.
pub fn sound_hash(path: &Path) -> Result<String> {
    Ok(SoundHashes::of(path)?.whole)
}

impl SoundHashes {
    pub fn of(path: &Path) -> Result<Self> {
        let source = &Source::whole(path)?;
        let first = TrackHash::start(source, 0)?;
        let others = (1..check_track_count(first.pcm_rates.len())?)
            .map(|track| TrackHash::start(source, track))
            .collect::<Result<Vec<_>>>()?;
        // Side by side, so that a large file comes off its disk once.
        let (first, others) = std::thread::scope(|scope| {
            let threads: Vec<_> = others.into_iter().map(|t| scope.spawn(|| t.finish())).collect();
            let first = first.finish();
            let joined = threads.into_iter().map(|one| one.join().expect("hashing does not panic"));
            (first, joined.flatten().collect::<Vec<_>>())
        });
        let partial = match source.overrun {
            Some(_) => TrackHash::start(&Source::as_declared(path)?, 0)?.finish().ok(),
            None => first.as_ref().ok().cloned(),
        };
        let whole = if others.is_empty() {
            first?
        } else {
            sha256(first.into_iter().chain(others).collect::<String>().as_bytes())?
        };
        Ok(Self { partial: partial.filter(|partial| *partial != whole), whole })
    }
}

struct TrackHash {
    ffmpeg: Ffmpeg,
    track: usize,
    /// For each track of the file.
    pcm_rates: Vec<Option<String>>,
}

impl TrackHash {
    fn start(source: &Source, track: usize) -> Result<Self> {
        let ffmpeg = Ffmpeg::read(source, track, &["-c", "copy", "-f", "data"])?;
        Ok(Self { pcm_rates: ffmpeg.opening().pcm_rates, ffmpeg, track })
    }

    fn finish(mut self) -> Result<String> {
        let hash = sha256(self.ffmpeg.stdout())?;
        self.ffmpeg.finish()?;
        ensure!(hash != sha256(io::empty())?, "it holds no sound");
        // The same samples at a corrected rate are another sound.
        let rate = self.pcm_rates.get(self.track).cloned().flatten().unwrap_or_default();
        Ok(sha256((hash + &rate).as_bytes())?)
    }
}
