//! The page that replaces a name in many transcripts.

use std::collections::BTreeSet;

use askama::Template;
use axum::response::Html;
use axum::routing::get;

use crate::correct::{MOST_PLACES, Mentions, Place, Replaced, Replacement, Scope};
use crate::text::counted;
use crate::transcript::{clock, seconds};
use crate::web::Routes;
use crate::web::http::asked::Asked;
use crate::web::http::forms::StaffForm;
use crate::web::http::pages::{Frame, Page};
use crate::web::http::site::{Caller, Visit};

pub fn routes() -> Routes {
    vec![("/desk/replace", get(preview).post(apply))]
}

#[derive(Template)]
#[template(path = "desk/replace.html")]
struct Replacing {
    frame: Frame,
    asked: Asked,
    collections: BTreeSet<String>,
    /// The title of the one recording to look in.
    only: Option<String>,
    /// With whether there are more places than these.
    found: Option<(Vec<Mentions>, bool)>,
    replaced: Option<Replaced>,
}

impl Replacing {
    fn blank(visit: &Visit) -> anyhow::Result<Self> {
        let recordings = visit.archive.recordings(visit.viewer, 0..u32::MAX)?.into_iter();
        let collections = recordings.map(|recording| recording.description.collection);
        let collections = collections.filter(|name| !name.is_empty()).collect();
        let (frame, asked) = (Frame::of(visit), Asked::default());
        Ok(Self { frame, asked, collections, only: None, found: None, replaced: None })
    }

    fn places(&self) -> usize {
        self.found.iter().flat_map(|(mentions, _)| mentions).map(|(_, found)| found.len()).sum()
    }
}

async fn preview(caller: Caller, asked: Asked) -> Page {
    let page = caller.visit_as_staff(move |visit| {
        let id = Some(asked.get("recording")).filter(|id| !id.is_empty());
        let recording = id.map(|id| visit.recording(id)).transpose()?;
        let scope = match (&recording, asked.get("collection")) {
            (Some(recording), _) => Scope::Recording(recording),
            (_, "") => Scope::Archive,
            (_, name) => Scope::Collection(name),
        };
        let find = || {
            Replacement::new(asked.get("find"), asked.get("with"))?.find(
                visit.archive,
                &scope,
                MOST_PLACES,
            )
        };
        let found = (!asked.get("find").is_empty()).then(find).transpose()?;
        let only = recording.map(|recording| recording.title().into());
        Ok(Html(Replacing { asked, only, found, ..Replacing::blank(&visit)? }.render()?))
    });
    page.await
}

async fn apply(form: StaffForm) -> Page {
    let replacement = Replacement::new(&form.text("find"), &form.text("with"))?;
    let places: Vec<Place> = form.fields("place").map(str::parse).collect::<Result<_, _>>()?;
    let page = form.caller.visit_to_correct(move |visit| {
        let replaced = Some(replacement.apply(visit.archive, &places)?);
        Ok(Html(Replacing { replaced, ..Replacing::blank(&visit)? }.render()?))
    });
    page.await
}
