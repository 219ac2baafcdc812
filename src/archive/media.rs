//! Where the access copies and waveforms are. They are named by the sound that they were made from.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Archive, Recording};
use crate::{audio, files};

impl Archive {
    fn media(&self, sound_hash: &str, extension: &str) -> PathBuf {
        self.folder
            .join("media")
            .join(&sound_hash[..2])
            .join(format!("{}.{extension}", &sound_hash[..32]))
    }

    pub fn access_copy(&self, recording: &Recording) -> PathBuf {
        self.media(&recording.sound_hash, "mp3")
    }

    /// [`audio::PEAKS_PER_SECOND`] peaks for each second.
    pub fn peaks(&self, recording: &Recording) -> Result<Vec<u8>> {
        fs::read(self.media(&recording.sound_hash, "peaks")).context("cannot read the waveform")
    }

    pub(super) fn media_files(&self, sound_hash: &str) -> MediaFiles {
        MediaFiles { copy: self.media(sound_hash, "mp3"), peaks: self.media(sound_hash, "peaks") }
    }
}

pub struct MediaFiles {
    copy: PathBuf,
    peaks: PathBuf,
}

impl MediaFiles {
    pub fn exist(&self) -> bool {
        self.copy.exists() && self.peaks.exists()
    }

    pub(super) fn remove(&self) {
        let _ = (fs::remove_file(&self.copy), fs::remove_file(&self.peaks));
    }

    /// Makes them from `original`, unless they are there.
    pub fn complete(&self, original: &Path) -> Result<()> {
        if self.exist() {
            return Ok(());
        }
        let partial = self.copy.with_extension("part");
        fs::create_dir_all(self.copy.parent().context("a media file has a folder")?)?;
        // The encoder of a killed run may still be writing to the old one.
        let _ = fs::remove_file(&partial);
        let peaks = audio::write_access_copy(original, &partial)
            .inspect_err(|_| drop(fs::remove_file(&partial)))?;
        files::commit(&partial, &self.copy)?;
        fs::write(&partial, peaks).context("cannot write its waveform")?;
        Ok(files::commit(&partial, &self.peaks)?)
    }
}
