//! Sound that runs on past the length in its header, as when a recorder lost power before it could
//! write the header again, or wrote more than a 32-bit size can count.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

/// Less than this after the sound is a writer's padding or slip.
const LEAST_OVERRUN: u64 = 2048;
/// Metadata takes no more than this, pictures and all.
const MOST_METADATA: u64 = 16 << 20;
const MOST_CHUNKS: usize = 1000;
/// How the tags begin that programs append to any file.
const TAGS: [&[u8]; 4] = [b"TAG", b"ID3", b"APETAGEX", b"LYRICSBEGIN"];
const ID3V1_BYTES: usize = 128;

/// How a format lays out its chunks, of which each is a name, a size and a body.
#[derive(Clone, Copy)]
struct Layout {
    first_chunk: u64,
    name_bytes: usize,
    size_bytes: usize,
    is_big_endian: bool,
    /// The part of a size that is not the body.
    counted_header: u64,
    alignment: u64,
    sound: &'static [u8],
}

const WAVE: Layout = Layout {
    first_chunk: 12,
    name_bytes: 4,
    size_bytes: 4,
    is_big_endian: false,
    counted_header: 0,
    alignment: 2,
    sound: b"data",
};
const RIFX: Layout = Layout { is_big_endian: true, ..WAVE };
const AIFF: Layout = Layout { sound: b"SSND", ..RIFX };
const CAF: Layout = Layout { first_chunk: 8, size_bytes: 8, alignment: 1, ..RIFX };
const WAVE64: Layout = Layout {
    first_chunk: 40,
    name_bytes: 16,
    size_bytes: 8,
    counted_header: 24,
    alignment: 8,
    ..WAVE
};
/// RF64 keeps the size of its sound here, in its first chunk.
const RF64_SIZE_AT: u64 = 28;

impl Layout {
    fn of(start: &[u8]) -> Option<Self> {
        match (start.get(..4)?, start.get(8..12)?) {
            (b"RIFF" | b"RF64" | b"BW64", b"WAVE") => Some(WAVE),
            (b"RIFX", b"WAVE") => Some(RIFX),
            (b"FORM", b"AIFF" | b"AIFC") => Some(AIFF),
            (b"caff", _) => Some(CAF),
            (b"riff", _) => Some(WAVE64),
            _ => None,
        }
    }

    fn header_bytes(self) -> usize {
        self.name_bytes + self.size_bytes
    }

    fn number(self, bytes: &[u8]) -> u64 {
        let more = |number: u64, byte: &u8| number << 8 | u64::from(*byte);
        if self.is_big_endian { bytes.iter().fold(0, more) } else { bytes.iter().rfold(0, more) }
    }

    /// The size of the body of the chunk that `bytes` begin with, if they begin as a chunk does.
    fn body_size(self, bytes: &[u8]) -> Option<u64> {
        let (name, size) = bytes.get(..self.header_bytes())?.split_at(self.name_bytes);
        // Wave64 names its chunks by GUIDs, of which only some begin as text.
        let is_text = name[..4].iter().all(|c| c.is_ascii_alphanumeric() || b" _-()".contains(c));
        let is_guid = name.len() == 16 && matches!(name[7] >> 4, 1 | 4) && name[8] >> 6 == 2;
        self.number(size).checked_sub(self.counted_header).filter(|_| is_text || is_guid)
    }

    /// Where the next chunk is, after a body of `size` at `body`.
    fn next(self, body: u64, size: u64) -> Option<u64> {
        body.checked_add(size)?.checked_next_multiple_of(self.alignment)
    }

    fn begins_as_metadata(self, bytes: &[u8]) -> bool {
        // Another file of the kind, joined on, is more sound.
        TAGS.iter().any(|tag| bytes.starts_with(tag))
            || self.body_size(bytes).is_some_and(|size| size < MOST_METADATA)
                && Self::of(bytes).is_none()
    }

    /// Whether `bytes` are whole chunks to their very end, which samples never are by chance.
    fn is_all_chunks(self, mut bytes: &[u8]) -> bool {
        while let Some(size) = self.body_size(bytes).filter(|_| Self::of(bytes).is_none()) {
            let body = &bytes[self.header_bytes()..];
            match self.next(0, size).filter(|_| size <= body.len() as u64) {
                Some(next) if next < body.len() as u64 => bytes = &body[next as usize..],
                next => return next.is_some(),
            }
        }
        false
    }
}

