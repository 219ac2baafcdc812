//! `hearken serve`

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use serde_json::json;

use super::console::{Console, printable};
use super::ingest::{Options, describe};
use super::meaning::keep_embedding;
use super::{Common, Outcome};
use crate::archive::Archive;
use crate::audio::require_ffmpeg;
use crate::focus::Models;
use crate::ingest::{self, Engine, Event, Report, Request, Wishes};
use crate::nn::ModelSource;
use crate::web::{self, Site};

#[derive(Args)]
pub struct Serve {
    /// Recordings, or folders of them, to add while serving
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The address to listen on
    #[arg(long, value_name = "ADDR", env = "HEARKEN_LISTEN", default_value = "127.0.0.1:8080")]
    listen: String,
    /// Let staff queue this folder, and any in it, from the site. May be repeated
    #[arg(long, value_name = "DIR")]
    allow_folder: Vec<PathBuf>,
    #[command(flatten)]
    options: Options,
}

impl Serve {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        for path in &self.paths {
            path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
        }
        let allowed = self.allow_folder.iter().map(|folder| {
            folder.canonicalize().with_context(|| format!("cannot read {}", folder.display()))
        });
        let allowed = allowed.collect::<Result<_>>()?;
        let (hearing, request) = (self.options.hearing, self.options.request(self.paths));
        let engine = (!request.paths.is_empty() || request.refresh)
            .then(|| require_ffmpeg().and_then(|()| common.engine(&hearing)))
            .transpose()?;
        let listener = TcpListener::bind(&self.listen).with_context(|| {
            format!("cannot listen on {}; choose another address with --listen", self.listen)
        })?;
        let archive = Archive::open_or_create(&common.archive)?;
        let mut local = listener.local_addr()?;
        if local.ip().is_unspecified() {
            local.set_ip(std::net::Ipv4Addr::LOCALHOST.into());
        }
        let address = format!("http://{local}");
        let (query, advice) = match archive.new_link()? {
            Some(link) => (
                format!("?token={link}"),
                "To see unpublished recordings too, and to make the first account, sign in with this one-time link",
            ),
            None => (String::new(), "Staff and readers sign in at"),
        };
        let sign_in = format!("{address}/sign-in{query}");
        let index = common.open_index(&archive)?;
        let site = Arc::new(Site::new(archive, index)?.allowing(allowed));
        common.print(&json!({"address": address, "sign_in": sign_in}), || {
            format!("Serving at {address}\n{advice}:\n  {sign_in}\n")
        })?;

        if let Some(engine) = engine {
            let (site, archive) = (site.clone(), common.archive.clone());
            site.set_activity(Some("starting".into()));
            std::thread::spawn(move || ingest_meanwhile(&site, &archive, &request, engine));
        }
        let archive = Archive::open(&common.archive)?;
        std::thread::spawn(move || keep_models_current(&archive));
        let (archive, kept) = (Archive::open(&common.archive)?, site.clone());
        std::thread::spawn(move || ingest::keep_following_access(&archive, &kept.index, complain));
        let (embedding, archive) = (site.clone(), common.open_archive()?);
        std::thread::spawn(move || keep_embedding(&embedding.index, &archive).map_err(complain));
        let (archive, model) = (Archive::open(&common.archive)?, common.model.clone());
        let wishes = Wishes { whisper: common.whisper.clone(), ..Wishes::default() };
        std::thread::spawn(move || work_the_queue(&archive, model, &wishes));
        web::serve(site, listener)?;
        Ok(Outcome::Clean)
    }
}

fn keep_models_current(archive: &Archive) {
    let console = Console::new();
    Models::keep_current(archive, &mut |name| console.show(Event::Training(name)), complain)
}

fn complain(error: anyhow::Error) {
    eprintln!("hearken: {}", printable(&format!("{error:#}")));
}

/// The model's memory is given back whenever the queue is empty.
fn work_the_queue(archive: &Archive, model: Option<PathBuf>, wishes: &Wishes) {
    let work = || match archive.has_jobs_to_do()? {
        true => ingest::work_through(
            archive,
            &Engine::new(ModelSource::from_environment(model.clone())?, wishes.clone()),
        ),
        false => Ok(()),
    };
    ingest::sweep_partial_uploads(archive);
    loop {
        let worked = work().inspect_err(|error| {
            eprintln!("hearken: the queue is held up: {}", printable(&format!("{error:#}")));
        });
        std::thread::sleep(Duration::from_millis(if worked.is_ok() { 500 } else { 30_000 }));
    }
}

/// Takes the engine, so that the model's memory is given back when the ingest ends.
fn ingest_meanwhile(site: &Site, archive: &Path, request: &Request, engine: Engine) {
    let console = Console::new();
    let show = |event: Event| {
        match &event {
            Event::Model(_) => site.set_activity(Some("getting the speech model ready".into())),
            Event::Training(_) => site.set_activity(Some("training language models".into())),
            Event::Progress(progress) => site.set_activity(Some(progress.to_string())),
            _ => {}
        }
        console.show(event);
    };
    let report = Report::new(&show);
    let result = ingest::ingest(archive, request, &engine, &report);
    let problems = report.into_problems().len();
    drop(console);
    match result {
        Ok(summary) => {
            site.set_activity(None);
            eprint!("{}", describe(&summary, problems));
        }
        Err(error) => {
            site.set_activity(Some(format!("stopped: {error:#}")));
            eprintln!(
                "hearken: the ingest stopped, but the site is still up: {}",
                printable(&format!("{error:#}"))
            );
        }
    }
}
