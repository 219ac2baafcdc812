//! The recognisers and their threads, each started only when there is something for it to hear.

use std::sync::{Arc, Mutex, OnceLock};

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::remote::Dispatcher;
use super::{Event, Order, Report};
use crate::asr::parakeet::Parakeet;
use crate::asr::whisper::{Size, Whisper};
use crate::asr::{Make, Recognizer, Workers};
use crate::nn::ModelSource;
use crate::text::Language;

/// What the user has settled, for every recording of a run.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Wishes {
    pub make: Option<Make>,
    pub language: Option<Language>,
    /// Every pass, and both recognisers.
    pub thorough: bool,
}

/// A model, or why it cannot be had, which is found out once.
type Loaded<T> = OnceLock<Result<T, String>>;

#[derive(Default)]
pub struct Engine {
    source: Option<ModelSource>,
    wishes: Wishes,
    whisper: Size,
    dispatcher: Option<Arc<Dispatcher>>,
    model: Loaded<Parakeet>,
    threads: Mutex<Option<Workers>>,
    parakeet: Loaded<Workers>,
    transcriber: Loaded<Arc<Whisper>>,
    scout: Loaded<Arc<Whisper>>,
}

impl Engine {
    pub fn new(source: ModelSource, whisper: Size, wishes: Wishes) -> Self {
        Self { source: Some(source), whisper, wishes, ..Self::default() }
    }

    /// An ingest then has workers hear its recordings.
    pub fn dispatching(self, dispatcher: Option<Arc<Dispatcher>>) -> Self {
        Self { dispatcher, ..self }
    }

    pub(super) fn dispatcher(&self) -> Option<&Dispatcher> {
        self.dispatcher.as_deref()
    }

    /// It takes Parakeet's place, and hears every recording.
    pub fn with_recognizer(recognizer: Arc<dyn Recognizer>) -> Result<Self> {
        let wishes = Wishes { make: Some(Make::Parakeet), ..Wishes::default() };
        Ok(Self { parakeet: Ok(Workers::start(recognizer)?).into(), wishes, ..Self::default() })
    }

    pub(super) fn wishes(&self) -> Wishes {
        self.wishes
    }

    /// Loads the model that every recording needs. Without it the run cannot go on.
    pub(super) fn start(&self, report: &Report) -> Result<()> {
        let Wishes { make, language, .. } = self.wishes;
        match (make.or(language.map(Make::best_for)), language) {
            (Some(Make::Whisper), language) => {
                self.whisper(language.unwrap_or_default(), report).map(drop)
            }
            _ => self.workers(report).map(drop),
        }
    }

    /// The threads, running Parakeet.
    pub(super) fn workers(&self, report: &Report) -> Result<&Workers> {
        once(&self.parakeet, || self.running(Arc::new(self.parakeet(report)?.clone())))
    }

    pub(super) fn parakeet(&self, report: &Report) -> Result<&Parakeet> {
        once(&self.model, || self.source()?.load(&mut |step| report.send(Event::Model(step))))
    }

    /// The same, with the order's adapter if that fits the model.
    pub(super) fn workers_for(&self, order: &Order, report: &Report) -> Result<Workers> {
        let workers = self.workers(report)?;
        match order.adapter.as_ref().filter(|(model, _)| model == workers.recognizer_name()) {
            Some((_, adapter)) => {
                Ok(workers.with(Arc::new(self.parakeet(report)?.adapted(adapter.clone()))))
            }
            None => Ok(workers.clone()),
        }
    }

    /// The same threads, running Whisper in one language.
    pub(super) fn whisper(&self, language: Language, report: &Report) -> Result<Workers> {
        ensure!(
            Make::Whisper.knows(language),
            "neither recogniser knows {}; import a transcript instead",
            language.name()
        );
        self.speaking(&self.transcriber(report)?, language)
    }

    pub(super) fn speaking(&self, model: &Arc<Whisper>, language: Language) -> Result<Workers> {
        let lacks = || format!("this Whisper model lacks {}", language.name());
        self.running(model.speaking(language).with_context(lacks)?)
    }

    pub(super) fn transcriber(&self, report: &Report) -> Result<Arc<Whisper>> {
        once(&self.transcriber, || self.load(&self.whisper, report)).cloned()
    }

    /// A Whisper that is quick to fetch and to run or, failing that, the transcriber if it is at hand.
    pub(super) fn scout(&self, report: &Report) -> Result<Arc<Whisper>> {
        if self.whisper != Size::Turbo {
            return self.transcriber(report);
        }
        let load = || {
            self.load(&Size::Base, report).or_else(|cause| {
                let ready = Size::Turbo.ready(self.source()?)?.ok_or(cause)?;
                once(&self.transcriber, || Ok(Arc::new(ready))).cloned()
            })
        };
        once(&self.scout, load).cloned()
    }

    fn load(&self, size: &Size, report: &Report) -> Result<Arc<Whisper>> {
        size.load(self.source()?, &mut |step| report.send(Event::Model(step))).map(Arc::new)
    }

    fn source(&self) -> Result<&ModelSource> {
        self.source.as_ref().context("this engine has only the recogniser that it was given")
    }

    fn running(&self, recognizer: Arc<dyn Recognizer>) -> Result<Workers> {
        match &mut *self.threads.lock().expect("starting threads does not panic") {
            Some(threads) => Ok(threads.with(recognizer)),
            none => Ok(none.insert(Workers::start(recognizer)?).clone()),
        }
    }
}

fn once<T>(cell: &Loaded<T>, load: impl FnOnce() -> Result<T>) -> Result<&T> {
    let loaded = cell.get_or_init(|| load().map_err(|error| format!("{error:#}")));
    loaded.as_ref().map_err(|cause| anyhow!("{cause}"))
}
