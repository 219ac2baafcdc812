//! What operators watch: health, metrics, and a log line for each request.
//!
//! None of them has an address, a query or an ID, nor counts what the public may not see.

use std::sync::Arc;
use std::time::Instant;

use axum::Json;
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use serde_json::{Map, Value, json};

use super::failure::Failure;
use super::site::{Caller, Site};
use crate::archive::Viewer;
use crate::search;
use crate::service::TaskState;

type Labels<const COUNT: usize> = [(&'static str, String); COUNT];

pub struct Metrics {
    requests: Family<Labels<2>, Counter>,
    seconds: Family<Labels<1>, Histogram>,
}

impl Default for Metrics {
    fn default() -> Self {
        let histogram = || Histogram::new(exponential_buckets(0.001, 3.0, 10));
        Self { requests: Family::default(), seconds: Family::new_with_constructor(histogram) }
    }
}

pub async fn record(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let route =
        request.extensions().get::<MatchedPath>().map_or("none", MatchedPath::as_str).to_owned();
    let (method, start) = (request.method().clone(), Instant::now());
    let response = next.run(request).await;
    let (status, seconds) = (response.status().as_u16(), start.elapsed().as_secs_f64());
    let method = if [Method::GET, Method::HEAD, Method::POST].contains(&method) {
        method.as_str()
    } else {
        "other"
    };
    tracing::info!(method, route, status, ms = (seconds * 1e4).round() / 10.0, "request");
    site.metrics
        .requests
        .get_or_create(&[("route", route.clone()), ("status", status.to_string())])
        .inc();
    site.metrics.seconds.get_or_create(&[("route", route)]).observe(seconds);
    response
}

/// Whether the database and the index can be read, and how the background tasks are.
///
/// A failing task is no 503: visitors can still search and listen, and a restart would not mend it.
pub async fn health(caller: Caller) -> Response {
    let nothing = search::Request {
        meaning: false,
        possible: false,
        limit: 1,
        ..search::Request::new("\"hearken health\"")
    };
    let health = caller.visit(move |visit| {
        visit.site.index.ranked_ids(visit.archive, Viewer::Public, &nothing)?;
        let tasks = visit.site.supervisor.states();
        let status = if tasks.iter().any(|task| task.error.is_some()) { "degraded" } else { "ok" };
        let tasks: Map<_, _> =
            tasks.iter().map(|task| (task.name.into(), describe(task, visit.is_staff()))).collect();
        Ok(json!({"status": status, "version": env!("CARGO_PKG_VERSION"), "tasks": tasks}))
    });
    match health.await {
        Ok(health) => Json(health).into_response(),
        Err(failure) => (
            StatusCode::SERVICE_UNAVAILABLE,
            Json(json!({"status": "failing", "error": failure.explain().2})),
        )
            .into_response(),
    }
}

/// That a task is busy would tell the public of work on recordings that they may not know of.
fn describe(task: &TaskState, for_staff: bool) -> Value {
    let state = if task.error.is_some() { "failing" } else { "ok" };
    match for_staff {
        true => {
            json!({"state": state, "running": task.is_running, "failures": task.failures, "error": task.error})
        }
        false => json!({"state": state}),
    }
}

pub async fn metrics(caller: Caller) -> Result<impl IntoResponse, Failure> {
    let text = caller.visit(|visit| {
        let (mut registry, Metrics { requests, seconds }) =
            (Registry::with_prefix("hearken"), &visit.site.metrics);
        registry.register("requests", "Requests that have been answered", requests.clone());
        registry.register("request_seconds", "The time until an answer begins", seconds.clone());
        let public = visit.archive.totals(Viewer::Public)?;
        let mut gauges = vec![
            ("public_recordings", "Recordings that the public can hear", public.recordings as i64),
            ("public_seconds", "Their length", public.duration_ms as i64 / 1000),
        ];
        if visit.is_staff() {
            let (all, [active, failed]) =
                (visit.archive.totals(Viewer::Staff)?, visit.archive.job_counts()?);
            gauges.extend([
                ("recordings", "All the recordings", all.recordings as i64),
                ("jobs_active", "Jobs that wait or run", active),
                ("jobs_failed", "Jobs that failed for some file", failed),
                (
                    "set_aside",
                    "Recordings that could not be transcribed",
                    visit.archive.set_aside()?.len() as i64,
                ),
                (
                    "index_behind",
                    "1 while changes wait for the search index",
                    visit.archive.last_unindexed()?.is_some().into(),
                ),
            ]);
        }
        gauges
            .into_iter()
            .for_each(|(name, help, value)| registry.register(name, help, ConstGauge::new(value)));
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &registry)?;
        Ok(text)
    });
    Ok((
        [(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")],
        text.await?,
    ))
}
