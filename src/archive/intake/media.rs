//! Where the access copies and waveforms are. They are named by the sound that they were made from.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::archive::{Archive, Recording};
use crate::fault::MachineFailure;
use crate::{audio, files};

pub(in crate::archive) const FOLDER: &str = "media";
const NAME_LENGTH: usize = 32;
const ACCESS_COPY: &str = "access copy";
const WAVEFORM: &str = "waveform";

impl Archive {
    pub(in crate::archive) fn media(&self, sound_hash: &str, extension: &str) -> PathBuf {
        self.folder
            .join(FOLDER)
            .join(&sound_hash[..2])
            .join(format!("{}.{extension}", &sound_hash[..NAME_LENGTH]))
    }

    /// The file itself, which is only for a viewer from whom nothing is hidden.
    pub fn access_copy(&self, recording: &Recording) -> Result<PathBuf> {
        ensure!(recording.hidden_ms().is_empty(), "some of the recording is sealed");
        Ok(self.media(&recording.sound_hash, "mp3"))
    }

    /// The access copy, silent wherever something is hidden from the viewer.
    pub fn sound(&self, recording: &Recording) -> audio::Sound {
        audio::Sound::new(self.media(&recording.sound_hash, "mp3"), recording.hidden_ms())
    }

    /// [`audio::PEAKS_PER_SECOND`] peaks for each second.
    pub fn peaks(&self, recording: &Recording) -> Result<Vec<u8>> {
        let file = self.media(&recording.sound_hash, "peaks");
        let mut peaks = fs::read(file).context("cannot read the waveform")?;
        let each_ms = 1000 / audio::PEAKS_PER_SECOND;
        for hidden in recording.hidden_ms() {
            let up_to_its_end = peaks.iter_mut().take((hidden.end as usize).div_ceil(each_ms));
            up_to_its_end.skip(hidden.start as usize / each_ms).for_each(|peak| *peak = 0);
        }
        Ok(peaks)
    }

    /// Where the media of removed recordings and replaced transfers are, if they are still there.
    pub fn outdated_media(&self) -> Result<Vec<PathBuf>> {
        // An imported row must not name a file anywhere else.
        let sql = "SELECT sound_hash FROM (SELECT sound_hash FROM removed
                   UNION SELECT sound_hash FROM former_sounds EXCEPT SELECT sound_hash FROM recordings)
                   WHERE length(sound_hash) >= ? AND sound_hash NOT GLOB '*[^0-9a-f]*'";
        let hashes = self.texts_of(sql, [NAME_LENGTH as u32])?;
        let files = |hash| ["mp3", "peaks", "part"].map(|kind| self.media(hash, kind));
        Ok(hashes.iter().map(String::as_str).flat_map(files).collect())
    }

    pub(in crate::archive) fn media_files(&self, sound_hash: &str) -> MediaFiles {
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

    /// Whether both are there, and long enough for so much sound.
    pub fn are_whole(&self, duration_ms: u32) -> bool {
        let size = |file: &Path| file.metadata().map_or(0, |metadata| metadata.len());
        let seconds = u64::from(duration_ms / 1000).saturating_sub(1);
        size(&self.copy) > seconds * audio::BYTES_PER_SECOND
            && size(&self.peaks) > seconds * audio::PEAKS_PER_SECOND as u64
    }

    /// It reads the whole access copy.
    pub fn are_sound(&self) -> bool {
        audio::has_whole_frames(&self.copy).unwrap_or(false)
    }

    pub fn paths(self) -> [PathBuf; 2] {
        [self.copy, self.peaks]
    }

    pub fn make_again(&self, original: &Path) -> Result<()> {
        self.remove();
        self.complete(original)
    }

    pub(in crate::archive) fn remove(&self) {
        let _ = (fs::remove_file(&self.copy), fs::remove_file(&self.peaks));
    }

    /// Makes them from `original`, unless they are there.
    pub fn complete(&self, original: &Path) -> Result<()> {
        if self.exist() {
            return Ok(());
        }
        let partial = self.copy.with_extension("part");
        let folder = self.copy.parent().context("a media file has a folder")?;
        writing(ACCESS_COPY, fs::create_dir_all(folder))?;
        // The encoder of a killed run may still be writing to the old one.
        let _ = fs::remove_file(&partial);
        let peaks = audio::write_access_copy(original, &partial).or_else(|cause| {
            let room = check_room(&partial);
            let _ = fs::remove_file(&partial);
            writing(ACCESS_COPY, room).and(Err(cause))
        })?;
        writing(ACCESS_COPY, files::commit(&partial, &self.copy))?;
        writing(WAVEFORM, fs::write(&partial, peaks))?;
        writing(WAVEFORM, files::commit(&partial, &self.peaks))
    }
}

/// ffmpeg's exit status does not tell a bad recording from a full disk, so try the disk.
fn check_room(partial: &Path) -> io::Result<()> {
    let mut file = fs::File::options().append(true).create(true).open(partial)?;
    file.write_all(&[0; 1 << 16])?;
    file.sync_all()
}

/// A failure to write in the archive's own folder is never the recording's.
fn writing(what: &str, outcome: io::Result<()>) -> Result<()> {
    Ok(outcome.with_context(|| format!("cannot write its {what}")).map_err(MachineFailure::new)?)
}
