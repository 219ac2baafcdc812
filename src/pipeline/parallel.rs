//! Working on several recordings at once.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;

/// Runs `job` on each item, several at once so that decoding keeps ahead of the recogniser.
/// The first error stops new jobs from starting.
pub fn each_recording<T: Sync>(items: &[T], job: impl Fn(&T) -> Result<()> + Sync) -> Result<()> {
    each_at_once(rayon::current_num_threads() + 1, items, job)
}

pub fn each_at_once<T: Sync>(
    threads: usize,
    items: &[T],
    job: impl Fn(&T) -> Result<()> + Sync,
) -> Result<()> {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut share = std::iter::from_fn(|| items.get(next.fetch_add(1, Ordering::Relaxed)));
        share.try_for_each(&job).inspect_err(|_| next.store(items.len(), Ordering::Relaxed))
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..items.len().min(threads)).map(|_| scope.spawn(work)).collect();
        threads.into_iter().try_for_each(|thread| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })
}
