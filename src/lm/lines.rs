//! Reading a text file too large to hold, a line at a time.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

const LONGEST_LINE: u64 = 256 << 20;
const GZIP: &[u8] = &[0x1f, 0x8b];

/// Gives `take` each line that is not blank, trimmed. Errors name the line, but not the file.
pub fn for_each_line(path: &Path, mut take: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let mut file = BufReader::new(File::open(path)?);
    let content: Box<dyn Read> = if file.fill_buf()?.starts_with(GZIP) {
        Box::new(MultiGzDecoder::new(file))
    } else {
        Box::new(file)
    };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(content);
    let (mut text, mut line) = (BufReader::with_capacity(1 << 16, text), Vec::new());
    let mut next = || -> Result<bool> {
        line.clear();
        let length = (&mut text).take(LONGEST_LINE).read_until(b'\n', &mut line)? as u64;
        ensure!(length < LONGEST_LINE, "it is longer than {} MB", LONGEST_LINE >> 20);
        let line = str::from_utf8(&line).ok().filter(|line| !line.contains('\0'));
        let lines = line.context("it is not UTF-8 text")?.split('\r').map(str::trim_ascii);
        lines.filter(|line| !line.is_empty()).try_for_each(&mut take)?;
        Ok(length > 0)
    };
    let mut number = 1u64;
    while next().with_context(|| format!("line {number}"))? {
        number += 1;
    }
    Ok(())
}
