//! Progress on stderr: a bar on a terminal, and a line now and then in a log.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{
    HumanBytes, HumanDuration, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle,
    WeakProgressBar,
};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::nn::{Preparation, Step};
use crate::pipeline::{Event, Progress, Remark, Report};
use crate::text::counted;
use crate::transcript::clock;

const LOG_INTERVAL: Duration = Duration::from_secs(15);

static NEWEST_BAR: LazyLock<Mutex<WeakProgressBar>> = LazyLock::new(Mutex::default);
static IS_LOGGED: AtomicBool = AtomicBool::new(false);

pub struct Console {
    bar: ProgressBar,
    state: Mutex<State>,
}

struct State {
    progress: Progress,
    last_line: Instant,
    downloading: bool,
}

/// Runs `work` with its progress shown, and gives the problems that it reported.
pub fn watching<T>(work: impl FnOnce(&Report) -> Result<T>) -> Result<(T, Vec<Remark>)> {
    let console = Console::new();
    let show = |event: Event| console.show(event);
    let report = Report::new(&show);
    Ok((work(&report)?, report.into_problems()))
}

/// Whether this is a service, with a log.
fn is_logged() -> bool {
    IS_LOGGED.load(Ordering::Relaxed)
}

/// From here on, progress goes to the log too.
pub(super) fn leave_to_log() {
    IS_LOGGED.store(true, Ordering::Relaxed);
}

/// For a command with no log: the warnings of every module go to stderr as they are.
pub(super) fn show_warnings() {
    let lines =
        tracing_subscriber::fmt::layer().with_writer(|| AboveBar).log_internal_errors(false);
    let lines = lines.without_time().with_level(false).with_target(false);
    tracing_subscriber::registry()
        .with(Targets::new().with_target("hearken", Level::WARN))
        .with(lines)
        .init();
}

/// Stderr, with any progress bar lifted out of the way.
struct AboveBar;

impl Write for AboveBar {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let bar = NEWEST_BAR.lock().expect("printing does not panic").upgrade();
        let write = || io::stderr().write_all(line).map(|()| line.len());
        bar.map_or_else(write, |bar| bar.suspend(write))
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}

/// Tells of something that went wrong and stops nothing.
pub fn warn(message: &str) {
    tracing::warn!("{}", printable(message));
}

impl Console {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:30} {wide_msg}").expect("a valid template");
        let bar = ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear);
        if is_logged() {
            bar.set_draw_target(ProgressDrawTarget::hidden());
        }
        *NEWEST_BAR.lock().expect("printing does not panic") = bar.downgrade();
        let state =
            State { progress: Progress::default(), last_line: Instant::now(), downloading: false };
        Self { bar, state: Mutex::new(state) }
    }

    pub fn show(&self, event: Event) {
        let state = &mut *self.state.lock().expect("printing does not panic");
        match event {
            Event::Model(Preparation { purpose, step: Step::Downloading { done, total } }) => {
                if !std::mem::replace(&mut state.downloading, true) {
                    self.line(
                        state,
                        &format!("Downloading the {purpose}, once: {}", HumanBytes(total)),
                    );
                }
                let left = HumanDuration(self.bar.eta());
                self.advance(
                    state,
                    done,
                    total,
                    format!(
                        "{} of {}, about {left} remaining",
                        HumanBytes(done),
                        HumanBytes(total)
                    ),
                );
            }
            Event::Model(Preparation { purpose, step: Step::WaitingForAnotherProcess }) => {
                self.line(state, &format!("Waiting for another Hearken to prepare the {purpose}"));
            }
            Event::Model(Preparation { purpose, step: Step::Repairing }) => {
                self.line(state, &format!("The prepared {purpose} is damaged; making it again"))
            }
            Event::Model(Preparation { purpose, step: Step::Quantising }) => {
                state.downloading = false;
                self.line(state, &format!("Preparing the {purpose} for this machine, once"))
            }
            Event::Training(name) => {
                self.line(state, &format!("Training the {name} language model"))
            }
            Event::Progress(progress) => {
                state.progress = progress;
                self.advance(
                    state,
                    progress.done_ms,
                    progress.total_ms.max(1),
                    progress.to_string(),
                );
            }
            Event::Finished { file, duration_ms, words } => {
                let progress = if self.bar.is_hidden() {
                    format!(" ({})", state.progress)
                } else {
                    String::new()
                };
                self.line(
                    state,
                    &format!(
                        "{}: {}, {}{progress}",
                        file.display(),
                        clock(duration_ms),
                        counted(words, "word")
                    ),
                );
            }
            Event::Note(note) => self.line(state, &format!("{}: {}", note.file, note.message)),
            Event::Problem(problem) => warn(&format!("error: {problem}")),
            Event::Adapting { done, steps } => self.advance(
                state,
                done as u64,
                steps as u64,
                format!("Training: step {done} of {steps}"),
            ),
        }
    }

    pub fn count(&self, done: usize, total: usize, what: &str) {
        let state = &mut *self.state.lock().expect("printing does not panic");
        self.advance(state, done as u64, total as u64, format!("{done} of {total} {what}"));
    }

    fn advance(&self, state: &mut State, done: u64, total: u64, message: String) {
        if self.bar.is_hidden() && state.last_line.elapsed() > LOG_INTERVAL {
            self.line(state, &message);
        }
        self.bar.update(|bar| {
            bar.set_len(total);
            bar.set_pos(done);
        });
        self.bar.set_message(message);
    }

    fn line(&self, state: &mut State, line: &str) {
        state.last_line = Instant::now();
        match is_logged() {
            true => tracing::info!("{}", printable(line)),
            false => self.bar.suspend(|| eprintln!("{}", printable(line))),
        }
    }
}

/// Keeps a file name or a catalogue cell on one line, and from sending commands to the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
