//! The connection to NATS, and moving files through it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::object_store::{self, InfoErrorKind, ObjectStore};
use async_nats::jetstream::stream::{self, RetentionPolicy, Stream};
use async_nats::{Client, ConnectOptions, ServerAddr, jetstream};
use percent_encoding::percent_decode_str;
use tokio::io::{AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::runtime::Runtime;

use super::PROTOCOL;

/// A download that brings nothing for this long has lost its broker.
const STALLED: Duration = Duration::from_secs(15);
/// Before something that failed is tried again.
pub const PAUSE: Duration = Duration::from_secs(1);
const WORKERS: &str = "workers";

#[derive(Clone, Default)]
pub struct Connection {
    /// One address or several, with commas between them.
    pub servers: String,
    /// A `.creds` file, with a user's JWT and seed.
    pub credentials: Option<PathBuf>,
    /// The authority that signed the broker's certificate.
    pub authority: Option<PathBuf>,
    /// A client's certificate and its key.
    pub identity: Option<(PathBuf, PathBuf)>,
}

pub struct Broker {
    pub(super) client: Client,
    pub(super) jetstream: jetstream::Context,
    pub(super) runtime: Runtime,
}

impl Broker {
    /// The first try must work. After that it reconnects for as long as it lives.
    pub fn connect(connection: &Connection) -> Result<Self> {
        let servers =
            connection.servers.split(',').map(|address| address.trim().parse::<ServerAddr>());
        let servers: Vec<_> = servers
            .collect::<Result<_, _>>()
            .context("the queue's address is not like nats://host:4222")?;
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        let connect = async {
            let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
            let mut options =
                match (servers[0].username().map(decoded), servers[0].password().map(decoded)) {
                    (Some(user), Some(password)) => {
                        ConnectOptions::with_user_and_password(user, password)
                    }
                    (Some(token), None) => ConnectOptions::with_token(token),
                    _ => ConnectOptions::new(),
                };
            if let Some(file) = &connection.credentials {
                options = options
                    .credentials_file(file)
                    .await
                    .with_context(|| format!("cannot read {}", file.display()))?;
            }
            if let Some(file) = connection.authority.clone() {
                options = options.add_root_certificates(file).require_tls(true);
            }
            if let Some((certificate, key)) = connection.identity.clone() {
                options = options.add_client_certificate(certificate, key).require_tls(true);
            }
            let client = options
                .name("hearken")
                .max_reconnects(None)
                .connect(&servers)
                .await
                .map_err(|error| anyhow::anyhow!("{error}"))?;
            let jetstream = jetstream::new(client.clone());
            // The library's own query wants fields that NATS 2.9 does not send.
            ensure!(
                client.request("$JS.API.INFO", Default::default()).await.is_ok(),
                "JetStream is not on there; start nats-server with --jetstream"
            );
            Ok((client, jetstream))
        };
        // The address may hold a password.
        let (client, jetstream) = runtime.block_on(connect).with_context(|| {
            format!("cannot use the queue at {}:{}", servers[0].host(), servers[0].port())
        })?;
        Ok(Self { client, jetstream, runtime })
    }

    pub(super) async fn queue(&self) -> Result<Stream> {
        let config = stream::Config {
            name: format!("hearken-{PROTOCOL}"),
            subjects: vec![format!("hearken.{PROTOCOL}.job.>")],
            retention: RetentionPolicy::WorkQueue,
            ..Default::default()
        };
        Ok(self.jetstream.get_or_create_stream(config).await?)
    }

    /// Sets how long a job stays with a worker that has fallen silent.
    pub(super) async fn open_to_workers(&self, claim: Duration) -> Result<()> {
        let config = pull::Config {
            durable_name: Some(WORKERS.into()),
            ack_wait: claim,
            max_ack_pending: -1,
            max_waiting: 100_000,
            ..Default::default()
        };
        Ok(self.queue().await?.create_consumer(config).await.map(drop)?)
    }

    pub(super) async fn jobs(&self) -> Result<PullConsumer> {
        Ok(self.jetstream.get_consumer_from_stream(WORKERS, format!("hearken-{PROTOCOL}")).await?)
    }

    pub(super) async fn make_bucket(&self, bucket: &str) -> Result<Bucket> {
        if let Ok(known) = self.bucket(bucket).await {
            return Ok(known);
        }
        let config = object_store::Config { bucket: bucket.into(), ..Default::default() };
        Ok(Bucket(self.jetstream.create_object_store(config).await?))
    }

    pub(super) async fn bucket(&self, bucket: &str) -> Result<Bucket> {
        Ok(Bucket(self.jetstream.get_object_store(bucket).await?))
    }
}

#[derive(Clone)]
pub struct Bucket(pub ObjectStore);

impl Bucket {
    pub async fn has(&self, name: &str) -> Result<bool> {
        match self.0.info(name).await {
            Err(error) if error.kind() == InfoErrorKind::NotFound => Ok(false),
            info => Ok(!info?.deleted),
        }
    }

    pub async fn put(&self, name: &str, mut content: &[u8]) -> Result<()> {
        Ok(self.0.put(name, &mut content).await.map(drop)?)
    }

    pub async fn put_file(&self, name: &str, file: std::fs::File) -> Result<()> {
        Ok(self.0.put(name, &mut tokio::fs::File::from_std(file)).await.map(drop)?)
    }

    pub async fn read<T: serde::de::DeserializeOwned>(&self, name: &str) -> Result<T> {
        let mut bytes = Vec::new();
        self.copy(name, &mut bytes).await?;
        Ok(serde_json::from_slice(&bytes)?)
    }

    /// The file appears whole or not at all.
    pub async fn download(&self, name: &str, target: &Path) -> Result<()> {
        let partial = target.with_added_extension("part");
        self.copy(name, &mut tokio::fs::File::create(&partial).await?).await?;
        Ok(crate::files::commit(&partial, target)?)
    }

    /// The library checks the object's hash as it comes.
    async fn copy(&self, name: &str, out: &mut (impl AsyncWrite + Unpin)) -> Result<()> {
        let (mut object, mut buffer) = (self.0.get(name).await?, vec![0; 1 << 17]);
        loop {
            match tokio::time::timeout(STALLED, object.read(&mut buffer)).await?? {
                0 => return Ok(out.flush().await?),
                count => out.write_all(&buffer[..count]).await?,
            }
        }
    }
}
