//! The administrators' page for opening a restored archive to visitors.

use askama::Template;
use axum::response::{Html, Redirect};
use axum::routing::get;

use crate::archive::Role;
use crate::web::Routes;
use crate::web::http::failure::Failure;
use crate::web::http::forms::StaffForm;
use crate::web::http::pages::{Frame, Page};
use crate::web::http::site::Caller;

const PATH: &str = "/desk/restored";

pub fn routes() -> Routes {
    vec![(PATH, get(page).post(confirm))]
}

#[derive(Template)]
#[template(path = "desk/restored.html")]
struct Asking {
    frame: Frame,
    /// When the copy was made, while it is unconfirmed.
    copied: Option<String>,
}

async fn page(caller: Caller) -> Page {
    let page = caller.visit_as(Role::Administrator, |visit| {
        let copied = visit.archive.unconfirmed()?.map(|copy| copy.copied);
        Ok(Html(Asking { frame: Frame::of(&visit), copied }.render()?))
    });
    page.await
}

async fn confirm(form: StaffForm) -> Result<Redirect, Failure> {
    let confirmed = form.caller.clone().visit_as(Role::Administrator, move |visit| {
        if form.field("confirm") != Some("yes") {
            return Err(Failure::Refused("tick the box to open the site".into()));
        }
        visit.archive.confirm()?;
        Ok(Redirect::to(PATH))
    });
    confirmed.await
}
