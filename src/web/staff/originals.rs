//! The recordings whose originals are missing.

use askama::Template;
use axum::response::Html;
use axum::routing::get;

use crate::archive::Missing;
use crate::text::counted;
use crate::web::Routes;
use crate::web::http::asked::Asked;
use crate::web::http::pages::{Frame, Page, Pager};
use crate::web::http::site::Caller;

const PER_PAGE: usize = 100;

pub fn routes() -> Routes {
    vec![("/desk/originals", get(page))]
}

#[derive(Template)]
#[template(path = "desk/originals.html")]
struct Originals<'a> {
    frame: Frame,
    total: usize,
    missing: &'a [Missing],
    folders: Vec<String>,
    pager: Pager,
}

async fn page(caller: Caller, asked: Asked) -> Page {
    let page = caller.visit_as_staff(move |visit| {
        let all = visit.archive.missing_originals()?;
        let pager = Pager::new(asked.get("page"), PER_PAGE, all.len(), "?");
        let missing = all.chunks(PER_PAGE).nth(pager.page - 1).unwrap_or_default();
        let (frame, folders) = (Frame::of(&visit), visit.allowed_folders());
        Ok(Html(Originals { frame, total: all.len(), missing, folders, pager }.render()?))
    });
    page.await
}
