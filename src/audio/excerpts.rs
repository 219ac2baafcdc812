//! Pieces of a recording, as the recogniser would hear them.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;

use super::{Decoder, Mixer, SAMPLE_RATE, samples_in};

/// The samples of each span, which must be in order and apart. The file is read once.
pub fn excerpts(
    path: &Path,
    spans_ms: impl Iterator<Item = Range<u32>>,
) -> Result<impl Iterator<Item = Result<Vec<f32>>>> {
    let (mut decoder, mut reached) = (Decoder::open(path, SAMPLE_RATE)?, 0);
    let mut read = move |count: usize| {
        let mut channels = vec![Vec::new(); decoder.channels()];
        decoder.read(count, &mut channels).map(|_| channels)
    };
    Ok(spans_ms.map(move |span| {
        let (start, end) = (samples_in(span.start).max(reached), samples_in(span.end).max(reached));
        for at in (reached..start).step_by(SAMPLE_RATE) {
            read(SAMPLE_RATE.min(start - at))?;
        }
        reached = end;
        Ok(Mixer::new(SAMPLE_RATE).mix(&read(end - start)?))
    }))
}
