//! The staff page on who may hear one recording: its access and its seals.

use std::ops::Range;

use anyhow::ensure;
use askama::Template;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};

use crate::archive::access::hiding::Timeline;
use crate::archive::{Access, Recording, Refusal, Selection, opening_day, today, typed_span};
use crate::transcript::{exact_clock, seconds};
use crate::web::Routes;
use crate::web::http::asked::Asked;
use crate::web::http::failure::Failure;
use crate::web::http::forms::StaffForm;
use crate::web::http::pages::{Frame, Page};
use crate::web::http::site::{Caller, Visit};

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
    fn new(timeline: &Timeline, span_ms: Range<u32>) -> Self {
        let covered: Vec<usize> = timeline.within(&span_ms).collect();
        let text = |places: &[usize]| {
            Vec::from_iter(places.iter().map(|&at| timeline.words[at].text.as_str())).join(" ")
        };
        let others = |around: Range<u32>| {
            let is_other = |at: &usize| {
                around.contains(&timeline.words[*at].start_ms) && covered.binary_search(at).is_err()
            };
            text(&Vec::from_iter(timeline.within(&around).filter(is_other)))
        };
        let before = others(span_ms.start.saturating_sub(CONTEXT_MS)..span_ms.start);
        let after = others(span_ms.end..span_ms.end.saturating_add(CONTEXT_MS));
        Self { span_ms, before, words: text(&covered), after }
    }
}

/// The form for a new seal, as it was filled in.
#[derive(Default)]
struct Typed {
    from: String,
    to: String,
    until: String,
    note: String,
}

impl Typed {
    fn read(field: impl Fn(&str) -> String) -> Self {
        let [from, to, until, note] = ["from", "to", "until", "note"].map(field);
        Self { from, to, until, note }
    }
}

#[derive(Template)]
#[template(path = "desk/access.html")]
struct AccessPage {
    frame: Frame,
    recording: Recording,
    /// One for each of its seals.
    sealed: Vec<Covered>,
    relatives: Vec<Recording>,
    /// What the form sends back, to show that nothing has changed since.
    seen: String,
    /// A form came that was made before someone else's change.
    clashed: bool,
    typed: Typed,
    /// The span that was asked about, or why it cannot be sealed.
    proposed: Option<Result<Covered, String>>,
    tomorrow: String,
}

fn tab(visit: &Visit, id: &str, typed: Typed, clashed: bool) -> Page {
    let (recording, seen) =
        visit.archive.unchanging(|| Ok((visit.recording(id), visit.archive.access_mark(id)?)))?;
    let recording = recording?;
    let passages = visit.archive.passages(&recording)?;
    let timeline = Timeline::new(&passages);
    let covered = |span_ms| Covered::new(&timeline, span_ms);
    let page = AccessPage {
        frame: Frame { path: address(id), ..Frame::of(visit) },
        sealed: recording.seals.iter().map(|seal| covered(seal.span_ms.clone())).collect(),
        proposed: (!typed.to.is_empty()).then(|| {
            let span_ms = typed_span(&typed.from, &typed.to, &recording);
            span_ms.map(covered).map_err(|why| why.to_string())
        }),
        relatives: visit.archive.relatives(std::slice::from_ref(&recording))?,
        tomorrow: today().tomorrow()?.to_string(),
        recording,
        seen,
        clashed,
        typed,
    };
    Ok(Html(page.render()?))
}

fn address(id: &str) -> String {
    format!("/desk/recordings/{id}/access")
}

async fn page(caller: Caller, Path(id): Path<String>, asked: Asked) -> Page {
    let typed = Typed::read(|name| asked.get(name).into());
    caller.visit_as_staff(move |visit| tab(&visit, &id, typed, false)).await
}

/// Makes a change to the recording, and goes back to its page.
async fn changing(
    id: String,
    form: StaffForm,
    change: fn(&Visit, &Recording, &StaffForm) -> Result<(), Failure>,
) -> Result<Response, Failure> {
    let changed = form.caller.clone().visit_as_staff(move |visit| {
        match change(&visit, &visit.recording(&id)?, &form) {
            Err(Failure::Stale) => {
                let page = tab(&visit, &id, Typed::default(), true)?;
                return Ok((StatusCode::CONFLICT, page).into_response());
            }
            other => other?,
        }
        Ok(Redirect::to(&address(&id)).into_response())
    });
    changed.await
}

async fn set_access(Path(id): Path<String>, form: StaffForm) -> Result<Response, Failure> {
    let changed = changing(id, form, |visit, recording, form| {
        form.unless_stale(
            visit,
            || visit.archive.access_mark(&recording.id),
            || {
                let access = match form.text("access").as_str() {
                    "closed" => Access::Closed(opening_day(&form.text("until"))?),
                    other => Access::from_catalogue(other)
                        .ok_or(Refusal::new("choose who may hear it"))?,
                };
                let kept = recording.access.opens().map(|day| day.to_string()).unwrap_or_default();
                ensure!(
                    access.opens().is_some() || [String::new(), kept].contains(&form.text("until")),
                    Refusal::new("to give a date, choose “Closed until a date” too")
                );
                visit
                    .archive
                    .set_access(&[Selection::Named(recording.id.clone())], access)
                    .map(drop)
            },
        )
    });
    changed.await
}

/// One form both previews and seals, so what is sealed is what its fields hold.
async fn seal(Path(id): Path<String>, form: StaffForm) -> Result<Response, Failure> {
    if form.field("preview").is_some() {
        let typed = Typed::read(|name| form.text(name));
        let page = form.caller.visit_as_staff(move |visit| tab(&visit, &id, typed, false));
        return Ok(page.await?.into_response());
    }
    let sealed = changing(id, form, |visit, recording, form| {
        let Typed { from, to, until, note } = Typed::read(|name| form.text(name));
        let until = (!until.trim().is_empty()).then(|| opening_day(&until)).transpose()?;
        visit.archive.seal(recording, typed_span(&from, &to, recording)?, until, &note)?;
        Ok(())
    });
    sealed.await
}

async fn lift(Path(id): Path<String>, form: StaffForm) -> Result<Response, Failure> {
    let lifted = changing(id, form, |visit, recording, form| {
        visit.archive.lift_seal(recording, &form.text("seal"))?;
        Ok(())
    });
    lifted.await
}
