//! Noticing that the archive has changed, whoever changed it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use anyhow::Result;

use crate::archive::Archive;

/// Counts the transactions of this process.
pub static COMMITS: Signal = Signal::new();

/// A count that threads can wait on. Whoever reads it before looking for work misses nothing.
#[derive(Default)]
pub struct Signal {
    count: Mutex<u64>,
    raised: Condvar,
}

impl Signal {
    const fn new() -> Self {
        Self { count: Mutex::new(0), raised: Condvar::new() }
    }

    pub fn count(&self) -> u64 {
        *self.count.lock().expect("counting does not panic")
    }

    pub fn raise(&self) {
        *self.count.lock().expect("counting does not panic") += 1;
        self.raised.notify_all();
    }

    /// Waits until the count is no longer `seen`, or for `at_most`.
    pub fn wait(&self, seen: u64, at_most: Option<Duration>) {
        let (count, is_same) =
            (self.count.lock().expect("counting does not panic"), |now: &mut u64| *now == seen);
        match at_most {
            Some(limit) => drop(self.raised.wait_timeout_while(count, limit, is_same)),
            None => drop(self.raised.wait_while(count, is_same)),
        }
    }
}

/// Set when a connection that was given it has raised the [`Archive::revision`].
#[derive(Clone, Default)]
pub struct Revised(Arc<AtomicBool>);

impl Revised {
    pub fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Archive {
    pub fn report_revisions_to(&mut self, flag: Revised) {
        self.revised = flag;
    }

    /// Differs after any other connection has committed, in any process. It reads no table.
    pub fn data_version(&self) -> Result<i64> {
        Ok(self.db.prepare_cached("PRAGMA data_version")?.query_row([], |row| row.get(0))?)
    }
}
