//! One recording from its file to its words.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use crossbeam_channel::Receiver;
use serde::{Deserialize, Serialize};

use super::choice::{Chosen, warn_of_strays};
use super::progress::FileTracker;
use crate::asr::{
    Analyser, Care, Draft, FirstPass, Heard, Listen, Make, Recognizer, Workers, stitch,
};
use crate::audio::speakers::{Cepstra, diarise};
use crate::audio::{Findings, Survey, Surveyed, Window};
use crate::focus::{Focus, Plan, SAMPLE_WORDS};
use crate::text::Language;
use crate::transcript::{Origin, Transcript, number_speakers};

/// The first pass that tunes a mixture goes no further, however few words it has found.
const SAMPLE_WINDOWS: usize = 16;

#[derive(Serialize, Deserialize)]
pub struct Recognised {
    pub transcript: Transcript,
    /// Set when some of the file could not be read. The transcript covers the rest.
    pub damage: Option<String>,
    pub notes: Vec<String>,
    pub findings: Findings,
}

/// A window that greedy search may have been through already.
enum Work {
    Drafted(Draft),
    Unheard(Arc<Window>, Listen),
}

/// Transcribes a recording, by greedy search alone if there is no `plan`, skipping the windows that an
/// `earlier` run heard. `on_heard` gets every other window as soon as it and those before it are done.
pub fn recognise(
    chosen: Chosen,
    plan: Option<&Plan>,
    earlier: Vec<Heard>,
    tracker: &mut FileTracker,
    mut on_heard: impl FnMut(&Heard) -> Result<()>,
) -> Result<Recognised> {
    let mut origin = chosen.origin(plan);
    let Chosen { make, workers, language, mut opening, second } = chosen;
    let (workers, listen) = (&workers, opening.listen);
    tracker.opened(
        earlier.last().map_or(0, |window| window.span_ms.end),
        opening.rest.declared_duration_ms().unwrap_or(0),
    );
    let mut voices = plan.map(|_| Analyser::new(workers, Cepstra::of));
    let mut surveyor = Analyser::new(workers, Surveyed::of);
    // Every window comes through here once, also those that an earlier run heard.
    let mut next_window = || {
        let Some((window, draft)) = opening.next_window()? else { return Ok(None) };
        surveyor.offer(&window);
        voices.iter_mut().for_each(|voices| voices.offer(&window));
        Ok(Some(Work::new((window, draft), listen)))
    };
    let mut ahead = match plan {
        Some(plan) if plan.can_be_tuned() => first_pass(&mut next_window, workers)?,
        _ => VecDeque::new(),
    };
    let focus = plan.map(|plan| plan.tuned(sample(&ahead)).map(Arc::new)).transpose()?;
    let mut earlier = earlier.into_iter().peekable();
    let mut heard = Vec::new();
    let mut pending: VecDeque<Receiver<Heard>> = VecDeque::new();
    loop {
        let work = match ahead.pop_front() {
            None => next_window()?,
            Some(draft) => Some(Work::Drafted(draft)),
        };
        let last = work.is_none();
        if let Some(work) = work {
            match earlier.next_if(|known| pending.is_empty() && known.span_ms == *work.span_ms()) {
                Some(known) => heard.push(known),
                None => pending.push_back(work.submit(
                    workers,
                    focus.clone(),
                    second.as_ref().map(Workers::recognizer),
                )),
            }
        }
        while let Some(reply) = pending.pop_front_if(|reply| last || !reply.is_empty()) {
            let window = reply.recv().context(FAILED)?;
            on_heard(&window)?;
            tracker.reached(window.span_ms.end);
            heard.push(window);
        }
        if last {
            let decoded = opening.rest.finish()?;
            origin.models = focus.map(|focus| focus.models()).unwrap_or_default();
            let survey = Survey::new(surveyor.finish()?, decoded.duration_ms);
            let checked = language.filter(|_| make == Make::Parakeet);
            let strays = checked.and_then(|language| warn_of_strays(&heard, language));
            let all = stitch(heard);
            let mut words = survey.without_strays(&all);
            let left_out = warn_of_left_out(all.len(), words.len());
            if let Some((voices, plan)) = voices.zip(plan) {
                let speakers = diarise(&Cepstra::joined(voices.finish()?), &words, plan.speakers());
                number_speakers(&mut words, &speakers);
            }
            let findings = survey.findings(&words);
            let transcript = Transcript { origin, duration_ms: decoded.duration_ms, words };
            let notes = decoded.notes.into_iter().chain(strays).chain(left_out).collect();
            return Ok(Recognised { transcript, damage: decoded.damage, notes, findings });
        }
    }
}

