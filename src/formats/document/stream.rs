//! From bytes to text, within the limit on size.

use std::io::Read;

use anyhow::{Result, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The most that one document may be, unpacked.
pub const MAX_BYTES: u64 = 256 << 20;

/// Turns UTF-16 that has a byte order mark into UTF-8, and drops the mark.
pub fn utf8(content: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(content)
}

pub fn check_size(bytes: u64) -> Result<()> {
    ensure!(bytes <= MAX_BYTES, "it is larger than the limit of {} MB, unpacked", MAX_BYTES >> 20);
    Ok(())
}

pub fn bytes(content: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    content.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64)?;
    Ok(bytes)
}

pub fn text(content: impl Read) -> Result<String> {
    let bytes = bytes(utf8(content))?;
    ensure!(!bytes.contains(&0), "it is not text, or is UTF-16 without a byte order mark");
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.iter().filter(|&&byte| byte == b'\n').count() + 1;
        anyhow!("line {line} is not UTF-8 text; save the file as UTF-8")
    })
}
