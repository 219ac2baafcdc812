//! `hearken serve`

use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use serde_json::json;

use super::console::{Console, warn};
use super::daemon::{Dispatching, Logging, told_to_stop};
use super::ingest::{Options, describe};
use super::meaning::show_embedding;
use super::restore::warn_if_unconfirmed;
use super::status::tell_of_upgrade;
use super::{AsrArgs, Common, Outcome};
use crate::archive::Archive;
use crate::audio::require_ffmpeg;
use crate::fault::{BadFile, blame, catch_panic};
use crate::ingest::Request;
use crate::pipeline::{Engine, Event, Report};
use crate::service::{Background, Next};
use crate::web::{Base, Policy, Site};
use crate::{ingest, web};

#[derive(Args)]
pub struct Serve {
    /// Recordings, or folders of them, to add while serving
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The address to listen on
    #[arg(long, value_name = "ADDR", env = "HEARKEN_LISTEN", default_value = "127.0.0.1:8080")]
    listen: String,
    /// Let staff queue this folder, and any in it, from the site. May be repeated
    #[arg(long, value_name = "DIR", env = "HEARKEN_ALLOW_FOLDER")]
    allow_folder: Vec<PathBuf>,
    /// The address by which visitors reach the site through a proxy, such as https://example.org/sound
    #[arg(long, value_name = "URL", env = "HEARKEN_BASE_URL")]
    base_url: Option<Base>,
    /// How long a request may take. Staff pages have no limit
    #[arg(long, value_name = "SECONDS", env = "HEARKEN_REQUEST_SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    request_seconds: u32,
    /// How many requests one address may make in a minute. 0 is no limit
    #[arg(long, value_name = "N", env = "HEARKEN_REQUESTS_PER_MINUTE", default_value_t = 1200)]
    requests_per_minute: u32,
    #[command(flatten)]
    logging: Logging,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    dispatching: Dispatching,
}

impl Serve {
    pub(super) fn run(self, common: &Common) -> Result<Outcome> {
        self.logging.start();
        for path in &self.paths {
            path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
        }
        let allowed = self.allow_folder.iter().map(|folder| {
            folder.canonicalize().with_context(|| format!("cannot read {}", folder.display()))
        });
        let allowed = allowed.collect::<Result<_>>()?;
        let (asr, mut request) = (self.options.asr, self.options.request(self.paths));
        let (dispatching, models, connected) = (self.dispatching, common.clone(), Mutex::new(None));
        let dispatcher = move |archive: &Path| {
            let mut connected = connected.lock().expect("connecting does not panic");
            if connected.is_none() {
                *connected = dispatching.dispatcher(archive)?;
            }
            anyhow::Ok(connected.clone())
        };
        // Searching needs no broker, and the next job will try it again.
        let _ = dispatcher(&common.archive).map_err(complain);
        let engine_for = Arc::new(move |asr: &AsrArgs| {
            anyhow::Ok(models.engine(asr)?.dispatching(dispatcher(&models.archive)?))
        });
        let is_to_ingest = !request.paths.is_empty() || request.refresh;
        if is_to_ingest {
            require_ffmpeg().and_then(|()| engine_for(&asr))?;
        }
        let listener = TcpListener::bind(&self.listen).with_context(|| {
            format!("cannot listen on {}; choose another address with --listen", self.listen)
        })?;
        let archive = Archive::open_or_create(&common.archive).and_then(tell_of_upgrade)?;
        let unconfirmed = warn_if_unconfirmed(&archive)?;
        // A second try must not publish what has been closed since the first.
        request.closings = Some(archive.closings()?);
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
        let base = self.base_url.unwrap_or_default();
        let sign_in = format!("{}/sign-in{query}", base.url.as_ref().unwrap_or(&address));
        let request_time = Duration::from_secs(self.request_seconds.into());
        let policy = Policy { base, request_time, requests_per_minute: self.requests_per_minute };
        let index = Arc::new(common.open_index(&archive)?);
        let (console, embedding_console) = (Console::new(), Console::new());
        let engine_for_queue = engine_for.clone();
        let background = Background {
            index: index.clone(),
            engine: Box::new(move || engine_for_queue(&AsrArgs::default())),
            show: Arc::new(move |event| console.show(event)),
            show_embedding: Box::new(move |step| show_embedding(&embedding_console, step)),
        };
        let supervisor = background.start(&common.archive)?;
        let site = Arc::new(Site::new(archive, index, supervisor, policy)?.allowing(allowed));
        let started = json!({"address": address, "sign_in": sign_in, "unconfirmed": unconfirmed});
        common.print(&started, || {
            let limit = if unconfirmed.is_some() { ", to staff only" } else { "" };
            format!("Serving at {address}{limit}\n{advice}:\n  {sign_in}\n")
        })?;

        if is_to_ingest {
            site.set_activity(Some("starting".into()));
            let shown_on = site.clone();
            site.supervisor.spawn("ingest", move |archive| {
                ingest_meanwhile(&shown_on, archive.folder(), &request, &engine_for(&asr)?)
            })?;
        }
        web::serve(site, listener, told_to_stop())?;
        // The background tasks never close the database, which would do this.
        let _ = common.open_archive()?.leave_host().map_err(complain);
        Ok(Outcome::Clean)
    }
}

fn complain(error: anyhow::Error) {
    warn(&format!("{error:#}"));
}

/// It is tried again if the machine fails. Any other error would only come again.
fn ingest_meanwhile(
    site: &Site,
    archive: &Path,
    request: &Request,
    engine: &Engine,
) -> Result<Next> {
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
    let result = catch_panic(|| ingest::ingest(archive, request, engine, &report));
    let problems = report.into_problems().len();
    drop(console);
    let held_up =
        |error: &anyhow::Error| site.set_activity(Some(format!("will be tried again: {error:#}")));
    match blame(result).inspect_err(held_up)? {
        Ok(summary) => {
            site.set_activity(None);
            describe(&summary, problems).lines().for_each(|line| tracing::info!("{line}"));
        }
        Err(BadFile(error)) => {
            site.set_activity(Some(format!("stopped: {error:#}")));
            warn(&format!("the ingest stopped, but the site is still up: {error:#}"));
        }
    }
    Ok(Next::Never)
}