/// Music gives a few stray words. Many are more likely a language that was not recognised.
fn warn_of_left_out(heard: usize, kept: usize) -> Option<String> {
    const MANY: usize = 10;
    let count = heard - kept;
    (count >= MANY && count > kept).then(|| {
        format!(
            "{count} doubtful words were taken for music or noise and left out; if it is speech, name its \
             language in the catalogue or with --language"
        )
    })
}

const FAILED: &str = "the recogniser failed";

/// Stands before the second recogniser's name in the recipe and the system of a thorough run.
pub const THOROUGH: &str = ", thorough with ";

impl Chosen {
    pub fn origin(&self, plan: Option<&Plan>) -> Origin {
        let mut origin = origin(&self.workers, self.language, plan);
        if let Some(second) = &self.second {
            for label in [&mut origin.recipe, &mut origin.system] {
                label.extend([THOROUGH, second.recognizer_name()]);
            }
        }
        origin
    }
}

/// What is about to make a transcript.
pub fn origin(workers: &Workers, language: Option<Language>, plan: Option<&Plan>) -> Origin {
    let recognizer = workers.recognizer_name();
    let mut origin = plan.map_or_else(|| Origin::plain(recognizer), |plan| plan.origin(recognizer));
    // Parakeet is never told the language.
    if Make::of(recognizer) == Make::Whisper {
        origin.recipe += &format!(", {}", language.unwrap_or_default());
    }
    Origin { language, ..origin }
}

/// Drafts the first windows, which then need no second encoding.
fn first_pass(
    mut next_window: impl FnMut() -> Result<Option<Work>>,
    workers: &Workers,
) -> Result<VecDeque<Draft>> {
    let (mut drafts, mut pending) = (VecDeque::new(), VecDeque::new());
    let receive = |reply: Receiver<Draft>| reply.recv().context(FAILED);
    while drafts.len() + pending.len() < SAMPLE_WINDOWS
        && sample(&drafts).map(|pass| pass.words.len()).sum::<usize>() < SAMPLE_WORDS
        && let Some(work) = next_window()?
    {
        pending.push_back(workers.submit(move |model| work.draft(model)));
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
    fn new((window, draft): (Arc<Window>, Option<Draft>), listen: Listen) -> Self {
        draft.map_or(Self::Unheard(window, listen), Self::Drafted)
    }

    fn draft(self, recognizer: &dyn Recognizer) -> Draft {
        match self {
            Self::Drafted(draft) => draft,
            Self::Unheard(window, listen) => listen(recognizer, &window),
        }
    }

    fn span_ms(&self) -> &Range<u32> {
        match self {
            Self::Drafted(draft) => draft.span_ms(),
            Self::Unheard(window, _) => &window.span_ms,
        }
    }

    fn submit(
        self,
        workers: &Workers,
        focus: Option<Arc<Focus>>,
        second: Option<Arc<dyn Recognizer>>,
    ) -> Receiver<Heard> {
        workers.submit(move |recognizer| {
            let draft = self.draft(recognizer);
            let care = second.as_deref().map_or(Care::WhereDoubtful, Care::Thorough);
            focus.map_or_else(
                || draft.plain(),
                |focus| draft.guided(recognizer, &focus.at(&draft), &care),
            )
        })
    }
}

pub fn describe_damage(damage: &str) -> String {
    format!("damaged: {damage}; what could be read was transcribed")
}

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
