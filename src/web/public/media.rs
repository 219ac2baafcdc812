//! A recording's sound and waveform.

use std::ops::Range;

use axum::Json;
use axum::body::Body;
use axum::extract::Path;
use axum::http::header::{
    ACCEPT_RANGES, CONTENT_LENGTH, CONTENT_RANGE, CONTENT_TYPE, ETAG, IF_NONE_MATCH, IF_RANGE,
    RANGE,
};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use futures_util::{StreamExt, stream};
use http_range_header::parse_range_header;

use crate::files::fingerprint;
use crate::web::http::failure::Failure;
use crate::web::http::site::Caller;

/// More than the widest screen can draw.
const MOST_PEAKS: usize = 2_000;
/// Half a minute of sound.
const PIECE_BYTES: u64 = 240_000;

pub async fn audio(
    caller: Caller,
    Path(id): Path<String>,
    headers: HeaderMap,
) -> Result<Response, Failure> {
    let answer = caller.clone().visit(move |visit| {
        let sound = visit.archive.sound(&visit.recording(&id)?);
        let (length, tag) = (sound.length()?, format!("\"{}\"", fingerprint(&[sound.version()?])));
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
        let response = Response::builder().header(ETAG, &tag).header(ACCEPT_RANGES, "bytes");
        if header(IF_NONE_MATCH).is_some_and(|tags| tags.contains(&tag)) {
            return Ok(response.status(StatusCode::NOT_MODIFIED).body(Body::empty())?);
        }
        let asked = header(RANGE).filter(|_| header(IF_RANGE).is_none_or(|held| held == tag));
        let ranges = asked.and_then(|asked| parse_range_header(asked).ok());
        let (response, bytes) = match ranges.map(|ranges| ranges.validate(length)).transpose() {
            Ok(Some(ranges)) if ranges.len() == 1 && !ranges[0].is_empty() => {
                let (first, last) = (*ranges[0].start(), *ranges[0].end());
                let part = response.header(CONTENT_RANGE, format!("bytes {first}-{last}/{length}"));
                (part.status(StatusCode::PARTIAL_CONTENT), first..last + 1)
            }
            Ok(None) => (response, 0..length),
            _ => {
                let none = response.header(CONTENT_RANGE, format!("bytes */{length}"));
                (none.status(StatusCode::RANGE_NOT_SATISFIABLE), 0..0)
            }
        };
        // Otherwise nginx takes the whole recording at once, and goes on sending it after a restriction.
        let response =
            response.header(CONTENT_TYPE, "audio/mpeg").header("x-accel-buffering", "no");
        Ok(response
            .header(CONTENT_LENGTH, bytes.end - bytes.start)
            .body(pieces(caller, id, bytes))?)
    });
    answer.await
}

/// A player can keep one response open for hours, so the right to each piece is checked anew.
fn pieces(caller: Caller, id: String, bytes: Range<u64>) -> Body {
    let starts = stream::iter(bytes.clone().step_by(PIECE_BYTES as usize));
    Body::from_stream(starts.then(move |start| {
        let (id, piece) = (id.clone(), start..bytes.end.min(start + PIECE_BYTES));
        let read = (caller.clone())
            .visit(move |visit| Ok(visit.archive.sound(&visit.recording(&id)?).read(piece)?));
        async { read.await.map_err(|failure| failure.explain().2) }
    }))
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
