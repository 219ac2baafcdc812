//! The server's side: sending a recording away, and waiting for its transcript.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use async_nats::jetstream::consumer;
use async_nats::jetstream::stream::LastRawMessageErrorKind;
use futures_util::StreamExt;
use tokio::sync::Semaphore;

use super::broker::{Bucket, PAUSE};
use super::{Broker, Outcome, PackedSpec, Ticket, buckets};
use crate::fault::MachineFailure;
use crate::files::{fingerprint, lock, open_lock, private_temporary_folder, random_hex};
use crate::pipeline::fusion::FileWriter;
use crate::pipeline::{FittedAdapter, JobSpec, Recognised};

/// How often a job is looked at, in case the news of it was lost.
const LOOK_EVERY: Duration = Duration::from_secs(5);
const UPLOADS_AT_ONCE: usize = 8;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Recordings that are sent and not yet back.
    pub recordings: usize,
    /// Their audio. A larger file goes alone.
    pub megabytes: u32,
    /// How long a job stays with a worker that has fallen silent.
    pub claim: Duration,
}

pub struct Dispatcher {
    broker: Broker,
    pub limits: Limits,
    /// Tells this archive from others on the same broker.
    archive: String,
    room: Semaphore,
    uploads: Semaphore,
    /// The models that have been needed since the last tidying.
    models: Mutex<HashSet<String>>,
    model_turn: tokio::sync::Mutex<()>,
    lacks_workers: AtomicBool,
    runs: std::path::PathBuf,
}

/// The recording's own fault, which trying again would not mend.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
struct Lasting(anyhow::Error);

impl Dispatcher {
    pub fn new(broker: Broker, folder: &Path, limits: Limits) -> Result<Self> {
        fs::create_dir_all(folder)?;
        let (name, _alone) = (folder.join("queue-name"), lock(&folder.join("queue-name.lock"))?);
        if fs::read(&name).unwrap_or_default().is_empty() {
            fs::write(&name, random_hex::<8>()?)?;
        }
        broker
            .runtime
            .block_on(broker.open_to_workers(limits.claim))
            .context("cannot set up the queue")?;
        // Each recording that is away holds the database and a lock open.
        #[cfg(unix)]
        let _ = rlimit::increase_nofile_limit(1024 + 8 * limits.recordings as u64);
        Ok(Self {
            broker,
            limits,
            archive: fs::read_to_string(name)?,
            room: Semaphore::new(limits.megabytes as usize),
            uploads: Semaphore::new(UPLOADS_AT_ONCE),
            models: Mutex::default(),
            model_turn: Default::default(),
            lacks_workers: AtomicBool::new(false),
            runs: folder.join("dispatch.lock"),
        })
    }

    /// Runs an ingest. The last of an archive's to finish clears the broker of whatever kills have left.
    pub fn during<T>(&self, run: impl FnOnce() -> Result<T>) -> Result<T> {
        let runs = open_lock(&self.runs)?;
        runs.lock_shared()?;
        let result = run()?;
        runs.unlock()?;
        if runs.try_lock().is_ok()
            && let Err(error) = self.broker.runtime.block_on(self.tidy())
        {
            tracing::warn!("cannot tidy the queue: {error:#}");
        }
        Ok(result)
    }

    async fn tidy(&self) -> Result<()> {
        let every = Ticket { archive: self.archive.clone(), job: "*".into() };
        self.broker.queue().await?.purge().filter(every.subject("job")).await?;
        let ([jobs, models], used) = (
            buckets(&self.archive),
            std::mem::take(&mut *self.models.lock().expect("no job panicked")),
        );
        if self.broker.bucket(&jobs).await.is_ok() {
            self.broker.jetstream.delete_object_store(jobs).await?;
        }
        // Models stay for the next run, except those that this one had no use for.
        if let Ok(Bucket(models)) = self.broker.bucket(&models).await
            && !used.is_empty()
        {
            let names: Vec<_> = models.list().await?.collect().await;
            for old in names.into_iter().flatten().filter(|object| !used.contains(&object.name)) {
                models.delete(old.name).await?;
            }
        }
        Ok(())
    }

