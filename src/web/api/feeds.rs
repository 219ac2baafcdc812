//! IIIF and OAI-PMH. They answer as to the public, whoever asks, so any other site may read them.

use axum::Json;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, RawQuery, Request};
use axum::http::header::{self, CONTENT_TYPE};
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use serde_json::Value;

use crate::export::iiif::search;
use crate::export::iiif::search::{Scope, Search};
use crate::export::{Links, iiif, oai, public_collections};
use crate::web::http::asked::Asked;
use crate::web::http::failure::Failure;
use crate::web::http::preview::Preview;
use crate::web::http::site::{Caller, Visit};
use crate::web::public::{downloads, media};
use crate::web::{Routes, api};

const LONGEST_OAI_REQUEST: usize = 64_000;

pub fn routes() -> Routes {
    let routes: Routes = vec![
        ("/iiif/collection", get(collection)),
        ("/iiif/collection/search", get(search_collection)),
        ("/iiif/collections/{key}", get(collection)),
        ("/iiif/collections/{key}/search", get(search_collection)),
        ("/iiif/recordings/{id}/manifest", get(manifest)),
        ("/iiif/recordings/{id}/search", get(search_recording)),
        ("/iiif/recordings/{id}/audio.mp3", get(media::audio)),
        ("/iiif/recordings/{id}/transcript.{format}", get(downloads::transcript)),
        ("/oai", get(oai_get).post(oai_post).layer(DefaultBodyLimit::max(LONGEST_OAI_REQUEST))),
    ];
    routes.into_iter().map(|(path, methods)| (path, methods.layer(from_fn(for_anyone)))).collect()
}

/// Takes the credentials off a request, which is what makes it safe to let any origin read the answer.
async fn for_anyone(mut request: Request, next: Next) -> Response {
    // A preview needs them, so no other origin may read that.
    if request.extensions().get::<Preview>().is_some() {
        return next.run(request).await;
    }
    request.headers_mut().remove(header::COOKIE);
    request.headers_mut().remove(header::AUTHORIZATION);
    let mut response = match *request.method() {
        Method::OPTIONS => StatusCode::NO_CONTENT.into_response(),
        _ => next.run(request).await,
    };
    for name in [
        header::ACCESS_CONTROL_ALLOW_ORIGIN,
        header::ACCESS_CONTROL_ALLOW_HEADERS,
        header::ACCESS_CONTROL_EXPOSE_HEADERS,
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static("*"));
    }
    response
}

fn linked_data(context: &str, document: Value) -> impl IntoResponse + use<> {
    ([(CONTENT_TYPE, format!("application/ld+json;profile=\"{context}\""))], Json(document))
}

async fn manifest(caller: Caller, Path(id): Path<String>) -> Response {
    let manifest = api::answer(caller, move |visit| {
        let manifest = iiif::manifest(visit.archive, &visit.recording(&id)?, Links(visit.origin))?;
        Ok(linked_data(iiif::CONTEXT, manifest))
    });
    manifest.await
}

async fn collection(caller: Caller, key: Option<Path<String>>) -> Response {
    let collection = api::answer(caller, move |visit| {
        let collection = iiif::collection(
            visit.archive,
            key.as_ref().map(|key| key.as_str()),
            Links(visit.origin),
        )?;
        Ok(linked_data(iiif::CONTEXT, collection.ok_or(Failure::NotFound)?))
    });
    collection.await
}

fn search(
    visit: &Visit,
    asked: &Asked,
    scope: Scope,
) -> Result<impl IntoResponse + use<>, Failure> {
    let search = Search {
        service: format!("{}{}", visit.origin, visit.path),
        query: asked.get("q"),
        motivations: asked.get("motivation"),
        page: asked.number("page")?.unwrap_or(1).max(1),
        ignored: search::IGNORED.into_iter().filter(|name| !asked.get(name).is_empty()).collect(),
    };
    let answer = search.answer(visit.archive, &visit.site.index, scope, Links(visit.origin))?;
    Ok(linked_data(search::CONTEXT, answer))
}

async fn search_recording(caller: Caller, Path(id): Path<String>, asked: Asked) -> Response {
    api::answer(caller, move |visit| {
        search(&visit, &asked, Scope::Recording(&visit.recording(&id)?))
    })
    .await
}

async fn search_collection(caller: Caller, key: Option<Path<String>>, asked: Asked) -> Response {
    let found = api::answer(caller, move |visit| {
        let names = match key {
            Some(Path(key)) => {
                public_collections(visit.archive)?.remove(&key).ok_or(Failure::NotFound)?
            }
            None => Vec::new(),
        };
        search(&visit, &asked, Scope::Collection(names))
    });
    found.await
}

async fn oai_get(caller: Caller, RawQuery(query): RawQuery) -> Result<Response, Failure> {
    oai_post(caller, query.unwrap_or_default().into()).await
}

async fn oai_post(caller: Caller, form: Bytes) -> Result<Response, Failure> {
    let arguments: Vec<_> = form_urlencoded::parse(&form).into_owned().collect();
    let answer =
        caller.visit(move |visit| Ok(oai::answer(visit.archive, Links(visit.origin), &arguments)?));
    let off =
        "OAI-PMH is off until an administrator gives the archive a name and an email address.\n";
    Ok(match answer.await? {
        Some(xml) => ([(CONTENT_TYPE, "text/xml; charset=utf-8")], xml).into_response(),
        None => (StatusCode::NOT_FOUND, off).into_response(),
    })
}
