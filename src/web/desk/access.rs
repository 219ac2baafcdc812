//! The staff page on who may hear one recording: its access and its seals.

use std::ops::Range;

use askama::Template;
use axum::extract::Path;
use axum::response::{Html, Redirect};
use axum::routing::{get, post};

use crate::archive::{
    Access, Passage, Recording, Selection, opening_day, today, typed_span, words_within,
};
use crate::ingest::follow_access;
use crate::transcript::{Word, exact_clock, seconds, text_of};
use crate::web::Routes;
use crate::web::asked::Asked;
use crate::web::failure::Failure;
use crate::web::forms::StaffForm;
use crate::web::pages::{Frame, Page};
use crate::web::site::{Caller, Visit};

/// What is said for this long on each side of a span is shown with it.
const CONTEXT_MS: u32 = 6_000;

pub fn routes() -> Routes {
    vec![
        ("/desk/recordings/{id}/access", get(page).post(set_access)),
        ("/desk/recordings/{id}/seals", post(seal)),
        ("/desk/recordings/{id}/seals/lift", post(lift)),
    ]
}

/// The words that a span covers, and those around it.
struct Covered {
    span_ms: Range<u32>,
    before: String,
    words: String,
    after: String,
}

impl Covered {
    fn new(passages: &[Passage], span_ms: Range<u32>) -> Self {
        let words = words_within(passages, std::slice::from_ref(&span_ms));
        let others = |around: Range<u32>| {
            let all = passages.iter().flat_map(|passage| &passage.words);
            let near = all.filter(|word| around.contains(&word.start_ms) && !words.contains(word));
            text_of(&near.cloned().collect::<Vec<Word>>())
        };
        let before = others(span_ms.start.saturating_sub(CONTEXT_MS)..span_ms.start);
        let after = others(span_ms.end..span_ms.end.saturating_add(CONTEXT_MS));
        Self { span_ms, before, words: text_of(&words), after }
    }
}

#[derive(Template)]
#[template(path = "desk/access.html")]
struct Hearing {
    frame: Frame,
    recording: Recording,
    /// One for each of its seals.
    sealed: Vec<Covered>,
    relatives: Vec<Recording>,
    asked: Asked,
    /// The span that was asked about, or why it cannot be sealed.
    proposed: Option<Result<Covered, String>>,
    tomorrow: String,
}

async fn page(caller: Caller, Path(id): Path<String>, asked: Asked) -> Page {
    let page = caller.visit_as_staff(move |visit| {
        let recording = visit.recording(&id)?;
        let passages = visit.archive.passages(&recording)?;
        let covered = |span_ms| Covered::new(&passages, span_ms);
        let sealed = recording.seals.iter().map(|seal| covered(seal.span_ms.clone())).collect();
        let proposed = (!asked.get("to").is_empty()).then(|| {
            let span_ms = typed_span(asked.get("from"), asked.get("to"), &recording);
            span_ms.map(covered).map_err(|why| why.to_string())
        });
        let (frame, tomorrow) = (Frame::of(&visit), today().tomorrow()?.to_string());
        let relatives = visit.archive.relatives(std::slice::from_ref(&recording))?;
        Ok(Html(
            Hearing { frame, recording, sealed, relatives, asked, proposed, tomorrow }.render()?,
        ))
    });
    page.await
}

/// Makes a change to the recording, and goes back to its page.
async fn changing(
    id: String,
    form: StaffForm,
    change: fn(&Visit, &Recording, &StaffForm) -> Result<(), Failure>,
) -> Result<Redirect, Failure> {
    let changed = form.caller.clone().visit_as_staff(move |visit| {
        change(&visit, &visit.recording(&id)?, &form)?;
        follow_access(visit.archive, &visit.site.index)?;
        Ok(Redirect::to(&format!("/desk/recordings/{id}/access")))
    });
    changed.await
}

async fn set_access(Path(id): Path<String>, form: StaffForm) -> Result<Redirect, Failure> {
    let changed = changing(id, form, |visit, recording, form| {
        let access = match form.text("access").as_str() {
            "closed" => Access::Closed(opening_day(&form.text("until"))?),
            other => Access::from_catalogue(other)
                .ok_or(Failure::Refused("choose who may hear it".into()))?,
        };
        let kept = recording.access.opens().map(|day| day.to_string()).unwrap_or_default();
        if access.opens().is_none() && ![String::new(), kept].contains(&form.text("until")) {
            return Err(Failure::Refused(
                "to give a date, choose “Closed until a date” too".into(),
            ));
        }
        visit.archive.set_access(&[Selection::Named(recording.id.clone())], access)?;
        Ok(())
    });
    changed.await
}

async fn seal(Path(id): Path<String>, form: StaffForm) -> Result<Redirect, Failure> {
    let sealed = changing(id, form, |visit, recording, form| {
        let span_ms = typed_span(&form.text("from"), &form.text("to"), recording)?;
        let until = form.field("until").filter(|day| !day.trim().is_empty()).map(opening_day);
        visit.archive.seal(recording, span_ms, until.transpose()?, &form.text("note"))?;
        Ok(())
    });
    sealed.await
}

async fn lift(Path(id): Path<String>, form: StaffForm) -> Result<Redirect, Failure> {
    let lifted = changing(id, form, |visit, recording, form| {
        visit.archive.lift_seal(recording, &form.text("seal"))?;
        Ok(())
    });
    lifted.await
}