/// What it takes to read all the sound of such a file.
#[derive(Debug)]
pub struct Overrun {
    size_at: u64,
    /// What should stand there.
    size: Vec<u8>,
    /// Where the sound truly ends.
    end: u64,
    /// Its format has no way to say so much, and the rest cannot be read.
    pub is_too_long: bool,
}

impl Overrun {
    /// None for a file whose header is right, or that is in no format that has this fault.
    pub fn find(mut file: impl Read + Seek) -> io::Result<Option<Self>> {
        let length = file.seek(SeekFrom::End(0))?;
        let start = read_at(&mut file, 0, RF64_SIZE_AT + 8)?;
        let Some(layout) = Layout::of(&start) else { return Ok(None) };
        let Some((body, declared)) = sound_chunk(&mut file, layout, length)? else {
            return Ok(None);
        };
        let (size_at, size_bytes, declared) = match start.get(RF64_SIZE_AT as usize..) {
            Some(size) if &start[12..16] == b"ds64" => (RF64_SIZE_AT, 8, layout.number(size)),
            _ => (body - layout.size_bytes as u64, layout.size_bytes, declared),
        };
        let declared_end = body.saturating_add(declared);
        if length.saturating_sub(declared_end) < LEAST_OVERRUN {
            return Ok(None);
        }
        // Some writers forget the padding.
        for at in [Some(declared_end), layout.next(body, declared)].into_iter().flatten() {
            if layout.begins_as_metadata(&read_at(&mut file, at, 32)?) {
                return Ok(None);
            }
        }
        let end = end_of_sound(&mut file, layout, declared_end, length)?;
        if end - declared_end < LEAST_OVERRUN || is_blank(&mut file, declared_end, end)? {
            return Ok(None);
        }
        // In WAV the largest size means "to the end".
        let (true_size, most) =
            (end - body + layout.counted_header, u64::MAX >> (64 - 8 * size_bytes));
        let mut size = true_size.min(most).to_le_bytes()[..size_bytes].to_vec();
        if layout.is_big_endian {
            size.reverse();
        }
        let is_too_long = true_size > most && layout.sound == AIFF.sound;
        Ok(Some(Self { size_at, size, end, is_too_long }))
    }

    /// The file as it should be, without whatever follows its sound.
    pub fn mended(&self, path: &Path) -> io::Result<impl Read + Send + use<>> {
        let (header, mut rest) = (File::open(path)?, File::open(path)?);
        let after = rest.seek(SeekFrom::Start(self.size_at + self.size.len() as u64))?;
        let size = Cursor::new(self.size.clone());
        Ok(header.take(self.size_at).chain(size).chain(rest.take(self.end - after)))
    }
}

/// Fewer bytes at the end of the file.
fn read_at(file: &mut (impl Read + Seek), at: u64, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(at))?;
    file.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Where its body starts, and the size that it declares.
fn sound_chunk(
    file: &mut (impl Read + Seek),
    layout: Layout,
    length: u64,
) -> io::Result<Option<(u64, u64)>> {
    let (header_bytes, mut next) = (layout.header_bytes() as u64, Some(layout.first_chunk));
    for _ in 0..MOST_CHUNKS {
        let Some(at) = next.filter(|at| at.saturating_add(header_bytes) <= length) else { break };
        let header = read_at(file, at, header_bytes)?;
        let size = layout.number(header.get(layout.name_bytes..).unwrap_or_default());
        let size = size.saturating_sub(layout.counted_header);
        if header.starts_with(layout.sound) {
            return Ok(Some((at + header_bytes, size)));
        }
        next = layout.next(at + header_bytes, size);
    }
    Ok(None)
}

/// The end of the file, or the start of the metadata that it ends with.
fn end_of_sound(
    file: &mut (impl Read + Seek),
    layout: Layout,
    earliest: u64,
    length: u64,
) -> io::Result<u64> {
    let from = earliest.max(length.saturating_sub(MOST_METADATA));
    let mut tail = read_at(file, from, MOST_METADATA)?;
    let tag = tail.len().checked_sub(ID3V1_BYTES).filter(|&at| tail[at..].starts_with(b"TAG"));
    tail.truncate(tag.unwrap_or(tail.len()));
    let metadata = (0..tail.len()).find(|&at| layout.is_all_chunks(&tail[at..]));
    Ok(from + metadata.unwrap_or(tail.len()) as u64)
}

