//! Requests that cannot be answered.

use askama::Template;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Response};

use super::pages::Frame;
use crate::search::Refused;

pub enum Failure {
    NotFound,
    Refused(String),
    SpentLink,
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
            Self::SpentLink => (
                StatusCode::FORBIDDEN,
                "This link no longer works",
                "A sign-in link works once, within a day. Start hearken serve again for a new one."
                    .into(),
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
