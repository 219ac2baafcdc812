//! What all requests share, and how one of them reaches the archive.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum_extra::extract::CookieJar;
use tokio::sync::Semaphore;

use super::failure::Failure;
use super::limits::{Policy, Rates};
use super::preview::Preview;
use super::watch::Metrics;
use crate::archive::{Archive, Credential, Member, Recording, Role, Viewer};
use crate::files::sha256;
use crate::search::{Hit, Index, Request, Results};
use crate::service::{Operation, Supervisor};

/// Staff need these to get into a restored archive, and they tell nothing of what it holds.
const ALWAYS_OPEN: [&str; 3] = ["/sign-in", "/sign-out", "/health"];

/// Requests that are worked on at once. The rest wait in order, where a time limit can still drop them.
fn at_once() -> usize {
    (4 * rayon::current_num_threads()).max(16)
}

pub struct Site {
    folder: PathBuf,
    idle: Mutex<Vec<Archive>>,
    pub(in crate::web) index: Arc<Index>,
    pub supervisor: Supervisor,
    /// Browsers share cookies between ports, so each archive has its own name for one.
    pub(in crate::web) cookie_name: String,
    activity: Mutex<Option<String>>,
    pub(in crate::web) allowed_folders: Vec<PathBuf>,
    pub(in crate::web) policy: Policy,
    pub(in crate::web) rates: Rates,
    pub(in crate::web) metrics: Metrics,
    /// Work that outlives its request is not piled upon without end.
    turns: Arc<Semaphore>,
}

impl Site {
    pub fn new(
        archive: Archive,
        index: Arc<Index>,
        supervisor: Supervisor,
        policy: Policy,
    ) -> anyhow::Result<Self> {
        let folder = archive.folder().to_owned();
        let cookie_name =
            format!("hearken-{}", &sha256(folder.as_os_str().as_encoded_bytes())?[..8]);
        Ok(Self {
            folder,
            idle: Mutex::new(vec![archive]),
            index,
            supervisor,
            cookie_name,
            activity: Mutex::default(),
            allowed_folders: Vec::new(),
            rates: Rates::new(policy.requests_per_minute),
            policy,
            metrics: Metrics::default(),
            turns: Semaphore::new(at_once()).into(),
        })
    }

    /// Lets staff queue what is in these folders, whose paths are real.
    pub fn allowing(self, allowed_folders: Vec<PathBuf>) -> Self {
        Self { allowed_folders, ..self }
    }

    /// Tells staff how the ingest in this process is getting on.
    pub fn set_activity(&self, activity: Option<String>) {
        *self.activity.lock().expect("never held across a panic") = activity;
    }
}

/// A request, before it is known who is asking.
#[derive(Clone)]
pub struct Caller {
    pub site: Arc<Site>,
    pub credential: Option<Credential>,
    path: String,
    preview: Option<Preview>,
    is_correction: bool,
    /// The address by which the caller reached the site, for links that are used elsewhere.
    pub origin: String,
}

impl FromRequestParts<Arc<Site>> for Caller {
    type Rejection = std::convert::Infallible;

    async fn from_request_parts(
        parts: &mut Parts,
        site: &Arc<Site>,
    ) -> Result<Self, Self::Rejection> {
        let session = CookieJar::from_headers(&parts.headers)
            .get(&site.cookie_name)
            .map(|cookie| Credential::Session(cookie.value().into()));
        let header = |name| parts.headers.get(name).and_then(|value| value.to_str().ok());
        let scheme = if header("x-forwarded-proto") == Some("https") { "https" } else { "http" };
        let host = header("host").and_then(|host| host.parse::<Authority>().ok());
        let origin = format!("{scheme}://{}", host.as_ref().map_or("localhost", Authority::as_str));
        let origin = site.policy.base.url.clone().unwrap_or(origin);
        let token = header("authorization")
            .and_then(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, token)| Credential::Token(token.trim().into()));
        let (credential, path) = (token.or(session), parts.uri.path().into());
        Ok(Self {
            site: site.clone(),
            credential,
            path,
            preview: parts.extensions.get().cloned(),
            is_correction: false,
            origin,
        })
    }
}

