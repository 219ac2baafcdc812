//! Sound that runs on past the length in its header, as when a recorder lost power before it could
//! write the header again, or wrote more than a 32-bit size can count, or when files were joined.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

/// Less than this after the sound is a writer's padding or slip.
const LEAST_OVERRUN: u64 = 2048;
/// Metadata takes no more than this, pictures and all.
const MOST_METADATA: u64 = 16 << 20;
const MOST_CHUNKS: usize = 1000;
const MOST_JOINED: usize = 500;
/// Enough to tell a chunk, a tag or a file by.
const START_BYTES: u64 = RF64_SIZE_AT + 8;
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
    /// What the sound's chunk has before its samples.
    sound_prefix: u64,
    /// The chunk that says how the samples are coded.
    coding: &'static [u8],
}

const WAVE: Layout = Layout {
    first_chunk: 12,
    name_bytes: 4,
    size_bytes: 4,
    is_big_endian: false,
    counted_header: 0,
    alignment: 2,
    sound: b"data",
    sound_prefix: 0,
    coding: b"fmt ",
};
const RIFX: Layout = Layout { is_big_endian: true, ..WAVE };
const AIFF: Layout = Layout { sound: b"SSND", sound_prefix: 8, coding: b"COMM", ..RIFX };
const CAF: Layout = Layout {
    first_chunk: 8,
    size_bytes: 8,
    alignment: 1,
    sound_prefix: 4,
    coding: b"desc",
    ..RIFX
};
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
        TAGS.iter().any(|tag| bytes.starts_with(tag))
            || self.body_size(bytes).is_some_and(|size| size < MOST_METADATA)
    }

    /// Whether `bytes` are whole chunks to their very end, which samples never are by chance.
    fn is_all_chunks(self, mut bytes: &[u8]) -> bool {
        while let Some(size) = self.body_size(bytes) {
            let body = &bytes[self.header_bytes()..];
            match self.next(0, size).filter(|_| size <= body.len() as u64) {
                Some(next) if next < body.len() as u64 => bytes = &body[next as usize..],
                next => return next.is_some(),
            }
        }
        false
    }
}

/// One file, of which several may have been joined.
struct Part {
    layout: Layout,
    /// Where it starts.
    base: u64,
    /// The body of its sound's chunk, as declared.
    body: Range<u64>,
    /// Where that size is written.
    size_at: Range<u64>,
    coding: Vec<u8>,
}

impl Part {
    /// None unless a file in one of these formats starts at `base`.
    fn at(file: &mut (impl Read + Seek), base: u64, length: u64) -> io::Result<Option<Self>> {
        let start = read_at(file, base, START_BYTES)?;
        let Some(layout) = Layout::of(&start) else { return Ok(None) };
        let (header_bytes, mut next) = (layout.header_bytes() as u64, Some(layout.first_chunk));
        let mut coding = Vec::new();
        for _ in 0..MOST_CHUNKS {
            let fits = |at: &u64| at.saturating_add(header_bytes) <= length - base;
            let Some(at) = next.filter(fits) else { break };
            let (header, body) =
                (read_at(file, base + at, header_bytes)?, base + at + header_bytes);
            let size = layout.number(header.get(layout.name_bytes..).unwrap_or_default());
            let size = size.saturating_sub(layout.counted_header);
            if header.starts_with(layout.sound) {
                let (size_at, size) = match start.get(RF64_SIZE_AT as usize..) {
                    Some(size) if &start[12..16] == b"ds64" => {
                        (base + RF64_SIZE_AT..base + START_BYTES, layout.number(size))
                    }
                    _ => (body - layout.size_bytes as u64..body, size),
                };
                let body = body..body.saturating_add(size);
                return Ok(Some(Self { layout, base, body, size_at, coding }));
            } else if header.starts_with(layout.coding) {
                coding = read_at(file, body, size.min(START_BYTES))?;
                // AIFF counts its frames there too.
                let frames = coding.get_mut(2..6).filter(|_| layout.coding == AIFF.coding);
                frames.unwrap_or_default().fill(0);
            }
            next = layout.next(at + header_bytes, size);
        }
        Ok(None)
    }

    /// Where whatever follows its sound may start. Some writers forget the padding.
    fn ends(&self) -> impl Iterator<Item = u64> + use<> {
        let padded = self.layout.next(0, self.body.end - self.base);
        [Some(self.body.end), padded.and_then(|end| end.checked_add(self.base))]
            .into_iter()
            .flatten()
    }

