//! One recognising thread for each core, shared by all the recordings in progress.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use anyhow::Result;
use crossbeam_channel::{Receiver, Sender, bounded};

use super::{Heard, Recognizer, listen};
use crate::audio::Window;

pub struct Workers {
    queue: Sender<(Window, Sender<Heard>)>,
    recognizer: Arc<dyn Recognizer>,
}

impl Workers {
    /// The threads end when this is dropped.
    pub fn start(recognizer: Arc<dyn Recognizer>) -> Result<Self> {
        let count = rayon::current_num_threads();
        let (queue, jobs) = bounded::<(Window, Sender<Heard>)>(count);
        for _ in 0..count {
            let (jobs, recognizer) = (jobs.clone(), recognizer.clone());
            let one_core = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
            std::thread::spawn(move || {
                for (window, reply) in &jobs {
                    let hear = || listen(recognizer.as_ref(), &window);
                    // A core to each window is fastest, until there are too few windows to go round.
                    let run =
                        || if jobs.len() + 1 >= count { one_core.install(hear) } else { hear() };
                    // A fault on one window fails that recording, by the missing reply, and no other.
                    if let Ok(heard) = catch_unwind(AssertUnwindSafe(run)) {
                        let _ = reply.send(heard);
                    }
                }
            });
        }
        Ok(Self { queue, recognizer })
    }

    pub fn recognizer_name(&self) -> &str {
        self.recognizer.name()
    }

    /// Waits while the queue is full, which is what bounds the audio held in memory.
    pub fn submit(&self, window: Window) -> Receiver<Heard> {
        let (reply, heard) = bounded(1);
        let _ = self.queue.send((window, reply));
        heard
    }
}
