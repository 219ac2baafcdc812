//! The recognisers and their threads, each started only when there is something for it to hear.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};

use super::AsrOptions;
use super::loaded::Loaded;
use super::remote::Dispatcher;
use super::{Event, JobSpec, Report};
use crate::asr::parakeet::Parakeet;
use crate::asr::whisper::{Size, Whisper};
use crate::asr::{AsrThreads, Recognizer, RecognizerKind};
use crate::fault::MachineFailure;
use crate::lm::NeuralLm;
use crate::nn::ModelSource;
use crate::text::Language;

#[derive(Default)]
pub struct Engine {
    source: Option<ModelSource>,
    /// A copy of the neural language model's files, to use instead of downloading them.
    neural_lm_folder: Option<PathBuf>,
    options: AsrOptions,
    whisper: Size,
    dispatcher: Option<Arc<Dispatcher>>,
    model: Loaded<Parakeet>,
    threads: Mutex<Option<AsrThreads>>,
    parakeet: Loaded<AsrThreads>,
    transcriber: Loaded<Arc<Whisper>>,
    scout: Loaded<Arc<Whisper>>,
    neural_lm: Loaded<Arc<NeuralLm>>,
}

impl Engine {
    pub fn new(source: ModelSource, whisper: Size, options: AsrOptions) -> Self {
        Self { source: Some(source), whisper, options, ..Self::default() }
    }

    pub fn with_neural_lm_in(self, neural_lm_folder: Option<PathBuf>) -> Self {
        Self { neural_lm_folder, ..self }
    }

    /// An ingest then has workers hear its recordings.
    pub fn dispatching(self, dispatcher: Option<Arc<Dispatcher>>) -> Self {
        Self { dispatcher, ..self }
    }

    pub fn dispatcher(&self) -> Option<&Dispatcher> {
        self.dispatcher.as_deref()
    }

    /// It takes Parakeet's place, and hears every recording.
    pub fn with_recognizer(recognizer: Arc<dyn Recognizer>) -> Result<Self> {
        let options =
            AsrOptions { recognizer: Some(RecognizerKind::Parakeet), ..AsrOptions::default() };
        Ok(Self { parakeet: AsrThreads::start(recognizer)?.into(), options, ..Self::default() })
    }

    pub fn options(&self) -> AsrOptions {
        self.options
    }

    /// Loads the model that every recording needs. Without it the run cannot go on.
    pub fn start(&self, report: &Report) -> Result<()> {
        let AsrOptions { recognizer, language, .. } = self.options;
        match (recognizer.or(language.map(RecognizerKind::best_for)), language) {
            (Some(RecognizerKind::Whisper), language) => {
                self.whisper(language.unwrap_or_default(), report).map(drop)
            }
            _ => self.threads(report).map(drop),
        }
    }

    /// The threads, running Parakeet.
    pub fn threads(&self, report: &Report) -> Result<&AsrThreads> {
        let start = || self.running(Arc::new(self.parakeet(report)?.clone()));
        Ok(self.parakeet.get_or_load(start).map_err(MachineFailure::new)?)
    }

    pub fn parakeet(&self, report: &Report) -> Result<&Parakeet> {
        self.model.get_or_load(|| self.source()?.load(&mut |step| report.send(Event::Model(step))))
    }

    /// The same, with the spec's adapter if that fits the model.
    pub(super) fn parakeet_for(&self, spec: &JobSpec, report: &Report) -> Result<AsrThreads> {
        let threads = self.threads(report)?;
        match spec.adapter.as_ref().filter(|adapter| adapter.model == threads.recognizer_name()) {
            Some(adapter) => {
                Ok(threads.with(Arc::new(self.parakeet(report)?.adapted(adapter.weights.clone()))))
            }
            None => Ok(threads.clone()),
        }
    }

    /// The same threads, running Whisper in one language.
    pub(super) fn whisper(&self, language: Language, report: &Report) -> Result<AsrThreads> {
        ensure!(
            RecognizerKind::Whisper.knows(language),
            "neither recogniser knows {}; import a transcript instead",
            language.name()
        );
        self.speaking(&self.transcriber(report)?, language)
    }

    pub(super) fn speaking(&self, model: &Arc<Whisper>, language: Language) -> Result<AsrThreads> {
        let lacks = || format!("this Whisper model lacks {}", language.name());
        self.running(model.speaking(language).with_context(lacks)?)
    }

    pub(super) fn transcriber(&self, report: &Report) -> Result<Arc<Whisper>> {
        self.transcriber.get_or_load(|| self.load(&self.whisper, report)).cloned()
    }

    /// A Whisper that is quick to fetch and to run or, failing that, the transcriber if it is at hand.
    pub(super) fn scout(&self, report: &Report) -> Result<Arc<Whisper>> {
        if self.whisper != Size::Turbo {
            return self.transcriber(report);
        }
        let load = || {
            self.load(&Size::Base, report).or_else(|cause| {
                let ready = Size::Turbo.ready(self.source()?)?.ok_or(cause)?;
                self.transcriber.get_or_load(|| Ok(Arc::new(ready))).cloned()
            })
        };
        self.scout.get_or_load(load).cloned()
    }

    pub(super) fn neural_lm(&self, report: &Report) -> Result<Arc<NeuralLm>> {
        let load = || {
            let source =
                ModelSource { folder: self.neural_lm_folder.clone(), ..self.source()?.clone() };
            source.load(&mut |step| report.send(Event::Model(step))).map(Arc::new)
        };
        self.neural_lm.get_or_load(load).cloned()
    }

    fn load(&self, size: &Size, report: &Report) -> Result<Arc<Whisper>> {
        size.load(self.source()?, &mut |step| report.send(Event::Model(step))).map(Arc::new)
    }

    fn source(&self) -> Result<&ModelSource> {
        self.source.as_ref().context("this engine has only the recogniser that it was given")
    }

    fn running(&self, recognizer: Arc<dyn Recognizer>) -> Result<AsrThreads> {
        match &mut *self.threads.lock().expect("starting threads does not panic") {
            Some(threads) => Ok(threads.with(recognizer)),
            none => Ok(none.insert(AsrThreads::start(recognizer)?).clone()),
        }
    }
}
