//! What `serve` and `worker` share: the log, the queue's address, and being told to stop.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::pipeline::remote::{Broker, Connection, Dispatcher, Limits};

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

#[derive(Args)]
pub struct Logging {
    /// The form of the log, which goes to stderr
    #[arg(
        long,
        value_enum,
        ignore_case = true,
        env = "HEARKEN_LOG_FORMAT",
        default_value = "text"
    )]
    log_format: LogFormat,
    /// The least that is logged: error, warn or info
    #[arg(long, value_name = "LEVEL", env = "HEARKEN_LOG_LEVEL", default_value = "info")]
    log_level: Level,
}

impl Logging {
    pub fn start(&self) {
        super::console::leave_to_log();
        let own = Targets::new().with_target("hearken", self.log_level);
        let lines = tracing_subscriber::fmt::layer()
            .with_writer(std::io::stderr)
            .with_target(false)
            .log_internal_errors(false);
        let log = tracing_subscriber::registry().with(own);
        match self.log_format {
            LogFormat::Text => log.with(lines).init(),
            LogFormat::Json => log.with(lines.json().flatten_event(true)).init(),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Options for workers and their queue")]
pub struct Queueing {
    /// A NATS server with JetStream, such as nats://host:4222 or tls://user:password@host
    #[arg(long, value_name = "URL", env = "HEARKEN_QUEUE", hide_env_values = true)]
    queue: Option<String>,
    /// A NATS .creds file
    #[arg(long, value_name = "FILE", env = "HEARKEN_QUEUE_CREDENTIALS")]
    queue_credentials: Option<PathBuf>,
    /// The certificate of the authority that signed the NATS server's
    #[arg(long, value_name = "FILE", env = "HEARKEN_QUEUE_CA")]
    queue_ca: Option<PathBuf>,
    /// A client certificate, if the NATS server asks for one
    #[arg(long, value_name = "FILE", env = "HEARKEN_QUEUE_CERT")]
    queue_cert: Option<PathBuf>,
    /// That certificate's key, unless it is in the same file
    #[arg(long, value_name = "FILE", env = "HEARKEN_QUEUE_KEY")]
    queue_key: Option<PathBuf>,
}

impl Queueing {
    pub fn broker(&self) -> Result<Option<Broker>> {
        let Some(servers) = self.queue.clone().filter(|servers| !servers.is_empty()) else {
            return Ok(None);
        };
        for file in [&self.queue_credentials, &self.queue_ca, &self.queue_cert, &self.queue_key]
            .into_iter()
            .flatten()
        {
            std::fs::File::open(file).with_context(|| format!("cannot read {}", file.display()))?;
        }
        let identity = self.queue_cert.clone().map(|certificate| {
            (certificate.clone(), self.queue_key.clone().unwrap_or(certificate))
        });
        let (credentials, authority) = (self.queue_credentials.clone(), self.queue_ca.clone());
        Broker::connect(&Connection { servers, credentials, authority, identity }).map(Some)
    }
}

#[derive(Args)]
pub struct Dispatching {
    #[command(flatten)]
    queueing: Queueing,
    /// The most recordings that are with workers or wait for one. Make it three times their number
    #[arg(long, value_name = "N", env = "HEARKEN_QUEUE_RECORDINGS", default_value_t = 300, value_parser = clap::value_parser!(u16).range(1..=5000))]
    queue_recordings: u16,
    /// The most audio that the queue holds
    #[arg(long, value_name = "MB", env = "HEARKEN_QUEUE_MEGABYTES", default_value_t = 20_000, value_parser = clap::value_parser!(u32).range(1..))]
    queue_megabytes: u32,
    /// How long a worker may be silent before its job goes to another
    #[arg(long, value_name = "SECONDS", env = "HEARKEN_QUEUE_CLAIM", default_value_t = 60, value_parser = clap::value_parser!(u32).range(3..))]
    queue_claim: u32,
}

impl Dispatching {
    pub fn dispatcher(&self, archive: &std::path::Path) -> Result<Option<Arc<Dispatcher>>> {
        let claim = Duration::from_secs(self.queue_claim.into());
        let limits = Limits {
            recordings: self.queue_recordings.into(),
            megabytes: self.queue_megabytes,
            claim,
        };
        self.queueing
            .broker()?
            .map(|broker| Dispatcher::new(broker, archive, limits).map(Arc::new))
            .transpose()
    }
}

/// Is done at Ctrl-C, or when a service manager asks. It must first be polled within a runtime.
pub async fn told_to_stop() {
    #[cfg(unix)]
    if let Ok(mut terminate) =
        tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())
    {
        return tokio::select! {
            _ = terminate.recv() => (),
            _ = tokio::signal::ctrl_c() => (),
        };
    }
    let _ = tokio::signal::ctrl_c().await;
}
