//! Progress on stderr: a bar on a terminal, and a line now and then in a log.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use crate::ingest::{Event, Progress};
use crate::nn::{Preparation, Step};
use crate::text::counted;
use crate::transcript::clock;

const LOG_INTERVAL: Duration = Duration::from_secs(15);

pub struct Console {
    bar: ProgressBar,
    state: Mutex<State>,
}

struct State {
    progress: Progress,
    last_line: Instant,
    downloading: bool,
}

impl Console {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:30} {wide_msg}").expect("a valid template");
        let bar = ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear);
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
            Event::Problem(problem) => {
                self.line(state, &format!("error: {}: {}", problem.file, problem.message))
            }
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
        self.bar.suspend(|| eprintln!("{}", printable(line)));
    }
}

/// Keeps a file name or a catalogue cell on one line, and from sending commands to the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
