//! The pages that people read.

use askama::Template;
use axum::extract::{Path, Query};
use axum::response::Html;
use serde::Deserialize;

use super::failure::Failure;
use super::site::{Caller, Visit};
use crate::archive::{Access, Recording, Totals};
use crate::search::{self, DEFAULT_LIMIT, Hit, MAX_DEPTH, Results, play_from_ms};
use crate::text::counted;
use crate::transcript::{Word, clock, seconds};

const RECORDINGS_PER_PAGE: usize = 50;

pub type Page = Result<Html<String>, Failure>;

/// What `base.html` shows around every page.
#[derive(Default)]
pub struct Frame {
    pub query: String,
    pub staff: bool,
    pub activity: Option<String>,
    pub form_token: String,
}

impl Frame {
    pub fn of(visit: &Visit) -> Self {
        let (staff, activity, form_token) =
            (visit.is_staff(), visit.activity(), visit.form_token());
        Self { query: String::new(), staff, activity, form_token }
    }
}

/// A mistyped number in an address is no reason to refuse the page, so all are taken as text.
#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Asked {
    q: String,
    page: String,
    t: String,
}

impl Asked {
    fn frame(&self, visit: &Visit) -> Frame {
        Frame { query: self.q.clone(), ..Frame::of(visit) }
    }

    fn page(&self) -> usize {
        page_number(&self.page)
    }

    fn pager(&self, per_page: usize, total: usize) -> Pager {
        let mut link = form_urlencoded::Serializer::for_suffix(String::from("?"), 1);
        link.extend_pairs((!self.q.is_empty()).then_some(("q", &self.q)));
        Pager::new(&self.page, per_page, total, &link.finish())
    }
}

fn page_number(asked: &str) -> usize {
    asked.parse::<u32>().map_or(1, |page| page.max(1) as usize)
}

pub struct Pager {
    pub page: usize,
    pub pages: usize,
    pub previous: Option<String>,
    pub next: Option<String>,
}

impl Pager {
    /// `query` begins with its question mark, and has all but the page.
    pub fn new(asked: &str, per_page: usize, total: usize, query: &str) -> Self {
        let link = |page: usize| {
            let mut link = form_urlencoded::Serializer::for_suffix(query.to_owned(), 1);
            link.append_pair("page", &page.to_string()).finish()
        };
        let (page, pages) = (page_number(asked), total.div_ceil(per_page).max(1));
        Self {
            page,
            pages,
            previous: (page > 1).then(|| link(pages.min(page - 1))),
            next: (page < pages).then(|| link(page + 1)),
        }
    }
}

#[derive(Template)]
#[template(path = "home.html")]
struct Home {
    frame: Frame,
    totals: Totals,
    recordings: Vec<Recording>,
    pager: Pager,
}

pub async fn home(caller: Caller, Query(asked): Query<Asked>) -> Page {
    caller
        .visit(move |visit| {
            if asked.q.trim().is_empty() { list(&visit, &asked) } else { results(&visit, &asked) }
        })
        .await
}

fn list(visit: &Visit, asked: &Asked) -> Page {
    let totals = visit.archive.totals(visit.viewer)?;
    let [from, to] = [asked.page() - 1, asked.page()]
        .map(|page| u32::try_from(page * RECORDINGS_PER_PAGE).unwrap_or(u32::MAX));
    let recordings = visit.archive.recordings(visit.viewer, from..to)?;
    let pager = asked.pager(RECORDINGS_PER_PAGE, totals.recordings);
    Ok(Html(Home { frame: asked.frame(visit), totals, recordings, pager }.render()?))
}

#[derive(Template)]
#[template(path = "results.html")]
struct Found {
    frame: Frame,
    results: Results,
    pager: Pager,
}

impl Found {
    /// Carries the search along, so that the recording's page marks the same words.
    fn link_to(&self, hit: &Hit) -> String {
        let mut link = form_urlencoded::Serializer::for_suffix(hit.link(), 0);
        link.append_pair("q", &self.frame.query).finish()
    }
}

fn results(visit: &Visit, asked: &Asked) -> Page {
    let request = search::Request::new(&asked.q).page(asked.page());
    let results = visit.site.index.search(visit.archive, visit.viewer, &request)?;
    let pager = asked.pager(DEFAULT_LIMIT, results.total.min(MAX_DEPTH));
    Ok(Html(Found { frame: asked.frame(visit), results, pager }.render()?))
}

#[derive(Template)]
#[template(path = "recording.html")]
struct Listening {
    frame: Frame,
    recording: Recording,
    /// Each passage's words, and whether they match the search that led here.
    passages: Vec<Vec<(Word, bool)>>,
    start: Option<f64>,
}

impl Listening {
    fn record(&self) -> [(&str, &str); 4] {
        let about = &self.recording.description;
        [
            ("Collection", &about.collection),
            ("Identifier", &about.identifier),
            ("Language", &about.language),
            ("Rights", &about.rights),
        ]
    }
}

pub async fn recording(caller: Caller, Path(id): Path<String>, Query(asked): Query<Asked>) -> Page {
    let page = caller.visit(move |visit| {
        let (recording, request) = (visit.recording(&id)?, search::Request::new(&asked.q));
        let hits = visit.site.index.hits_in(visit.archive, visit.viewer, &recording, &request)?;
        let passages = search::marked(visit.archive.passages(&recording)?, &hits)
            .into_iter()
            .map(|words| words.into_iter().map(|(word, mark)| (word, mark.is_some())).collect())
            .collect();
        let start =
            asked.t.parse().ok().filter(|t| (0.0..seconds(recording.duration_ms)).contains(t));
        Ok(Html(Listening { frame: asked.frame(&visit), recording, passages, start }.render()?))
    });
    page.await
}
