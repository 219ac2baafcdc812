//! Recognition on other machines, through NATS JetStream.
//!
//! A job's spec and its audio are objects, and a message in a work queue names them. The broker is never
//! the truth: the server sends again whatever has neither a result nor a place in the queue.

mod broker;
mod dispatcher;
pub mod scratch;
mod worker;

use serde::{Deserialize, Serialize};

use super::fusion::PackedModels;
use super::{AsrOptions, Recognised};
use crate::text::Language;
pub use broker::{Broker, Connection};
pub use dispatcher::{Dispatcher, Limits};
pub use worker::{Transcribe, Worker, transcribing_with};

/// Raise this with any change to what travels. Each version has a queue of its own.
const PROTOCOL: u32 = 2;

/// The message that waits in the queue. The same spec for the same sound has the same one.
#[derive(Clone, Serialize, Deserialize)]
struct Ticket {
    archive: String,
    job: String,
}

impl Ticket {
    fn subject(&self, kind: &str) -> String {
        format!("hearken.{PROTOCOL}.{kind}.{}.{}", self.archive, self.job)
    }

    fn object(&self, part: &str) -> String {
        format!("{}/{part}", self.job)
    }
}

/// The buckets of an archive: for its jobs, and for its models.
fn buckets(archive: &str) -> [String; 2] {
    ["jobs", "models"].map(|kind| format!("hearken-{archive}-{kind}"))
}

/// A [`super::JobSpec`], with names in the place of its large files.
#[derive(Serialize, Deserialize)]
struct PackedSpec {
    /// The audio's, by which ffmpeg tells some formats.
    extension: String,
    options: AsrOptions,
    languages: Vec<Language>,
    models: Option<PackedModels>,
    /// The model that it fits, and its file.
    adapter: Option<(String, String)>,
}

/// A transcript, or why the file was given up.
type Outcome = Result<Recognised, String>;
