//! The copy that listeners hear, and its waveform.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::decode::Decoder;
use super::ffmpeg::Ffmpeg;
use super::levels::peak;
use super::mix::Mixer;

/// At this rate and 64 kbit/s every MP3 frame is 288 bytes, so a browser finds any moment by
/// arithmetic. In a variable-bitrate file it has to guess, and may land many seconds out.
const RATE: usize = 32_000;
pub const PEAKS_PER_SECOND: usize = 20;

/// Writes a mono MP3 to `target`, and returns the waveform's peaks from 0 to 255.
pub fn write_access_copy(original: &Path, target: &Path) -> Result<Vec<u8>> {
    let mut decoder = Decoder::open(original, RATE)?;
    let mut encoder = Ffmpeg::write(
        &["-f", "f32le", "-ac", "1", "-ar", &RATE.to_string()],
        &[
            "-c:a",
            "libmp3lame",
            "-b:a",
            "64k",
            "-compression_level",
            "7",
            "-id3v2_version",
            "0",
            "-f",
            "mp3",
        ],
        target,
    )?;
    let mut peaks = Vec::new();
    let mut channels = vec![Vec::new(); decoder.channels()];
    let (mut mixer, mut sent) = (Mixer::new(RATE), Ok(()));
    while sent.is_ok() && decoder.read(2 * RATE, &mut channels)? > 0 {
        let mix = mixer.mix(&channels);
        peaks.extend(
            mix.chunks(RATE / PEAKS_PER_SECOND).map(|samples| (peak(samples) * 255.0).ceil() as u8),
        );
        sent = encoder
            .stdin()
            .write_all(&mix.iter().flat_map(|sample| sample.to_le_bytes()).collect::<Vec<_>>());
        channels.iter_mut().for_each(Vec::clear);
    }
    // When the pipe breaks, the encoder knows why.
    encoder.finish().and(sent.map_err(Into::into)).context("cannot write its access copy")?;
    decoder.finish()?;
    Ok(peaks)
}
