//! Requests that cannot be answered.

use askama::Template;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};

use super::forms::UPLOAD_LIMIT_MB;
use super::pages::Frame;
use crate::search::Refused;

pub enum Failure {
    NotFound,
    Refused(String),
    NoClips,
    SpentLink,
    /// A form that this site did not give to this session.
    ForeignForm,
    TooLarge,
    Internal(anyhow::Error),
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        error
            .into()
            .downcast::<Refused>()
            .map_or_else(Self::Internal, |refused| Self::Refused(refused.to_string()))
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
                "A sign-in link works once, within a day. Start hearken serve again for a new one."
                    .into(),
            ),
            Self::ForeignForm => (
                StatusCode::FORBIDDEN,
                "This form cannot be used",
                "It is from another site, or from an earlier sign-in. Load its page again.".into(),
            ),
            Self::TooLarge => (
                StatusCode::PAYLOAD_TOO_LARGE,
                "That is too large",
                format!("One upload may be at most {UPLOAD_LIMIT_MB} MB."),
            ),
            Self::Internal(error) => {
                eprintln!("hearken: a request failed: {error:#}");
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
