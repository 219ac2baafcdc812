//! The administrators' pages of accounts.

use askama::Template;
use axum::extract::Path;
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::get;

use crate::archive::{Account, Role, SHORTEST_PASSWORD, Token};
use crate::web::Routes;
use crate::web::auth::session::go_with_session;
use crate::web::http::failure::Failure;
use crate::web::http::forms::StaffForm;
use crate::web::http::pages::{Frame, Page};
use crate::web::http::site::{Caller, Visit};

const LIST: &str = "/desk/accounts";

pub fn routes() -> Routes {
    vec![(LIST, get(list).post(add)), ("/desk/accounts/{name}", get(one).post(change))]
}

#[derive(Template)]
#[template(path = "desk/accounts.html")]
struct Accounts {
    frame: Frame,
    accounts: Vec<Account>,
    has_administrator: bool,
}

impl Accounts {
    fn usual_role(&self) -> Role {
        if self.has_administrator { Role::Reader } else { Role::Administrator }
    }
}

async fn list(caller: Caller) -> Page {
    let page = caller.visit_as(Role::Administrator, |visit| {
        let (accounts, has_administrator) =
            (visit.archive.accounts()?, visit.archive.has_administrator()?);
        Ok(Html(Accounts { frame: Frame::of(&visit), accounts, has_administrator }.render()?))
    });
    page.await
}

async fn add(form: StaffForm) -> Result<Response, Failure> {
    let added = form.caller.clone().visit_as(Role::Administrator, move |visit| {
        let (role, password) = (form.text("role").parse()?, form.new_password()?);
        let account = visit.archive.add_account(&form.text("name"), role, &password)?;
        // The one-time link's session has just ended, and this account takes over from it.
        if role == Role::Administrator && visit.member.iter().all(|one| one.account.is_none()) {
            return Ok(go_with_session(&visit, LIST, &visit.archive.new_session(&account)?));
        }
        Ok(Redirect::to(LIST).into_response())
    });
    added.await
}

#[derive(Template)]
#[template(path = "desk/accounts_one.html")]
struct One {
    frame: Frame,
    account: Account,
    tokens: Vec<Token>,
}

fn account(visit: &Visit, name: &str) -> Result<Account, Failure> {
    visit.archive.account(name).map_err(|_| Failure::NotFound)
}

async fn one(caller: Caller, Path(name): Path<String>) -> Page {
    let page = caller.visit_as(Role::Administrator, move |visit| {
        let account = account(&visit, &name)?;
        let tokens = visit.archive.tokens(Some(&account))?;
        Ok(Html(One { frame: Frame::of(&visit), account, tokens }.render()?))
    });
    page.await
}

async fn change(Path(name): Path<String>, form: StaffForm) -> Result<Redirect, Failure> {
    let changed = form.caller.clone().visit_as(Role::Administrator, move |visit| {
        let (archive, account) = (visit.archive, account(&visit, &name)?);
        match (form.field("change"), form.text("number").parse()) {
            (Some("role"), _) => form.unless_stale(
                &visit,
                || Ok(archive.account(&name)?.role.name().into()),
                || archive.set_role(&account, form.text("role").parse()?),
            )?,
            (Some("password"), _) => archive.set_password(&account, &form.new_password()?)?,
            (Some("remove"), _) => archive.remove_account(&account)?,
            (None, Ok(number)) => {
                archive.revoke_token(number, Some(&account))?;
                return Ok(Redirect::to(visit.path));
            }
            _ => return Err(Failure::Refused("the form does not say what to change".into())),
        }
        // They may just have lost the right to the list.
        Ok(Redirect::to(if account.name == archive.actor() { "/" } else { LIST }))
    });
    changed.await
}
