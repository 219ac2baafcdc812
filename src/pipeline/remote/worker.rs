//! A worker: taking jobs from the queue, and keeping its claim on each while it runs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use async_nats::jetstream::message::{AckKind, Message};
use futures_util::StreamExt;
use tempfile::TempDir;

use super::broker::{Bucket, PAUSE};
use super::scratch::Scratch;
use super::{Broker, Outcome, PackedSpec, Ticket, buckets};
use crate::asr::parakeet::Adapter;
use crate::fault::{BadFile, MachineFailure, blame, catch_panic};
use crate::pipeline::FittedAdapter;
use crate::pipeline::fusion::PackedModels;
use crate::pipeline::{
    self, Engine, Event, JobSpec, NoCheckpoint, Recognised, Report, Sound, Tracker,
};

const KEEP_ALIVE: Duration = Duration::from_secs(1);
const ASK_EVERY: Duration = Duration::from_secs(5);
/// A file is given up when it fails on this try, or when it has been handed out this often.
const TRIES: i64 = 3;
const MOST_DELIVERIES: i64 = 8;
/// A worker whose disk is full, or that cannot start ffmpeg, must not use up the tries of every job in the queue.
const REST: Duration = Duration::from_secs(600);
const MODELS_KEPT_FOR: Duration = Duration::from_secs(3_600);

/// Does what a spec asks with a file.
pub type Transcribe = Box<dyn Fn(&JobSpec, &Path) -> Result<Recognised> + Send + Sync>;

/// Loads the model first, so that a machine that cannot have it takes no job.
pub fn transcribing_with(engine: Engine, report: &Report) -> Result<Transcribe> {
    engine.start(report)?;
    Ok(Box::new(move |spec, audio| {
        let notes = Mutex::new(Vec::new());
        let keep = |event: Event| {
            if let Event::Note(note) = event {
                notes.lock().expect("noting does not panic").push(note.message.clone());
            }
        };
        let report = Report::new(&keep);
        let tracker = Tracker::new([audio], &report);
        let mut recognised = pipeline::run(
            Sound::file(audio),
            spec,
            &NoCheckpoint,
            &engine,
            &mut tracker.begin(audio),
        )?;
        recognised.notes.splice(..0, notes.lock().expect("noting does not panic").drain(..));
        Ok(recognised)
    }))
}

pub struct Worker {
    broker: Broker,
    transcribe: Transcribe,
    scratch: Mutex<Arc<Scratch>>,
    /// By subject. None once it has stopped.
    claims: Mutex<Option<HashMap<String, Message>>>,
}

impl Worker {
    pub fn new(broker: Broker, transcribe: Transcribe) -> Result<Self> {
        let scratch = Mutex::new(Scratch::new()?.into());
        Ok(Self { broker, transcribe, scratch, claims: Mutex::new(Some(HashMap::new())) })
    }

    fn scratch(&self) -> std::io::Result<Arc<Scratch>> {
        let mut scratch = self.scratch.lock().expect("never held across a panic");
        if !scratch.is_there() {
            *scratch = Scratch::new()?.into();
        }
        Ok(scratch.clone())
    }

