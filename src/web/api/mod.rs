//! The JSON API. `static/openapi.json` describes it, and a test holds the two together.

pub(super) mod feeds;

use axum::Json;
use axum::extract::Path;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::json;

use super::http::asked::Asked;
use super::http::failure::Failure;
use super::http::site::{Caller, Visit};
use super::public::recording::SIMILAR;
use crate::archive::Document;
use crate::formats;
use crate::search::Request;
use crate::transcript::Transcript;

pub async fn answer<T: IntoResponse + Send + 'static>(
    caller: Caller,
    answer: impl FnOnce(Visit) -> Result<T, Failure> + Send + 'static,
) -> Response {
    caller.visit(answer).await.map_err(failed).into_response()
}

pub fn failed(failure: Failure) -> Response {
    let (status, _, explanation) = failure.explain();
    (status, Json(json!({"error": explanation}))).into_response()
}

fn written(json: String) -> impl IntoResponse {
    ([(CONTENT_TYPE, "application/json")], json)
}

pub async fn description() -> impl IntoResponse {
    let description = include_str!("../../../static/openapi.json");
    written(description.replace("VERSION", env!("CARGO_PKG_VERSION")))
}

pub async fn unknown(caller: Caller) -> Response {
    answer(caller, |_| Err::<(), _>(Failure::NotFound)).await
}

pub async fn search(caller: Caller, asked: Asked) -> Response {
    let results = answer(caller, move |visit| {
        let usual = asked.request()?;
        Ok(Json(visit.search(&Request {
            offset: asked.number("offset")?.unwrap_or(usual.offset),
            limit: asked.number("limit")?.unwrap_or(usual.limit),
            ..usual
        })?))
    });
    results.await
}

pub async fn recording(caller: Caller, Path(id): Path<String>) -> Response {
    answer(caller, move |visit| Ok(Json(visit.listing(&id)?))).await
}

pub async fn transcript(caller: Caller, Path(id): Path<String>) -> Response {
    let transcript = answer(caller, move |visit| {
        let recording = visit.recording(&id)?;
        let passages = visit.archive.passages(&recording)?;
        let mut words: Vec<_> = passages.into_iter().flat_map(|passage| passage.words).collect();
        // They are the recogniser's raw guesses, which only a search may draw on.
        words.iter_mut().for_each(|word| word.alternatives.clear());
        let (origin, duration_ms) = (visit.archive.origin(&recording)?, recording.duration_ms);
        let transcript = Transcript { origin, duration_ms, words };
        Ok(written(formats::transcript::json(recording.title(), &transcript, &recording.cuts_ms())))
    });
    transcript.await
}

fn listed(name: &str, list: impl Serialize) -> Json<serde_json::Value> {
    Json(json!({name: list}))
}

pub async fn hits(caller: Caller, Path(id): Path<String>, asked: Asked) -> Response {
    let hits = answer(caller, move |visit| {
        Ok(listed("hits", visit.hits_in(&visit.recording(&id)?, &asked.request()?)?))
    });
    hits.await
}

pub async fn topics(caller: Caller, Path(id): Path<String>) -> Response {
    let topics = answer(caller, move |visit| {
        Ok(listed("topics", visit.archive.topics(visit.viewer, &visit.recording(&id)?)?))
    });
    topics.await
}

pub async fn documents(caller: Caller, Path(id): Path<String>) -> Response {
    let documents = answer(caller, move |visit| {
        let with_pages = |document: Document| {
            let (pages, mut fields) = (visit.archive.content(&document)?.pages, json!(document));
            fields["pages"] = json!(pages);
            Ok(fields)
        };
        let documents = visit.archive.documents(visit.viewer, &visit.recording(&id)?)?;
        Ok(listed(
            "documents",
            documents.into_iter().map(with_pages).collect::<anyhow::Result<Vec<_>>>()?,
        ))
    });
    documents.await
}

pub async fn labels(caller: Caller, Path(id): Path<String>) -> Response {
    let labels = answer(caller, move |visit| {
        Ok(listed("labels", visit.archive.stretches(&visit.recording(&id)?)?))
    });
    labels.await
}

pub async fn similar(caller: Caller, Path(id): Path<String>) -> Response {
    let similar = answer(caller, move |visit| {
        Ok(listed("recordings", visit.similar(&visit.recording(&id)?, SIMILAR)?))
    });
    similar.await
}
