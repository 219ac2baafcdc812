//! A BagIt bag (RFC 8493), in a folder or a zip file: files under `data/`, and their checksums.

mod read;
mod write;

use std::io::{self, Read, Write};
use std::path::Path;

use sha2::{Digest, Sha256};

pub use read::BagReader;
pub use write::BagWriter;

const DECLARATION: &str = "bagit.txt";
const MANIFEST: &str = "manifest-sha256.txt";
const INFO: &str = "bag-info.txt";
const PAYLOAD: &str = "data/";
/// Heads the number of bytes and of files in the payload.
const OXUM: &str = "Payload-Oxum: ";

/// Whether it is one of the files in which a bag describes itself.
pub fn is_tag_file(file: &Path) -> bool {
    [DECLARATION, MANIFEST, INFO].iter().any(|name| file.ends_with(name))
}

/// Hashes and counts what passes through it.
struct Summed<T> {
    inner: T,
    hasher: Sha256,
    bytes: u64,
}

impl<T> Summed<T> {
    fn new(inner: T) -> Self {
        Self { inner, hasher: Sha256::new(), bytes: 0 }
    }

    fn add(&mut self, bytes: &[u8]) -> usize {
        self.hasher.update(bytes);
        self.bytes += bytes.len() as u64;
        bytes.len()
    }

    fn checksum(&self) -> String {
        hex::encode(self.hasher.clone().finalize())
    }
}

impl<R: Read> Read for Summed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        Ok(self.add(&buffer[..count]))
    }
}

impl<W: Write> Write for Summed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.inner.write(bytes)?;
        Ok(self.add(&bytes[..count]))
    }

    /// Flushing a compressor would only make its output longer.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
