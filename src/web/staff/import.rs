//! The pages that take existing transcripts, and show how they fitted.

use askama::Template;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{Html, Redirect};
use axum::routing::{get, post};

use crate::archive::catalogue::index_points::StoredIndex;
use crate::archive::{Import, Recording};
use crate::formats::segments::IMPORTED;
use crate::ingest::import::{Fit, Importer, Imports, Options, last_import, release};
use crate::transcript::{Kind, clock};
use crate::web::Routes;
use crate::web::http::failure::Failure;
use crate::web::http::forms::{StaffForm, UPLOAD_LIMIT_MB};
use crate::web::http::pages::Frame;
use crate::web::http::site::{Caller, Visit};

type Answer = Result<(StatusCode, Html<String>), Failure>;

pub fn routes() -> Routes {
    vec![
        ("/desk/transcripts", get(overview).post(upload_named)),
        ("/desk/recordings/{id}/transcript", get(tab).post(upload_one)),
        ("/desk/recordings/{id}/transcript/reviewed", post(reviewed)),
        ("/desk/recordings/{id}/transcript/release", post(release_text)),
    ]
}

#[derive(Template)]
#[template(path = "desk/imports.html")]
struct Overview {
    frame: Frame,
    done: Imports,
    flagged: Vec<(Recording, Vec<String>)>,
}

#[derive(Template)]
#[template(path = "desk/import.html")]
struct Tab {
    frame: Frame,
    done: Imports,
    recording: Recording,
    kind: Kind,
    last: Option<(Import, Fit)>,
    /// Files that an ingest found for it since, and did not take.
    refused: Vec<Import>,
    index: Option<StoredIndex>,
}

fn accepted() -> String {
    IMPORTED.map(|(extension, _)| format!(".{extension}")).join(",")
}

fn status(done: &Imports) -> StatusCode {
    let failed = done.imported.is_empty() && done.indexed.is_empty() && !done.problems.is_empty();
    if failed { StatusCode::BAD_REQUEST } else { StatusCode::OK }
}

fn show_overview(visit: &Visit, done: Imports) -> Answer {
    let mut flagged = Vec::new();
    for recording in visit.archive.flagged_recordings()? {
        let flags = last_import(visit.archive, &recording)?.map(|(_, fit)| fit.flags);
        flagged.push((recording, flags.unwrap_or_default()));
    }
    Ok((status(&done), Html(Overview { frame: Frame::of(visit), done, flagged }.render()?)))
}

fn show_tab(visit: &Visit, id: &str, done: Imports) -> Answer {
    let (archive, recording) = (visit.archive, visit.recording(id)?);
    let (kind, last) = (archive.origin(&recording)?.kind, last_import(archive, &recording)?);
    let imports = archive.imports(&recording)?.into_iter();
    let refused = imports.take_while(|import| import.refusal.is_some()).collect();
    let index = archive.ohms_index(&recording)?;
    let page = Tab { frame: Frame::of(visit), done, recording, kind, last, refused, index };
    Ok((status(&page.done), Html(page.render()?)))
}

fn import(visit: &Visit, form: &StaffForm, id: Option<&str>) -> Result<Imports, Failure> {
    if form.files.is_empty() {
        return Err(Failure::Refused("no file was chosen".into()));
    }
    let is_ticked = |name| form.field(name).is_some();
    let options = Options {
        force: is_ticked("force"),
        replace_corrections: is_ticked("replace_corrections"),
    };
    Ok(Importer::new(visit.archive, id, options)?.uploads(&form.files))
}

async fn overview(caller: Caller) -> Answer {
    caller.visit_as_staff(|visit| show_overview(&visit, Imports::default())).await
}

async fn upload_named(form: StaffForm) -> Answer {
    let caller = form.caller.clone();
    caller.visit_as_staff(move |visit| show_overview(&visit, import(&visit, &form, None)?)).await
}

async fn tab(Path(id): Path<String>, caller: Caller) -> Answer {
    caller.visit_as_staff(move |visit| show_tab(&visit, &id, Imports::default())).await
}

async fn upload_one(Path(id): Path<String>, form: StaffForm) -> Answer {
    let answer = form.caller.clone().visit_as_staff(move |visit| {
        let id = visit.recording(&id)?.id;
        show_tab(&visit, &id, import(&visit, &form, Some(&id))?)
    });
    answer.await
}

async fn release_text(Path(id): Path<String>, form: StaffForm) -> Result<Redirect, Failure> {
    let answer = form.caller.clone().visit_as_staff(move |visit| {
        let recording = visit.recording(&id)?;
        let block = form.field("block").and_then(|number| number.parse().ok()).unwrap_or(0);
        release(visit.archive, &recording, Some(block))?;
        Ok(Redirect::to(&format!("/desk/recordings/{}/transcript", recording.id)))
    });
    answer.await
}

async fn reviewed(Path(id): Path<String>, form: StaffForm) -> Result<Redirect, Failure> {
    let answer = form.caller.visit_as_staff(move |visit| {
        let recording = visit.recording(&id)?;
        visit.archive.mark_reviewed(&recording)?;
        Ok(Redirect::to(&format!("/desk/recordings/{}/transcript", recording.id)))
    });
    answer.await
}
