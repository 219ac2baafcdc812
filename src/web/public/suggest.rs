//! The page on which a visitor suggests a correction.

use std::net::SocketAddr;

use askama::Template;
use axum::extract::{ConnectInfo, Path};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Redirect, Response};

use crate::archive::transcripts::suggestions::{BoxFull, LONGEST_NOTE, LONGEST_SUGGESTION};
use crate::archive::{Access, Passage, Recording, Refusal};
use crate::transcript::{clock, moment_ms};
use crate::web::http::asked::Asked;
use crate::web::http::failure::Failure;
use crate::web::http::forms::OpenForm;
use crate::web::http::pages::{Frame, Page};
use crate::web::http::sender;
use crate::web::http::site::{Caller, Visit};

#[derive(Template)]
#[template(path = "suggest.html")]
struct Suggesting {
    frame: Frame,
    recording: Recording,
    passage: Passage,
    text: String,
    note: String,
    problem: Option<String>,
    sent: bool,
}

impl Suggesting {
    /// For the passage at a time, as this viewer may see it.
    fn at(visit: &Visit, id: &str, time: &str) -> Result<Self, Failure> {
        let (recording, ms) = (visit.recording(id)?, moment_ms(time).unwrap_or(0));
        if !visit.archive.takes_suggestions()? {
            return Err(Failure::NotFound);
        }
        let nearness = |passage: &Passage| {
            let start = passage.words[0].start_ms;
            (start > ms, start.abs_diff(ms))
        };
        let passages = visit.archive.passages(&recording)?.into_iter();
        let passage = passages.min_by_key(nearness).ok_or(Failure::NotFound)?;
        let (frame, text, note) = (Frame::of(visit), passage.text(), String::new());
        Ok(Self { frame, recording, passage, text, note, problem: None, sent: false })
    }

    fn start(&self) -> String {
        self.passage.words[0].start().to_string()
    }
}

pub async fn page(caller: Caller, Path(id): Path<String>, asked: Asked) -> Page {
    let page = caller.visit(move |visit| {
        let sent = !asked.get("sent").is_empty();
        Ok(Html(Suggesting { sent, ..Suggesting::at(&visit, &id, asked.get("t"))? }.render()?))
    });
    page.await
}

/// One that cannot be taken comes back with what was typed.
pub async fn send(
    Path(id): Path<String>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    headers: HeaderMap,
    form: OpenForm,
) -> Result<Response, Failure> {
    let [time, shown, text, note] = ["t", "shown", "text", "note"].map(|name| form.text(name));
    let answer = form.caller.visit(move |visit| {
        let page = Suggesting { text, note, ..Suggesting::at(&visit, &id, &time)? };
        let sender = match &visit.member {
            Some(member) => member.name().into(),
            None => sender::mark(peer, &headers),
        };
        let taken = match shown == page.passage.text() {
            true => visit.archive.suggest(
                &page.recording,
                &page.passage,
                &page.text,
                &page.note,
                &sender,
            ),
            false => {
                Err(Refusal::new("the passage has changed meanwhile, to the words below").into())
            }
        };
        let (status, problem) = match taken {
            Ok(()) => {
                let thanks = format!("/recordings/{id}/suggest?t={}&sent=1", page.start());
                return Ok(Redirect::to(&thanks).into_response());
            }
            Err(full) if full.is::<BoxFull>() => (StatusCode::TOO_MANY_REQUESTS, full),
            Err(refusal) if refusal.is::<Refusal>() => (StatusCode::BAD_REQUEST, refusal),
            Err(error) => return Err(error.into()),
        };
        let page = Suggesting { problem: Some(problem.to_string()), ..page };
        Ok((status, Html(page.render()?)).into_response())
    });
    answer.await
}
