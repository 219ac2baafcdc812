//! A recording's slides and papers, and the names that the recogniser listens out for.

use askama::Template;
use axum::extract::Path;
use axum::response::{Html, Redirect};
use axum::routing::get;

use crate::archive::catalogue::documents::{Owner, Visibility};
use crate::archive::{Document, Recording, Viewer};
use crate::fault::refuse_bad_input;
use crate::ingest::Attachment;
use crate::library::names;
use crate::text::sound::Pronunciation;
use crate::web::Routes;
use crate::web::http::failure::Failure;
use crate::web::http::forms::{StaffForm, UPLOAD_LIMIT_MB};
use crate::web::http::pages::{Frame, Page};
use crate::web::http::site::Caller;

pub fn routes() -> Routes {
    vec![
        ("/desk/recordings/{id}/documents", get(tab).post(change)),
        ("/desk/names", get(list).post(say)),
    ]
}

#[derive(Template)]
#[template(path = "desk/documents.html")]
struct Tab {
    frame: Frame,
    recording: Recording,
    /// Each with whether the public may read it now.
    documents: Vec<(Document, bool)>,
}

async fn tab(Path(id): Path<String>, caller: Caller) -> Page {
    let page = caller.visit_as_staff(move |visit| {
        let recording = visit.recording(&id)?;
        let [all, public] = [Viewer::Staff, Viewer::Public]
            .map(|viewer| visit.archive.documents(viewer, &recording));
        let public: Vec<_> = public?.into_iter().map(|one| one.key).collect();
        let documents =
            all?.into_iter().map(|one| (one.clone(), public.contains(&one.key))).collect();
        Ok(Html(Tab { frame: Frame::of(&visit), recording, documents }.render()?))
    });
    page.await
}

async fn change(Path(id): Path<String>, form: StaffForm) -> Result<Redirect, Failure> {
    let changed = form.caller.clone().visit_as_staff(move |visit| {
        let (archive, recording) = (visit.archive, visit.recording(&id)?);
        if let Some(id) = form.field("document") {
            let document = archive.document(visit.viewer, id)?.ok_or(Failure::NotFound)?;
            let visibility = match form.field("action") {
                Some("show") => Visibility::Shown,
                Some("remove") => Visibility::Removed,
                _ => Visibility::Staff,
            };
            // A file that takes a document's place keeps its ID.
            let key =
                || Ok(archive.document(visit.viewer, id)?.map_or(0, |now| now.key).to_string());
            form.unless_stale(&visit, key, || archive.set_visibility(&document, visibility))?;
        } else {
            let collection = recording.description.collection.trim();
            let is_collections = form.field("collection").is_some() && !collection.is_empty();
            let owner =
                if is_collections { Owner::Collection(collection) } else { Owner::of(&recording) };
            let visibility =
                if form.field("staff").is_some() { Visibility::Staff } else { Visibility::Shown };
            let times = form.field("times").filter(|times| !times.trim().is_empty());
            refuse_bad_input(Attachment::upload(archive, owner, &form.files, times, visibility))?;
        }
        Ok(Redirect::to(&format!("/desk/recordings/{}/documents", recording.id)))
    });
    changed.await
}

#[derive(Template)]
#[template(path = "desk/names.html")]
struct Names {
    frame: Frame,
    total: usize,
    pronunciations: Vec<Pronunciation>,
}

async fn list(caller: Caller) -> Page {
    let page = caller.visit_as_staff(|visit| {
        let (total, pronunciations) =
            (visit.archive.names()?.len(), visit.archive.pronunciations()?);
        Ok(Html(Names { frame: Frame::of(&visit), total, pronunciations }.render()?))
    });
    page.await
}

async fn say(form: StaffForm) -> Result<Redirect, Failure> {
    let said = form.caller.clone().visit_as_staff(move |visit| {
        let name = refuse_bad_input(names::typed(&form.text("name")))?;
        match form.field("remove") {
            Some(_) => drop(visit.archive.remove_names(&name)?),
            None => drop(refuse_bad_input(names::add(visit.archive, &name, form.field("sounds")))?),
        }
        Ok(Redirect::to("/desk/names"))
    });
    said.await
}
