//! One recognising thread for each core, shared by all the recordings in progress.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::Result;
use crossbeam_channel::{Receiver, Sender, bounded};

use super::Recognizer;

type Job = Box<dyn FnOnce(&dyn Recognizer) + Send>;

pub struct Workers {
    queue: Sender<Job>,
    recognizer: Arc<dyn Recognizer>,
}

impl Workers {
    /// The threads end when this is dropped.
    pub fn start(recognizer: Arc<dyn Recognizer>) -> Result<Self> {
        let count = rayon::current_num_threads();
        let (queue, jobs) = bounded::<Job>(count);
        for _ in 0..count {
            let (jobs, recognizer) = (jobs.clone(), recognizer.clone());
            let one_core = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
            std::thread::spawn(move || {
                for job in &jobs {
                    let hear = || job(recognizer.as_ref());
                    // A core to each window is fastest, until there are too few windows to go round.
                    let run =
                        || if jobs.len() + 1 >= count { one_core.install(hear) } else { hear() };
                    // A fault on one window fails that recording, by the missing reply, and no other.
                    let _ = catch_unwind(AssertUnwindSafe(run));
                }
            });
        }
        Ok(Self { queue, recognizer })
    }

    pub fn recognizer_name(&self) -> &str {
        self.recognizer.name()
    }

    /// Waits while the queue is full, which is what bounds the audio held in memory.
    pub fn submit<T: Send + 'static>(
        &self,
        job: impl FnOnce(&dyn Recognizer) -> T + Send + 'static,
    ) -> Receiver<T> {
        let (reply, result) = bounded(1);
        let _ = self.queue.send(Box::new(move |recognizer| drop(reply.send(job(recognizer)))));
        result
    }
}