/// Recorders set room aside, and fill it with noughts.
fn is_blank(file: &mut (impl Read + Seek), start: u64, end: u64) -> io::Result<bool> {
    file.seek(SeekFrom::Start(start))?;
    let mut rest = BufReader::new(file.take(end - start));
    loop {
        let bytes = rest.fill_buf()?;
        if bytes.is_empty() || bytes.iter().any(|byte| *byte != 0) {
            return Ok(bytes.is_empty());
        }
        let count = bytes.len();
        rest.consume(count);
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use proptest::prelude::*;

    use super::*;

    const HEADER: u64 = 44;

    fn chunk(name: &[u8], size: u32, body: &[u8]) -> Vec<u8> {
        [name, &size.to_le_bytes(), body].concat()
    }

    fn wave(declared: u32, rest: &[u8]) -> Vec<u8> {
        let chunks = [chunk(b"fmt ", 16, &[1; 16]), chunk(b"data", declared, rest)].concat();
        chunk(b"RIFF", declared.saturating_add(36), &[b"WAVE", &chunks[..]].concat())
    }

    fn noise(seed: u64, length: usize) -> Vec<u8> {
        let mut random = fastrand::Rng::with_seed(seed);
        (0..length).map(|_| random.u8(..)).collect()
    }

    /// The true size of the sound, if it is not the one declared.
    fn true_size(declared: u32, rest: &[&[u8]]) -> Option<u64> {
        let file = Cursor::new(wave(declared, &rest.concat()));
        Overrun::find(file).unwrap().map(|overrun| overrun.end - HEADER)
    }

    #[test]
    fn what_follows_a_right_header_is_not_sound() {
        let (sound, picture) = (noise(1, 9_001), chunk(b"id3 ", 5_000, &noise(2, 5_000)));
        let tag = [b"ID3", &picture[..]].concat();
        for after in [&picture[..], &picture[..4_000], &tag, &[0; 5_000], &noise(3, 500)] {
            assert_eq!(true_size(9_001, &[&sound, after]), None);
            assert_eq!(true_size(9_001, &[&sound, &[0], after]), None);
        }
        assert_eq!(true_size(u32::MAX, &[&sound]), None);
    }

    #[test]
    fn a_file_that_was_joined_on_is_sound() {
        let second = wave(9_000, &noise(2, 9_000));
        assert_eq!(true_size(500, &[&noise(1, 500), &second]), Some(9_544));
    }

    #[test]
    fn a_size_that_has_wrapped_round_becomes_one_that_means_to_the_end() {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&wave(1_000, &noise(1, 4_000))).unwrap();
        let length = HEADER + 1_000 + (1 << 32);
        file.set_len(length).unwrap();
        let overrun = Overrun::find(file).unwrap().unwrap();
        assert_eq!((overrun.size, overrun.end, overrun.is_too_long), (vec![255; 4], length, false));
    }

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn sound_past_the_header_ends_where_metadata_begins(
            seed: u64,
            declared in 0..4_000_u32,
            sizes in prop::collection::vec(0..3_000_u32, 0..3),
            has_tag: bool,
        ) {
            let padded = |size: &u32| chunk(b"LIST", *size, &noise(0, size.next_multiple_of(2) as usize));
            let metadata: Vec<u8> = sizes.iter().flat_map(padded).collect();
            let tag = if has_tag { [b"TAG", &[b' '; 125][..]].concat() } else { Vec::new() };
            prop_assert_eq!(true_size(declared, &[&noise(seed, 8_000), &metadata, &tag]), Some(8_000));
        }

        #[test]
        fn a_mangled_header_is_mended_within_the_file_or_not_at_all(
            start in prop::sample::select(vec![
                &b"RIFF\0\0\0\0WAVE"[..], b"RF64\0\0\0\0WAVEds64\x1c\0\0\0", b"FORM\0\0\0\0AIFFSSND\0\0",
                b"caff\0\0\0\0data\0\0\0\0\0\0", b"riff",
            ]),
            changes in prop::collection::vec((0..80_usize, prop::sample::select(vec![&b"data"[..], b"\xff\xff\xff\xff\xff\xff\xff\xff", b"\0\0\0\0\0\0\0\0", b"\x02"])), 0..6),
            length in prop_oneof![0..80_usize, Just(5_000)],
        ) {
            let mut file = [start, &wave(10, &noise(1, 5_000))[start.len()..]].concat();
            changes.iter().for_each(|(at, bytes)| file[*at..][..bytes.len()].copy_from_slice(bytes));
            file.truncate(length);
            if let Some(overrun) = Overrun::find(Cursor::new(file)).unwrap() {
                prop_assert!(overrun.size_at + overrun.size.len() as u64 <= overrun.end);
                prop_assert!(overrun.end <= length as u64);
            }
        }
    }
}
