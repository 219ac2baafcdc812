//! A recording's sound and waveform.

use axum::Json;
use axum::extract::{Path, Request};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use tower::ServiceExt;
use tower_http::services::ServeFile;

use super::failure::Failure;
use super::site::Caller;

/// More than the widest screen can draw.
const MOST_PEAKS: usize = 2_000;

pub async fn audio(
    caller: Caller,
    Path(id): Path<String>,
    request: Request,
) -> Result<Response, Failure> {
    let path =
        caller.visit(move |visit| Ok(visit.archive.access_copy(&visit.recording(&id)?))).await?;
    let Ok(response) = ServeFile::new(&path).oneshot(request).await;
    if response.status() == StatusCode::NOT_FOUND {
        return Err(anyhow::anyhow!(
            "{} is missing; ingest its recording again to remake it",
            path.display()
        )
        .into());
    }
    Ok(response.into_response())
}

pub async fn peaks(caller: Caller, Path(id): Path<String>) -> Result<Json<Vec<u8>>, Failure> {
    let peaks = caller.visit(move |visit| Ok(visit.archive.peaks(&visit.recording(&id)?)?)).await?;
    // The highest of many seconds is much the same everywhere, so a long recording shows its mean.
    let mean = |peaks: &[u8]| {
        peaks.iter().map(|&peak| usize::from(peak)).sum::<usize>().div_ceil(peaks.len()) as u8
    };
    let merged = peaks.chunks(peaks.len().div_ceil(MOST_PEAKS).max(1)).map(mean);
    Ok(Json(merged.collect()))
}
