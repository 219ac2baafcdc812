//! The page of a transcript's versions.

use askama::Template;
use axum::extract::Path;
use axum::response::{Html, Redirect};
use axum::routing::get;

use crate::archive::Recording;
use crate::archive::transcripts::history::{Change, Changed};
use crate::correct::undo;
use crate::text::counted;
use crate::transcript::{clock, seconds};
use crate::web::Routes;
use crate::web::http::asked::Asked;
use crate::web::http::failure::Failure;
use crate::web::http::forms::StaffForm;
use crate::web::http::pages::{Frame, Page, Pager, page_slice};
use crate::web::http::site::Caller;

const PER_PAGE: u32 = 30;
/// The list shows this many passages of a version, which has a page of its own for the rest.
const PASSAGES_EACH: usize = 5;

pub fn routes() -> Routes {
    vec![("/desk/recordings/{id}/history", get(page).post(revert))]
}

#[derive(Template)]
#[template(path = "desk/history.html")]
struct History {
    frame: Frame,
    recording: Recording,
    current: Change,
    changes: Vec<(Change, Vec<Changed>)>,
    most: usize,
    pager: Pager,
}

async fn page(caller: Caller, Path(id): Path<String>, asked: Asked) -> Page {
    let page = caller.visit_as_staff(move |visit| {
        let (archive, recording) = (visit.archive, visit.recording(&id)?);
        let slice = page_slice(asked.get("page"), PER_PAGE);
        let ((total, changes), most) = match asked.get("version").parse() {
            Ok(version) => ((1, vec![archive.change(&recording, version)?]), usize::MAX),
            Err(_) => (archive.history(&recording, slice)?, PASSAGES_EACH),
        };
        let told = |change| archive.changed_by(&change).map(|changed| (change, changed));
        let page = History {
            frame: Frame::of(&visit),
            current: archive.current_change(&recording)?,
            changes: changes.into_iter().map(told).collect::<Result<_, _>>()?,
            pager: Pager::new(asked.get("page"), PER_PAGE as usize, total, "?"),
            most,
            recording,
        };
        Ok(Html(page.render()?))
    });
    page.await
}

async fn revert(Path(id): Path<String>, form: StaffForm) -> Result<Redirect, Failure> {
    let numbers = ["undo", "restore", "seen"].map(|name| form.text(name).parse().ok());
    let reverted = form.caller.visit_to_correct(move |visit| {
        let recording = visit.recording(&id)?;
        match numbers {
            [Some(version), ..] => undo(visit.archive, &recording, version)?,
            [_, Some(version), Some(seen)] => visit.archive.go_back(&recording, version, seen)?,
            _ => return Err(Failure::Refused("no version was chosen".into())),
        }
        Ok(Redirect::to(&format!("/desk/recordings/{id}/history")))
    });
    reverted.await
}
