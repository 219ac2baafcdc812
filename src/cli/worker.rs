//! `hearken worker`

use std::sync::Arc;

use anyhow::{Context, Result};
use clap::Args;

use super::console::watching;
use super::daemon::{Logging, Queueing, told_to_stop};
use super::{AsrArgs, Common, Outcome};
use crate::audio::require_ffmpeg;
use crate::pipeline::remote;
use crate::pipeline::remote::transcribing_with;

#[derive(Args)]
pub struct Worker {
    /// Recordings to hear at once. They share all the cores
    #[arg(long, value_name = "N", env = "HEARKEN_JOBS", default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..))]
    jobs: u8,
    #[command(flatten)]
    logging: Logging,
    #[command(flatten)]
    queueing: Queueing,
}

impl Worker {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        self.logging.start();
        require_ffmpeg()?;
        let broker =
            self.queueing.broker()?.context("name the queue with --queue nats://HOST:4222")?;
        let (transcribe, _) =
            watching(|report| transcribing_with(common.engine(&AsrArgs::default())?, report))?;
        let worker = Arc::new(remote::Worker::new(broker, transcribe)?);
        for worker in std::iter::repeat_n(worker.clone(), self.jobs.into()) {
            std::thread::spawn(move || worker.work());
        }
        tracing::info!("waiting for jobs");
        tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?
            .block_on(told_to_stop());
        tracing::info!("stopping");
        worker.stop();
        Ok(Outcome::Clean)
    }
}
