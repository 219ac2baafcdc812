//! The administrators' pages for removing a recording, and for admitting it again.

use askama::Template;
use axum::extract::Path;
use axum::response::{Html, Redirect};
use axum::routing::get;

use crate::archive::{Recording, Removed, Role};
use crate::ingest;
use crate::web::Routes;
use crate::web::failure::Failure;
use crate::web::forms::StaffForm;
use crate::web::pages::{Frame, Page};
use crate::web::site::Caller;

const LIST: &str = "/desk/removed";

pub fn routes() -> Routes {
    vec![("/desk/recordings/{id}/remove", get(ask).post(remove)), (LIST, get(list).post(admit))]
}

#[derive(Template)]
#[template(path = "desk/removal.html")]
struct Asking {
    frame: Frame,
    recording: Recording,
    uploads: Vec<String>,
    relatives: Vec<Recording>,
}

async fn ask(caller: Caller, Path(id): Path<String>) -> Page {
    let page = caller.visit_as(Role::Administrator, move |visit| {
        let recording = visit.recording(&id)?;
        let one = std::slice::from_ref(&recording);
        let (uploads, relatives) =
            (visit.archive.uploaded_originals(one)?, visit.archive.relatives(one)?);
        Ok(Html(Asking { frame: Frame::of(&visit), recording, uploads, relatives }.render()?))
    });
    page.await
}

async fn remove(Path(id): Path<String>, form: StaffForm) -> Result<Redirect, Failure> {
    let removed = form.caller.clone().visit_as(Role::Administrator, move |visit| {
        let recording = visit.recording(&id)?;
        if form.field("confirm") != Some("yes") {
            return Err(Failure::Refused("tick the box to confirm the removal".into()));
        }
        ingest::remove(visit.archive, &visit.site.index, &[recording])?;
        Ok(Redirect::to(LIST))
    });
    removed.await
}

#[derive(Template)]
#[template(path = "desk/removal_list.html")]
struct Listing {
    frame: Frame,
    removed: Vec<Removed>,
}

async fn list(caller: Caller) -> Page {
    let page = caller.visit_as(Role::Administrator, |visit| {
        Ok(Html(Listing { frame: Frame::of(&visit), removed: visit.archive.removed()? }.render()?))
    });
    page.await
}

async fn admit(form: StaffForm) -> Result<Redirect, Failure> {
    let admitted = form.caller.clone().visit_as(Role::Administrator, move |visit| {
        visit.archive.admit(&form.text("recording"))?;
        Ok(Redirect::to(LIST))
    });
    admitted.await
}
