//! From bytes to text, within the limits on size.

use std::fs::File;
use std::io::{self, Read};

use anyhow::{Result, bail, ensure};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

/// The most that one document may be, unpacked.
pub const MAX_BYTES: u64 = 256 << 20;
/// How many times its size a file of many documents may unpack to. Text takes about three.
const MAX_EXPANSION: u64 = 50;

/// A reader that fails, where [`Read::take`] would seem to have reached the end.
pub struct Limited<R> {
    content: R,
    read: u64,
    limit: u64,
}

impl<R> Limited<R> {
    pub fn new(content: R, limit: u64) -> Self {
        Self { content, read: 0, limit }
    }
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.content.read(buffer)?;
        self.read += count as u64;
        check_size(self.read, self.limit).map(|()| count)
    }
}

pub fn check_size(bytes: u64, limit: u64) -> io::Result<()> {
    if bytes > limit {
        return Err(io::Error::other(format!(
            "it holds more than the limit of {} MB",
            limit >> 20
        )));
    }
    Ok(())
}

pub fn gunzip(file: File) -> Result<impl Read> {
    let limit = MAX_BYTES.max(file.metadata()?.len() * MAX_EXPANSION);
    Ok(Limited::new(MultiGzDecoder::new(file), limit))
}

/// Turns UTF-16 that has a byte order mark into UTF-8, and drops the mark.
pub fn utf8(content: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(content)
}

pub fn bytes(content: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    Limited::new(content, MAX_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn text(content: impl Read) -> Result<String> {
    decode(&bytes(content)?, UTF_8)
}

/// A byte order mark overrules the `expected` encoding.
pub fn decode(bytes: &[u8], expected: &'static Encoding) -> Result<String> {
    let (text, encoding, malformed) = expected.decode(bytes);
    ensure!(!text.contains('\0'), "it is not text, or is UTF-16 without a byte order mark");
    if malformed {
        let line = text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER));
        bail!("line {} is not {} text; save the file as UTF-8", line.count() + 1, encoding.name());
    }
    Ok(text.into())
}
