//! The administrators' pages for removing a recording, and for admitting it again.

use askama::Template;
use axum::extract::Path;
use axum::response::{Html, Redirect};
use axum::routing::get;

use crate::archive::{Leftover, Recording, Removed, Role};
use crate::ingest::queue::leftovers;
use crate::service;
use crate::web::Routes;
use crate::web::http::failure::Failure;
use crate::web::http::forms::StaffForm;
use crate::web::http::pages::{Frame, Page};
use crate::web::http::site::Caller;

const LIST: &str = "/desk/removed";

pub fn routes() -> Routes {
    vec![("/desk/recordings/{id}/remove", get(ask).post(remove)), (LIST, get(list).post(act))]
}

#[derive(Template)]
#[template(path = "desk/removal.html")]
struct Asking {
    frame: Frame,
    recording: Recording,
    uploads: Vec<Leftover>,
    shared: Vec<String>,
    relatives: Vec<Recording>,
}

async fn ask(caller: Caller, Path(id): Path<String>) -> Page {
    let page = caller.visit_as(Role::Administrator, move |visit| {
        let recording = visit.recording(&id)?;
        let one = std::slice::from_ref(&recording);
        let (mut uploads, relatives) =
            (leftovers::of(visit.archive, one)?, visit.archive.relatives(one)?);
        uploads.retain(Leftover::is_there);
        let shared = leftovers::shared(visit.archive, &uploads)?;
        Ok(Html(
            Asking { frame: Frame::of(&visit), recording, uploads, shared, relatives }.render()?,
        ))
    });
    page.await
}

async fn remove(Path(id): Path<String>, form: StaffForm) -> Result<Redirect, Failure> {
    let removed = form.caller.clone().visit_as(Role::Administrator, move |visit| {
        let recording = visit.recording(&id)?;
        if form.field("confirm") != Some("yes") {
            return Err(Failure::Refused("tick the box to confirm the removal".into()));
        }
        let uploads = service::remove(visit.archive, &visit.site.index, &[recording])?;
        if form.field("delete_uploads").is_some() {
            leftovers::delete(visit.archive, &uploads)?;
        }
        Ok(Redirect::to(LIST))
    });
    removed.await
}

#[derive(Template)]
#[template(path = "desk/removal_list.html")]
struct Listing {
    frame: Frame,
    removed: Vec<Removed>,
    uploads: Vec<Leftover>,
    shared: Vec<String>,
}

async fn list(caller: Caller) -> Page {
    let page = caller.visit_as(Role::Administrator, |visit| {
        let (removed, uploads) = (visit.archive.removed()?, leftovers::all(visit.archive)?);
        let shared = leftovers::shared(visit.archive, &uploads)?;
        Ok(Html(Listing { frame: Frame::of(&visit), removed, uploads, shared }.render()?))
    });
    page.await
}

/// Admits a recording, or deletes an uploaded file that one has left.
async fn act(form: StaffForm) -> Result<Redirect, Failure> {
    let done = form.caller.clone().visit_as(Role::Administrator, move |visit| {
        match form.field("delete") {
            None => visit.archive.admit(&form.text("recording"))?,
            Some(path) => {
                let mut chosen = leftovers::all(visit.archive)?;
                chosen.retain(|one| one.path.display().to_string() == path);
                leftovers::delete(visit.archive, &chosen)?;
            }
        }
        Ok(Redirect::to(LIST))
    });
    done.await
}
