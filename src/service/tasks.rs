//! What `serve` does in the background. Each task looks for its work, and does all that there is.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::sequel;
use super::supervisor::{Next, Supervisor};
use crate::archive::{Archive, today};
use crate::focus::ModelKeeper;
use crate::ingest::upgrade::{Sounds, compare_sounds};
use crate::ingest::{sweep_partial_uploads, work_through};
use crate::pipeline::{Engine, Event, Report};
use crate::search::Index;
use crate::search::semantic::meaning::Embedding;

/// What a failure to embed comes to.
pub const WORDS_ALONE: &str = "New transcripts are searched by their words alone for now";

/// What the tasks need from the command that starts them.
pub struct Background {
    pub index: Arc<Index>,
    /// Called for each run of jobs, so that the model's memory is given back when the queue is empty.
    pub engine: Box<dyn Fn() -> Result<Engine> + Send>,
    pub show: Arc<dyn Fn(Event) + Send + Sync>,
    pub show_embedding: Box<dyn FnMut(Embedding) + Send>,
}

impl Background {
    pub fn start(self, folder: &Path) -> Result<Supervisor> {
        let Self { index, engine, show, show_embedding } = self;
        let (archive, watched) = (Archive::open(folder)?, index.clone());
        sweep_partial_uploads(&archive);
        let (mut keeper, show_training) = (ModelKeeper::new(&archive), show.clone());
        // Vectors that have been deleted are made again.
        let supervisor = Supervisor::watching(archive, move || watched.lacks_vectors())?;
        supervisor.spawn("index", follow_changes(index.clone()))?;
        supervisor.spawn("models", move |archive| {
            keeper.update(archive, &mut |name| show_training(Event::Training(name)))?;
            Ok(Next::AfterChange)
        })?;
        supervisor.spawn("embedding", embed(index, show_embedding))?;
        supervisor.spawn("queue", move |archive| {
            if archive.has_jobs_to_do()? {
                let worked = engine().and_then(|engine| work_through(archive, &engine));
                worked.context("the queue is held up")?;
            }
            Ok(Next::AfterChange)
        })?;
        supervisor.spawn("upgrade", move |archive| {
            compare_sounds(archive, Sounds::All, &Report::new(&*show)).map(|()| Next::Never)
        })?;
        Ok(supervisor)
    }
}

/// The sequel of what nobody waits for: a correction, a queued job, a date, or a killed command.
fn follow_changes(index: Arc<Index>) -> impl FnMut(&Archive) -> Result<Next> {
    let mut followed = None;
    move |archive| {
        archive.open_what_is_due(today())?;
        let revision = Some(archive.revision()?);
        let is_behind = archive.last_unindexed()?.is_some() || !archive.unscrubbed()?.is_empty();
        if revision != followed || is_behind {
            sequel::update_derived(archive, &index)?;
            sequel::erase(archive, &index)?;
            followed = revision;
        }
        Ok(Next::AfterChange)
    }
}

fn embed(
    index: Arc<Index>,
    mut show: Box<dyn FnMut(Embedding) + Send>,
) -> impl FnMut(&Archive) -> Result<Next> {
    let (mut embedded, mut pool) = (None, None);
    move |archive| {
        if pool.is_none() {
            // One thread leaves the others to the site and the recogniser.
            pool =
                Some(rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build()?);
        }
        let (revision, is_new) = (Some(archive.revision()?), index.lacks_vectors());
        if revision != embedded || is_new {
            embedded = None;
            if !index.embed(archive, &mut show).context(WORDS_ALONE)? {
                return Ok(Next::Soon);
            }
            embedded = revision;
        }
        // A new file could be deleted before the supervisor had seen it, which would wake nobody.
        Ok(if is_new { Next::Soon } else { Next::AfterChange })
    }
}