    /// The file that was joined on after this one's sound and metadata.
    fn next(&self, file: &mut (impl Read + Seek), length: u64) -> io::Result<Option<Self>> {
        for mut at in self.ends() {
            for _ in 0..MOST_CHUNKS {
                if at >= length {
                    break;
                } else if let Some(part) = Self::at(file, at, length)? {
                    return Ok(Some(part));
                }
                let bytes = read_at(file, at, START_BYTES)?;
                let chunk = |size| self.layout.next(self.layout.header_bytes() as u64, size);
                let tag = bytes.starts_with(b"TAG").then_some(ID3V1_BYTES as u64);
                let step = tag.or_else(|| self.layout.body_size(&bytes).and_then(chunk));
                at = step.map_or(length, |step| at.saturating_add(step));
            }
        }
        Ok(None)
    }

    /// Where the last file's sound ends, which may be after its header says.
    fn true_end(&self, file: &mut (impl Read + Seek), length: u64) -> io::Result<u64> {
        let declared = self.body.end.min(length);
        if length - declared < LEAST_OVERRUN {
            return Ok(declared);
        }
        for at in self.ends() {
            if self.layout.begins_as_metadata(&read_at(file, at, START_BYTES)?) {
                return Ok(declared);
            }
        }
        let end = end_of_sound(file, self.layout, declared, length)?;
        let is_sound = end - declared >= LEAST_OVERRUN && !is_blank(file, declared, end)?;
        Ok(if is_sound { end } else { declared })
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
    /// The metadata and headers between files that were joined.
    joints: Vec<Range<u64>>,
    /// Why there is more sound that cannot be read.
    pub loss: Option<&'static str>,
}

impl Overrun {
    /// None for a file whose header is right, or that is in no format that has this fault.
    pub fn find(mut file: impl Read + Seek) -> io::Result<Option<Self>> {
        let length = file.seek(SeekFrom::End(0))?;
        let Some(first) = Part::at(&mut file, 0, length)? else { return Ok(None) };
        let (layout, mut last, mut joints, mut loss) = (first.layout, None, Vec::new(), None);
        let end = loop {
            let part: &Part = last.as_ref().unwrap_or(&first);
            match part.next(&mut file, length)? {
                None => break part.true_end(&mut file, length)?,
                Some(next) if next.coding == first.coding && joints.len() < MOST_JOINED => {
                    let samples = next.body.start + layout.sound_prefix;
                    joints.push(part.body.end..samples.min(next.body.end).min(length));
                    last = Some(next);
                }
                Some(_) => {
                    loss = Some("another file is joined to it that must be split off to be read");
                    break part.body.end;
                }
            }
        };
        if end <= first.body.end && loss.is_none() || end < first.size_at.end {
            return Ok(None);
        }
        // In WAV the largest size means "to the end".
        let skipped: u64 = joints.iter().map(|joint| joint.end - joint.start).sum();
        let size_bytes = (first.size_at.end - first.size_at.start) as usize;
        let true_size = end - first.body.start - skipped + layout.counted_header;
        let most = u64::MAX >> (64 - 8 * size_bytes);
        let mut size = true_size.min(most).to_le_bytes()[..size_bytes].to_vec();
        if layout.is_big_endian {
            size.reverse();
        }
        if true_size > most && layout.sound == AIFF.sound {
            loss = Some("it is longer than its format allows");
        }
        Ok(Some(Self { size_at: first.size_at.start, size, end, joints, loss }))
    }

    /// The file as it should be, without whatever interrupts or follows its sound.
    pub fn mended(&self, path: &Path) -> io::Result<impl Read + Send + use<>> {
        let after = self.size_at + self.size.len() as u64;
        let starts = [after].into_iter().chain(self.joints.iter().map(|joint| joint.end));
        let ends = self.joints.iter().map(|joint| joint.start).chain([self.end]);
        let mut left = Vec::from_iter(starts.zip(ends).map(|(start, end)| start..end));
        left.reverse();
        let (header, rest) = (File::open(path)?, Pieces { file: File::open(path)?, left });
        Ok(header.take(self.size_at).chain(Cursor::new(self.size.clone())).chain(rest))
    }
}

/// Ranges of a file, read as one.
struct Pieces {
    file: File,
    /// The next is the last.
    left: Vec<Range<u64>>,
}

impl Read for Pieces {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.left.pop_if(|piece| piece.is_empty()).is_some() {}
        let Some(piece) = self.left.last_mut() else { return Ok(0) };
        self.file.seek(SeekFrom::Start(piece.start))?;
        let count = (&self.file).take(piece.end - piece.start).read(buffer)?;
        piece.start += count as u64;
        Ok(count)
    }
}

/// Fewer bytes at the end of the file.
fn read_at(file: &mut (impl Read + Seek), at: u64, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(at))?;
    file.take(count).read_to_end(&mut bytes)?;
    Ok(bytes)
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
        assert_eq!((overrun.size, overrun.end, overrun.loss), (vec![255; 4], length, None));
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
