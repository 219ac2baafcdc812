//! A piece of an access copy. Its frames are all alike, so they are copied with no decoding.

use std::ops::Range;

use anyhow::Result;

use super::sound::{FRAME_BYTES, FRAME_MS, RESERVOIR_FRAMES, Sound};

/// One frame describes the file, and the encoder delays the sound by nearly another.
const FRAMES_BEFORE_SOUND: u32 = 2;

/// What goes with a clip wherever it is taken.
pub struct ClipTags<'a> {
    pub title: &'a str,
    pub speaker: &'a str,
    pub rights: &'a str,
    pub citation: &'a str,
}

/// An MP3 of `span_ms`, and up to a tenth of a second on each side.
pub fn clip(sound: &Sound, span_ms: Range<u32>, tags: &ClipTags) -> Result<Vec<u8>> {
    let first = (span_ms.start / FRAME_MS + FRAMES_BEFORE_SOUND - RESERVOIR_FRAMES).max(1);
    let end = span_ms.end.div_ceil(FRAME_MS) + FRAMES_BEFORE_SOUND;
    let frames = sound.read(u64::from(first) * FRAME_BYTES..u64::from(end) * FRAME_BYTES)?;
    Ok([tags.id3(), frames].concat())
}

impl ClipTags<'_> {
    /// An ID3v2.4 tag, in UTF-8.
    fn id3(&self) -> Vec<u8> {
        let size = |body: &[u8]| [21, 14, 7, 0].map(|shift| (body.len() >> shift & 0x7f) as u8);
        let fields = [
            ("TIT2", "", self.title),
            ("TPE1", "", self.speaker),
            ("TXXX", "rights\0", self.rights),
            ("COMM", "eng\0", self.citation),
        ];
        let mut frames = Vec::new();
        for (id, label, text) in fields.into_iter().filter(|(.., text)| !text.is_empty()) {
            let body = format!("\x03{label}{text}").into_bytes();
            frames.extend([id.as_bytes(), &size(&body), &[0, 0], &body].concat());
        }
        [b"ID3\x04\0\0".as_slice(), &size(&frames), &frames].concat()
    }
}
