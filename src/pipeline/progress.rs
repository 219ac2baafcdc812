//! How much of a run is done, and how long the rest will take.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::{Event, Report};
use crate::transcript::clock;

#[derive(Debug, Clone, Copy, Default)]
pub struct Progress {
    pub files_done: usize,
    pub files: usize,
    pub done_ms: u64,
    /// An estimate, until every file has been opened.
    pub total_ms: u64,
    pub remaining: Option<Duration>,
}

impl Progress {
    pub fn percent(&self) -> u64 {
        if self.files_done == self.files { 100 } else { 100 * self.done_ms / self.total_ms.max(1) }
    }
}

impl std::fmt::Display for Progress {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let percent = self.percent();
        write!(f, "{} of {} files, {percent}%", self.files_done, self.files)?;
        match self.remaining.filter(|_| self.files_done < self.files) {
            Some(remaining) => {
                write!(f, ", about {} remaining", clock(remaining.as_millis() as u64 + 999))
            }
            None => Ok(()),
        }
    }
}

/// The files with one extension. Opening them all first would hold up a large run for minutes, so
/// the length of those still to come is reckoned from the size and length of those opened so far.
#[derive(Default)]
struct Kind {
    waiting_bytes: u64,
    opened_bytes: u64,
    opened_ms: u64,
}

#[derive(Default)]
struct State {
    kinds: HashMap<OsString, Kind>,
    /// Counts only the files that have been opened.
    progress: Progress,
    started: Option<Instant>,
}

pub struct Tracker<'a> {
    state: Mutex<State>,
    report: &'a Report<'a>,
}

fn kind_and_size(file: &Path) -> (OsString, u64) {
    (
        file.extension().unwrap_or_default().to_ascii_lowercase(),
        file.metadata().map_or(0, |metadata| metadata.len()),
    )
}

impl<'a> Tracker<'a> {
    pub fn new<'p>(files: impl IntoIterator<Item = &'p Path>, report: &'a Report<'a>) -> Self {
        let mut state = State::default();
        for (kind, size) in files.into_iter().map(kind_and_size) {
            state.kinds.entry(kind).or_default().waiting_bytes += size;
            state.progress.files += 1;
        }
        Self { state: Mutex::new(state), report }
    }

    /// The file counts as done when the result is dropped.
    pub fn begin(&self, file: &Path) -> FileTracker<'_> {
        let (kind, size) = kind_and_size(file);
        FileTracker {
            tracker: self,
            kind,
            size,
            begun: Instant::now(),
            expected_ms: None,
            reached_ms: 0,
        }
    }

    fn update(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state.lock().expect("no job panicked");
        change(&mut state);
        let mut progress = state.progress;
        for (extension, kind) in &state.kinds {
            let usual_bytes_per_ms = match extension.to_str() {
                Some(
                    "wav" | "bwf" | "rf64" | "w64" | "aif" | "aiff" | "mp4" | "mov" | "mkv" | "avi",
                ) => 176.0,
                Some("flac") => 70.0,
                _ => 16.0,
            };
            let bytes_per_ms = if kind.opened_ms > 0 {
                kind.opened_bytes as f64 / kind.opened_ms as f64
            } else {
                usual_bytes_per_ms
            };
            progress.total_ms += (kind.waiting_bytes as f64 / bytes_per_ms.max(0.01)) as u64;
        }
        progress.remaining = state.started.filter(|_| progress.done_ms > 0).map(|started| {
            started.elapsed().mul_f64(
                progress.total_ms.saturating_sub(progress.done_ms) as f64 / progress.done_ms as f64,
            )
        });
        self.report.send(Event::Progress(progress));
    }
}

pub struct FileTracker<'a> {
    tracker: &'a Tracker<'a>,
    kind: OsString,
    size: u64,
    begun: Instant,
    expected_ms: Option<u32>,
    reached_ms: u32,
}

impl<'a> FileTracker<'a> {
    pub fn report(&self) -> &'a Report<'a> {
        self.tracker.report
    }

    /// Recognition starts, at `from_ms` of about `duration_ms`.
    pub fn opened(&mut self, from_ms: u32, duration_ms: u32) {
        (self.reached_ms, self.expected_ms) = (from_ms, Some(duration_ms.max(from_ms)));
        self.tracker.update(|state| {
            let kind = state.kinds.entry(self.kind.clone()).or_default();
            kind.waiting_bytes = kind.waiting_bytes.saturating_sub(self.size);
            if duration_ms > 0 {
                kind.opened_bytes += self.size;
                kind.opened_ms += u64::from(duration_ms);
            }
            state.progress.total_ms += u64::from(duration_ms.saturating_sub(from_ms));
            state.started.get_or_insert(self.begun);
        });
    }

    pub fn reached(&mut self, ms: u32) {
        let expected_ms = self.expected_ms.unwrap_or(0);
        self.tracker.update(|state| {
            state.progress.done_ms += u64::from(ms.saturating_sub(self.reached_ms));
            state.progress.total_ms += u64::from(ms.saturating_sub(expected_ms));
        });
        (self.reached_ms, self.expected_ms) = (self.reached_ms.max(ms), Some(expected_ms.max(ms)));
    }
}

impl Drop for FileTracker<'_> {
    fn drop(&mut self) {
        self.tracker.update(|state| {
            state.progress.files_done += 1;
            match (self.expected_ms, state.kinds.get_mut(&self.kind)) {
                (Some(expected_ms), _) => {
                    state.progress.total_ms -= u64::from(expected_ms - self.reached_ms)
                }
                (None, Some(kind)) => {
                    kind.waiting_bytes = kind.waiting_bytes.saturating_sub(self.size)
                }
                (None, None) => {}
            }
        });
    }
}
