//! One recognising thread for each core, shared by all the recordings in progress.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use crossbeam_channel::{Receiver, Sender, bounded};

use super::Recognizer;
use crate::audio::Window;

type Job = Box<dyn FnOnce() + Send>;

#[derive(Clone)]
pub struct AsrThreads {
    queue: Sender<Job>,
    recognizer: Arc<dyn Recognizer>,
}

impl AsrThreads {
    /// The threads end when the last that shares them is dropped.
    pub fn start(recognizer: Arc<dyn Recognizer>) -> Result<Self> {
        let count = rayon::current_num_threads();
        let (queue, jobs) = bounded::<Job>(count);
        let busy = Arc::new(AtomicUsize::new(0));
        for _ in 0..count {
            let (jobs, busy) = (jobs.clone(), busy.clone());
            let one_core = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
            std::thread::spawn(move || {
                for job in &jobs {
                    // A core to each window is fastest, until there are too few windows to go round.
                    let others = busy.fetch_add(1, Ordering::Relaxed) + jobs.len();
                    let run = || if 2 * others >= count { one_core.install(job) } else { job() };
                    // A fault on one window fails that recording, by the missing reply, and no other.
                    let _ = catch_unwind(AssertUnwindSafe(run));
                    busy.fetch_sub(1, Ordering::Relaxed);
                }
            });
        }
        Ok(Self { queue, recognizer })
    }

    /// The same threads, running another recogniser.
    pub fn with(&self, recognizer: Arc<dyn Recognizer>) -> Self {
        Self { queue: self.queue.clone(), recognizer }
    }

    pub fn recognizer(&self) -> Arc<dyn Recognizer> {
        self.recognizer.clone()
    }

    pub fn recognizer_name(&self) -> &str {
        self.recognizer.name()
    }

    /// Waits while the queue is full, which is what bounds the audio held in memory.
    pub fn submit<T: Send + 'static>(
        &self,
        job: impl FnOnce(&dyn Recognizer) -> T + Send + 'static,
    ) -> Receiver<T> {
        let ((reply, result), recognizer) = (bounded(1), self.recognizer.clone());
        let _ = self.queue.send(Box::new(move || drop(reply.send(job(recognizer.as_ref())))));
        result
    }
}

/// Studies each window of one recording on the workers' threads, beside its recognition.
pub struct Analyser<'a, T> {
    threads: &'a AsrThreads,
    analyse: Arc<dyn Fn(&Window) -> T + Send + Sync>,
    replies: Vec<Receiver<T>>,
}

impl<'a, T: Send + 'static> Analyser<'a, T> {
    pub fn new(
        threads: &'a AsrThreads,
        analyse: impl Fn(&Window) -> T + Send + Sync + 'static,
    ) -> Self {
        Self { threads, analyse: Arc::new(analyse), replies: Vec::new() }
    }

    pub fn offer(&mut self, window: &Arc<Window>) {
        let (window, analyse) = (window.clone(), self.analyse.clone());
        self.replies.push(self.threads.submit(move |_| analyse(&window)));
    }

    /// One result for each window, in the order in which they were offered.
    pub fn finish(self) -> Result<Vec<T>> {
        let receive = |reply: Receiver<T>| reply.recv().context("its sound could not be analysed");
        self.replies.into_iter().map(receive).collect()
    }
}

/// Waits for a job. No reply means that it panicked.
pub fn receive<T>(reply: Receiver<T>) -> Result<T> {
    reply.recv().context("the recogniser failed")
}
