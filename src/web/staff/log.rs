//! The page of who changed what.

use askama::Template;
use axum::response::Html;
use axum::routing::get;

use crate::archive::{Logged, Role};
use crate::web::Routes;
use crate::web::http::asked::Asked;
use crate::web::http::pages::{Frame, Page, Pager, page_slice};
use crate::web::http::site::Caller;

const PER_PAGE: u32 = 100;

pub fn routes() -> Routes {
    vec![("/desk/log", get(page))]
}

#[derive(Template)]
#[template(path = "desk/log.html")]
struct Log {
    frame: Frame,
    entries: Vec<Logged>,
    pager: Pager,
}

async fn page(caller: Caller, asked: Asked) -> Page {
    let page = caller.visit_as(Role::Administrator, move |visit| {
        let about = Some(asked.get("recording")).filter(|id| !id.is_empty());
        let slice = page_slice(asked.get("page"), PER_PAGE);
        let (total, entries) = visit.archive.logged(about, slice)?;
        let mut query = form_urlencoded::Serializer::for_suffix(String::from("?"), 1);
        let query = query.extend_pairs(about.map(|id| ("recording", id))).finish();
        let pager = Pager::new(asked.get("page"), PER_PAGE as usize, total, &query);
        Ok(Html(Log { frame: Frame::of(&visit), entries, pager }.render()?))
    });
    page.await
}
