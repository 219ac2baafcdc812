//! Runs background tasks: each on its own thread, whenever the archive changes.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::archive::db::changes::{COMMITS, Signal};
use crate::archive::{Archive, today};
use crate::fault::catch_panic;

/// How soon another process's change is noticed.
const LOOK_EVERY: Duration = Duration::from_millis(250);
const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(300);
const LONGEST_REST: Duration = Duration::from_secs(1);

/// When a task that has not failed is to run again.
pub enum Next {
    AfterChange,
    /// It waits for something that is no change, such as the end of another process.
    Soon,
    Never,
}

#[derive(Debug, Clone, Default)]
pub struct TaskState {
    pub name: &'static str,
    pub is_running: bool,
    /// Since its last success.
    pub failures: u32,
    /// The last of those. It may name files, so it is only for staff.
    pub error: Option<String>,
}

/// Its threads last as long as the process. Every task is safe to kill.
pub struct Supervisor {
    folder: PathBuf,
    changes: Arc<Signal>,
    tasks: Mutex<Vec<Arc<Mutex<TaskState>>>>,
}

impl Supervisor {
    /// Tasks are woken by a commit, by a new day, and when `outside_state` gives another value.
    pub fn watching<T: PartialEq + Send + 'static>(
        archive: Archive,
        outside_state: impl Fn() -> T + Send + 'static,
    ) -> Result<Self> {
        let (folder, changes) = (archive.folder().into(), Arc::new(Signal::default()));
        let look = move || (archive.data_version().ok(), today(), outside_state());
        let (mut seen, wake) = (look(), changes.clone());
        thread::Builder::new().name("changes".into()).spawn(move || {
            loop {
                let (commits, now) = (COMMITS.count(), look());
                if now != seen {
                    seen = now;
                    wake.raise();
                }
                COMMITS.wait(commits, Some(LOOK_EVERY));
            }
        })?;
        Ok(Self { folder, changes, tasks: Mutex::default() })
    }

    /// Runs `work` now, and then as it asks. After an error or a panic it is tried again.
    pub fn spawn(
        &self,
        name: &'static str,
        work: impl FnMut(&Archive) -> Result<Next> + Send + 'static,
    ) -> Result<()> {
        let state = Arc::new(Mutex::new(TaskState { name, ..TaskState::default() }));
        self.tasks.lock().expect(UNPOISONED).push(state.clone());
        let task = Task {
            folder: self.folder.clone(),
            archive: Some(Archive::open(&self.folder)?),
            work: Box::new(work),
            state,
        };
        let changes = self.changes.clone();
        thread::Builder::new().name(name.into()).spawn(move || task.keep_running(&changes))?;
        Ok(())
    }

    pub fn states(&self) -> Vec<TaskState> {
        let tasks = self.tasks.lock().expect(UNPOISONED);
        tasks.iter().map(|state| state.lock().expect(UNPOISONED).clone()).collect()
    }
}

const UNPOISONED: &str = "never held across a panic";

type Work = dyn FnMut(&Archive) -> Result<Next> + Send;

struct Task {
    folder: PathBuf,
    /// Dropped at a failure, which may have left it in any state.
    archive: Option<Archive>,
    work: Box<Work>,
    state: Arc<Mutex<TaskState>>,
}

impl Task {
    fn keep_running(mut self, changes: &Signal) {
        loop {
            let (seen, start) = (changes.count(), Instant::now());
            self.state.lock().expect(UNPOISONED).is_running = true;
            let outcome = self.attempt();
            let failures = self.record(outcome.as_ref().err());
            match outcome {
                Ok(Next::AfterChange) => {
                    // An ingest commits all the time, which must not keep every task busy.
                    thread::sleep(start.elapsed().min(LONGEST_REST));
                    changes.wait(seen, None);
                }
                Ok(Next::Soon) => thread::sleep(FIRST_RETRY),
                Ok(Next::Never) => return,
                Err(_) => thread::sleep(retry_delay(failures)),
            }
        }
    }

