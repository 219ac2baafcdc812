//! Signing in by a one-time link, and out again.

use axum::extract::Query;
use axum::http::header::SET_COOKIE;
use axum::response::{IntoResponse, Redirect, Response};
use serde::Deserialize;

use super::failure::Failure;
use super::site::Caller;
use crate::archive::SESSION_DAYS;

#[derive(Deserialize)]
pub struct Link {
    #[serde(default)]
    token: String,
}

pub async fn sign_in(caller: Caller, Query(link): Query<Link>) -> Result<Response, Failure> {
    let over_https = caller.origin.starts_with("https:");
    let signed_in = caller.visit(move |visit| match visit.archive.sign_in(&link.token)? {
        Some(session) => {
            Ok(go_home_with(&visit.site.cookie_name, &session, SESSION_DAYS, over_https))
        }
        None if visit.is_staff() => Ok(Redirect::to("/").into_response()),
        None => Err(Failure::SpentLink),
    });
    signed_in.await
}

/// Another site cannot do this for someone: the cookie does not go with its forms.
pub async fn sign_out(caller: Caller) -> Result<Response, Failure> {
    let Some(session) = caller.session.clone() else {
        return Ok(Redirect::to("/").into_response());
    };
    let signed_out = caller.visit(move |visit| {
        visit.archive.sign_out(&session)?;
        Ok(go_home_with(&visit.site.cookie_name, "", 0, false))
    });
    signed_out.await
}

fn go_home_with(name: &str, session: &str, days: i64, secure: bool) -> Response {
    let secure = if secure { "; Secure" } else { "" };
    let cookie = format!(
        "{name}={session}; Path=/; HttpOnly; SameSite=Lax; Max-Age={}{secure}",
        days * 86_400
    );
    ([(SET_COOKIE, cookie)], Redirect::to("/")).into_response()
}
