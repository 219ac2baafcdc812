//! One recording from its file to its words.

use std::collections::VecDeque;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use crossbeam_channel::Receiver;

use super::progress::FileTracker;
use crate::asr::{Draft, FirstPass, Heard, Workers, stitch};
use crate::audio::{Window, Windows};
use crate::focus::{Focus, Plan, SAMPLE_WORDS};
use crate::transcript::{Origin, Transcript};

/// The first pass that tunes a mixture goes no further, however few words it has found.
const SAMPLE_WINDOWS: usize = 16;

pub struct Recognised {
    pub transcript: Transcript,
    /// Set when some of the file could not be read. The transcript covers the rest.
    pub damage: Option<String>,
    pub note: Option<String>,
}

/// A window that greedy search may have been through already.
enum Work {
    Drafted(Draft),
    Unheard(Arc<Window>),
}

/// Transcribes `path`, by greedy search alone if there is no `plan`, skipping the windows that an
/// `earlier` run heard. `on_heard` gets every other window as soon as it and those before it are done.
pub fn recognise(
    path: &Path,
    workers: &Workers,
    plan: Option<&Plan>,
    earlier: Vec<Heard>,
    tracker: &mut FileTracker,
    mut on_heard: impl FnMut(&Heard) -> Result<()>,
) -> Result<Recognised> {
    let mut windows = Windows::open(path)?;
    tracker.opened(
        earlier.last().map_or(0, |window| window.span_ms.end),
        windows.declared_duration_ms().unwrap_or(0),
    );
    // Every window comes through here once, also those that an earlier run heard.
    let mut next_window = || Ok(windows.next_window()?.map(Arc::new));
    let mut ahead = match plan {
        Some(plan) if plan.can_be_tuned() => first_pass(&mut next_window, workers)?,
        _ => VecDeque::new(),
    };
    let focus = plan.map(|plan| Arc::new(plan.tuned(sample(&ahead))));
    let mut earlier = earlier.into_iter().peekable();
    let mut heard = Vec::new();
    let mut pending: VecDeque<Receiver<Heard>> = VecDeque::new();
    loop {
        let work = match ahead.pop_front() {
            None => next_window()?.map(Work::Unheard),
            Some(draft) => Some(Work::Drafted(draft)),
        };
        let last = work.is_none();
        if let Some(work) = work {
            match earlier.next_if(|known| pending.is_empty() && known.span_ms == *work.span_ms()) {
                Some(known) => heard.push(known),
                None => pending.push_back(work.submit(workers, focus.clone())),
            }
        }
        while let Some(reply) = pending.pop_front_if(|reply| last || !reply.is_empty()) {
            let window = reply.recv().context(FAILED)?;
            on_heard(&window)?;
            tracker.reached(window.span_ms.end);
            heard.push(window);
        }
        if last {
            let decoded = windows.finish()?;
            let mut origin = origin(workers.recognizer_name(), plan);
            origin.models = focus.map(|focus| focus.models()).unwrap_or_default();
            let transcript =
                Transcript { origin, duration_ms: decoded.duration_ms, words: stitch(heard) };
            let note = (decoded.sound_tracks > 1).then(|| {
                format!("it has {} sound tracks, and only the first is used", decoded.sound_tracks)
            });
            return Ok(Recognised { transcript, damage: decoded.damage, note });
        }
    }
}

const FAILED: &str = "the recogniser failed";

/// What is about to make a transcript.
pub fn origin(recognizer: &str, plan: Option<&Plan>) -> Origin {
    plan.map_or_else(|| Origin::plain(recognizer), |plan| plan.origin(recognizer))
}

/// Drafts the first windows, which then need no second encoding.
fn first_pass(
    mut next_window: impl FnMut() -> Result<Option<Arc<Window>>>,
    workers: &Workers,
) -> Result<VecDeque<Draft>> {
    let (mut drafts, mut pending) = (VecDeque::new(), VecDeque::new());
    let receive = |reply: Receiver<Draft>| reply.recv().context(FAILED);
    while drafts.len() + pending.len() < SAMPLE_WINDOWS
        && sample(&drafts).map(|pass| pass.words.len()).sum::<usize>() < SAMPLE_WORDS
        && let Some(window) = next_window()?
    {
        pending.push_back(workers.submit(move |model| Draft::listen(model, &window)));
        while let Some(reply) = pending.pop_front_if(|reply| !reply.is_empty()) {
            drafts.push_back(receive(reply)?);
        }
    }
    drafts.into_iter().map(Ok).chain(pending.into_iter().map(receive)).collect()
}

fn sample(drafts: &VecDeque<Draft>) -> impl Iterator<Item = &FirstPass> {
    drafts.iter().flat_map(Draft::first_passes)
}

impl Work {
    fn span_ms(&self) -> &Range<u32> {
        match self {
            Self::Drafted(draft) => draft.span_ms(),
            Self::Unheard(window) => &window.span_ms,
        }
    }

    fn submit(self, workers: &Workers, focus: Option<Arc<Focus>>) -> Receiver<Heard> {
        workers.submit(move |recognizer| {
            let draft = match self {
                Self::Drafted(draft) => draft,
                Self::Unheard(window) => Draft::listen(recognizer, &window),
            };
            focus.map_or_else(|| draft.plain(), |focus| draft.guided(recognizer, focus.as_ref()))
        })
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
