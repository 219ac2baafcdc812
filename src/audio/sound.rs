//! Reading an access copy with some spans silenced. Its frames are all alike, so they are found by
//! arithmetic and blanked as they are read, and the file keeps its length and its timing.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub(super) const FRAME_BYTES: u64 = 288;
pub(super) const FRAME_MS: u32 = 36;
pub const BYTES_PER_SECOND: u64 = FRAME_BYTES * 1000 / FRAME_MS as u64;
/// A frame may keep some of its bits in the two before it.
pub(super) const RESERVOIR_FRAMES: u32 = 2;
/// The first frame describes the file.
const FIRST_SOUND_FRAME: u32 = 1;
/// The encoder's delay and its overlapping transforms carry a moment into this many later frames.
const TRAILING_FRAMES: u32 = 2;
/// A frame is a header, then side information that says where its bits are, then room for bits.
const SIDE_INFORMATION: Range<u64> = 4..21;

/// Whether every frame of an access copy starts as a frame should.
pub fn has_whole_frames(access_copy: &Path) -> std::io::Result<bool> {
    let (mut file, mut frame) =
        (BufReader::new(File::open(access_copy)?), [0; FRAME_BYTES as usize]);
    for _ in 0..access_copy.metadata()?.len() / FRAME_BYTES {
        file.read_exact(&mut frame)?;
        if frame[0] != 0xff || frame[1] < 0xe0 {
            return Ok(false);
        }
    }
    Ok(true)
}

pub struct Sound {
    path: PathBuf,
    silenced_ms: Vec<Range<u32>>,
}

impl Sound {
    pub fn new(access_copy: PathBuf, silenced_ms: &[Range<u32>]) -> Self {
        Self { path: access_copy, silenced_ms: silenced_ms.to_vec() }
    }

    fn open(&self) -> Result<File> {
        File::open(&self.path).with_context(|| {
            format!("cannot read {}; `hearken check` makes it again", self.path.display())
        })
    }

    pub fn length(&self) -> Result<u64> {
        Ok(self.open()?.metadata()?.len())
    }

    /// Differs whenever the bytes do.
    pub fn version(&self) -> Result<String> {
        let file = self.open()?.metadata()?;
        Ok(format!("{:?}", (&self.path, file.len(), file.modified()?, &self.silenced_ms)))
    }

    /// As many of these bytes as the file has.
    pub fn read(&self, range: Range<u64>) -> Result<Vec<u8>> {
        let (mut file, mut bytes) = (self.open()?, Vec::new());
        file.seek(SeekFrom::Start(range.start))?;
        file.take(range.end.saturating_sub(range.start)).read_to_end(&mut bytes)?;
        let mut read = Piece { start: range.start, bytes: &mut bytes };
        self.silenced_ms.iter().for_each(|span| read.silence(span));
        Ok(bytes)
    }
}

/// Some bytes of the file.
struct Piece<'a> {
    start: u64,
    bytes: &'a mut [u8],
}

impl Piece<'_> {
    fn silence(&mut self, span_ms: &Range<u32>) {
        let first = FIRST_SOUND_FRAME + (span_ms.start / FRAME_MS).saturating_sub(RESERVOIR_FRAMES);
        let end = u64::from(FIRST_SOUND_FRAME + span_ms.end.div_ceil(FRAME_MS) + TRAILING_FRAMES);
        let here = (self.start + self.bytes.len() as u64).div_ceil(FRAME_BYTES);
        for frame in u64::from(first).max(self.start / FRAME_BYTES)..end.min(here) {
            self.fill(frame, SIDE_INFORMATION.start..FRAME_BYTES, 0);
        }
        // The next two have lost bits, and would play as noise. Their room is kept, since later
        // frames draw on it, and the second points 256 bytes back so that decoders keep the first's.
        for frame in end..end + u64::from(RESERVOIR_FRAMES) {
            self.fill(frame, SIDE_INFORMATION, 0);
        }
        self.fill(end + 1, SIDE_INFORMATION.start..SIDE_INFORMATION.start + 1, 0x80);
    }

    fn fill(&mut self, frame: u64, within: Range<u64>, value: u8) {
        let [start, end] = [within.start, within.end].map(|offset| {
            let place = (frame * FRAME_BYTES + offset).saturating_sub(self.start);
            place.min(self.bytes.len() as u64) as usize
        });
        self.bytes[start..end].fill(value);
    }
}