    fn attempt(&mut self) -> Result<Next> {
        let archive = self.archive.take().map_or_else(|| Archive::open(&self.folder), Ok)?;
        let next = catch_panic(|| (self.work)(&archive))?;
        self.archive = Some(archive);
        Ok(next)
    }

    /// Returns the number of failures in a row. The log gets a failure once, however often it recurs.
    fn record(&self, error: Option<&anyhow::Error>) -> u32 {
        // A file's name must not forge a line of the log.
        let error = error.map(|error| format!("{error:#}").replace(char::is_control, " "));
        let mut state = self.state.lock().expect(UNPOISONED);
        match &error {
            _ if error == state.error => {}
            Some(error) => tracing::warn!(task = state.name, "{error}"),
            None => tracing::info!(task = state.name, "working again"),
        }
        state.failures = if error.is_some() { state.failures + 1 } else { 0 };
        (state.is_running, state.error) = (false, error);
        state.failures
    }
}

/// The one retry rule: the wait doubles with each failure in a row.
fn retry_delay(failures: u32) -> Duration {
    FIRST_RETRY.saturating_mul(2_u32.saturating_pow(failures - 1)).min(LONGEST_RETRY)
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use anyhow::bail;

    use super::*;

    const PATIENCE: Duration = Duration::from_secs(60);

    fn supervisor(folder: &tempfile::TempDir) -> Supervisor {
        Supervisor::watching(Archive::open_or_create(folder.path()).unwrap(), || ()).unwrap()
    }

    #[test]
    fn a_task_sleeps_until_something_is_committed() {
        let folder = tempfile::tempdir().unwrap();
        let (supervisor, (ran, runs)) = (supervisor(&folder), channel());
        let count = move |archive: &Archive| {
            ran.send(archive.closings()?)?;
            Ok(Next::AfterChange)
        };
        supervisor.spawn("count", count).unwrap();
        assert_eq!(runs.recv_timeout(PATIENCE), Ok(0));
        assert!(runs.recv_timeout(3 * LOOK_EVERY).is_err());
        // As another process would, it raises no signal.
        let other = rusqlite::Connection::open(Archive::database_in(folder.path())).unwrap();
        other.execute("INSERT INTO closings DEFAULT VALUES", []).unwrap();
        assert_eq!(runs.recv_timeout(PATIENCE), Ok(1));
    }

    #[test]
    fn a_task_is_tried_again_after_an_error_and_after_a_panic() {
        let folder = tempfile::tempdir().unwrap();
        let (supervisor, (began, attempts), (go, told)) =
            (supervisor(&folder), channel(), channel());
        let work = move |_: &Archive| {
            began.send(())?;
            match told.recv()? {
                "fail" => bail!("no luck"),
                "panic" => panic!("a bug"),
                _ => Ok(Next::Never),
            }
        };
        supervisor.spawn("flaky", work).unwrap();
        let seen = ["fail", "panic", "succeed"].map(|order| {
            attempts.recv_timeout(PATIENCE).unwrap();
            let state = supervisor.states().remove(0);
            go.send(order).unwrap();
            (state.failures, state.error.unwrap_or_default())
        });
        let panicked = "Hearken failed; its log says where";
        assert_eq!(seen, [(0, "".into()), (1, "no luck".into()), (2, panicked.into())]);
        assert_eq!(attempts.iter().count(), 0);
        let state = supervisor.states().remove(0);
        assert_eq!((state.is_running, state.failures, state.error), (false, 0, None));
    }

    #[test]
    fn the_wait_doubles_up_to_five_minutes() {
        let seconds = [1, 2, 3, 9, 10, 1000].map(|failures| retry_delay(failures).as_secs());
        assert_eq!(seconds, [1, 2, 4, 256, 300, 300]);
    }
}
