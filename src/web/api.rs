//! The JSON API.

use axum::Json;
use axum::extract::Query;
use axum::extract::rejection::QueryRejection;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::json;

use super::failure::Failure;
use super::site::Caller;
use crate::search::{self, DEFAULT_LIMIT};

#[derive(Deserialize)]
pub struct Search {
    #[serde(default)]
    q: String,
    limit: Option<usize>,
    #[serde(default)]
    offset: usize,
}

pub async fn search(caller: Caller, request: Result<Query<Search>, QueryRejection>) -> Response {
    let results = caller.visit(move |visit| {
        let Query(request) =
            request.map_err(|rejection| Failure::Refused(rejection.body_text()))?;
        let (query, offset) = (request.q, request.offset);
        let limit = request.limit.unwrap_or(DEFAULT_LIMIT);
        let request = search::Request { query, offset, limit, ..Default::default() };
        Ok(visit.site.index.search(visit.archive, visit.viewer, &request)?)
    });
    match results.await.map_err(Failure::explain) {
        Ok(results) => Json(results).into_response(),
        Err((status, _, explanation)) => {
            (status, Json(json!({"error": explanation}))).into_response()
        }
    }
}
