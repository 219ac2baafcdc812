//! The text layer of a PDF.
//!
//! A PDF is a program, and a bad one can loop, overflow the stack or fill the memory. So each is
//! read in a process of its own: the `hearken` binary, run again with a hidden command.

mod lines;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};
use hayro_interpret::kurbo::{Affine, Rect};
use hayro_interpret::{InterpreterCache, InterpreterSettings, RenderContent, interpret_page};

use super::stream::{self, MAX_BYTES};
use crate::files::Mapped;
use crate::text::clean::PAGE_BREAK;
use lines::Lines;

/// The command that calls [`extract`].
const COMMAND: [&str; 2] = ["texts", "read-pdf"];
const MAX_PAGE_TIME: Duration = Duration::from_secs(20);
const MAX_MEMORY: u64 = 2 << 30;

/// What [`extract`] writes before a page that is wider than it is high.
const LANDSCAPE: char = '\x01';

pub(super) struct Page {
    pub text: String,
    pub is_landscape: bool,
}

/// The pages' text, with a form feed after each.
pub(in crate::formats) fn read(path: &Path) -> Result<String> {
    Ok(extracted(path)?.replace(LANDSCAPE, ""))
}

pub(super) fn pages(path: &Path) -> Result<Vec<Page>> {
    let page = |text: &str| Page {
        text: text.replace(LANDSCAPE, ""),
        is_landscape: text.starts_with(LANDSCAPE),
    };
    Ok(extracted(path)?.split_terminator(PAGE_BREAK).map(page).collect())
}

fn extracted(path: &Path) -> Result<String> {
    let mut reader = Command::new(std::env::current_exe()?);
    reader.args(COMMAND).arg("--file").arg(std::path::absolute(path)?).stdin(Stdio::null());
    let output = reader.output().context("cannot start the PDF reader")?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        match complaint.lines().find_map(|line| line.strip_prefix("hearken: ")) {
            Some(cause) => bail!("{cause}"),
            None => bail!("it is damaged, or takes more than {} GB to read", MAX_MEMORY >> 30),
        }
    }
    let text = String::from_utf8(output.stdout)?;
    let unknown = text.matches(char::REPLACEMENT_CHARACTER).count();
    let known = text.matches(char::is_alphabetic).count();
    ensure!(known + unknown > 0, "it has no text, so it may be a scan; run OCR on it first");
    ensure!(known > unknown, "its fonts do not say which letters they draw; run OCR on it first");
    Ok(text)
}

/// Writes the pages' text, with a form feed after each. It limits the memory of the whole process
/// and may leave a thread running, so the process should do nothing else.
pub fn extract(path: &Path, mut out: impl Write) -> Result<()> {
    #[cfg(unix)]
    // This fails where the limit is lower already.
    let _ = rlimit::Resource::DATA.set(MAX_MEMORY, MAX_MEMORY);
    let file = Mapped::open(path)?;
    let (sender, pages) = mpsc::sync_channel(1);
    let reader = std::thread::spawn(move || each_page(file, |page| drop(sender.send(page))));
    let mut written = 0;
    loop {
        match pages.recv_timeout(MAX_PAGE_TIME) {
            Ok(page) => {
                written += page.len() as u64;
                stream::check_size(written, MAX_BYTES)?;
                write!(out, "{page}{PAGE_BREAK}")?;
            }
            Err(mpsc::RecvTimeoutError::Timeout) => {
                bail!("a page takes more than {} seconds to read", MAX_PAGE_TIME.as_secs())
            }
            Err(mpsc::RecvTimeoutError::Disconnected) => {
                return reader.join().ok().context("it is damaged")?;
            }
        }
    }
}

fn each_page(file: Mapped, visit: impl Fn(String)) -> Result<()> {
    let pdf = match Pdf::new(Arc::new(file)) {
        Ok(pdf) => pdf,
        Err(LoadPdfError::Decryption(_)) => bail!("it needs a password"),
        Err(LoadPdfError::Invalid) => bail!("it is damaged, or is not a PDF"),
    };
    let cache = InterpreterCache::new();
    let settings =
        InterpreterSettings { render_content: RenderContent::PAGE, ..Default::default() };
    for page in pdf.pages().iter() {
        let (width, height) = page.render_dimensions();
        let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
        let mut context = hayro_interpret::Context::new(
            Affine::IDENTITY,
            bounds,
            &cache,
            pdf.xref(),
            settings.clone(),
        );
        let mut lines = Lines::default();
        interpret_page(page, &mut context, &mut lines);
        visit(if width > height { format!("{LANDSCAPE}{}", lines.text) } else { lines.text });
    }
    Ok(())
}
