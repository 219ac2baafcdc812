//! One recording from its file to its words.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use crossbeam_channel::Receiver;

use super::progress::FileTracker;
use crate::asr::{Heard, Workers, stitch};
use crate::audio::Windows;
use crate::transcript::Transcript;

pub struct Recognised {
    pub transcript: Transcript,
    /// Set when some of the file could not be read. The transcript covers the rest.
    pub damage: Option<String>,
}

/// Transcribes `path`, skipping the windows that an `earlier` run heard.
/// `on_heard` gets every other window as soon as it and those before it are done.
pub fn recognise(
    path: &Path,
    workers: &Workers,
    earlier: Vec<Heard>,
    tracker: &mut FileTracker,
    mut on_heard: impl FnMut(&Heard) -> Result<()>,
) -> Result<Recognised> {
    let mut windows = Windows::open(path)?;
    tracker.opened(
        earlier.last().map_or(0, |window| window.span_ms.end),
        windows.declared_duration_ms().unwrap_or(0),
    );
    let mut earlier = earlier.into_iter().peekable();
    let mut heard = Vec::new();
    let mut pending: VecDeque<Receiver<Heard>> = VecDeque::new();
    loop {
        let window = windows.next_window()?;
        let last = window.is_none();
        if let Some(window) = window {
            match earlier.next_if(|known| pending.is_empty() && known.span_ms == window.span_ms) {
                Some(known) => heard.push(known),
                None => pending.push_back(workers.submit(window)),
            }
        }
        while let Some(reply) = pending.pop_front_if(|reply| last || !reply.is_empty()) {
            let window = reply.recv().context("the recogniser failed")?;
            on_heard(&window)?;
            tracker.reached(window.span_ms.end);
            heard.push(window);
        }
        if last {
            let decoded = windows.finish()?;
            let recognizer = workers.recognizer_name().into();
            let transcript =
                Transcript { recognizer, duration_ms: decoded.duration_ms, words: stitch(heard) };
            return Ok(Recognised { transcript, damage: decoded.damage });
        }
    }
}

pub fn describe_damage(damage: &str) -> String {
    format!("damaged: {damage}; what could be read was transcribed")
}

/// Runs `job` on each item, several at once so that decoding keeps ahead of the recogniser.
/// The first error stops new jobs from starting.
pub fn each_recording<T: Sync>(items: &[T], job: impl Fn(&T) -> Result<()> + Sync) -> Result<()> {
    let next = AtomicUsize::new(0);
    let work = || {
        let mut share = std::iter::from_fn(|| items.get(next.fetch_add(1, Ordering::Relaxed)));
        share.try_for_each(&job).inspect_err(|_| next.store(items.len(), Ordering::Relaxed))
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..items.len().min(rayon::current_num_threads() + 1))
            .map(|_| scope.spawn(work))
            .collect();
        threads.into_iter().try_for_each(|thread| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })
}
