//! The recogniser and its threads, started only when there is something to transcribe.

use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow};

use super::{Event, Report};
use crate::asr::parakeet::Parakeet;
use crate::asr::{Recognizer, Workers};
use crate::nn::ModelSource;

pub struct Engine {
    source: Option<ModelSource>,
    workers: OnceLock<Result<Workers, String>>,
}

impl Engine {
    pub fn new(source: ModelSource) -> Self {
        Self { source: Some(source), workers: OnceLock::new() }
    }

    pub fn with_recognizer(recognizer: Arc<dyn Recognizer>) -> Result<Self> {
        Ok(Self { source: None, workers: Ok(Workers::start(recognizer)?).into() })
    }

    pub(super) fn workers(&self, report: &Report) -> Result<&Workers> {
        let start = || {
            let source = self.source.as_ref().expect("an engine has a source or is running");
            Workers::start(Arc::new(
                source.load::<Parakeet>(&mut |step| report.send(Event::Model(step)))?,
            ))
        };
        let workers = self.workers.get_or_init(|| start().map_err(|error| format!("{error:#}")));
        workers.as_ref().map_err(|cause| anyhow!("{cause}"))
    }
}
