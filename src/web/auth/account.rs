//! The page where people look after their own password and API tokens.

use askama::Template;
use axum::http::header::CACHE_CONTROL;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum_extra::extract::CookieJar;

use super::session::{form_cookie, go_with_session};
use crate::archive::{Account, SHORTEST_PASSWORD, TOKEN_DAYS, Token};
use crate::web::Routes;
use crate::web::http::asked::Asked;
use crate::web::http::failure::Failure;
use crate::web::http::forms::OpenForm;
use crate::web::http::pages::{Frame, Page};
use crate::web::http::site::{Caller, Visit};

pub fn routes() -> Routes {
    vec![
        ("/account", get(page)),
        ("/account/password", post(change_password)),
        ("/account/tokens", post(add_token)),
        ("/account/tokens/revoke", post(revoke_token)),
    ]
}

#[derive(Template)]
#[template(path = "account.html")]
struct Own {
    frame: Frame,
    account: Account,
    tokens: Vec<Token>,
    has_new_password: bool,
    new_token: Option<String>,
}

impl Own {
    fn of(visit: &Visit) -> Result<Self, Failure> {
        let account = own_account(visit)?;
        let (frame, tokens) = (Frame::of(visit), visit.archive.tokens(Some(&account))?);
        Ok(Self { frame, account, tokens, has_new_password: false, new_token: None })
    }
}

/// Only by a session, so that a token that has gone astray cannot make its successor.
fn own_account(visit: &Visit) -> Result<Account, Failure> {
    let account = visit.member.clone().and_then(|member| member.account);
    account.filter(|_| visit.session().is_some()).ok_or(Failure::NotFound)
}

async fn page(caller: Caller, asked: Asked) -> Page {
    let has_new_password = asked.get("changed") == "password";
    caller
        .visit(move |visit| Ok(Html(Own { has_new_password, ..Own::of(&visit)? }.render()?)))
        .await
}

async fn change_password(jar: CookieJar, form: OpenForm) -> Result<Response, Failure> {
    let changed = form.caller.clone().visit(move |visit| {
        let account = own_account(&visit)?;
        let session = visit.archive.change_password(
            &account,
            &form.text("present"),
            &form.new_password()?,
            jar.get(&form_cookie(&visit)).map_or("", |cookie| cookie.value()),
        )?;
        Ok(go_with_session(&visit, "/account?changed=password", &session))
    });
    changed.await
}

async fn add_token(form: OpenForm) -> Result<Response, Failure> {
    let added = form.caller.clone().visit(move |visit| {
        let days = form.field("days").map_or(TOKEN_DAYS, |days| days.trim().parse().unwrap_or(0));
        let token = visit.archive.new_token(&own_account(&visit)?, &form.text("label"), days)?;
        let page = Own { new_token: Some(token), ..Own::of(&visit)? };
        Ok(([(CACHE_CONTROL, "no-store")], Html(page.render()?)).into_response())
    });
    added.await
}

async fn revoke_token(form: OpenForm) -> Result<Redirect, Failure> {
    let revoked = form.caller.clone().visit(move |visit| {
        let number = form.text("number").parse().unwrap_or(0);
        visit.archive.revoke_token(number, Some(&own_account(&visit)?))?;
        Ok(Redirect::to("/account"))
    });
    revoked.await
}
