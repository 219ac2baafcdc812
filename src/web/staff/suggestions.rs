//! The page on which staff accept or reject visitors' suggestions.

use askama::Template;
use axum::response::{Html, Redirect};
use axum::routing::get;

use crate::correct::Proposal;
use crate::text::counted;
use crate::transcript::{clock, seconds};
use crate::web::Routes;
use crate::web::http::asked::Asked;
use crate::web::http::failure::Failure;
use crate::web::http::forms::StaffForm;
use crate::web::http::pages::{Frame, Page, Pager, page_slice};
use crate::web::http::site::Caller;

const PER_PAGE: u32 = 25;

pub fn routes() -> Routes {
    vec![("/desk/suggestions", get(page).post(decide))]
}

#[derive(Template)]
#[template(path = "desk/suggestions.html")]
struct Waiting {
    frame: Frame,
    open: bool,
    total: usize,
    proposals: Vec<Proposal>,
    pager: Pager,
}

async fn page(caller: Caller, asked: Asked) -> Page {
    let page = caller.visit_as_staff(move |visit| {
        let slice = page_slice(asked.get("page"), PER_PAGE);
        let (total, waiting) = visit.archive.suggestions(slice)?;
        let proposals = waiting.into_iter().map(|one| Proposal::of(visit.archive, one));
        let page = Waiting {
            frame: Frame::of(&visit),
            open: visit.archive.takes_suggestions()?,
            total,
            proposals: proposals.collect::<Result<_, _>>()?,
            pager: Pager::new(asked.get("page"), PER_PAGE as usize, total, "?"),
        };
        Ok(Html(page.render()?))
    });
    page.await
}

async fn decide(form: StaffForm) -> Result<Redirect, Failure> {
    let [accept, reject, passage] =
        ["accept", "reject", "passage"].map(|name| form.text(name).parse().ok());
    let (open, text) =
        (form.field("open").map(|open| open == "yes"), form.field("text").map(String::from));
    let decided = form.caller.visit_to_correct(move |visit| {
        let archive = visit.archive;
        match (open, accept, reject) {
            (Some(open), ..) => archive.take_suggestions(open)?,
            (_, Some(key), _) => {
                let proposal = Proposal::of(archive, archive.suggestion(key)?)?;
                match passage.zip(text) {
                    Some((passage, text)) => proposal.accept_as(archive, passage, &text)?,
                    None => proposal.accept(archive)?,
                }
            }
            (.., Some(key)) => archive.reject_suggestion(&archive.suggestion(key)?)?,
            _ => return Err(Failure::Refused("no suggestion was chosen".into())),
        }
        Ok(Redirect::to("/desk/suggestions"))
    });
    decided.await
}
