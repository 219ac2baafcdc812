//! Signing in, by password or by the one-time link, and out again.

use askama::Template;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::http::header::SET_COOKIE;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum_extra::extract::CookieJar;
use serde::Deserialize;

use crate::archive::{BROWSER_DAYS, Credential, SESSION_DAYS};
use crate::files::random_hex;
use crate::web::Routes;
use crate::web::http::failure::Failure;
use crate::web::http::forms::{OpenForm, check_token, token_for};
use crate::web::http::pages::Frame;
use crate::web::http::site::{Caller, Visit};

pub fn routes() -> Routes {
    vec![
        // Link checkers and previews ask for the head alone, and must not spend the link.
        ("/sign-in", get(page).head(async || ()).post(sign_in)),
        ("/sign-out", post(sign_out)),
    ]
}

#[derive(Deserialize)]
struct Link {
    token: Option<String>,
}

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignIn {
    frame: Frame,
    token: String,
    name: String,
    is_wrong: bool,
}

/// There is no session yet to tie the form to, so it has a cookie of its own. By that, the archive
/// also knows the browser again.
pub fn form_cookie(visit: &Visit) -> String {
    format!("{}-form", visit.site.cookie_name)
}

async fn page(caller: Caller, jar: CookieJar, link: Query<Link>) -> Result<Response, Failure> {
    let page = caller.visit(move |visit| {
        let session = link.token.as_ref().map(|link| visit.archive.sign_in_by_link(link));
        match session.transpose()? {
            Some(Some(session)) => Ok(go_with_session(&visit, "/", &session)),
            _ if visit.member.is_some() => Ok(Redirect::to("/").into_response()),
            Some(None) => Err(Failure::SpentLink),
            None => {
                let name = form_cookie(&visit);
                let kept = jar.get(&name).map(|cookie| cookie.value().to_owned());
                let secret = kept.map_or_else(random_hex::<24>, Ok)?;
                let (frame, token) = (Frame::of(&visit), token_for(&secret));
                let page = SignIn { frame, token, name: String::new(), is_wrong: false };
                let cookie = cookie(&visit, &name, &secret, BROWSER_DAYS);
                Ok(([(SET_COOKIE, cookie)], Html(page.render()?)).into_response())
            }
        }
    });
    page.await
}

async fn sign_in(jar: CookieJar, form: OpenForm) -> Result<Response, Failure> {
    let signed_in = form.caller.clone().visit(move |visit| {
        let secret = jar.get(&form_cookie(&visit)).ok_or(Failure::ForeignForm)?.value();
        check_token(form.field("sign_in_token"), secret)?;
        let name = form.text("name");
        if let Some(session) = visit.archive.sign_in(&name, &form.text("password"), secret)? {
            return Ok(go_with_session(&visit, "/", &session));
        }
        let page =
            SignIn { frame: Frame::of(&visit), token: token_for(secret), name, is_wrong: true };
        Ok((StatusCode::FORBIDDEN, Html(page.render()?)).into_response())
    });
    signed_in.await
}

async fn sign_out(form: OpenForm) -> Result<Response, Failure> {
    let Some(Credential::Session(session)) = form.caller.credential.clone() else {
        return Ok(Redirect::to("/").into_response());
    };
    let signed_out = form.caller.visit(move |visit| {
        visit.archive.sign_out(&session)?;
        let cookie = cookie(&visit, &visit.site.cookie_name, "", 0);
        Ok(([(SET_COOKIE, cookie)], Redirect::to("/")).into_response())
    });
    signed_out.await
}

pub fn go_with_session(visit: &Visit, to: &str, session: &str) -> Response {
    let cookie = cookie(visit, &visit.site.cookie_name, session, SESSION_DAYS);
    ([(SET_COOKIE, cookie)], Redirect::to(to)).into_response()
}

fn cookie(visit: &Visit, name: &str, value: &str, days: u32) -> String {
    let secure = if visit.origin.starts_with("https:") { "; Secure" } else { "" };
    let path = Some(&*visit.site.policy.base.path).filter(|path| !path.is_empty()).unwrap_or("/");
    format!(
        "{name}={value}; Path={path}; HttpOnly; SameSite=Lax; Max-Age={}{secure}",
        days * 86_400
    )
}
