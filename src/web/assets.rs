//! The files of `static/`, compiled into the binary.

use axum::extract::Path;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::IntoResponse;

use super::failure::Failure;

macro_rules! assets {
    ($($name:literal: $kind:literal),* $(,)?) => {
        &[$(($name, $kind, include_str!(concat!("../../static/", $name)))),*]
    };
}

const ASSETS: &[(&str, &str, &str)] = assets! {
    "site.css": "text/css; charset=utf-8",
    "accuracy.css": "text/css; charset=utf-8",
    "comparison.js": "text/javascript; charset=utf-8",
    "tab-stop.js": "text/javascript; charset=utf-8",
    "upload.js": "text/javascript; charset=utf-8",
    "player.js": "text/javascript; charset=utf-8",
    "results.js": "text/javascript; charset=utf-8",
    "recording.js": "text/javascript; charset=utf-8",
    "waveform.js": "text/javascript; charset=utf-8",
    "icon.svg": "image/svg+xml",
};

pub async fn asset(Path(name): Path<String>) -> Result<impl IntoResponse, Failure> {
    let &(_, kind, content) =
        ASSETS.iter().find(|(known, ..)| *known == name).ok_or(Failure::NotFound)?;
    Ok(([(CONTENT_TYPE, kind), (CACHE_CONTROL, "public, max-age=600")], content))
}
