//! What all pages share, and the one that has no other job.

use askama::Template;
use axum::response::Html;

use super::asked::{Asked, SWITCHES};
use super::failure::Failure;
use super::site::{Caller, Visit};
use crate::archive::{Member, Recording, Role, Viewer};

pub type Page = Result<Html<String>, Failure>;

/// What `base.html` shows around every page.
#[derive(Default)]
pub struct Frame {
    pub query: String,
    /// What the search boxes send along.
    pub switches: Asked,
    pub staff: bool,
    pub member: Option<Member>,
    pub path: String,
    pub activity: Option<String>,
    pub form_token: String,
    /// In a preview, the address that leads out of it.
    pub way_out: Option<String>,
    pub is_unconfirmed: bool,
}

impl Frame {
    pub fn of(visit: &Visit) -> Self {
        let (staff, activity, form_token) =
            (visit.is_staff(), visit.activity(), visit.form_token());
        let (member, path) = (visit.member.clone(), visit.path.into());
        let is_preview = matches!(visit.viewer, Viewer::Previewing(_));
        let way_out = is_preview.then(|| format!("{}/desk/recordings", visit.origin));
        let is_unconfirmed = staff && visit.is_unconfirmed;
        Self {
            way_out,
            staff,
            member,
            path,
            activity,
            form_token,
            is_unconfirmed,
            ..Self::default()
        }
    }

    pub fn keeping_switches(self, asked: &Asked) -> Self {
        Self { switches: asked.only(&SWITCHES), ..self }
    }

    pub fn is_at(&self, path: &str) -> bool {
        self.path == path
    }

    pub fn is_administrator(&self) -> bool {
        self.member.as_ref().is_some_and(|member| member.role() == Role::Administrator)
    }

    /// The address and name of each of a recording's staff pages.
    pub fn tabs(&self, recording: &Recording) -> [(String, &'static str); 6] {
        let tabs = [
            ("", "Record"),
            ("/access", "Access"),
            ("/transcript", "Transcript"),
            ("/documents", "Documents"),
            ("/correct", "Correct"),
            ("/history", "History"),
        ];
        tabs.map(|(rest, name)| (format!("/desk/recordings/{}{rest}", recording.id), name))
    }
}

/// A mistyped number in an address is no reason to refuse the page.
pub fn page_number(asked: &str) -> usize {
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
#[template(path = "help.html")]
struct Help {
    frame: Frame,
}

pub async fn help(caller: Caller) -> Page {
    caller.visit(|visit| Ok(Html(Help { frame: Frame::of(&visit) }.render()?))).await
}

/// The places of the rows on the page that was asked for.
pub fn page_slice(asked: &str, per_page: u32) -> std::ops::Range<u32> {
    let end = (page_number(asked) as u32).saturating_mul(per_page);
    end - per_page..end
}
