//! The text of slides or a paper.

use askama::Template;
use axum::extract::Path;
use axum::response::Html;

use crate::archive::{Document, Recording};
use crate::formats::document::Paged;
use crate::text::slides::Deck;
use crate::transcript::{clock, seconds};
use crate::web::http::failure::Failure;
use crate::web::http::pages::{Frame, Page};
use crate::web::http::site::Caller;

#[derive(Template)]
#[template(path = "document.html")]
struct Reading {
    frame: Frame,
    document: Document,
    content: Paged,
    recording: Option<Recording>,
    times: Vec<(usize, u32)>,
}

impl Reading {
    fn start_of(&self, page: usize) -> Option<u32> {
        self.times.iter().find(|(slide, _)| *slide == page).map(|(_, start_ms)| *start_ms)
    }
}

pub async fn page(caller: Caller, Path(id): Path<String>) -> Page {
    let page = caller.visit(move |visit| {
        let document = visit.archive.document(visit.viewer, &id)?.ok_or(Failure::NotFound)?;
        let (content, mut times) = (visit.archive.content(&document)?, Vec::new());
        let recording = document
            .recording
            .as_ref()
            .map_or(Ok(None), |id| visit.archive.recording(visit.viewer, id))?;
        if let Some(recording) = recording.as_ref().filter(|_| content.is_slides) {
            let passages = visit.archive.passage_words(recording, 0..u32::MAX)?;
            let deck = Deck::new(&content.pages, recording.language());
            times = content.slide_times(&deck, &Vec::from_iter(passages.iter().map(Vec::as_slice)));
        }
        Ok(Html(
            Reading { frame: Frame::of(&visit), document, content, recording, times }.render()?,
        ))
    });
    page.await
}