    /// Has a worker transcribe `audio`, for as long as that takes. The result stays with the broker until
    /// `store` has returned, so a server that is killed finds it there.
    pub fn transcribe<T>(
        &self,
        spec: &JobSpec,
        audio: &Path,
        sound_hash: &str,
        store: impl FnOnce(Result<Recognised>) -> T,
    ) -> Result<T> {
        let (models, mut files) = spec.models.as_ref().map(|models| models.pack()).unzip();
        let adapter = spec.adapter.as_ref().map(|FittedAdapter { model, weights }| {
            let name = format!("{}.adapter", weights.version());
            files
                .get_or_insert_default()
                .insert(name.clone(), Box::new(|path| Ok(fs::write(path, weights.to_bytes())?)));
            (model.clone(), name)
        });
        let extension = audio.extension().unwrap_or_default().to_string_lossy().into();
        let sent = serde_json::to_string(&PackedSpec {
            extension,
            options: spec.options,
            languages: spec.languages.clone(),
            models,
            adapter,
        })?;
        let ticket =
            Ticket { archive: self.archive.clone(), job: fingerprint(&[sound_hash, &sent]) };
        let files = files.unwrap_or_default();
        self.models.lock().expect("no job panicked").extend(files.keys().cloned());

        let megabytes = audio.metadata().context("cannot read it")?.len().div_ceil(1_000_000);
        let (runtime, mut has_complained) = (&self.broker.runtime, false);
        let _room = runtime
            .block_on(self.room.acquire_many(megabytes.min(self.limits.megabytes.into()) as u32))?;
        let (jobs, outcome) = loop {
            match runtime.block_on(self.see_through(&ticket, &sent, audio, &files)) {
                Ok(done) => break done,
                Err(error) if error.is::<Lasting>() || error.is::<MachineFailure>() => {
                    return Err(error);
                }
                Err(error) if !std::mem::replace(&mut has_complained, true) => {
                    tracing::warn!("waiting for the queue: {error:#}")
                }
                Err(_) => {}
            }
            std::thread::sleep(PAUSE);
        };
        let stored = store(outcome.map_err(|reason| anyhow!("{reason}")));
        for part in ["audio", "spec", "result"] {
            // What is left is tidied at the end of the run.
            let _ = runtime.block_on(jobs.0.delete(ticket.object(part)));
        }
        Ok(stored)
    }

    async fn see_through(
        &self,
        ticket: &Ticket,
        sent: &str,
        audio: &Path,
        files: &BTreeMap<String, FileWriter<'_>>,
    ) -> Result<(Bucket, Outcome)> {
        let mut news = self.broker.client.subscribe(ticket.subject("done")).await?;
        let (queue, jobs) = (
            self.broker.queue().await?,
            self.broker.make_bucket(&buckets(&self.archive)[0]).await?,
        );
        loop {
            // In this order, since a worker stores its result before it leaves the queue.
            let is_queued =
                match queue.get_last_raw_message_by_subject(&ticket.subject("job")).await {
                    Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => false,
                    found => found.map(|_| true)?,
                };
            if jobs.has(&ticket.object("result")).await? {
                let outcome = jobs.read(&ticket.object("result")).await?;
                return Ok((jobs, outcome));
            }
            if !is_queued {
                self.send_models(files).await?;
                let _turn = self.uploads.acquire().await?;
                if !jobs.has(&ticket.object("audio")).await? {
                    let file = File::open(audio).context("cannot read it").map_err(Lasting)?;
                    jobs.put_file(&ticket.object("audio"), file).await?;
                }
                jobs.put(&ticket.object("spec"), sent.as_bytes()).await?;
                self.broker
                    .jetstream
                    .publish(ticket.subject("job"), serde_json::to_vec(ticket)?.into())
                    .await?
                    .await?;
            }
            if tokio::time::timeout(LOOK_EVERY, news.next()).await.is_err() {
                match self.broker.jobs().await {
                    Ok(workers) => self.note_absence(workers.cached_info()),
                    Err(_) => self.broker.open_to_workers(self.limits.claim).await?,
                }
            }
        }
    }

    fn note_absence(&self, workers: &consumer::Info) {
        let are_absent = workers.num_waiting + workers.num_ack_pending == 0;
        if !self.lacks_workers.swap(are_absent, Ordering::Relaxed) && are_absent {
            tracing::warn!("waiting for a worker; start one with `hearken worker --queue …`");
        }
    }

    async fn send_models(&self, files: &BTreeMap<String, FileWriter<'_>>) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let models = self.broker.make_bucket(&buckets(&self.archive)[1]).await?;
        for (name, write) in files {
            if !models.has(name).await? {
                let _alone = self.model_turn.lock().await;
                if !models.has(name).await? {
                    let folder =
                        private_temporary_folder("hearken-").map_err(MachineFailure::new)?;
                    write(&folder.path().join(name))
                        .context("cannot pack its models")
                        .map_err(MachineFailure::new)?;
                    models.put_file(name, File::open(folder.path().join(name))?).await?;
                }
            }
        }
        Ok(())
    }
}