    fn claims(&self) -> std::sync::MutexGuard<'_, Option<HashMap<String, Message>>> {
        self.claims.lock().expect("never held across a panic")
    }

    /// Does one job after another until [`Self::stop`]. Several threads may call it.
    pub fn work(&self) {
        let mut is_waiting = false;
        while self.claims().is_some() {
            let done = self.next().and_then(|job| job.map_or(Ok(()), |job| self.claim(job)));
            if let Err(error) = &done {
                if !is_waiting {
                    tracing::warn!("waiting for the queue: {error:#}");
                }
                std::thread::sleep(if MachineFailure::is_behind(error) { REST } else { PAUSE });
            }
            is_waiting = done.is_err();
        }
    }

    /// Hands its jobs back, so that others need not wait for the claims to lapse.
    pub fn stop(&self) {
        let claims = self.claims().take().unwrap_or_default();
        let give_back = async {
            for message in claims.values() {
                let _ = message.ack_with(AckKind::Nak(None)).await;
            }
            self.broker.client.flush().await
        };
        let _ = self
            .broker
            .runtime
            .block_on(async { tokio::time::timeout(ASK_EVERY, give_back).await });
        let _ = self.scratch().and_then(|scratch| std::fs::remove_dir_all(scratch.path()));
    }

    fn next(&self) -> Result<Option<Message>> {
        // A machine that has nowhere to put a job takes none.
        self.scratch()?;
        self.broker.runtime.block_on(async {
            let jobs = self.broker.jobs().await?;
            let mut one = jobs.batch().max_messages(1).expires(ASK_EVERY).messages().await?;
            one.next().await.transpose().map_err(|error| anyhow!(error))
        })
    }

    fn claim(&self, message: Message) -> Result<()> {
        let (runtime, subject, alive) =
            (&self.broker.runtime, message.subject.to_string(), message.clone());
        self.claims()
            .iter_mut()
            .for_each(|claims| drop(claims.insert(subject.clone(), message.clone())));
        let keeping = runtime.spawn(async move {
            loop {
                tokio::time::sleep(KEEP_ALIVE).await;
                let _ = alive.ack_with(AckKind::Progress).await;
            }
        });
        let delivered = message.info().map_or(1, |info| info.delivered);
        let done = serde_json::from_slice(&message.payload)
            .map_or(Ok(true), |ticket| self.carry_out(&ticket, delivered));
        keeping.abort();
        self.claims().iter_mut().for_each(|claims| drop(claims.remove(&subject)));
        let answer =
            if matches!(done, Ok(true)) { AckKind::Ack } else { AckKind::Nak(Some(PAUSE)) };
        runtime.block_on(message.ack_with(answer)).map_err(|error| anyhow!(error))?;
        done.map(drop)
    }

    /// Whether the job may leave the queue. If it does so without a result, the server sends it anew.
    fn carry_out(&self, ticket: &Ticket, delivered: i64) -> Result<bool> {
        let (runtime, job) = (&self.broker.runtime, &ticket.job);
        let Ok(jobs) = runtime.block_on(self.broker.bucket(&buckets(&ticket.archive)[0])) else {
            return Ok(true);
        };
        let is_wanted = || {
            runtime.block_on(async {
                anyhow::Ok(
                    jobs.has(&ticket.object("spec")).await?
                        && !jobs.has(&ticket.object("result")).await?,
                )
            })
        };
        if !is_wanted()? {
            return Ok(true);
        }
        let outcome: Outcome = if delivered > MOST_DELIVERIES {
            Err(format!(
                "set aside, since {MOST_DELIVERIES} workers were lost on it; it may need more memory or disk"
            ))
        } else {
            let scratch = self.scratch()?;
            let (folder, start) = (TempDir::new_in(scratch.path())?, Instant::now());
            let Some((spec, audio)) = self.fetch(ticket, &jobs, &scratch, folder.path())? else {
                return Ok(true);
            };
            tracing::info!(job, delivered, "started");
            match blame(catch_panic(|| (self.transcribe)(&spec, &audio)))? {
                Ok(recognised) => {
                    tracing::info!(
                        job,
                        audio_ms = recognised.transcript.duration_ms,
                        ms = start.elapsed().as_millis() as u64,
                        "finished"
                    );
                    Ok(recognised)
                }
                Err(BadFile(cause)) if delivered < TRIES || self.claims().is_none() => {
                    tracing::warn!(job, "failed, and goes back to the queue: {cause:#}");
                    return Ok(false);
                }
                Err(BadFile(cause)) => Err(format!("set aside after {delivered} tries: {cause:#}")),
            }
        };
        // The broker may be away just now, and hours of work are worth waiting for it.
        let (bytes, since) = (serde_json::to_vec(&outcome)?, Instant::now());
        let deliver = || match is_wanted()? {
            true => runtime.block_on(jobs.put(&ticket.object("result"), &bytes)),
            false => Ok(()),
        };
        while let Err(error) = deliver() {
            if self.broker.client.connection_state() == async_nats::connection::State::Connected
                && since.elapsed() > 6 * ASK_EVERY
            {
                return Err(error);
            }
            std::thread::sleep(PAUSE);
        }
        runtime.block_on(async {
            Ok(self
                .broker
                .client
                .publish(ticket.subject("done"), Default::default())
                .await
                .map(|()| true)?)
        })
    }

    /// None if the broker lacks some of it.
    fn fetch(
        &self,
        ticket: &Ticket,
        jobs: &Bucket,
        scratch: &Scratch,
        folder: &Path,
    ) -> Result<Option<(JobSpec, PathBuf)>> {
        let runtime = &self.broker.runtime;
        let PackedSpec { extension, options, languages, models, adapter } =
            runtime.block_on(jobs.read(&ticket.object("spec")))?;
        let audio = folder
            .join(format!("audio.{}", extension.replace(|c: char| !c.is_ascii_alphanumeric(), "")));
        if !runtime.block_on(jobs.has(&ticket.object("audio")))? {
            return Ok(None);
        }
        runtime.block_on(jobs.download(&ticket.object("audio"), &audio))?;

        let (mut kept, shelf) =
            (scratch.models.lock().expect("fetching does not panic"), scratch.path());
        for (old, _) in kept.extract_if(|_, used| used.elapsed() > MODELS_KEPT_FOR) {
            let _ = (std::fs::remove_file(&old), std::fs::remove_dir_all(old.with_extension("")));
        }
        for name in models
            .iter()
            .flat_map(PackedModels::files)
            .chain(adapter.iter().map(|(_, name)| name.clone()))
        {
            let is_plain =
                name.starts_with(|c: char| c.is_ascii_hexdigit()) && !name.contains(['/', '\\']);
            anyhow::ensure!(is_plain, "the spec names the file \"{name}\"");
            if !shelf.join(&name).exists() {
                let Ok(models) = runtime.block_on(self.broker.bucket(&buckets(&ticket.archive)[1]))
                else {
                    return Ok(None);
                };
                if !runtime.block_on(models.has(&name))? {
                    return Ok(None);
                }
                runtime.block_on(models.download(&name, &shelf.join(&name)))?;
            }
            kept.insert(shelf.join(name), Instant::now());
        }
        let read = |(model, name): (String, String)| {
            let weights = Adapter::from_bytes(&std::fs::read(shelf.join(name))?)?.into();
            anyhow::Ok(FittedAdapter { model, weights })
        };
        let (models, adapter) = (
            models.map(|models| models.unpack(shelf)).transpose()?,
            adapter.map(read).transpose()?,
        );
        Ok(Some((JobSpec { options, languages, models, adapter }, audio)))
    }
}
