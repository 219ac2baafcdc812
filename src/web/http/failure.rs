//! Requests that cannot be answered.

use askama::Template;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};

use super::forms::UPLOAD_LIMIT_MB;
use super::pages::Frame;
use crate::archive::{Refusal, Throttled};
use crate::ingest::UPLOAD_LIMIT_GB;
use crate::search::Refused;

pub enum Failure {
    NotFound,
    Refused(String),
    NoClips,
    SpentLink,
    BadToken,
    Throttled(Throttled),
    /// A form that this site did not give to this session.
    ForeignForm,
    /// A form that was made before someone else's change.
    Stale,
    /// The archive is a restored copy, which staff have yet to confirm.
    OnlyForStaff,
    TooLarge,
    UploadTooLarge,
    TooOften,
    TooSlow,
    Internal(anyhow::Error),
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        let error = error.into();
        if error.is::<Refused>() || error.is::<Refusal>() {
            return Self::Refused(error.root_cause().to_string());
        }
        error.downcast().map_or_else(Self::Internal, Self::Throttled)
    }
}

impl Failure {
    /// The status, a heading and an explanation. An internal fault's cause goes to the log alone.
    pub fn explain(self) -> (StatusCode, &'static str, String) {
        match self {
            Self::NotFound => {
                (StatusCode::NOT_FOUND, "Not found", "There is nothing at this address.".into())
            }
            Self::Refused(reason) => {
                (StatusCode::BAD_REQUEST, "That cannot be done", format!("Sorry: {reason}."))
            }
            Self::NoClips => (
                StatusCode::FORBIDDEN,
                "This recording is for listening here",
                "Its collection does not allow clips to be downloaded.".into(),
            ),
            Self::SpentLink => (
                StatusCode::FORBIDDEN,
                "This link no longer works",
                "A sign-in link works once, within a day, and only until the archive has an administrator. Sign in with a password, or start hearken serve again for a new link."
                    .into(),
            ),
            Self::BadToken => (
                StatusCode::UNAUTHORIZED,
                "This token does not work",
                "The API token is wrong, has expired or has been revoked.".into(),
            ),
            Self::Throttled(wait) => {
                (StatusCode::TOO_MANY_REQUESTS, "Please wait", format!("Sorry: {wait}."))
            }
            Self::ForeignForm => (
                StatusCode::FORBIDDEN,
                "This form cannot be used",
                "It is from another site, or from an earlier sign-in. Load its page again.".into(),
            ),
            Self::Stale => (
                StatusCode::CONFLICT,
                "Nothing was changed",
                "Someone has changed this since you opened its page. Load the page again, and look before you repeat yours.".into(),
            ),
            Self::OnlyForStaff => (
                StatusCode::SERVICE_UNAVAILABLE,
                "The archive is closed for now",
                "It is being restored. Until staff have checked it, only they can use it.".into(),
            ),
            Self::TooLarge => (
                StatusCode::PAYLOAD_TOO_LARGE,
                "That is too large",
                format!("One upload may be at most {UPLOAD_LIMIT_MB} MB."),
            ),
            Self::UploadTooLarge => (
                StatusCode::PAYLOAD_TOO_LARGE,
                "That is too large",
                format!("One upload may be at most {UPLOAD_LIMIT_GB} GB."),
            ),
            Self::TooOften => (StatusCode::TOO_MANY_REQUESTS, "Please wait", "Too many requests have come from this address in the last minute.".into()),
            Self::TooSlow => (StatusCode::SERVICE_UNAVAILABLE, "That took too long", "The server is busy. Try again soon, or ask for less.".into()),
            Self::Internal(error) => {
                tracing::error!("a request failed: {error:#}");
                (
                    StatusCode::INTERNAL_SERVER_ERROR,
                    "Something went wrong",
                    "The server's log says what.".into(),
                )
            }
        }
    }
}

#[derive(Template)]
#[template(path = "message.html")]
struct Message {
    frame: Frame,
    heading: &'static str,
    explanation: String,
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let (status, heading, explanation) = self.explain();
        let page = Message { frame: Frame::default(), heading, explanation };
        (status, Html(page.render().unwrap_or(page.explanation))).into_response()
    }
}
