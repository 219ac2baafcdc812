//! The files of `static/`, compiled into the binary.

use axum::extract::Path;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::IntoResponse;

use super::failure::Failure;

macro_rules! assets {
    ($($kind:literal: [$($name:literal),* $(,)?],)*) => {
        &[$($(($name, $kind, include_str!(concat!("../../../static/", $name))),)*)*]
    };
}

const ASSETS: &[(&str, &str, &str)] = assets! {
    "text/css; charset=utf-8": [
        "access.css", "accuracy.css", "browse.css", "desk.css", "intake.css",
        "player.css", "recording.css", "site.css",
    ],
    "text/javascript; charset=utf-8": [
        "citing.js", "comparison.js", "copying.js", "finder.js", "intake.js", "page.js", "player.js",
        "recording.js", "results.js", "tab-stop.js", "transcript.js", "upload.js", "waveform.js",
    ],
    "text/css; charset=utf-8": ["correct.css"],
    "text/javascript; charset=utf-8": [
        "correct.js", "correct-passage.js", "correct-saving.js", "hearing.js",
    ],
    "image/svg+xml": ["icon.svg"],
};

pub async fn asset(Path(name): Path<String>) -> Result<impl IntoResponse, Failure> {
    let &(_, kind, content) =
        ASSETS.iter().find(|(known, ..)| *known == name).ok_or(Failure::NotFound)?;
    Ok(([(CONTENT_TYPE, kind), (CACHE_CONTROL, "public, max-age=600")], content))
}