impl Caller {
    /// Runs `answer` where it may block, with a connection of its own, and then the sequel of
    /// whatever it has changed.
    pub async fn visit<T: Send + 'static>(
        self,
        answer: impl FnOnce(Visit) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let turn = self.site.turns.clone().acquire_owned().await?;
        let visit = move || {
            let _turn = turn;
            let idle = || self.site.idle.lock().expect("never held across a panic");
            let spare = idle().pop();
            let mut archive = spare.map_or_else(|| Archive::open(&self.site.folder), Ok)?;
            let operation = Operation::resume(&mut archive, &self.site.index)?;
            let credential = self.credential.as_ref();
            let member = credential.map_or(Ok(None), |credential| archive.member(credential))?;
            if let (Some(Credential::Token(_)), None) = (credential, &member) {
                return Err(Failure::BadToken);
            }
            archive.act_as(member.as_ref().map_or("the public", Member::name));
            let viewer = member.as_ref().map_or(Viewer::Public, |member| member.role().viewer());
            let (viewer, member, credential) = match &self.preview {
                None => (viewer, member, credential),
                Some(Preview(id)) => {
                    let recording =
                        archive.recording(viewer, id)?.filter(|_| viewer == Viewer::Staff);
                    (Viewer::Previewing(recording.ok_or(Failure::NotFound)?.key()), None, None)
                }
            };
            let (site, origin, path) = (&*self.site, &*self.origin, &*self.path);
            let is_unconfirmed = archive.unconfirmed()?.is_some();
            let visit = Visit {
                site,
                archive: &archive,
                viewer,
                origin,
                member,
                path,
                is_unconfirmed,
                credential,
            };
            let is_staff = visit.is_staff() || self.preview.is_some();
            let is_shut = is_unconfirmed && !is_staff && !ALWAYS_OPEN.contains(&path);
            let result = if is_shut { Err(Failure::OnlyForStaff) } else { answer(visit) };
            let finished =
                if self.is_correction { Ok(()) } else { operation.finish(&archive, &site.index) };
            idle().push(archive);
            result.and_then(|answer| Ok(finished.map(|()| answer)?))
        };
        tokio::task::spawn_blocking(visit).await.map_err(anyhow::Error::from)?
    }

    /// For anyone with a lesser role or none, the page is as absent as one that does not exist.
    pub async fn visit_as<T: Send + 'static>(
        self,
        role: Role,
        answer: impl FnOnce(Visit) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        let allowed = move |visit: &Visit| visit.role() >= Some(role);
        self.visit(
            move |visit| if allowed(&visit) { answer(visit) } else { Err(Failure::NotFound) },
        )
        .await
    }

    pub async fn visit_as_staff<T: Send + 'static>(
        self,
        answer: impl FnOnce(Visit) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        self.visit_as(Role::Editor, answer).await
    }

    /// Leaves the sequel to the background, so that saving a correction waits for nothing.
    pub async fn visit_to_correct<T: Send + 'static>(
        self,
        answer: impl FnOnce(Visit) -> Result<T, Failure> + Send + 'static,
    ) -> Result<T, Failure> {
        Self { is_correction: true, ..self }.visit_as_staff(answer).await
    }
}

pub struct Visit<'a> {
    pub site: &'a Site,
    pub archive: &'a Archive,
    pub viewer: Viewer,
    pub origin: &'a str,
    pub member: Option<Member>,
    pub path: &'a str,
    /// The archive is a restored copy that only staff may use.
    pub is_unconfirmed: bool,
    credential: Option<&'a Credential>,
}

impl Visit<'_> {
    /// A recording that the viewer may not see is as absent as one that does not exist.
    pub fn recording(&self, id: &str) -> Result<Recording, Failure> {
        self.archive.recording(self.viewer, id)?.ok_or(Failure::NotFound)
    }

    /// The recording or, if it is closed to the viewer, just its catalogue entry.
    pub fn listing(&self, id: &str) -> Result<Recording, Failure> {
        self.archive.listing(self.viewer, id)?.ok_or(Failure::NotFound)
    }

    fn index(&self) -> &Index {
        self.site.index.freshened(self.archive)
    }

    pub fn search(&self, request: &Request) -> anyhow::Result<Results> {
        self.index().search(self.archive, self.viewer, request)
    }

    pub fn hits_in(&self, recording: &Recording, request: &Request) -> anyhow::Result<Vec<Hit>> {
        self.index().hits_in(self.archive, self.viewer, recording, request)
    }

    pub fn similar(&self, recording: &Recording, limit: usize) -> anyhow::Result<Vec<Recording>> {
        self.index().similar(self.archive, self.viewer, recording, limit)
    }

    pub fn role(&self) -> Option<Role> {
        self.member.as_ref().map(Member::role)
    }

    pub fn is_staff(&self) -> bool {
        self.viewer == Viewer::Staff
    }

    /// The secret of the session, if that is how a member came.
    pub fn session(&self) -> Option<&str> {
        match (self.credential, &self.member) {
            (Some(Credential::Session(session)), Some(_)) => Some(session),
            _ => None,
        }
    }

    pub fn allowed_folders(&self) -> Vec<String> {
        self.site.allowed_folders.iter().map(|folder| folder.display().to_string()).collect()
    }

    pub fn form_token(&self) -> String {
        self.session().map(super::forms::token_for).unwrap_or_default()
    }

    pub fn activity(&self) -> Option<String> {
        self.site
            .activity
            .lock()
            .expect("never held across a panic")
            .clone()
            .filter(|_| self.is_staff())
    }
}
